# Reads printed events, and gives "LANE FIRST NEXT COUNT" for each lane of ticks: see scenario.h.
# Fails on a tick that is torn, or not past the one before; and on a gap, unless `gaps` is set.
function fail(why) {
    print why ": " $0 >"/dev/stderr"
    failed = 1
    exit 1
}
/ tick: / {
    lane = $(NF - 10) + 0
    seq = $(NF - 7) + 0
    if ($(NF - 4) != "\"" substr("abcdefghijklmnopqrstuvw", seq % 23 + 1) "\"," || $(NF - 1) != seq % 8)
        fail("torn")
    if (!(lane in count))
        first[lane] = seq
    else if (seq < next_seq[lane] || (!gaps && seq > next_seq[lane]))
        fail("expected " next_seq[lane])
    next_seq[lane] = seq + 1
    count[lane]++
}
END {
    if (failed)
        exit 1
    for (lane in count)
        print lane, first[lane], next_seq[lane], count[lane] | "sort -n"
}
