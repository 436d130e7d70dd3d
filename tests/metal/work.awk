# Checks what the example's firmware traces: nothing missing, doubled, torn or out of order, and
# each tick at its millisecond. Prints the numbers of samples and ticks of the last capture.
#
# A line "capture SAMPLES TICKS" starts a capture, taken when that many calls had returned; it must
# hold the latest `least` samples, if there were so many. With `cycles`, sample N is at N * cycles.

function check(holds, what) {
    if (holds)
        return
    print "not so: " what ", in " heading ", at: " $0 >"/dev/stderr"
    has_failed = 1
    exit 1
}

function finish() {
    if (!heading)
        return
    check((next_sample - returned_samples) ~ /^[01]$/, "the newest sample is there")
    check(!tick_count || (next_tick - returned_ticks) ~ /^[01]$/, "the newest tick is there")
    check(sample_count >= (least < returned_samples ? least : returned_samples), "enough are kept")
}

BEGIN { split("low medium high", levels) }

$1 == "capture" {
    finish()
    heading = $0
    returned_samples = $2
    returned_ticks = $3
    sample_count = tick_count = next_sample = next_tick = time = 0
    next
}

{
    gsub(/[][,"]/, "")
    check($1 + 0 >= time, "time does not go back")
    time = $1 + 0
}

$2 == "tick:" {
    check(!tick_count++ || $6 == next_tick, "ticks follow each other")
    next_tick = $6 + 1
    check(time >= next_tick * 25000 && time < next_tick * 25000 + 5000, "the tick is on time")
    next
}

{
    check($2 == "sample:" && $12 == levels[$6 % 3 + 1], "the sample is whole")
    check(!sample_count++ || $6 == next_sample, "samples follow each other")
    next_sample = $6 + 1
    # A tick may come between reading the counter and tracing it.
    check(!tick_count || (next_tick - $9) ~ /^[01]$/, "the sample is among the right ticks")
    check(!cycles || time == $6 * cycles, "the sample is on time")
}

END {
    if (has_failed)
        exit 1
    finish()
    print sample_count + 0, tick_count + 0
}
