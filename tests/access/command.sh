# shellcheck shell=bash
# shellcheck disable=SC2016 # single quotes are for the recorded shells
# A recorded command behaves as it does alone.

# shellcheck source=tests/access/common
. "$SRCDIR/tests/access/common"

test_input_output_and_status_pass_through() {
    echo in >input
    expect_exit 7 record trace sh -c 'cat; echo error >&2; exit 7' <input
    expect_equal "$(cat stdout)" in
    expect_equal "$(cat stderr)" error
    expect_whole trace
}

test_the_command_inherits_nothing_extra() {
    local probe=(sh -c 'env; umask; (ls /proc/self/fd); exec grep -E "^Sig(Blk|Ign)" /proc/self/status')
    trap '' USR1
    env "${probe[@]}" >alone
    env "$TSDLC" access record -o trace "${probe[@]}" >recorded
    diff -u alone recorded
    expect_exit 0 record childless python3 -c 'import os
try: os.wait()
except ChildProcessError: pass'
}

test_closed_standard_descriptors_stay_closed() {
    record trace sh -c '[ ! -e /proc/$$/fd/0 ] && [ ! -e /proc/$$/fd/1 ] && [ ! -e /proc/$$/fd/2 ]' <&- >&- 2>&-
    expect_whole trace
}

test_death_by_a_signal_is_seen_as_that() {
    local signal
    for signal in 9 15; do
        expect_equal "$(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
            "$TSDLC" access record -o "trace$signal" sh -c "kill -$signal \$\$")" "-$signal"
        expect_whole "trace$signal"
    done
}

is_stopped() {
    [[ $(cut -d' ' -f3 "/proc/$1/stat") == [tT] && -e stopping ]]
}

test_signals_and_job_control_reach_the_command() {
    "$TSDLC" access record -o trace sh -c 'trap "exit 5" TERM; : >stopping; kill -STOP $$; : >resumed
        while :; do sleep 0.05; done' &
    local pid=$! status=0
    await is_stopped $pid
    sleep 0.5
    [[ ! -e resumed ]] || fail "it did not stay stopped"
    await sh -c 'kill -CONT $0; [ -e resumed ]' $pid
    kill -TERM $pid
    wait $pid || status=$?
    expect_equal $status 5
    expect_whole trace
}

test_the_command_keeps_its_cores() {
    make_subject
    record trace ./subject cores
    expect_equal "$(record status grep Cpus_allowed: /proc/self/status)" "$(grep Cpus_allowed: /proc/self/status)"
}

test_processes_left_behind_are_awaited_then_let_be() {
    record brief --linger 60 sh -c '(sleep 0.2; echo >late) &'
    [[ -e late ]] || fail "it did not wait"
    expect_whole brief
    mkfifo go
    expect_exit 0 record daemon --linger 0 sh -c '(cat go; echo done >after) >/dev/null 2>&1 &'
    expect_text stderr 'left processes running'
    expect_exit 0 "$TSDLC" access check daemon
    expect_text stdout INCOMPLETE
    echo >go
    await test -s after
}

test_a_cap_stops_the_trace_and_not_the_command() {
    local job=(sh -c 'for i in 1 2 3; do cat /dev/null; done; echo finished')
    expect_exit 0 record few --max-records 50 "${job[@]}"
    expect_equal "$(cat stdout)" finished
    expect_equal "$(grep -c 'capped at --max-records 50' stderr)" 1
    expect_equal "$(query few 'length, .[-1].kind != "end"' 2>/dev/null)" $'51\ntrue'
    expect_exit 0 record small --max-bytes 9000 "${job[@]}"
    expect_exit 0 "$TSDLC" access export small
    expect_text stderr 'incomplete trace'
    (($(wc -c <stdout) <= 9000 && $(wc -c <stdout) > 7000)) || fail "$(wc -c <stdout) bytes"
}

test_a_window_leaves_out_the_start() {
    record trace --from 100 sh -c 'cat /dev/null; cat /dev/null'
    expect_whole trace
    expect_equal "$(query trace '.[0].from, (map(select(.sysno) | .post // .pre) | min | . == 100 or . == 101)')" $'100\ntrue'
    expect_exit 1 "$TSDLC" access diff trace trace
    expect_text stderr 'record it without --from'
}

test_a_command_that_cannot_run_leaves_no_trace() {
    expect_exit 127 record trace ./absent
    expect_text stderr 'cannot run ./absent: No such file'
    touch plain
    expect_exit 126 record trace --max-records 0 ./plain
    [[ ! -e trace ]] || fail "a trace was left"
}

test_a_trace_is_never_replaced() {
    record trace true
    cp trace/stream before
    expect_exit 1 record trace touch ran
    expect_text stderr 'trace is not empty'
    [[ ! -e ran ]] || fail "the command ran"
    cmp before trace/stream
}

test_denied_ptrace_is_said_plainly() {
    # A process has only one tracer. The leak checker needs ptrace too.
    ASAN_OPTIONS=detect_leaks=0 expect_exit 1 record outer "$TSDLC" access record -o inner touch ran
    expect_text stderr 'ptrace is denied (Operation not permitted)'
    [[ ! -e ran && ! -e inner ]] || fail "it went on"
}

test_recording_needs_no_privilege() {
    ((EUID == 0)) || skip "every other test shows that"
    need setpriv
    local shared
    shared=$(mktemp -d)
    chmod 777 "$shared"
    cp "$TSDLC" "$shared"
    (cd "$shared" && setpriv --reuid 65534 --regid 65534 --clear-groups \
        ./tsdlc access record -o trace sh -c 'echo a | cat >file')
    mv "$shared" moved
    expect_whole moved/trace
    expect_equal "$(query moved/trace 'map(.tsdlc.accesses[]? | select(.op == "create").path)')" "[\"$shared/file\"]"
}

test_as_the_first_process_of_a_container() {
    unshare --pid --fork --mount-proc true 2>/dev/null || skip "cannot make a PID namespace"
    expect_exit 3 unshare --pid --fork --mount-proc "$TSDLC" access record -o trace sh -c 'cat /dev/null; exit 3'
    expect_whole trace
}

test_children_killed_as_they_start() {
    record trace sh -c 'for i in $(seq 100); do
        sh -c "while :; do true & done" & sleep 0.00$((i % 9)); kill -9 $!; done; wait' 2>/dev/null
    expect_whole trace
}

test_usage() {
    expect_exit 2 "$TSDLC" access record true
    expect_exit 2 "$TSDLC" access record -o trace
    expect_exit 2 "$TSDLC" access record -o trace --max-bytes 1G true
    expect_exit 2 "$TSDLC" access diff one
    expect_exit 2 "$TSDLC" access export --format ctf one
    expect_exit 2 "$TSDLC" access check
}
