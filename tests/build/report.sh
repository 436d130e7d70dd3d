# shellcheck shell=bash
# The report, on snippets whose figures are known.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"

# fake_build NAME MILLISECONDS_FOR_B: two compilations side by side, and then a link.
fake_build() {
    fake_snippet "$1-a" compile 1000 2000 "\"source\": \"$PWD/a.c\", \"target\": \"app\""
    fake_snippet "$1-b" compile 1000 "$2" "\"source\": \"${PWD%/*}/src/b.c\", \"target\": \"lib\""
    fake_snippet "$1-c" link $((1000 + $2)) 1500 '"target": "app"'
    fake_snippet "$1-d" build 1000 $(($2 + 2000))
}

test_report_of_a_known_build() {
    fake_build one 4000
    mkdir "$DATA/tsdlc"
    echo '{"version": 1, "timeStartUs": 1000000, "durationUs": 4000000, "userTimeUs": 3000000,
        "systemTimeUs": 250000, "peakMemoryKiB": 51200}' >"$DATA/tsdlc/one-b.json"
    expect_exit 0 tsdlc collect --top 2
    diff - <(tail -n +2 stdout) <<END
steps 3, failed 0, elapsed 6.000 s, in steps 7.500 s, parallelism 1.2

Slowest steps
   time, s    CPU, s peak, MiB  steps
     4.000     3.250      50.0      1  compile: ../src/b.c
     2.000         -         -      1  compile: a.c
                                       ... and 1 more

Time by target
   time, s    CPU, s peak, MiB  steps
     4.000     3.250      50.0      1  lib
     3.500         -         -      2  app

Time by role
   time, s    CPU, s peak, MiB  steps
     6.000         -         -      1  build
     6.000         -         -      2  compile
     1.500         -         -      1  link

Parallelism over time
   from, s   running
     0.000       2.0  ########################################
     0.500       2.0  ########################################
     1.000       2.0  ########################################
     1.500       2.0  ########################################
     2.000       1.0  ####################
     2.500       1.0  ####################
     3.000       1.0  ####################
     3.500       1.0  ####################
     4.000       1.0  ####################
     4.500       1.0  ####################
     5.000       1.0  ####################
     5.500       0.0
END
}

expect_change() {
    diff - <(sed '1,/^Change against/d' stdout) <<END
 before, s    now, s    change
     6.000     5.000    -1.000   -17%  elapsed
     7.800     6.700    -1.100   -14%  all steps
     4.000     3.000    -1.000   -25%  compile: ../src/b.c
     0.300     0.000    -0.300   gone  custom: old
     0.000     0.200    +0.200    new  custom: new
     2.000     2.000    +0.000    +0%  compile: a.c
     1.500     1.500    +0.000    +0%  link: app
END
}

test_change_against_an_earlier_index() {
    query '"options": ["trace"]'
    local first
    fake_build one 4000
    fake_snippet one-e custom 1000 300 '"command": "old"'
    first=$(tsdlc collect)
    cp -r "$DATA" saved
    fake_build two 3000
    fake_snippet two-e custom 1000 200 '"command": "new"'
    expect_exit 0 tsdlc collect --report
    expect_text stdout "Change against $first"
    expect_change

    expect_exit 0 tsdlc collect --report
    expect_change

    rm "$DATA"/one-*
    expect_exit 0 tsdlc collect --against saved/index/*
    expect_change
    expect_exit 0 tsdlc collect --against saved/trace/*
    expect_change
    expect_exit 1 tsdlc collect --against "$first"
    expect_text stderr 'lists are gone'
    expect_exit 1 tsdlc collect --against "$ROOT/query/query.json"
    expect_text stderr 'is neither an index nor a Google trace'
}

test_report_as_a_callback() {
    query '"hooks": ["postBuild"], "callbacks": ["tsdlc collect --report --index"]'
    expect_exit 1 tsdlc instrument --role build -- tsdlc instrument -- false $'\e[2J' "$(printf 'é%.0s' {1..99})"
    expect_text stdout 'steps 1, failed 1'
    expect_text stdout 'custom: false ?[2J ééé...éé'
    expect_text stdout 'é (failed)'
    iconv -f UTF-8 stdout
}

test_report_of_nothing() {
    expect_exit 0 tsdlc collect --report
    expect_text stdout 'steps 0, failed 0, elapsed 0.000 s'
}
