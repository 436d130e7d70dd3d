# shellcheck shell=bash
# What every benchmark may use. Sourcing it moves to an empty folder, which goes at exit (after
# `cleanup`, if the benchmark defines one). The environment is the tests': see tests/harness/lib.sh.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/harness/flags.sh
. "$SRCDIR/tests/harness/flags.sh"
export LC_ALL=C.UTF-8 TZ=UTC

# shellcheck disable=SC2034 # for the benchmarks
HERE=$(dirname "$(realpath "$0")")
WORK=$(mktemp -d)
cleanup() { :; }
trap 'cleanup; rm -rf "$WORK"' EXIT
cd "$WORK"

fail() {
    echo "$*" >&2
    exit 1
}

# same WHAT OURS PEERS: both sides must have done the same work.
same() {
    [[ $2 == "$3" ]] || fail "$1 differ: ours $2, the peer's $3"
}

# least_of RUNS COMMAND...: the least of the numbers that the runs print.
least_of() {
    local run
    for ((run = 0; run < $1; run++)); do "${@:2}"; done | sort -g | sed -n 1p
}

# seconds COMMAND...: its wall time. Its output is dropped.
seconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.6f\n", end - start }'
}

# table TITLE PEER: starts a Markdown table for `row`.
table() {
    printf '\n### %s\n\n| case | tsdlc | %s | ratio | target |\n|---|---|---|---|---|\n' "$1" "$2"
}

# row CASE OURS PEERS UNIT [TARGET]: costs, so the ratio is the peer's over ours.
row() {
    awk -v name="$1" -v ours="$2" -v peer="$3" -v unit="$4" -v target="${5:-}" '
        function figure(x) { return sprintf(x >= 1000 ? "%.0f" : "%.3g", x) }
        BEGIN {
            verdict = target == "" ? "" : target "x" (peer >= target * ours ? "" : ", missed")
            printf "| %s | %s %s | %s %s | %.1fx | %s |\n",
                name, figure(ours), unit, figure(peer), unit, peer / ours, verdict
        }'
}
