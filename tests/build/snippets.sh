# shellcheck shell=bash disable=SC2016
# What a snippet says of its step.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"

test_make_with_the_launcher_as_its_compiler() {
    echo 'int one(void) { return 0; }' >one.c
    echo 'int one(void); int main(void) { return one(); }' >main.c
    printf 'main: main.o libone.a\nlibone.a: one.o\n\t$(AR) rcs $@ $^\n' >Makefile
    env -u CFLAGS -u LDFLAGS make -s -j2 CC="tsdlc instrument -- $CC" AR='tsdlc instrument -- ar'
    ./main
    jq -r '[.role, .target, .language, .source // "-", .outputs[], .outputSizes[]] | join(" ")' \
        "$DATA"/*.json | sort >got
    diff - got <<END
compile main C $PWD/main.c main.o $(wc -c <main.o)
compile one C $PWD/one.c one.o $(wc -c <one.o)
link libone C - libone.a $(wc -c <libone.a)
link main C - main $(wc -c <main)
END
    expect_equal "$(count_files "$DATA")" 4
}

test_keys_of_each_role() {
    local role extra
    while read -r role extra; do
        expect_equal "$(record 'keys - ["version", "role", "result", "timeStart", "duration", "workingDir"] | join(" ")' \
            --role "$role" -- true)" "\"$extra\""
    done <<END
configure cmakeContent command
generate cmakeContent command
compile cmakeContent command config language outputSizes outputs source target targetLabels
link cmakeContent command config language outputSizes outputs target targetLabels
custom cmakeContent command config outputSizes outputs targetLabels
install cmakeContent command config outputSizes outputs targetLabels
test command config testName
build cmakeContent
cmakeBuild cmakeContent command
cmakeInstall cmakeContent command
ctest cmakeContent command showOnly
END
}

test_options_override_what_is_read() {
    ln -s "$(type -P true)" cc
    printf 12345 >'a,b'
    expect_equal "$(record '[.role, .target, .config, .language, .source, .outputs, .outputSizes, .targetLabels]' \
        --target t --config Debug --language D --source /s.d --output a,b --output /no/where \
        --label x --label y -- ./cc -c a.c)" \
        '["compile","t","Debug","D","/s.d",["a,b","/no/where"],[5,0],["x","y"]]'
    expect_equal "$(record '[.role, .testName]' --test-name unit -- true)" '["test","unit"]'
    expect_equal "$(record .showOnly --role ctest --show-only -- true)" true
}

test_times_and_name() {
    local before after start duration name
    before=$(date +%s%3N)
    read -r start duration < <(TZ=Asia/Tokyo record '.timeStart, .duration' -- sleep 0.2 | xargs)
    after=$(date +%s%3N)
    ((before <= start && duration >= 200 && start + duration <= after)) || fail "$before $start $duration $after"
    name=$(basename "$DATA"/*.json)
    [[ $name =~ ^custom-[0-9a-f]{20}-(.*)\.json$ ]] || fail "$name"
    expect_equal "${BASH_REMATCH[1]}" "$(date -u -d "@$(((start + duration) / 1000))" +%FT%H-%M-%S)-0$(tail -c 4 <<<$((start + duration)))"
}

test_cpu_time_and_peak_memory() {
    need python3
    tsdlc instrument -- python3 -c 'import time
held = b"x" * (200 << 20)
while time.process_time() < 0.3: pass'
    jq -e '.version == 1 and .userTimeUs + .systemTimeUs >= 300000 and .peakMemoryKiB > 200 * 1024 and
        .peakMemoryKiB < 400 * 1024' "$DATA/tsdlc/$(basename "$DATA"/*.json)"
    record . -- sleep 0.5
    jq -e '.userTimeUs + .systemTimeUs < 250000 and .durationUs >= 500000' "$DATA"/tsdlc/*.json
}

test_wrapping_a_build_gathers_the_launchers_below() {
    mkdir -p out/sub
    tsdlc instrument --role build --dir out -- sh -c \
        'cd out/sub && tsdlc instrument --output ../top --output ./here --output ../../outside -- true'
    expect_equal "$(jq -c '[.workingDir, .outputs]' "out/$DATA"/custom-*)" \
        "[\"$PWD/out/sub\",[\"top\",\"sub/here\",\"$PWD/outside\"]]"
    expect_equal "$(find . -name .cmake)" ./out/.cmake
}

test_odd_command_stays_text() {
    expect_equal "$(record .command -- true 'a b' \"\\ $'\n\xff' '')" '"true \"a b\" \"\\ \n� \"\""'
}

test_host_load() {
    query '"options": ["dynamicSystemInformation"]'
    local total
    total=$(awk '/MemTotal/ { print $2 }' /proc/meminfo)
    expect_equal "$(record ".dynamicSystemInformation | [.beforeHostMemoryUsed, .afterHostMemoryUsed |
        . > 1024 and . < $total] + [.beforeCPULoadAverage, .afterCPULoadAverage | type]" -- true)" \
        '[true,true,"number","number"]'
}

test_compile_trace_is_copied_when_the_compiler_wrote_one() {
    need clang
    query '"options": ["compileTrace"], "callbacks": ["true"]'
    echo 'int x;' >a.c
    local copy
    copy=$(record .traceFile -- clang -ftime-trace -c a.c -o a.c.o | jq -r .)
    [[ $copy == compile-trace/a.c-*.json ]] || fail "$copy"
    cmp a.c.json "$DATA/$copy"
    tsdlc collect
    test ! -e "$DATA/$copy"

    touch -d '1 minute ago' a.c.json
    expect_equal "$(record .traceFile -- clang -c a.c -o a.c.o)" null

    mkdir traces
    script cc <<<'echo 1 >named.json; echo 2 >traces/a.json'
    copy=$(record .traceFile -- ./cc -ftime-trace=named.json -c a.c | jq -r .)
    expect_equal "$(<"$DATA/$copy")" 1
    copy=$(record .traceFile -- ./cc -ftime-trace=traces -c a.c | jq -r .)
    expect_equal "$(<"$DATA/$copy")" 2
}

content_of() {
    jq -c "$2" "$DATA/$(jq -r .cmakeContent "$DATA/$1"-*.json)"
}

test_content_follows_its_changes() {
    tsdlc instrument --role configure --project demo --content 'branch="a=b"' --content 'n=[1]' -- true
    tsdlc instrument --role generate -- true
    expect_equal "$(count_files "$DATA/content")" 1
    tsdlc instrument --role build --content 'n={"x": true}' -- tsdlc instrument -- true
    expect_equal "$(content_of generate '[.project, .custom]')" '["demo",{"branch":"a=b","n":[1]}]'
    expect_equal "$(content_of custom '[.project, .custom]')" '["demo",{"branch":"a=b","n":{"x":true}}]'
    record . --role configure -- true
    expect_equal "$(content_of configure '[.project, .custom]')" '["work",{}]'
}

test_collector_adds_the_targets_to_the_content() {
    tsdlc instrument --role build -- sh -c '
        for output in a.o tool.o; do tsdlc instrument --role compile --output $output -- true; done
        for output in tool libs.a libd.so.1; do tsdlc instrument --role link --label l --output $output -- true; done'
    tsdlc collect
    expect_equal "$(content_of build '.targets | map_values([.type, .labels[]])')" \
        '{"a":["OBJECT_LIBRARY"],"libd.so":["SHARED_LIBRARY","l"],"libs":["STATIC_LIBRARY","l"],"tool":["EXECUTABLE","l"]}'
}

test_program_times_its_own_phases() {
    build phases tsdlc-snippet "$SRCDIR/examples/build-timing/phases.c"
    TSDLC_INSTRUMENT_DIR=out ./phases
    expect_equal "$(jq -r '.role + " " + .command' "out/$DATA"/*.json | sort | xargs)" \
        'custom fill custom sort custom write'
    expect_equal "$(jq -c 'select(.command == "write").outputSizes' "out/$DATA"/*.json)" "[$(wc -c <sorted.bin)]"
    jq -s -e 'map(.userTimeUs + .systemTimeUs) | add > 0' "out/$DATA"/tsdlc/*.json
}
