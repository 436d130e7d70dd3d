#include "tools/trace/analysis/durations.h"

enum {
    BUCKET_BITS = 7
};

static unsigned shift_of(unsigned row)
{
    return row > BUCKET_BITS + 1 ? row - BUCKET_BITS - 1 : 0;
}

void durations_add(struct durations *durations, struct tsdlc_arena *arena, uint64_t ns)
{
    const unsigned row = ns ? 64 - (unsigned)__builtin_clzll(ns) : 0;
    if (!durations->row_counts[row]++)
        durations->rows[row] = TSDLC_NEW_ARRAY(arena, uint64_t, 1 << BUCKET_BITS);
    durations->rows[row][(ns - row_start_ns(row)) >> shift_of(row)]++;
    if (!durations->count++ || ns < durations->min_ns)
        durations->min_ns = ns;
    if (ns > durations->max_ns)
        durations->max_ns = ns;
    if (__builtin_add_overflow(durations->total_ns, ns, &durations->total_ns))
        durations->total_ns = UINT64_MAX;
}

uint64_t durations_percentile(const struct durations *durations, unsigned percent)
{
    uint64_t rank = (durations->count * percent + 99) / 100;
    if (rank <= 1 || rank == durations->count)
        return rank <= 1 ? durations->min_ns : durations->max_ns;
    unsigned row = 0;
    uint64_t bucket = 0;
    while (rank > durations->row_counts[row])
        rank -= durations->row_counts[row++];
    while (rank > durations->rows[row][bucket])
        rank -= durations->rows[row][bucket++];
    const uint64_t width_ns = (uint64_t)1 << shift_of(row);
    const uint64_t ns = row_start_ns(row) + bucket * width_ns + width_ns / 2;
    return ns < durations->min_ns   ? durations->min_ns
           : ns > durations->max_ns ? durations->max_ns
                                    : ns;
}
