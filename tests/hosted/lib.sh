# shellcheck shell=bash
# What the tests of the hosted runtime share.

HERE=$SRCDIR/tests/hosted
# shellcheck disable=SC2034 # for the tests
LAYOUTS=(default small bare endless)
unset "${!TSDLC_@}"

# generate [LAYOUT]: gen/app_trace.*, from app.tsdl under one of layouts/.
generate() {
    if [[ ${1:-default} == default ]]; then
        cp "$HERE/app.tsdl" .
    else
        cat "$HERE/layouts/$1.tsdl" "$HERE/app.tsdl" >app.tsdl
    fi
    "$TSDLC" gen app.tsdl -o gen 2>gen.log || fail "$(cat gen.log)"
}

# program NAME [LAYOUT [PACKAGES]]: builds ./NAME from NAME.c.
program() {
    generate "${2:-default}"
    build "$1" "${3:-tsdlc}" "$HERE/$1.c" gen/app_trace.c
}

# lanes TRACE [AWK_OPTION...]: see lanes.awk. The reader's warnings go to ./warnings.
lanes() {
    "$TSDLC" print "$1" 2>warnings | awk "${@:2}" -f "$HERE/lanes.awk" || fail "$(cat warnings)"
}

# The events that the last `lanes` was told are lost.
reported_lost() {
    awk '/Tracer discarded [0-9]+ events?/ { sum += $4 } END { print sum + 0 }' warnings
}

# Adds up what `lanes` gives.
total() {
    awk '{ sum += $4 } END { print sum + 0 }'
}

# expect_lanes TRACE LINE...: these, with no loss, from our reader.
expect_lanes() {
    expect_equal "$(lanes "$1")" "$(printf '%s\n' "${@:2}")"
    [[ ! -s warnings ]] || fail "$(cat warnings)"
}

# Babeltrace prints the same bytes, and warns of nothing but the same losses.
expect_babeltrace_agrees() {
    need babeltrace2
    "$TSDLC" print "$1" >ours 2>our_warnings
    babeltrace2 "$1" >theirs 2>their_warnings || fail "$(head -n 30 their_warnings)"
    cmp ours theirs
    expect_equal "$(cut -d ' ' -f 1-5 their_warnings)" "$(cut -d ' ' -f 1-5 our_warnings)"
}

count_files() {
    find "$1" -name "$2" | wc -l
}

expect_no_rings() {
    expect_equal "$(count_files "$1" '*.ring')" 0
}

# expect_wall_times TRACE COUNT SLACK_NS: each event with a wall_ns, read just before it, has a time
# between that and the next one's.
expect_wall_times() {
    need python3
    "$TSDLC" print --clock-seconds "$1" 2>warnings | python3 "$HERE/wall_times.py" "$2" "$3"
}

# expect_accounted TRACE COUNT: each event is in the trace, or is counted both there and in the
# number that the program printed last.
expect_accounted() {
    local kept lost
    kept=$(lanes "$1" -v gaps=1 | total)
    lost=$(tail -n 1 stdout)
    expect_equal "$((kept + lost)) events, $(reported_lost) reported" "$2 events, $lost reported"
}

expect_one_message() {
    expect_text stderr "$1"
    expect_equal "$(wc -l <stderr)" 1
}
