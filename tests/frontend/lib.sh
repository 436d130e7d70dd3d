# shellcheck shell=bash
# What the front end's tests share.

build_load() {
    build load tsdlc-read "$SRCDIR/tests/frontend/load.c" "$OUTDIR/lib/libtsdlc-read.a"
}

# expect_golden FILE EXPECTED: with REFRESH set, rewrites EXPECTED.
expect_golden() {
    [[ -z ${REFRESH:-} ]] || cp "$1" "$2"
    diff -u "$2" "$1"
}

# expect_same_reload schema|metadata FILE: the printed metadata, left in ./printed, is strictly
# valid, draws no warning, and means what FILE means.
expect_same_reload() {
    ./load "$1" model "$2" >first 2>/dev/null || fail "$2 is refused"
    ./load "$1" text "$2" >printed 2>/dev/null
    ./load metadata model printed >second 2>&1 || fail "$2: $(cat second)"
    diff -u first second || fail "$2 is printed wrongly"
}
