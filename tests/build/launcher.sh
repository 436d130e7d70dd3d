# shellcheck shell=bash disable=SC2016
# The launcher must not change what a command sees, or what its caller sees.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"

# in_both_modes FUNCTION: output takes another way when it is captured.
in_both_modes() {
    "$1"
    query '"options": ["captureOutput"]'
    rm -f "$DATA"/*.json
    "$1"
}

check_streams_and_status() {
    head -c 300000 /dev/urandom >input
    expect_exit 42 tsdlc instrument -- sh -c 'cat; echo oops >&2; exit 42' <input
    cmp input stdout
    expect_equal "$(<stderr)" oops
    expect_equal "$(jq .result "$DATA"/*.json)" 42
}

test_streams_and_status_pass_through() {
    in_both_modes check_streams_and_status
}

check_inheritance() {
    local look='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; env | grep -v ^_= | sort'
    local odd=(env '--ignore-signal=CHLD,HUP' --block-signal=USR1)
    expect_equal "$(tsdlc instrument --role link -- bash -c "$look" 7</dev/null <&-)" \
        "$(env bash -c "$look" 7</dev/null <&-)"
    expect_equal "$("${odd[@]}" tsdlc instrument -- grep -E '^Sig(Blk|Ign)' /proc/self/status)" \
        "$("${odd[@]}" grep -E '^Sig(Blk|Ign)' /proc/self/status)"
    expect_exit 3 "${odd[@]}" tsdlc instrument -- sh -c 'exit 3'
    tsdlc instrument -- sh -c 'test ! -e /proc/self/fd/1' >&-
}

test_descriptors_signals_and_environment_are_inherited() {
    in_both_modes check_inheritance
}

check_death_by_signal() {
    python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        tsdlc instrument -- sh -c 'ulimit -c 0; kill -SEGV $$' >status
    expect_equal "$(<status)" -11
    expect_equal "$(jq .result "$DATA"/*.json)" 139
    expect_equal "$(jq -s 'map(.signal) | unique' -c "$DATA"/tsdlc/*.json)" '[11]'
}

test_death_by_signal_stays_death_by_signal() {
    need python3
    in_both_modes check_death_by_signal
}

check_forwarding() {
    local status=0
    rm -f ready
    tsdlc instrument -- sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep 0.05; done' &
    await test -e ready
    kill -TERM $!
    wait $! || status=$?
    expect_equal "$status $(jq .result "$DATA"/*.json)" '9 9'
}

test_signal_to_the_launcher_reaches_the_command() {
    in_both_modes check_forwarding
}

test_killing_the_launcher_kills_the_command() {
    tsdlc instrument -- sh -c 'echo $$ >pid; exec sleep 300' &
    await test -s pid
    kill -KILL $!
    await is_gone "$(<pid)"
}

check_terminal() {
    python3 "$SRCDIR/tests/build/on_terminal.py" tsdlc instrument -- sh -c \
        'test -t 0 && test -t 1 && test -t 2 && stty size <&1' >screen
    expect_equal "$(<screen)" $'33 111\r\nstatus 0'
    python3 "$SRCDIR/tests/build/on_terminal.py" tsdlc instrument -- sh -c \
        'echo interrupt me; exec sleep 300' >screen
    expect_text screen 'status -2'
    expect_equal "$(jq -s -c 'map(.result) | sort' "$DATA"/*.json)" '[0,130]'
}

test_terminal_stays_a_terminal() {
    need python3
    in_both_modes check_terminal
    expect_equal "$(jq 'select(.result == 0).stdout' "$DATA"/*.json)" '"33 111\n"'
}

check_jobserver() {
    rm -f a.started b.started
    expect_exit 0 make -s -j2
    expect_equal "$(<stderr)" ''
}

# Each recipe waits for the other, so they end only if the inner make has two job slots.
test_jobserver_passes_through() {
    printf 'all:\n\t+tsdlc instrument -- $(MAKE) a b\n' >Makefile
    printf 'a b:\n\ttouch $@.started; timeout 60 sh -c "%s"\n' \
        'until [ -e a.started -a -e b.started ]; do sleep 0.02; done' >>Makefile
    in_both_modes check_jobserver
}

test_command_that_cannot_start_fails_as_in_a_shell() {
    expect_exit 127 tsdlc instrument -- ./missing
    expect_text stderr 'cannot run ./missing: No such file'
    expect_equal "$(jq .result "$DATA"/*.json)" 127
    echo 'exit 5' >plain
    expect_exit 126 tsdlc instrument -- ./plain
    chmod +x plain
    expect_exit 5 tsdlc instrument -- ./plain
}

test_fault_in_instrumentation_never_fails_the_command() {
    touch file
    expect_exit 0 tsdlc instrument --role build --dir file/below -- echo ran
    expect_equal "$(<stdout)" ran
    expect_text stderr 'warning: cannot use the directory file/below'

    mkdir blocked gone
    touch blocked/.cmake
    expect_exit 7 tsdlc instrument --dir blocked -- sh -c 'exit 7'
    expect_text stderr 'warning: cannot write'

    (cd gone && rmdir ../gone && tsdlc instrument -- true) 2>stderr
    expect_text stderr 'cannot find the working directory'

    (ulimit -f 0 && tsdlc instrument -- true) 2>&1 | cat >stderr
    expect_text stderr 'File too large'
    expect_equal "$(find "$DATA" -type f)" ''
}

test_command_may_remove_its_build_tree() {
    tsdlc instrument --role build --dir out -- rm -r out
    test -f "out/$DATA/$(jq -r .cmakeContent "out/$DATA"/build-*.json)"
}

test_captured_output_is_text_and_bounded() {
    query '"options": ["captureOutput"]'
    expect_equal "$(record '[.stdout, .stderr]' -- sh -c 'printf "a\0\377é"; printf e >&2' 2>stderr)" \
        '["a\u0000�é","e"]'
    expect_equal "$(record '[(.stdout | length), .stdout[-32:]]' -- sh -c 'yes | head -c 8388708')" \
        '[8388640,"\n[100 more bytes were not kept]\n"]'
    expect_equal "$(wc -c <recorded-output)" 8388708
    expect_equal "$(record 'has("stdout")' --role build -- true)" false
}

test_both_streams_of_a_test_are_kept_in_order() {
    query '"options": ["captureOutput"]'
    tsdlc instrument --role test -- sh -c 'echo 1; echo 2 >&2; echo 3' >both 2>&1
    expect_equal "$(jq -c '[.stdout, .stderr]' "$DATA"/*.json)" '["1\n2\n3\n",""]'
    expect_equal "$(<both)" $'1\n2\n3'
}

test_capture_neither_waits_for_nor_cuts_off_a_background_process() {
    query '"options": ["captureOutput"]'
    tsdlc instrument -- sh -c 'echo early; (until [ -e go ]; do sleep 0.02; done; echo late) &' >log
    expect_equal "$(jq .stdout "$DATA"/*.json)" '"early\n"'
    touch go
    await grep -q late log
}

test_capture_passes_on_a_failure_to_write() {
    query '"options": ["captureOutput"]'
    local status=0
    env --default-signal=PIPE tsdlc instrument -- yes | head -n 1 >first || status=$?
    expect_equal "$status" 141
    if tsdlc instrument -- echo lost >/dev/full 2>stderr; then fail 'lost output passed for success'; fi
    expect_text stderr 'No space left'
}

test_stalled_reader_does_not_keep_a_killed_step_alive() {
    query '"options": ["captureOutput"]'
    mkfifo unread
    exec 7<>unread
    tsdlc instrument -- sh -c 'head -c 100000 /dev/zero; touch stalled; exec yes' >unread &
    await test -e stalled
    kill -TERM $!
    await is_gone $!
    expect_equal "$(jq .result "$DATA"/*.json)" 143
}

test_usage_errors_run_nothing() {
    expect_exit 2 tsdlc instrument --role compiler -- touch ran
    expect_text stderr "no role 'compiler'; the roles are custom, configure"
    expect_exit 2 tsdlc instrument --content branch=main -- touch ran
    expect_text stderr 'a string needs its quotes'
    expect_exit 2 tsdlc instrument --content 1 -- touch ran
    expect_exit 2 tsdlc instrument --role build --
    test ! -e ran
}
