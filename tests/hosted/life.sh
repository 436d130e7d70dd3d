# shellcheck shell=bash
# Threads, signals, fork, exec, exit and libraries.
# shellcheck source=tests/hosted/lib.sh
. "$SRCDIR/tests/hosted/lib.sh"

traced() {
    rm -rf trace
    TSDLC_OUTPUT=trace expect_exit 0 ./life "$@"
    [[ ! -s stderr ]] || fail "$(cat stderr)"
}

test_threads_lose_nothing() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        program life "$layout"
        traced threads 30000
        expect_lanes trace {0,1,2,3}" 0 30000 30000"
        expect_no_rings trace
        if [[ $layout == default ]]; then expect_babeltrace_agrees trace; fi
    done
}

test_nothing_happens_without_an_output() {
    program life
    mkdir empty
    env -C empty ../life threads 10
    expect_equal "$(ls -A empty)" ""
}

test_a_program_without_events_leaves_an_empty_trace() {
    program life
    traced threads 0
    expect_lanes trace
    expect_babeltrace_agrees trace
}

test_files_are_private() {
    program life bare
    umask 0
    TSDLC_OUTPUT=new/trace ./life execs 1
    (($(count_files new '*.ring') == 1))
    expect_equal "$(find new -perm /077)" ""
}

test_ten_thousand_threads_share_one_file() {
    local layout
    for layout in default bare; do
        program life "$layout"
        traced short_threads 10000
        expect_lanes trace "0 0 10000 10000"
        expect_equal "$(count_files trace 'stream_*')" 1
    done
}

test_each_thread_keeps_its_identity() {
    local layout
    for layout in endless default; do
        program life "$layout"
        traced named_threads 20
        expect_equal "$("$TSDLC" print trace | grep -cE 'tid = ([0-9]+)\b.* lane = \1,')" 20
    done
    expect_equal "$("$TSDLC" print trace | grep -c 'procname = "worker"')" 20
}

test_signal_handlers_interrupt_trace_calls() {
    program life
    TSDLC_BUFFER=8K traced timer_signals 200
    expect_lanes trace "$(cat stdout)"
    expect_babeltrace_agrees trace
}

test_calls_nest_four_deep_and_then_are_counted() {
    program life
    ./life nested_calls 10
    expect_equal "$(lanes trace)" "$(printf '%s 0 1 1\n' 0 1 2 3)"
    expect_equal "$(reported_lost)" 1
    expect_babeltrace_agrees trace
}

test_fork_gives_each_child_its_own_trace() {
    local mode
    program life
    for mode in lossless discard flight; do
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 TSDLC_MODE=$mode traced forks 20000
        expect_equal "$(lanes trace | grep -v '^1 ')" \
            "$(printf '%s\n' "0 0 80000 80000" {11,12,13}" 0 20000 20000")"
        # None for the child that only called exec; a ring for the one that called _exit.
        expect_equal "$(count_files trace metadata) $(count_files trace '*.ring')" "4 1"
        "$TSDLC" record -o trace -- true
        expect_babeltrace_agrees trace
    done
}

test_fork_inside_a_trace_call() {
    program life
    ./life fork_in_handler 1000
    expect_lanes trace "0 0 2000 2000" "1 1001 2000 999"
}

test_other_fork_handlers_neither_deadlock_nor_reach_the_parents_ring() {
    program life
    traced earlier_fork_handlers
    expect_equal "$(lanes trace | xargs)" "0 0 3 3 3 2 3 1"
}

test_exit_inside_a_trace_call() {
    program life
    ./life exit_in_handler 1000
    expect_lanes trace "0 0 1000 1000"
    expect_no_rings trace
}

test_exec_keeps_what_came_before() {
    program life
    traced execs 2
    expect_lanes trace {0,1,2}" 0 1000 1000"
    expect_equal "$(count_files trace metadata)" 3
}

test_constructors_and_destructors() {
    program life
    TRACE_OUTSIDE_MAIN=1 traced outside_main
    expect_lanes trace "0 0 5 5"
    expect_no_rings trace
}

test_static_library() {
    generate
    build life tsdlc "$HERE/life.c" gen/app_trace.c "$OUTDIR/lib/libtsdlc.a" -Wl,--as-needed
    if ldd life | grep libtsdlc; then fail "it is not static"; fi
    TRACE_OUTSIDE_MAIN=1 TSDLC_MODE=discard traced outside_main
    expect_lanes trace "0 0 5 5"
    expect_no_rings trace
}

