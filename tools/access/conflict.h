/* The conflict rule. Two accesses conflict when they have a key in common, their ranges overlap,
 * and at least one is exclusive. */
#ifndef TSDLC_TOOLS_ACCESS_CONFLICT_H
#define TSDLC_TOOLS_ACCESS_CONFLICT_H

#include "tools/access/model.h"

/* A resource's identity. It has no padding, so it is compared and hashed as bytes. */
struct resource_key {
    uint16_t resource, form;
    int32_t task;
    uint64_t first, second, third;
};

struct footprint {
    struct resource_key keys[2]; /* a channel with an id has two: the id, then the end used */
    unsigned key_count;
    bool is_exclusive;
    const struct access_range *range; /* NULL for all of the resource */
};

struct footprint access_footprint(const struct access_touch *touch);

static inline bool access_ranges_overlap(const struct access_range *a, const struct access_range *b)
{
    return !a || !b || (a->start < b->end && b->start < a->end);
}

/* The rule ignores threads: apply it to calls of different ones. */
bool access_conflict(const struct access_touch *a, const struct access_touch *b);

#endif
