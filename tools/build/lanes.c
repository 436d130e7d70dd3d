/* Going back in time, a step takes the lowest lane whose earliest start so far is not before the
 * step's end. Those starts are the leaves of a tree of maxima, so that the search stays quick even
 * if every step overlaps every other. */
#include "tools/build/lanes.h"

#include <stdlib.h>

struct interval {
    int64_t start;
    int64_t end;
    struct build_step *step;
};

static int latest_end_first(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    if (a->start != b->start)
        return a->start > b->start ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

static size_t take_lane(int64_t *tree, size_t leaves, const struct interval *interval)
{
    size_t leaf = 1;
    while (leaf < leaves)
        leaf = tree[2 * leaf] >= interval->end ? 2 * leaf : 2 * leaf + 1;
    tree[leaf] = interval->start;
    for (size_t node = leaf / 2; node; node /= 2)
        tree[node] = tree[2 * node] > tree[2 * node + 1] ? tree[2 * node] : tree[2 * node + 1];
    return leaf - leaves + 1;
}

struct build_step **build_assign_lanes(struct tsdlc_arena *arena, const struct build_steps *steps,
                                       enum build_lane_rule rule)
{
    bool as_cmake = rule == BUILD_LANES_AS_CMAKE;
    struct interval *intervals = TSDLC_NEW_ARRAY(arena, struct interval, steps->count);
    for (size_t i = 0; i < steps->count; i++) {
        struct build_step *step = &steps->items[i];
        int64_t start = as_cmake ? step->start_ms : step->start_us;
        intervals[i] = (struct interval){
            start, start + (as_cmake ? step->duration_ms : step->duration_us), step};
    }
    qsort(intervals, steps->count, sizeof *intervals, latest_end_first);

    size_t leaves = 1;
    while (leaves < steps->count)
        leaves *= 2;
    int64_t *tree = TSDLC_NEW_ARRAY(arena, int64_t, 2 * leaves);
    for (size_t node = 0; node < 2 * leaves; node++)
        tree[node] = INT64_MAX;
    struct build_step **order = TSDLC_NEW_ARRAY(arena, struct build_step *, steps->count);
    for (size_t i = 0; i < steps->count; i++) {
        struct build_step *step = order[i] = intervals[i].step;
        step->lane = as_cmake && tsdlc_snippet_is_whole_run(step->role)
                         ? 0
                         : (uint32_t)take_lane(tree, leaves, &intervals[i]);
    }
    return order;
}