test_threads_still_running_at_exit() {
    local run
    program life
    for run in {1..15}; do
        TSDLC_BUFFER=4K traced exit_under_threads 1000
        expect_equal "$run $(lanes trace | awk '$2 == 0 && $3 > 1000' | wc -l)" "$run 2"
        expect_no_rings trace
    done
    expect_babeltrace_agrees trace
}

test_our_thread_does_not_keep_the_program_alive() {
    program life
    TSDLC_MODE=discard TSDLC_OUTPUT=trace timeout -s KILL 60 ./life main_thread_exits 1000
    expect_lanes trace {0,1}" 0 1000 1000"
    expect_no_rings trace
}

test_our_thread_takes_no_signals() {
    program life
    TSDLC_MODE=discard traced signals_stay_pending 1000
    expect_lanes trace "0 0 1000 1000"
}

test_a_trace_call_is_no_cancellation_point() {
    program life
    traced cancelled_thread 30000
    expect_lanes trace "0 0 60000 60000"
}

test_starting_and_stopping_under_running_threads() {
    program life
    ./life restarts 100
    expect_equal "$(lanes trace -v gaps=1 | sed -n 1p)" "0 0 10000 10000"
    expect_equal "$(count_files trace metadata)" 100
    expect_no_rings trace
}

expect_plugin_traces() {
    local mode
    for mode in lossless discard; do
        TSDLC_MODE=$mode traced plugins 5
        expect_lanes trace "0 0 5 5"
        expect_equal "$("$TSDLC" print trace | awk '/plugin:/ { printf "%s ", $(NF - 1) }')" \
            "$(for run in 0 1 2 3 4; do printf '1000 %s %s 2000 ' $run $run; done)"
        expect_no_rings trace
        expect_babeltrace_agrees trace
    done
}

test_dlopen_and_dlclose() {
    program life
    "$TSDLC" gen "$HERE/plugin.tsdl" -o gen
    build plugin.so tsdlc -shared -fPIC "$HERE/plugin.c" gen/plugin_trace.c
    expect_plugin_traces
    # With a copy of the runtime of its own, which goes with it.
    build plugin.so tsdlc -shared -fPIC "$HERE/plugin.c" gen/plugin_trace.c \
        "$OUTDIR/lib/libtsdlc.a" -Wl,--exclude-libs,ALL -Wl,--as-needed
    expect_plugin_traces
}

test_a_program_that_closes_descriptors_and_changes_directory() {
    program life
    traced close_all_and_move 30000
    expect_lanes trace "0 0 90000 90000"
}

test_a_program_that_runs_out_of_descriptors() {
    program life
    traced run_out_of_descriptors 30000
    expect_lanes trace "0 0 60000 60000"
}

# expect_no_races COMPILER_ARGUMENT...: with the runtime that those supply.
expect_no_races() {
    local mode scenario
    clang -std=c11 -D_GNU_SOURCE -O1 -g -fsanitize=thread -Igen -I"$SRCDIR" \
        -I"$SRCDIR/runtime/include" "$HERE/life.c" gen/app_trace.c "$@" -o life
    for mode in lossless discard flight; do
        for scenario in "threads 20000" "short_threads 200" "restarts 20" "exit_under_threads 5000"; do
            # shellcheck disable=SC2086 # a name and a count
            TSAN_OPTIONS=atexit_sleep_ms=10 TSDLC_MODE=$mode TSDLC_BUFFER=16K TSDLC_FLUSH_MS=1 \
                traced $scenario
        done
    done
}

need_thread_sanitizer() {
    if is_sanitized; then skip "the library is built with another sanitizer"; fi
    need clang
    echo 'int main(void) { return 0; }' | clang -fsanitize=thread -x c - -o empty
    ./empty || skip "ThreadSanitizer does not run here"
    generate
}

test_thread_sanitizer_in_the_program() {
    need_thread_sanitizer
    expect_no_races "$OUTDIR/lib/libtsdlc.a"
}

test_thread_sanitizer_in_the_runtime_too() {
    need_thread_sanitizer
    expect_no_races "$SRCDIR"/runtime/{core,posix}/*.c
}
