# shellcheck shell=bash
# What every test function may use. It starts in an empty folder, with these set:
#   TSDLC    the tool              SRCDIR   the source tree     OUTDIR   the build's out/
#   CC, CFLAGS, LDFLAGS            as the build used them, sanitizers included
#   PKG_CONFIG_PATH                finds the libraries of this build
#   CTF_CORPUS                     public test data, if there is any
set -Eeuo pipefail
shopt -s inherit_errexit
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
# shellcheck source=tests/harness/flags.sh
. "$SRCDIR/tests/harness/flags.sh"
export LC_ALL=C.UTF-8 TZ=UTC
# A sanitizer's report must not pass for the tool's own exit 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=halt_on_error=1:exitcode=99:print_stacktrace=1

STRICT=(-Wall -Wextra -Wconversion -pedantic -Werror)

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

need_corpus() {
    [[ -d ${CTF_CORPUS:-} ]] || skip "CTF_CORPUS is not set"
}

is_sanitized() {
    [[ $CFLAGS == *-fsanitize=* ]]
}

# expect_exit STATUS COMMAND...: leaves the command's output in ./stdout and ./stderr.
expect_exit() {
    local expected=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    [[ $status == "$expected" ]] || fail "exit $status, not $expected: $*"$'\n'"$(tail -n 20 stderr)"
}

# await COMMAND...: waits until it succeeds, for at most a minute.
await() {
    local try
    for ((try = 0; try < 3000; try++)); do
        if "$@"; then return; fi
        sleep 0.02
    done
    fail "still false after a minute: $*"
}

expect_equal() {
    [[ $1 == "$2" ]] || fail "got:      $1"$'\n'"expected: $2"
}

# expect_text FILE TEXT, expect_no_text FILE TEXT: TEXT is literal.
expect_text() {
    grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(head -n 20 "$1")"
}

expect_no_text() {
    [[ -e $1 ]] || fail "$1 does not exist"
    if grep -F -- "$2" "$1"; then fail "$1 holds '$2'"; fi
}

# build PROGRAM PACKAGES ARGUMENT...: compiles as a user would, strictly, with gen/ searched for
# headers. PACKAGES is one word for pkg-config, such as "tsdlc tsdlc-read".
build() {
    local program=$1 packages=$2 flags
    shift 2
    package_flags "$packages"
    # shellcheck disable=SC2086 # CFLAGS holds words
    $CC $CFLAGS $LDFLAGS -std=c11 -D_GNU_SOURCE "${STRICT[@]}" -Igen -I"$SRCDIR" -pthread "$@" "${flags[@]}" -o "$program"
}
