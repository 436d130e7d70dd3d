# shellcheck shell=bash
# shellcheck disable=SC2016 # single quotes are for the recorded shells
# `diff` on real runs.

# shellcheck source=tests/access/common
. "$SRCDIR/tests/access/common"

example() {
    expect_exit 1 "$SRCDIR/examples/races/run" "$1" --format json --top 0
    mv stdout report.json
}

# both_orders FIRST SECOND [SETUP]: records a with the two commands in that order, and b in the
# other, each in a directory of its own. The wait for a turn is on a pipe that nobody else shares.
both_orders() {
    local run turn=0
    for run in a b; do
        mkdir "in-$run"
        (cd "in-$run" && mkfifo turn && TURN=$((turn)) record "../$run" sh -c '
            eval "$2"
            take() { [ "$TURN" = "$1" ] || read -r _ <turn; sh -c "$2"; [ "$TURN" != "$1" ] || echo >turn; }
            take 0 "$0" & take 1 "$1" & wait' "$1" "$2" "${3:-}" 2>/dev/null)
        turn=1
    done
}

RACES='[.pairs[] | select(.rank != "routine" and (.name | endswith("/turn") | not))]'
FIRST="${RACES}[0]"' | [.rank, (.name | sub(".*/in-./"; "")), .x.op, .y.op]'

test_example_missing_dependency() {
    example missing-dependency
    expect_report '.pairs[0] | [.name, (.x.b.command | test("/cc1 .*main.c|clang.*main.c")), .x.b.result, .y.a.command[:2], .a.first]' \
        "[\"$PWD/work/version.h\",true,-2,\"mv\",\"y\"]"
}

test_example_lost_update() {
    example lost-update
    expect_report '.pairs[0] | [.name, .x.op, .y.op, ([.x, .y] | map(.b.command[-7:]) | sort)]' \
        "[\"$PWD/work/counter\",\"read\",\"write\",[\"add-one\",\"add-ten\"]]"
}

test_example_two_writers() {
    example two-writers
    expect_report '.pairs[0] | [.resource, .x.op, .y.op, .x.b.command[-4:], .y.b.command[-7:], .b.first]' \
        '["channel","write","write","body","heading","x"]'
}

test_example_correct_build() {
    if is_sanitized; then skip "the plain build shows this, and it is slow"; fi
    "$SRCDIR/examples/races/run" correct-build --format json --top 0 >report.json || (($? == 1))
    [[ -x work/out/bin/tsdlc ]] || fail "it did not build"
    expect_report '[.verdict, .complete.a, .complete.b, (.pairs[] | select(.rank != "routine"))]' '["none_found",true,true]'
}

test_a_race_that_make_orders_by_accident() {
    cp -R "$SRCDIR/examples/races/missing-dependency" one
    cp -R one other
    record good make -s -C one version.h main.o
    expect_exit 2 record bad make -s -C other main.o version.h
    compare 1 good bad
    expect_report '.pairs[0] | [(.name | sub(".*/"; "")), .x.b.result, .y.b]' '["version.h",-2,null]'
    expect_exit 2 record kept-going make -s -k -C other main.o version.h
    compare 1 good kept-going
    expect_report '.pairs[0] | [(.name | sub(".*/"; "")), .a.happens_before]' '["version.h",true]'
}

test_runs_that_differ_only_by_chance_are_the_same() {
    local run
    for run in a b; do
        mkdir "$run.d"
        (cd "$run.d" && record "../$run" sh -c 'd=$(mktemp -d); echo a | cat >"$d/out.$$"; mv "$d/out.$$" kept
            echo "int main(void) { return 0; }" >main.c; cc -c main.c; rmdir "$d"' >/dev/null)
    done
    "$TSDLC" access export b -o b.jsonl
    compare 1 a b.jsonl
    # The shell reads the name that mktemp chose.
    expect_report '[.verdict, .divergence.b.sysno, .divergence.b.command[:5]]' '["none_found","read","sh -c"]'
    for run in c d; do
        mkdir "$run.d"
        (cd "$run.d" && cp ../a.d/main.c . && record "../$run" sh -c 'echo a | cat >out.$$; cc -c main.c')
    done
    compare 0 c d
}

test_different_data_diverges_without_a_race() {
    echo one >input
    record a sh -c 'cp input copy; cmp input copy'
    echo two >input
    rm copy
    record b sh -c 'cp input copy; cmp input copy'
    compare 1 a b
    expect_report '[.verdict, .divergence.b.path]' "[\"none_found\",\"$PWD/input\"]"
    record c echo one >/dev/null
    record d echo two >/dev/null
    compare 1 c d
    expect_report '[.divergence[]?.command?]' '[null,"echo one","echo two"]'
}

test_a_missing_directory() {
    both_orders 'mkdir out' 'echo >out/file'
    compare 1 a b
    expect_report "$FIRST" '["result","out","read","create"]'
}

test_making_one_directory_twice_is_routine() {
    both_orders 'mkdir -p out/sub; echo >out/sub/one' 'mkdir -p out/sub; echo >out/sub/two'
    "$TSDLC" access diff --format json --top 0 a b >report.json || (($? == 1))
    expect_report "[$RACES, any(.pairs[]; .name | endswith(\"/out\"))]" '[[],true]'
}

test_a_directory_as_a_lock() {
    both_orders 'mkdir lock' 'mkdir lock'
    compare 1 a b
    expect_report "$FIRST | .[:2]" '["indirect","lock"]'
}

test_a_file_replaced_under_a_reader() {
    both_orders 'echo new >next; mv next file' 'cat file >/dev/null' 'echo old >file'
    compare 1 a b
    expect_report "$FIRST" '["result","file","read","create"]'
}

test_a_script_not_yet_executable() {
    both_orders 'chmod +x script' './script' 'echo "#!/bin/sh" >script'
    compare 1 a b
    expect_report "$FIRST" '["result","script","read","write"]'
}

test_two_appenders() {
    both_orders 'echo one >>log' 'echo two >>log' ': >log'
    compare 1 a b
    expect_report "$FIRST" '["order","log","write","write"]'
}

test_polling_is_no_race() {
    local delay
    for delay in 0.1 0.4; do
        rm -f ready
        DELAY=$delay record "run$delay" sh -c '(sleep $DELAY; : >ready) & until [ -e ready ]; do :; done'
    done
    compare 1 run0.1 run0.4
    expect_report "$RACES" '[]'
}

test_threads_racing_on_a_descriptor() {
    make_subject
    : >log
    CLOSE_LATE=1 record a ./subject use_after_close
    record b ./subject use_after_close
    compare 1 a b
    expect_report '.pairs[0] | [.resource, .x.b.sysno, .x.b.result, .y.op]' '["fd","write",-9,"close"]'
}

test_work_that_a_pool_gave_to_other_threads() {
    make_subject
    record a ./subject pool
    rm made
    LOOK_FIRST=1 record b ./subject pool
    compare 1 a b
    expect_report '.pairs[0] | [.rank, .name, .x.b.result, .y.op]' "[\"result\",\"$PWD/made\",-2,\"create\"]"
}

test_only_the_output_is_in_another_order() {
    both_orders 'echo one' 'echo two' >log
    compare 1 a b
    expect_report "[.verdict, .pairs[0].name]" '["output","(inherited descriptor 1)"]'
}
