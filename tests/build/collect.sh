# shellcheck shell=bash disable=SC2016
# Indexing: every snippet reaches an index, and nothing goes before it has served.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"

# A callback that logs each snippet's command.
log_commands() {
    script log-commands <<'END'
data=$(jq -r .dataDir "$1")
jq -r --arg data "$data" '$data + "/" + .snippets[]' "$1" | xargs -r jq -r .command >>delivered
END
    query "\"callbacks\": [${1:+$1, }\"./log-commands\"]"
}

test_index_is_kept_without_a_callback() {
    query '"options": ["trace", "staticSystemInformation"]'
    tsdlc instrument -- true 1
    local first second
    first=$(tsdlc collect)
    expect_equal "$(jq -c '[.version, .hook, .buildDir, .dataDir, .snippets]' "$first")" \
        "[{\"major\":1,\"minor\":1},\"manual\",\"$PWD\",\"$PWD/$DATA\",[\"$(basename "$DATA"/*.json)\"]]"
    expect_equal "$(jq -r '.staticSystemInformation | "\(.OSName) \(.OSRelease) \(.numberOfLogicalCPU)"' "$first")" \
        "$(uname -sr) $(getconf _NPROCESSORS_ONLN)"
    tsdlc instrument -- true 2
    second=$(tsdlc collect)
    expect_equal "$(jq -r '.[].name' "$DATA/$(jq -r .trace "$first")")" 'custom: true 1'
    expect_equal "$(jq -r '.[].name' "$DATA/$(jq -r .trace "$second")")" 'custom: true 2'
}

test_ten_indexes_are_kept_and_empty_ones_do_not_count() {
    query '"options": ["trace", "cdashSubmit"]'
    local run
    for run in {1..13}; do
        tsdlc instrument -- true "$run"
        tsdlc collect
        tsdlc collect
    done
    expect_equal "$(jq -r '.command[5:]' "$DATA"/*.json | sort -n | xargs)" '4 5 6 7 8 9 10 11 12 13'
    expect_equal "$(count_files "$DATA/tsdlc") $(count_files "$DATA/index") $(count_files "$DATA/trace")" '10 11 11'
    expect_equal "$(find "$ROOT/cdash" -name Build.xml | wc -l)" 10
}

test_callbacks_run_and_then_only_the_newest_trace_and_content_stay() {
    log_commands
    query '"options": ["trace"]' "$ROOT/query/more.json"
    local run
    for run in 1 2; do
        tsdlc instrument --content "run=$run" -- true "$run"
        sleep 0.01
        expect_exit 0 tsdlc collect
    done
    expect_equal "$(xargs <delivered)" 'true 1 true 2'
    expect_equal "$(find "$DATA" -type f -printf '%P\n' | cut -d/ -f1 | sort | xargs)" 'content trace'
    expect_equal "$(jq .custom.run "$DATA"/content/*)" 2
}

test_content_stays_while_a_snippet_points_to_it() {
    tsdlc instrument --content run=1 -- true
    tsdlc instrument --content run=2 -- true
    tsdlc collect
    expect_equal "$(jq -r .cmakeContent "$DATA"/*.json | (cd "$DATA" && xargs jq .custom.run) | sort | xargs)" '1 2'
}

test_failed_callback_is_reported_and_its_snippets_stay() {
    tsdlc instrument -- true
    local callback message
    while IFS='|' read -r callback message; do
        log_commands "\"$callback\""
        expect_exit 1 tsdlc collect
        expect_text stderr "callback '$callback' $message"
    done <<'END'
false|exited with status 1
./missing|cannot be run: No such file
sh -c 'kill $$'|was killed
echo 'open|has a quote that is not closed
|is empty
END
    log_commands
    expect_exit 0 tsdlc collect
    expect_equal "$(grep -c true delivered) $(count_files "$DATA") $(count_files "$DATA/index")" '6 0 0'
}

test_callback_that_collects_is_refused_and_does_not_hang() {
    query '"callbacks": ["sh -c \"tsdlc collect\""]'
    expect_exit 1 tsdlc collect
    expect_text stderr 'its own collector holds the lock'
}

test_concurrent_launchers_and_collectors_deliver_each_snippet_once() {
    log_commands
    local worker step pids=()
    for worker in 1 2 3 4; do
        for step in {1..40}; do tsdlc instrument -- true "$worker.$step"; done &
        pids+=($!)
    done
    for worker in 1 2 3; do
        for step in {1..6}; do tsdlc collect; done 2>>warnings &
        pids+=($!)
    done
    for worker in "${pids[@]}"; do wait "$worker"; done
    tsdlc collect
    expect_equal "$(wc -l <delivered) $(sort -u delivered | wc -l) $(<warnings)" '160 160 '
}

