# shellcheck shell=bash
# `diff` on Hermit's traces.

# shellcheck source=tests/access/common
. "$SRCDIR/tests/access/common"

export PYTHONPATH=$SRCDIR/tests/access PYTHONDONTWRITEBYTECODE=1

# play: runs the Python on standard input, which writes the traces a and b.
play() {
    { echo 'from hermit import *' && cat; } | python3 -
}

FIRST='.pairs[0] | [.rank, .resource, .x.b.sysno, .y.b.sysno, .a.first, .b.first]'

test_a_release_outranks_a_nearer_partner() {
    play <<'EOF'
noise = [call(5, "write", contents(1, "write")), call(6, "write", contents(1, "write"))]
close, reopen = call(3, "close", slot(5, 1, "close")), call(7, "open", slot(5, 2, {"open": {}}), result=5)
write("a", noise + [call(4, "read", slot(5, 1), result=1), close, reopen])
write("b", noise[::-1] + [close, reopen, call(4, "read", slot(5, 2), result=1)])
EOF
    compare 1 a b
    expect_report "$FIRST" '["result","fd","read","close","x","y"]'
    expect_report '[.verdict, .pairs[1].y.b.sysno, .pairs[2].rank, .divergence.event]' '["found","open","order",0]'
    expect_exit 1 "$TSDLC" access diff --top 1 a b
    diff -u - stdout <<'EOF'
1. descriptor 5 in the table of task 3: a result differs
   X (use): thread 4 of process 3
   Y (close): thread 3 of process 3
   in A: X read = 1 [event 4], then Y close = 0 [event 6]
   in B: Y close = 0 [event 4], then X read = 1 [event 8]

The runs first diverge at event 0:
   in A: write = 0 [event 2]
         by thread 6 of process 3
   in B: write = 0 [event 0]
         by thread 6 of process 3

Pair 1 is the race. Swapped pairs: 3 (0 routine); --top shows more.
EOF
}

test_the_latest_partner_before_the_victim_leads() {
    play <<'EOF'
writes = [call(tid, "write", contents(1, "write")) for tid in (5, 6)]
write("a", [call(4, "read", contents(1, "read"), digest=1)] + writes)
write("b", writes + [call(4, "read", contents(1, "read"), digest=2)])
EOF
    compare 1 a b
    expect_report '[.verdict, .pairs[].y.b.tid]' '["candidates",6,5]'
}

test_a_partner_without_a_twin_counts_only_if_it_released() {
    play <<'EOF'
write("a", [call(4, "read", slot(5, 1), contents(1, "read"), result=1)])
write("b", [call(5, "write", contents(1, "write")), call(3, "close", slot(5, 1, "close")),
            call(4, "read", slot(5, None), result=-9)])
EOF
    compare 1 a b
    expect_report '[.pairs[] | .y.b.sysno, .y.a]' '["close",null]'
}

test_a_victim_conflicts_through_what_it_touched_in_either_run() {
    play <<'EOF'
write("a", [call(4, "write", channel(2, "write"), result=1)])
write("b", [call(3, "close", channel(2, "close")), call(4, "write", result=-9)])
EOF
    compare 1 a b
    expect_report "$FIRST" '["result","channel","write","close","x","y"]'
}

test_calls_after_a_split_have_no_twin() {
    play <<'EOF'
other = call(5, "write", contents(1, "write"))
write("a", [call(4, "fsync", arg=1), call(4, "read", contents(1, "read")), other])
write("b", [other, call(4, "fsync", arg=2), call(4, "read", contents(1, "read"))])
EOF
    compare 1 a b
    expect_report '[.verdict, .pairs]' '["none_found",[]]'
}

test_a_return_can_swap_with_an_entry() {
    play <<'EOF'
other = call(3, "write", channel(2, "write"), result=1)
write("a", [call(4, "read", channel(1, "read"), result=1, lasts=1), other])
write("b", [call(4, "read", channel(1, "read"), result=-11), other])
EOF
    compare 1 a b
    expect_report "$FIRST" '["result","channel","read","write","y","x"]'
}

test_an_exit_that_cuts_off_a_call() {
    play <<'EOF'
leave = call(3, "exit_group", lifetime("exit", process=3), result=None)
write("a", [call(4, "write", contents(1, "write"), result=1), leave])
write("b", [call(4, "write", result=None), leave])
EOF
    compare 1 a b
    expect_report "$FIRST" '["result","lifetime","write","exit_group","x","y"]'
}

test_a_clock_alone_is_timing() {
    play <<'EOF'
write("a", [call(4, "clock_gettime", digest=1)])
write("b", [call(4, "clock_gettime", digest=2)])
EOF
    compare 1 a b
    expect_report '[.verdict, .divergence.event]' '["timing",1]'
}

# Thread 5's read reaches the outcome through a channel; thread 4's comes earlier, but does not.
test_derived_edges_lead_to_the_outcome() {
    local kind end size first
    while read -r kind end size first; do
        play <<EOF
def reads(digest):
    return [call(tid, "read", contents(tid, "read"), digest=digest) for tid in (4, 5)]
writes = [call(3, "write", contents(inode, "write")) for inode in (4, 5)]
rest = [call(5, "write", channel(2, "write", kind="$kind"), result=4),
        call(6, "read", channel($end, "read", kind="$kind"), result=$size), call(6, "fsync")]
write("a", writes + reads(1) + rest)
write("b", reads(2) + writes + rest)
EOF
        compare 1 a b --outcome 12
        expect_report '.pairs[0].x.b.tid' "$first"
    done <<'EOF'
pipe 1 2 5
pipe 1 5 4
stream_socket 1 4 5
stream_socket 2 4 4
datagram_socket 1 9 5
eventfd 2 8 5
socket 1 4 4
EOF
}

test_windows_and_cut_traces() {
    play <<'EOF'
start = [call(3, "fsync")] * 5
pair = [call(tid, "write", contents(1, "write")) for tid in (4, 5)]
write("a", start + pair)
write("b", start + pair[::-1])
EOF
    "$TSDLC" access export --from 6 --format ctf -o late a
    compare 0 a late
    compare 1 late b
    expect_report '[.pairs[].rank, .divergence.event]' '["order",10]'
    head -n 3 b >short
    expect_exit 1 "$TSDLC" access diff late short
    expect_text stderr 'short stops at event 3, before late begins at 6'
    compare 1 a short
    expect_report '[.complete.b, .divergence]' '[false,null]'
    record recorded true
    expect_exit 1 "$TSDLC" access diff a recorded
    expect_text stderr 'cannot be lined up'
}

test_against_trying_every_pair() {
    python3 "$SRCDIR/tests/access/random_schedules.py" "$TSDLC"
}
