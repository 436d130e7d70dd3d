# shellcheck shell=bash disable=SC2016
# The build as a CTF trace.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"

# Steps that overlap, touch, and take no time.
fake_build() {
    fake_snippet a build 1000 50
    fake_snippet b compile 1000 20 '"source": "/a.c", "target": "t"'
    fake_snippet c compile 1010 20 '"source": "/b.c", "target": "t"'
    fake_snippet d custom 1030 0 '"command": "touch"'
    fake_snippet e link 1030 10 '"target": "t"'
}

test_babeltrace_reads_the_steps_in_their_lanes() {
    need babeltrace2
    fake_build
    mkdir "$DATA/tsdlc"
    echo '{"version": 1, "timeStartUs": 1030000, "durationUs": 10250, "userTimeUs": 7, "systemTimeUs": 8,
        "peakMemoryKiB": 9, "pid": 77}' >"$DATA/tsdlc/e.json"
    tsdlc collect --ctf trace
    babeltrace2 --clock-seconds --no-delta trace >events
    diff - <(sed -E 's/^\[([0-9.]*)000\] ([^ ]*): .* tid = ([0-9]*) .*/\1 \2 \3/' events) <<END
1.000000 build:compile_begin 3
1.000000 build:build_begin 1
1.010000 build:compile_begin 2
1.020000 build:compile_end 3
1.030000 build:compile_end 2
1.030000 build:custom_begin 2
1.030000 build:custom_end 2
1.030000 build:link_begin 2
1.040250 build:link_end 2
1.050000 build:build_end 1
END
    expect_text events 'subject = "/b.c", target = "t", process_id = 0'
    expect_text events 'process_id = 77'
    expect_text events 'result = 0, user_us = 7, system_us = 8, peak_memory_kib = 9'
}

test_steps_are_paired_and_counted() {
    fake_build
    tsdlc collect --ctf trace
    expect_equal "$(tsdlc print --format chrome trace |
        jq -r '.traceEvents[] | select(.ph == "X") | "\(.name),\(.ts + 0),\(.dur + 0)"' | sort | xargs)" \
        'build:build,0,50000 build:compile,0,20000 build:compile,10000,20000 build:custom,30000,0 build:link,30000,10000'
    tsdlc spans trace | grep -E '^ *2 .* build:compile$'
    tsdlc stats trace | grep -E '^ *2 .* build:compile_end$'
}

test_each_role_has_its_events() {
    local role roles=(configure generate compile link custom install test build cmakeBuild cmakeInstall ctest)
    for role in "${roles[@]}"; do tsdlc instrument --role "$role" -- true; done
    tsdlc collect --ctf trace
    diff <(tsdlc print trace | grep -o 'build:[A-Za-z_]*') \
        <(for role in "${roles[@]}"; do printf 'build:%s\n' "$role"_{begin,end}; done)
}

test_one_time_line_with_a_traced_program() {
    need babeltrace2
    echo 'event { name = "tick"; };' >app.tsdl
    printf '#include "app_trace.h"\nint main(void) { APP_TRACE(tick); return 0; }\n' >app.c
    tsdlc gen app.tsdl -o gen
    build app tsdlc app.c gen/app_trace.c
    TSDLC_OUTPUT=$PWD/trace tsdlc instrument --role build -- tsdlc instrument --role test -- ./app
    tsdlc collect --ctf trace
    expect_equal "$(find trace -name metadata | wc -l)" 2
    local reader
    for reader in 'tsdlc print' babeltrace2; do
        expect_equal "$($reader trace | grep -oE 'build:[a-z_]+|tick' | xargs)" \
            'build:build_begin build:test_begin tick build:test_end build:build_end'
    done
    tsdlc print --format chrome trace >chrome.json
    jq -e '.traceEvents | INDEX(.name) | .["build:test"] as $test |
        $test.ts < .tick.ts and .tick.ts < $test.ts + $test.dur and .tick.pid == $test.args.process_id' chrome.json
}

test_trace_of_an_index_that_exists() {
    fake_build
    tsdlc collect --index "$(tsdlc collect)" --ctf named
    tsdlc collect --ctf newest
    tsdlc collect --ctf newest
    diff <(tsdlc print named) <(tsdlc print newest)
    expect_equal "$(tsdlc print newest | wc -l)" 10
}

test_snippets_stay_if_the_trace_cannot_be_written() {
    query '"callbacks": ["true"]'
    fake_build
    touch file
    expect_exit 1 tsdlc collect --ctf file
    expect_equal "$(count_files "$DATA")" 5
}

test_example_times_our_own_build() {
    expect_exit 0 "$SRCDIR/examples/build-timing/run" tree CFLAGS=-O0
    expect_text stdout 'failed 0'
    tree/out/bin/tsdlc --version
    local objects
    objects=$(find tree/out/obj -name '*.o' | wc -l)
    expect_equal "$(tsdlc print tree/trace | grep -c 'build:compile_begin.*\.c"')" "$objects"
    expect_equal "$(jq -r .hook tree/"$DATA"/index/* | head -n 1)" postBuild
}
