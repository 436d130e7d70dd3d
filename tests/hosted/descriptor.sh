# shellcheck shell=bash
# The descriptor and memory sinks, `tsdlc print -` and `tsdlc record`.
# shellcheck source=tests/hosted/lib.sh
. "$SRCDIR/tests/hosted/lib.sh"

# send SCENARIO COUNT: the frames go to stdout, and what the program prints to ./stdout.
send() {
    TSDLC_OUTPUT=fd:3 ./sinks "$@" 3>&1 >stdout
}

test_print_and_record_read_a_pipe() {
    local layout
    mkdir tmp
    for layout in "${LAYOUTS[@]}"; do
        rm -rf trace
        program sinks "$layout"
        TSDLC_FLUSH_MS=1 send threads 4 | tee frames | "$TSDLC" record -o trace -
        expect_lanes trace {0,1,2,3}" 0 50000 50000"
        TMPDIR=$PWD/tmp expect_lanes - {0,1,2,3}" 0 50000 50000" <frames
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
    expect_equal "$(ls -A tmp)" ""
}

test_processes_share_a_pipe() {
    program sinks
    send two_processes 100000 | expect_lanes - {0,1}" 0 100000 100000"
}

# Under AddressSanitizer, a thread holds a lock of the allocator as it starts.
test_a_fork_while_our_thread_starts() {
    program sinks
    seq 200 | TSDLC_OUTPUT=fd:1 xargs -P 4 -I {} timeout -s KILL 20 ./sinks two_processes 1 >/dev/null
}

test_a_socket_and_a_terminal_line() {
    local kind
    need python3
    program sinks
    for kind in socket terminal; do
        python3 "$HERE/relay.py" $kind ./sinks two_processes 20000 |
            expect_lanes - {0,1}" 0 20000 20000"
    done
}

has_lines() {
    (($(wc -l <"$1") == $2))
}

test_a_timer_flushes_an_idle_program() {
    program sinks
    touch printed
    # shellcheck disable=SC2094 # the program ends only once its events are printed
    await has_lines printed 10 | send idle 10 | "$TSDLC" print - >>printed
    expect_equal "$(awk -f "$HERE/lanes.awk" printed)" "0 0 10 10"
}

test_a_sender_that_dies_is_reported() {
    program sinks
    mkfifo input
    TSDLC_OUTPUT=fd:3 TSDLC_FLUSH_MS=100000 ./sinks idle 10 <>input 3>frames &
    await test -e ready
    kill -KILL $!
    wait $! || true
    expect_exit 0 "$TSDLC" print - <frames
    expect_one_message "the input ends before the trace app-$! does"
    expect_exit 0 "$TSDLC" record -o trace - <frames
    expect_one_message "any events since its last flush are missing"
    send two_processes 10 >frames
    expect_exit 0 "$TSDLC" print - <frames
    expect_equal "$(cat stderr)" ""
}

test_print_ends_when_its_reader_does() {
    program sinks
    mkdir tmp
    send plain 1000000 2>stderr | TMPDIR=$PWD/tmp "$TSDLC" print - | head -n 1 >first
    expect_text first "seq = 0,"
    expect_equal "$(ls -A tmp)" ""
}

test_discard_mode_over_a_slow_pipe() {
    program sinks
    TSDLC_MODE=discard TSDLC_BUFFER=64K send plain 200000 | { sleep 0.3 && cat; } >frames
    expect_accounted - 200000 <frames
    (($(cat stdout) > 0))
}

test_memory() {
    program sinks
    expect_exit 0 ./sinks to_memory 1000000
    expect_lanes - "0 0 20000 20000" <frames
    expect_exit 0 ./sinks to_memory 100000
    expect_one_message "cannot write the trace to memory"
    expect_accounted - 20000 <frames
    (($(reported_lost) > 16000 && $(reported_lost) < 17500))
}

test_input_that_is_cut_damaged_or_no_trace() {
    program sinks
    TSDLC_BUFFER=16K send plain 20000 >frames
    head -c 100000 frames | expect_exit 1 "$TSDLC" print -
    expect_text stderr "ends in the middle of a packet"
    (($(awk -f "$HERE/lanes.awk" stdout | total) > 2500))
    { head -c 100000 frames && tail -c +100002 frames; } | expect_exit 1 "$TSDLC" print -
    expect_text stderr "frames are missing or damaged"
    (($(awk -f "$HERE/lanes.awk" stdout | total) > 2500))
    tail -c +100000 frames | expect_exit 1 "$TSDLC" print -
    expect_one_message "the start of a trace is missing"
    echo hello | expect_exit 1 "$TSDLC" record -o trace -
    expect_one_message "no trace has come"
    { echo booting && cat frames && echo bye; } | expect_exit 0 "$TSDLC" print -
    expect_one_message "skipped 12 bytes"
}

test_frames_made_from_the_manual() {
    need python3
    python3 "$HERE/frames.py" 1 stream_0 >frames
    expect_exit 0 "$TSDLC" record -o trace - <frames
    expect_equal "$(cat trace/made/stream_0)" "hello"
    python3 "$HERE/frames.py" 1 ../outside >frames
    expect_exit 1 "$TSDLC" record -o trace - <frames
    expect_one_message "name is not a plain one"
    python3 "$HERE/frames.py" 2 stream_0 >frames
    expect_exit 1 "$TSDLC" record -o trace - <frames
    expect_one_message "later release"
    expect_equal "$(ls trace)" made
}

test_record_gives_the_commands_status() {
    expect_exit 7 "$TSDLC" record -o trace -- sh -c 'exit 7'
    expect_one_message "left no trace"
    expect_exit 127 "$TSDLC" record -o trace -- ./missing
    expect_exit 2 "$TSDLC" record -- true
    expect_exit 2 "$TSDLC" record -o trace
    expect_exit 1 "$TSDLC" record -o /dev/null/trace -- true
}

test_record_passes_a_signal_on_and_finishes() {
    local status=0
    program sinks
    mkfifo input
    "$TSDLC" record -o trace -- ./sinks idle 1000 <>input &
    await test -e ready
    kill -TERM $!
    wait $! || status=$?
    expect_equal "$status" 143
    expect_no_rings trace
    expect_lanes trace "0 0 1000 1000"
}

test_record_leaves_a_running_writer_alone() {
    program sinks
    mkfifo input
    TSDLC_OUTPUT=trace ./sinks idle 1000 <input &
    exec 4>input
    await test -e ready
    expect_exit 0 "$TSDLC" record -o trace -- true
    expect_one_message "still runs"
    expect_lanes trace "0 0 1000 1000"
    exec 4>&-
    wait $!
    expect_lanes trace "0 0 1000 1000"
}