test_collector_killed_in_a_callback_loses_nothing() {
    tsdlc instrument -- true 1
    log_commands '"sh -c \"kill -KILL $PPID; sleep 5\""'
    expect_exit 137 tsdlc collect
    tsdlc instrument -- true 2
    log_commands
    tsdlc collect
    expect_equal "$(sort delivered | xargs) $(count_files "$DATA/index")" 'true 1 true 2 0'
}

# kill_at CALL NTH: three snippets, a collector killed at that system call, and then a sound one.
# False if there is no such call.
kill_at() {
    local status=0
    rm -rf "$DATA" delivered
    cp -r seed "$DATA"
    ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e "inject=$1:signal=KILL:when=$2" tsdlc collect || status=$?
    tsdlc collect || fail "no recovery from a kill at $1 $2"
    ((status == 137))
}

test_collector_killed_at_any_change_loses_nothing() {
    need strace
    strace -o /dev/null true || skip 'strace is not allowed here'
    local step call nth kills=0
    for step in 1 2 3; do tsdlc instrument -- true "$step"; done
    mv "$DATA" seed
    query '"options": ["trace"]' "$ROOT/query/more.json"
    for call in /^rename /^unlink; do
        log_commands
        for ((nth = 1; ; nth++, kills++)); do
            kill_at "$call" "$nth" || break
            expect_equal "$(sort -u delivered | xargs) $(count_files "$DATA")" 'true 1 true 2 true 3 0'
            [[ $call == /^rename ]] || expect_equal "$(wc -l <delivered)" 3
        done
        query ''
        for ((nth = 1; ; nth++, kills++)); do
            kill_at "$call" "$nth" || break
            expect_equal "$(jq -s '[.[].snippets[]] | length' "$DATA"/index/*) $(count_files "$DATA")" '3 3'
        done
    done
    ((kills >= 10)) || fail "only $kills kills"
}

test_collector_waits_for_the_lock_that_cmake_takes() {
    need python3
    query '"callbacks": ["sh -c \"echo collected >>order\""]'
    python3 -c 'import fcntl, subprocess, sys, time
with open(sys.argv[1], "w") as lock:
    fcntl.lockf(lock, fcntl.LOCK_EX)
    collector = subprocess.Popen(["tsdlc", "collect"])
    time.sleep(0.5)
    subprocess.call("echo unlocked >>order", shell=True)
sys.exit(collector.wait())' "$ROOT/.index.lock"
    expect_equal "$(xargs <order)" 'unlocked collected'
}

test_file_that_is_no_snippet_is_neither_listed_nor_deleted() {
    log_commands
    tsdlc instrument -- true
    printf '{"role": "compile", "ti' >"$DATA/half.json"
    fake_snippet negative custom -5 1
    fake_snippet huge custom 1 9000000000000000000
    fake_snippet $'\xff' custom 1 1
    echo '[]' >"$DATA/array.json"
    echo notes >"$DATA/notes.txt"
    expect_exit 0 tsdlc collect
    expect_text stderr 'half.json:1:23: not JSON'
    expect_equal "$(<delivered) $(wc -l <stderr) $(count_files "$DATA")" 'true 5 6'
}

test_damaged_index_deletes_nothing_outside() {
    mkdir -p "$DATA/tsdlc/spent"
    touch "$ROOT/precious"
    echo '{"snippets": ["../precious"]}' >"$DATA/tsdlc/spent/index-1.json"
    tsdlc collect
    test -e "$ROOT/precious"
}

test_old_leftovers_are_swept() {
    tsdlc instrument -- true
    touch "$DATA/.fresh.json" "$DATA/tsdlc/fresh.json"
    touch -d '2 days ago' "$DATA/.old.json" "$DATA/tsdlc/old.json" "$DATA"/tsdlc/custom-*
    tsdlc collect
    expect_equal "$(find "$DATA" -name '*old.json' | wc -l) $(count_files "$DATA") $(count_files "$DATA/tsdlc")" '0 2 2'
}

test_missing_tree_is_an_error() {
    expect_exit 1 tsdlc collect --dir nowhere
    expect_text stderr 'nowhere: No such file'
    expect_exit 2 tsdlc collect here
}

test_google_trace_names_and_lanes() {
    query '"options": ["trace"]'
    fake_snippet a compile 85 19 '"source": "/s/\"a\".c"'
    fake_snippet b link 85 18 '"target": "t"'
    fake_snippet c test 76 2 '"testName": "é"'
    fake_snippet d install 68 2 '"workingDir": "/b/sub"'
    fake_snippet e custom 64 5
    fake_snippet f build 0 200
    tsdlc collect
    jq -r '.[] | "\(.name)|\(.cat) \(.ph) \(.ts) \(.dur) \(.pid) \(.tid) \(.args.timeStart)"' "$DATA"/trace/* >got
    diff - got <<END
build|build X 0 200000 0 0 0
compile: /s/"a".c|compile X 85000 19000 0 1 85
link: t|link X 85000 18000 0 2 85
test: é|test X 76000 2000 0 1 76
install: sub|install X 68000 2000 0 1 68
custom|custom X 64000 5000 0 2 64
END
}
