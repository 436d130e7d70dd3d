# shellcheck shell=bash
# Modes, large events, the cap on size, and switching events.
# shellcheck source=tests/hosted/lib.sh
. "$SRCDIR/tests/hosted/lib.sh"

traced() {
    rm -rf trace
    TSDLC_OUTPUT=trace expect_exit 0 ./sinks "$@"
}

test_discard_mode_counts_exactly() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        TSDLC_MODE=discard TSDLC_BUFFER=8K traced threads 4
        expect_accounted trace 200000
        expect_no_rings trace
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
}

test_flight_mode_keeps_the_newest_events() {
    local layout first next
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        TSDLC_MODE=flight TSDLC_BUFFER=64K traced plain 100000
        read -r _ first next _ < <(lanes trace)
        ((next == 100000 && first > 96000 && first < 98600))
        expect_no_rings trace
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
}

test_snapshots_by_call_and_by_signal() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        TSDLC_MODE=flight TSDLC_BUFFER=16K TSDLC_SNAPSHOT_SIGNAL=usr2 traced snapshots 10000
        expect_equal "$(lanes trace -v gaps=1 | cut -d ' ' -f 3)" 30000
        find trace -name '*.ring' -delete
        lanes trace -v gaps=1 >/dev/null
        # The last event of each unbroken run.
        expect_equal "$("$TSDLC" print trace 2>/dev/null |
            awk '{ seq = $(NF - 7) + 0 } NR > 1 && seq != last + 1 { print last } { last = seq }
                END { print last }' | xargs)" "9999 20000"
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
}

test_flush_writes_what_all_threads_hold() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        TSDLC_BUFFER=4K traced flush_and_die 1400
        expect_lanes trace "0 0 1400 1400" "1 0 100 100"
        find trace -name '*.ring' -delete
        expect_lanes trace "0 0 1400 1400" "1 0 100 100"
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
}

expect_big_events() {
    expect_lanes trace "0 0 2000 2000"
    expect_equal "$("$TSDLC" print --event big:text trace | sed 's/.*text = //' | tr -cd x | wc -c)" "$1"
    expect_equal "$("$TSDLC" print --event big:blob trace | tr , '\n' | grep -c '] = 120')" "$1"
}

test_an_event_larger_than_a_packet() {
    local layout mode len
    for layout in default bare; do
        program sinks "$layout"
        for mode in lossless discard flight; do
            TSDLC_MODE=$mode traced big 1000000
            expect_big_events 1000000
            THEN_DIE=1 TSDLC_MODE=$mode traced big 300000
            expect_big_events 300000
        done
        for len in {3900..4200..23}; do
            TSDLC_BUFFER=4K traced big "$len"
            expect_big_events "$len"
        done
    done
}

test_an_event_too_large_for_its_layout_is_counted() {
    program sinks small
    traced big 8000
    expect_big_events 8000
    traced big 8200
    expect_accounted trace 2002
    expect_equal "$(cat stdout)" 2
}

test_the_limit_on_an_event() {
    program sinks
    traced big $((257 << 20))
    expect_accounted trace 2002
}

stream_bytes() {
    find trace -name 'stream_*' -printf '%s\n' | awk '{ sum += $1 } END { print sum }'
}

test_a_cap_on_size_keeps_the_newest_files() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        TSDLC_MAX_SIZE=256K traced plain 100000
        expect_equal "$(lanes trace | cut -d ' ' -f 3)" 100000
        (($(stream_bytes) <= 256 << 10 && $(stream_bytes) > 200 << 10))
        (($(count_files trace '*.notes') <= $(count_files trace 'stream_*')))
        TSDLC_MAX_SIZE=256K traced threads 4
        expect_equal "$(lanes trace | cut -d ' ' -f 3 | sort -u)" 50000
        (($(stream_bytes) <= 256 << 10))
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
}

test_many_rotated_files_keep_their_order() {
    program sinks bare
    TSDLC_MAX_SIZE=4M TSDLC_BUFFER=4K traced plain 5000
    (($(count_files trace 'stream_*') > 20))
    expect_equal "$(find trace -name 'stream_*' | sort)" "$(find trace -name 'stream_*' | sort -V)"
    expect_lanes trace "0 0 5000 5000"
}

test_events_are_chosen_by_glob_and_level() {
    local patterns expected
    program sinks
    while read -r expected patterns; do
        TSDLC_EVENTS=$patterns traced tell_enabled
        expect_equal "$patterns: $(cat stdout)" "$patterns: $expected"
    done <<'END'
tsbx
t--- tick
--bx big:*
t-b- tick, big:* -*:text
-sbx -tick
ts-- *@info
-s-- @5
tsb- *@DEBUG
-s-x -*@info
---- nothing
END
}

test_events_are_switched_while_running() {
    program sinks
    expect_exit 0 ./sinks switches
    expect_equal "$(xargs <stdout)" "---- ts-- -s-x -s-x tsbx"
    expect_one_message "'*@loud'"
    expect_lanes trace "0 0 2 2"
}
