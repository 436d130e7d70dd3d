/* The comparison of two runs: line them up, find the conflicting pairs that swapped, rank those. */
#ifndef TSDLC_TOOLS_ACCESS_DIFF_DIFF_H
#define TSDLC_TOOLS_ACCESS_DIFF_DIFF_H

#include "tools/access/diff/run.h"

enum {
    RUN_A,
    RUN_B,
    RUN_COUNT
};

/* Likeliest cause first. */
enum rank {
    RANK_RESULT,   /* one of the two calls has another result */
    RANK_INDIRECT, /* a later read of the resource has, or the process ends otherwise */
    RANK_ORDER,    /* nothing is seen to come of it */
    RANK_OUTPUT,   /* the same, for writes to a shared standard output */
    RANK_ROUTINE,  /* tasks keeping in step: this swaps in correct runs too */
    RANK_COUNT
};

enum ordering {
    ORDERING_UNKNOWN,
    ORDERING_NONE,
    ORDERING_HAPPENS_BEFORE
};

/* Side 0 is the victim, whose result differs, if there is one; side 1 is its partner. */
struct pair {
    uint32_t steps[2][RUN_COUNT]; /* by side; a partner may be in only one run */
    uint32_t resource;            /* in `run`, where the conflict was seen */
    uint8_t run, rank, ops[2];
    uint8_t first_side[RUN_COUNT], ordering[RUN_COUNT];
    bool is_release, reaches_outcome;
    uint8_t lateness; /* 0 for the outcome's thread, 1 for a thread's leading victim, else 2 */
    uint64_t moment, distance; /* of the victim, and from it to the partner, in B */
    uint64_t group;            /* the resource and the two threads */
};

/* The best pair of each group. */
struct pairs {
    LIST_OF(struct pair) list;
    struct index groups;
};

struct diff {
    struct run runs[RUN_COUNT];
    uint32_t divergence[RUN_COUNT]; /* steps: both are NONE if the runs do not diverge */
    uint64_t split_event;           /* for Hermit's traces, where their schedules part */
    struct pairs pairs;
};

/* names.c: gives each text a hash that is blind to what differs by chance from run to run. False
 * if the two commands differ by more than that. */
bool names_mask(struct run *runs);
uint64_t names_without_numbers(const char *text);

/* processes.c: sets the twin of each thread that has one. */
void processes_match(struct run *runs);

/* align_*.c: set each step's twin and differences, and the divergence. */
void align_recorded(struct diff *diff);
void align_hermit(struct diff *diff);

/* chains.c: makes twins of the steps that have equal keys, in their order. A key of 0 takes no
 * part. Both arrays are freed. */
void chains_pair(struct run *runs, uint64_t **keys);

/* search.c: looks at the conflicts that one run has. */
void search_pairs(const struct diff *diff, unsigned which, struct pairs *pairs);

/* An access as the search sees it. Times are by run, and NEVER where the call is missing. */
struct item {
    uint64_t pre[RUN_COUNT], post[RUN_COUNT];
    const struct access_range *range;
    const struct mark *mark;
    const struct step *step;
};

/* ranges.c: of the earlier items that conflict with item i, sets partners[2i] to the one that is
 * latest in the other run, or NONE. If there are victims, partners[2i + 1] is the mirror image. */
void ranges_find_partners(const struct item *items, size_t count, unsigned other,
                          uint32_t *partners);

/* Two accesses whose order differs, for ranking. */
struct swap {
    const struct item *sides[2];
    unsigned run;
    uint32_t resource;
    uint8_t first_side[RUN_COUNT];
    uint64_t last_changed_read; /* of the resource: its return, or 0 */
};

/* rank.c */
void rank_swap(const struct diff *diff, const struct swap *swap, struct pairs *pairs);
void rank_keep(struct pairs *pairs, const struct pair *pair);
/* Finds what went wrong first in a run, or takes `event` for it. False if nothing is at `event`. */
bool rank_set_outcome(struct diff *diff, unsigned which, uint64_t event);
void rank_sort(struct diff *diff);
const char *rank_verdict(const struct diff *diff);

/* report.c: `top` is how many pairs to show. */
void report_text(const struct diff *diff, size_t top);
void report_json(const struct diff *diff, size_t top);

static inline bool diff_diverges(const struct diff *diff)
{
    return diff->divergence[RUN_A] != NONE || diff->divergence[RUN_B] != NONE;
}

static inline bool diff_has_race(const struct diff *diff)
{
    return diff->pairs.list.count && diff->pairs.list.items[0].rank != RANK_ROUTINE;
}

static inline const struct step *diff_step(const struct diff *diff, unsigned run, uint32_t step)
{
    return step == NONE ? NULL : &diff->runs[run].steps.items[step];
}

#endif
