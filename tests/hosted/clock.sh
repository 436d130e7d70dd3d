# shellcheck shell=bash
# Times: their order, their agreement with the wall, and a trace's identity.
# shellcheck source=tests/hosted/lib.sh
. "$SRCDIR/tests/hosted/lib.sh"

clock_program() {
    generate "${1:-default}"
    "$TSDLC" gen "$HERE/two.tsdl" -o gen 2>gen.log
    build clock "tsdlc tsdlc-read" "$HERE/clock.c" gen/{app,two}_trace.c
}

traced() {
    rm -rf trace
    TSDLC_OUTPUT=trace expect_exit 0 ./clock "$@"
}

test_no_inversion_in_ten_million_hand_offs() {
    local count=10000000
    if is_sanitized || (($(nproc) < 2)); then count=200000; fi
    clock_program
    traced hand_offs $count
    expect_equal "$(cat stdout)" 0
}

test_no_inversion_between_processes() {
    clock_program
    traced hand_offs_by_pipe 40000
    expect_equal "$(cat stdout)" 0
    expect_babeltrace_agrees trace
}

test_each_clock_keeps_to_the_wall() {
    local kind
    clock_program
    for kind in ordered monotonic unordered; do
        TSDLC_CLOCK=$kind traced stamps 20000
        expect_wall_times trace 20000 3000
    done
}

test_short_timestamps_never_wrap_unseen() {
    local layout setting
    for layout in "${LAYOUTS[@]:1}"; do
        clock_program "$layout"
        for setting in TSDLC_MODE=lossless TSDLC_MODE=discard TSDLC_MODE=flight TSDLC_MAX_SIZE=64K; do
            rm -rf trace dead
            env "$setting" TSDLC_BUFFER=32K TSDLC_OUTPUT=trace ./clock stamps 7500
            expect_wall_times trace 1000 4000
            env "$setting" TSDLC_BUFFER=32K TSDLC_OUTPUT=dead THEN_DIE=1 ./clock stamps 7500
            expect_wall_times dead 1000 4000
        done
    done
}

test_a_note_for_every_event() {
    clock_program bare
    TSDLC_BUFFER=4K traced sparse_stamps 200
    expect_wall_times trace 200 3000
    "$TSDLC" recover trace -o recovered
    expect_wall_times recovered 200 3000
    TSDLC_BUFFER=4K TSDLC_FLUSH_MS=7 TSDLC_OUTPUT=fd:1 ./clock sparse_stamps 200 |
        expect_wall_times - 200 3000
}

test_declared_clocks_are_scaled_and_merge() {
    clock_program endless
    traced two_clocks 100
    expect_wall_times trace 300 65000
    expect_equal "$("$TSDLC" print trace | grep -c 'coarse: { board = 77 }')" 100
    expect_babeltrace_agrees trace
    grep -qh 'freq = 32768;' trace/two-*/metadata
    expect_no_text trace/app-*/metadata 11111111-2222
    expect_equal "$(grep -h 'uuid = ' trace/*/metadata | sort -u | wc -l)" 2
}

test_the_programs_own_clock_keeps_the_declared_one() {
    clock_program
    ./clock own_clock 2
    expect_equal "$("$TSDLC" print --clock-seconds trace/two-* | cut -d ' ' -f 1 | xargs)" \
        "[1000.500000000] [1001.000000000]"
}
