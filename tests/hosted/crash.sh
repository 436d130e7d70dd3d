# shellcheck shell=bash
# An event whose macro has returned survives the death of the process.
# shellcheck source=tests/hosted/lib.sh
. "$SRCDIR/tests/hosted/lib.sh"
ulimit -c 0

crash_program() {
    program crash "${1:-default}" "tsdlc tsdlc-read"
}

kill_often() {
    rm -rf trace
    env "${@:2}" ./crash kill_at_random "$1" || fail "under ${*:2}"
}

test_kills_at_random_moments() {
    crash_program
    kill_often 100
    kill_often 100 TSDLC_BUFFER=4K
    kill_often 40 TSDLC_BUFFER=16K TSDLC_MODE=discard
    kill_often 40 TSDLC_BUFFER=16K TSDLC_MODE=flight
    kill_often 40 TSDLC_MAX_SIZE=256K
}

test_kills_under_declared_layouts() {
    local layout mode
    for layout in "${LAYOUTS[@]:1}"; do
        crash_program "$layout"
        for mode in lossless discard flight; do
            kill_often 20 TSDLC_BUFFER=8K "TSDLC_MODE=$mode"
        done
    done
}

# step_through LAYOUT MODE EVENTS [BUFFER]
step_through() {
    if is_sanitized; then skip "sanitized code has too many instructions"; fi
    crash_program "$1"
    TSDLC_BUFFER=${4:-4K} TSDLC_MODE=$2 ./crash read_at_each_instruction "$3" || exit
}

test_death_at_each_instruction() {
    step_through default lossless 2433 64K
}

test_death_at_each_instruction_of_an_endless_packet() {
    step_through bare lossless 182
}

test_death_at_each_instruction_in_flight() {
    step_through default flight 305
}

test_reading_beside_a_running_writer() {
    local layout
    for layout in default bare; do
        rm -rf trace
        crash_program "$layout"
        TSDLC_BUFFER=4K ./crash read_while_written 20
    done
}

test_print_shows_a_dead_writers_ring() {
    crash_program
    TSDLC_OUTPUT=trace expect_exit 134 ./crash abort_after 30000
    expect_lanes trace "0 0 30000 30000"
    expect_equal "$(count_files trace '*.ring')" 1
}

test_record_and_recover_finish_a_trace_for_babeltrace() {
    local layout
    for layout in default endless; do
        rm -rf recorded raw recovered
        crash_program "$layout"
        expect_exit 134 "$TSDLC" record -o recorded -- ./crash abort_after 30000
        expect_no_rings recorded
        expect_lanes recorded "0 0 30000 30000"
        TSDLC_OUTPUT=raw expect_exit 134 ./crash abort_after 30000
        "$TSDLC" recover raw -o recovered
        expect_lanes recovered "0 0 30000 30000"
        if [[ $layout == default ]]; then
            expect_babeltrace_agrees recorded
            expect_babeltrace_agrees recovered
        fi
    done
}

test_finishing_killed_writers_changes_no_event() {
    local layout trace
    for layout in "${LAYOUTS[@]}"; do
        crash_program "$layout"
        kill_often 6 TSDLC_BUFFER=8K
        for trace in trace/*; do
            "$TSDLC" print "$trace" >before
            "$TSDLC" record -o "$trace" -- true
            expect_no_rings "$trace"
            "$TSDLC" print "$trace" | cmp - before
            if [[ $layout == default ]]; then expect_babeltrace_agrees "$trace"; fi
        done
    done
}

# overwrite FILE OFFSET BYTES
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_a_damaged_ring_costs_only_its_own_events() {
    local offset ring status
    crash_program
    TSDLC_BUFFER=4K TSDLC_OUTPUT=trace expect_exit 134 ./crash abort_after 1000
    ring=$(find trace -name '*.ring')
    cp "$ring" saved
    overwrite "$ring" 8 '\x09'
    expect_exit 1 "$TSDLC" print trace
    expect_text stderr "$ring: its version is unknown"
    (($(wc -l <stdout) > 800))
    for offset in {0..180..4} {2688..2748..4}; do
        cp saved "$ring"
        overwrite "$ring" "$offset" '\xf1\xff\xff\x7f'
        status=0
        "$TSDLC" print trace >/dev/null 2>&1 || status=$?
        ((status <= 1)) || fail "exit $status with damage at byte $offset"
    done
    head -c 100 saved >"$ring"
    expect_exit 1 "$TSDLC" print trace
    expect_text stderr "$ring: it is damaged"
}

test_a_ring_from_a_big_endian_32_bit_writer() {
    local layout
    need powerpc-linux-gnu-gcc qemu-ppc
    for layout in default small; do
        rm -rf trace
        generate "$layout"
        powerpc-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 "${STRICT[@]}" -static \
            -Igen -I"$SRCDIR" -I"$SRCDIR/runtime/include" "$HERE/sinks.c" gen/app_trace.c \
            "$SRCDIR"/runtime/{core,posix}/*.c -o sinks
        THEN_DIE=1 TSDLC_MODE=flight TSDLC_OUTPUT=trace qemu-ppc ./sinks null_arrays 400
        expect_equal "$(lanes trace) $(reported_lost)" "0 0 400 400 401"
    done
}
