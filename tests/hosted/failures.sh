# shellcheck shell=bash
# A sink that fails never kills or hangs the program, and each loss is counted.
# shellcheck source=tests/hosted/lib.sh
. "$SRCDIR/tests/hosted/lib.sh"

test_a_file_size_limit() {
    local layout limit
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        for limit in 400000 20000; do
            rm -rf trace
            TSDLC_OUTPUT=trace expect_exit 0 ./sinks size_limit $limit
            expect_one_message "File too large"
            expect_accounted trace 50000
            (($(lanes trace | total) > limit / 64))
            if [[ $layout == default ]]; then babeltrace2 trace >/dev/null; fi
        done
    done
}

test_no_room_even_for_a_ring() {
    program sinks
    TSDLC_OUTPUT=trace expect_exit 0 ./sinks size_limit 2000
    expect_one_message "File too large"
    expect_equal "$(cat stdout)" 50000
    expect_lanes trace
}

test_writing_resumes_when_there_is_room_again() {
    local layout limit
    for layout in default bare; do
        program sinks "$layout"
        for limit in 400000 2000; do
            rm -rf trace
            TSDLC_OUTPUT=trace expect_exit 0 ./sinks size_limit_lifted $limit
            expect_accounted trace 60000
            (($(cat stdout) > 0 && $(cat stdout) <= 50000))
            expect_no_rings trace
            if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
        done
    done
}

test_a_full_disk() {
    local mode
    program sinks
    mkdir disk
    unshare -rm mount -t tmpfs none disk 2>/dev/null || skip "cannot mount a private tmpfs"
    # However much is discarded, a full ring does not fit beside itself.
    for mode in lossless discard; do
        rm -rf trace
        TSDLC_MODE=$mode TSDLC_BUFFER=256K expect_exit 0 unshare -rm sh -ec \
            'mount -t tmpfs -o size=500k none disk; TSDLC_OUTPUT=disk ./sinks threads 4; cp -r disk trace'
        expect_one_message "No space left on device"
        expect_accounted trace 200000
        babeltrace2 trace >/dev/null 2>&1
    done
}

test_a_directory_that_cannot_be_written() {
    program sinks
    touch file
    TSDLC_OUTPUT=file/trace expect_exit 0 ./sinks plain 100000
    expect_one_message "cannot write $PWD/file/trace/app-"
    expect_equal "$(cat stdout)" 100000
    if ((EUID != 0)); then
        mkdir -m 500 closed
        TSDLC_OUTPUT=closed expect_exit 0 ./sinks lost_before_the_stop 1000
        expect_one_message "Permission denied"
        expect_equal "$(cat stdout)" 1000
    fi
}

test_a_closed_pipe() {
    local scenario kept
    program sinks
    for scenario in plain lost_before_the_stop; do
        TSDLC_OUTPUT=fd:3 TSDLC_BUFFER=16K ./sinks $scenario 100000 3>&1 >stdout 2>stderr |
            head -c 200000 >frames
        expect_one_message "Broken pipe"
        kept=$({ "$TSDLC" print - <frames 2>/dev/null || true; } | wc -l)
        # What lay in the pipe had been written, as far as the writer can know.
        ((kept > 5000 && kept + $(cat stdout) <= 100000 && kept + $(cat stdout) > 94000))
    done
}

test_a_closed_stderr_too() {
    program sinks
    mkfifo pipe
    # shellcheck disable=SC2094 # opens a pipe, and closes its reading end
    exec 4<>pipe 3>pipe 4<&-
    expect_equal "$(TSDLC_OUTPUT=fd:3 ./sinks plain 1000 2>&3)" 1000
}

test_a_stalled_pipe_does_not_hold_off_fatal_signals() {
    local status=0
    program sinks
    mkfifo pipe
    TSDLC_OUTPUT=fd:3 timeout -k 30 0.5 ./sinks plain 1000000 3<>pipe || status=$?
    expect_equal "$status" 124
}

test_discard_mode_never_waits_for_a_stalled_pipe() {
    program sinks
    mkfifo pipe
    TSDLC_OUTPUT=fd:3 TSDLC_MODE=discard expect_exit 0 timeout -s KILL 60 ./sinks plain 1000000 3<>pipe
    expect_one_message "timed out"
    (($(cat stdout) > 990000))
}

test_dropped_events_are_counted_under_any_layout() {
    local layout mode
    for layout in "${LAYOUTS[@]}"; do
        program sinks "$layout"
        for mode in lossless flight; do
            rm -rf trace dead
            TSDLC_MODE=$mode TSDLC_OUTPUT=trace expect_exit 0 ./sinks null_arrays 10
            expect_accounted trace 21
            TSDLC_MODE=$mode THEN_DIE=1 TSDLC_OUTPUT=dead ./sinks null_arrays 10
            expect_accounted dead 21
            "$TSDLC" record -o dead -- true
            expect_accounted dead 21
            if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
        done
    done
}

test_wrong_settings_are_named() {
    local setting
    program sinks
    for setting in MODE=fast CLOCK=tsc BUFFER=12x BUFFER=-1 BUFFER=1K BUFFER=2G MAX_SIZE=1K \
        MAX_SIZE=99999999999999999999 FLUSH_MS=1s SNAPSHOT_SIGNAL=nope; do
        expect_exit 0 env TSDLC_OUTPUT=trace "TSDLC_$setting" ./sinks tell_enabled
        expect_one_message "TSDLC_${setting%=*}"
        expect_equal "$(cat stdout)" ----
    done
    TSDLC_OUTPUT=trace TSDLC_SNAPSHOT_SIGNAL=KILL expect_exit 0 ./sinks tell_enabled
    expect_one_message "snapshot signal"
    [[ ! -e trace ]]
    expect_exit 0 ./sinks failed_start
    expect_equal "$(wc -l <stderr)" 3
}
