#include "tools/access/diff/diff.h"

/* The steps of one run that have each key, in order. */
struct chains {
    struct index heads;
    uint32_t *next;
};

static void build(struct chains *chains, const uint64_t *keys, size_t count)
{
    chains->next = list_zeroed(count, sizeof *chains->next);
    for (size_t i = count; i-- > 0;) {
        if (!keys[i])
            continue;
        uint32_t *head = index_at(&chains->heads, keys[i]);
        chains->next[i] = *head;
        *head = (uint32_t)i;
    }
}

static size_t length(const struct chains *chains, uint32_t step)
{
    size_t count = 0;
    for (; step != NONE; step = chains->next[step])
        count++;
    return count;
}

/* Where one run made more attempts, a failure that the other lacks is a retry: someone polling. */
static void pair_chain(struct run *runs, const struct chains *chains, uint32_t *at)
{
    size_t left[RUN_COUNT] = {length(&chains[RUN_A], at[RUN_A]), length(&chains[RUN_B], at[RUN_B])};
    while (left[RUN_A] && left[RUN_B]) {
        struct step *steps[RUN_COUNT] = {&runs[RUN_A].steps.items[at[RUN_A]],
                                         &runs[RUN_B].steps.items[at[RUN_B]]};
        unsigned longer = left[RUN_B] > left[RUN_A];
        bool is_retry = left[RUN_A] != left[RUN_B] && step_failed(steps[longer]) &&
                        !step_failed(steps[!longer]);
        steps[longer]->is_ignored |= is_retry;
        for (unsigned run = 0; run < RUN_COUNT && !is_retry; run++)
            steps[run]->twin = at[!run];
        for (unsigned run = 0; run < RUN_COUNT; run++) {
            if (run == longer || !is_retry) {
                at[run] = chains[run].next[at[run]];
                left[run]--;
            }
        }
    }
}

void chains_pair(struct run *runs, uint64_t **keys)
{
    struct chains chains[RUN_COUNT] = {0};
    for (unsigned run = 0; run < RUN_COUNT; run++)
        build(&chains[run], keys[run], runs[run].steps.count);
    for (uint32_t i = 0; i < runs[RUN_A].steps.count; i++) {
        uint64_t key = keys[RUN_A][i];
        if (key && index_get(&chains[RUN_A].heads, key) == i)
            pair_chain(runs, chains, (uint32_t[]){i, index_get(&chains[RUN_B].heads, key)});
    }
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        index_free(&chains[run].heads);
        free(chains[run].next);
        free(keys[run]);
    }
}
