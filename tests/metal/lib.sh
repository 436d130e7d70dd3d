# shellcheck shell=bash
HERE=$SRCDIR/tests/metal
EXAMPLE=$SRCDIR/examples/cortex-m

# The example's schema, which the programs here use too.
generate() {
    expect_exit 0 "$TSDLC" gen --freestanding "$EXAMPLE/app.tsdl" -o gen
}

# build_alone PROGRAM ARGUMENT...: for this machine, with the core in gen/ and no library.
build_alone() {
    # shellcheck disable=SC2086 # the flags are words
    $CC $CFLAGS $LDFLAGS -std=c11 -D_GNU_SOURCE "${STRICT[@]}" -Igen -I"$SRCDIR" "${@:2}" \
        gen/*_trace.c gen/tsdlc_*.c -o "$1"
}

print_capture() {
    "$TSDLC" print --clock-cycles --no-delta --metadata gen/app.metadata "$@"
}

# check_work [AWK_OPTION...]: see work.awk.
check_work() {
    awk "$@" -f "$HERE/work.awk"
}

# expect_babeltrace_reads CAPTURE: once it is recovered, it gives the lines that we print.
expect_babeltrace_reads() {
    need babeltrace2
    rm -rf recovered
    "$TSDLC" recover --metadata gen/app.metadata "$1" -o recovered
    babeltrace2 --clock-cycles --no-delta recovered >theirs
    print_capture "$1" | cmp - theirs
}

random_case() {
    need python3
    python3 -B "$SRCDIR/tests/random/generate.py" "$1"
    expect_exit 0 "$TSDLC" gen rnd.tsdl -o gen "${@:2}"
}
