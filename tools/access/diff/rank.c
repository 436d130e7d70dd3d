/* Judges how likely a swap is to be the cause of a failure. Happens-before only ranks: a racy
 * make may reap the producer before it forks the consumer, by accident. */
#include "tools/access/diff/diff.h"
#include "tools/access/diff/order.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    ORDERED_PAIRS = 64 /* each costs a scan of the edges */
};

/* A swap, with one of its sides taken as the victim. */
struct view {
    const struct diff *diff;
    const struct run *run, *other;
    const struct swap *swap;
    const struct resource *resource;
    const struct item *victim, *partner;
};

static bool ends_differently(const struct view *view)
{
    const struct thread *process = step_process(view->run, view->victim->step);
    return process->twin != NONE && view->run->is_whole && view->other->is_whole &&
           process->status != view->other->threads.items[process->twin].status;
}

static bool uses_file(const struct run *run, const struct step *step,
                      const struct resource_key *file)
{
    for (uint32_t i = 0; i < step->mark_count; i++) {
        uint32_t used = run->marks.items[step->first_mark + i].file;
        if (used != NONE && memcmp(&run->resources.items[used].key, file, sizeof *file) == 0)
            return true;
    }
    return false;
}

/* The partner closed what the victim used when it came first. */
static bool is_release(const struct view *view)
{
    const struct mark *closed = view->partner->mark;
    const struct step *victim = view->victim->step;
    if (closed->op != ACCESS_op_close || closed->file == NONE || !victim->differs)
        return false;
    const struct resource_key *file = &view->run->resources.items[closed->file].key;
    return uses_file(view->run, victim, file) ||
           (!view->run->is_recorded &&
            uses_file(view->other, &view->other->steps.items[victim->twin], file));
}

static bool met_another_file(const struct view *view)
{
    const struct step *step = view->victim->step, *twin = &view->other->steps.items[step->twin];
    return step->differs &&
           (step->files != twin->files || step->result == -EBADF || twin->result == -EBADF);
}

/* Making a directory is meant to be raced: `mkdir -p`, and whoever looks to see if it is there. */
static bool is_about_directory(const struct view *view)
{
    if (!view->resource->is_directory)
        return false;
    for (int side = 0; side < 2; side++) {
        const struct item *item = view->swap->sides[side];
        if (item->mark->op == ACCESS_op_remove ||
            (item->step->fails_differently && item->step->path != view->resource->name))
            return false;
    }
    return true;
}

static bool is_routine(const struct view *view)
{
    uint8_t op = view->victim->mark->op;
    switch (view->resource->key.resource) {
    case ACCESS_resource_entry:
        return is_about_directory(view);
    case ACCESS_resource_open_file:
    case ACCESS_resource_file_contents:
        return false;
    case ACCESS_resource_channel: /* two readers or two writers race; one of each hand over */
        return op != view->partner->mark->op || (op != ACCESS_op_read && op != ACCESS_op_write) ||
               view->resource->channel_kind == ACCESS_channel_kind_eventfd;
    case ACCESS_resource_fd:
        return !met_another_file(view);
    default:
        return true;
    }
}

static bool is_shared_output(const struct view *view)
{
    uint32_t files[2];
    for (int side = 0; side < 2; side++) {
        const struct step *step = view->swap->sides[side]->step;
        if (!step->is_write ||
            (step->first_argument != STDOUT_FILENO && step->first_argument != STDERR_FILENO))
            return false;
        files[side] = view->run->marks.items[step->first_mark].file;
    }
    return files[0] == files[1];
}

/* How much a write wrote, or what an exec was given, is not something that befell it. */
static bool is_affected(const struct view *view)
{
    const struct step *step = view->victim->step;
    if (!view->run->is_recorded)
        return step->differs;
    if (view->resource->key.resource == ACCESS_resource_entry)
        return step->fails_differently ||
               (step->opens_other_data && view->partner->mark->op == ACCESS_op_create);
    return step->differs && view->partner->mark->is_exclusive &&
           (step->fails_differently || !(step->is_write || step->is_exec) ||
            met_another_file(view));
}

static enum rank rank_of(const struct view *view)
{
    uint16_t kind = view->resource->key.resource;
    bool is_wait = kind == ACCESS_resource_lifetime && (view->victim->mark->op == ACCESS_op_wait ||
                                                        view->partner->mark->op == ACCESS_op_wait);
    if (view->resource->is_jobserver || is_wait)
        return RANK_ROUTINE;
    /* Under Hermit nothing differs by chance. */
    if (is_affected(view) && !(view->run->is_recorded && is_routine(view)))
        return RANK_RESULT;
    if (is_routine(view))
        return view->victim->step->fails_differently && kind != ACCESS_resource_futex &&
                       ends_differently(view)
                   ? RANK_INDIRECT
                   : RANK_ROUTINE;
    if (view->victim->mark->op == ACCESS_op_write && view->partner->mark->op == ACCESS_op_write &&
        view->swap->last_changed_read > view->victim->step->pre &&
        view->swap->last_changed_read > view->partner->step->pre)
        return RANK_INDIRECT;
    return is_shared_output(view) ? RANK_OUTPUT : RANK_ORDER;
}

/* A call that one run lacks counts only if it took away, or made, what the victim needed. */
static bool is_evidence(const struct view *view, const struct pair *pair)
{
    return view->partner->step->twin != NONE ||
           (view->other->is_whole && pair->rank == RANK_RESULT &&
            (pair->is_release || (view->resource->key.resource == ACCESS_resource_entry &&
                                  view->partner->mark->is_exclusive)));
}

static void place_victim(const struct view *view, struct pair *pair)
{
    uint64_t victim = view->victim->pre[RUN_B], partner = view->partner->pre[RUN_B];
    bool has_victim = pair->rank == RANK_RESULT, has_outcome = false;
    pair->moment = has_victim || victim < partner ? victim : partner;
    /* The latest before the victim, then the earliest after it. */
    pair->distance = partner < victim ? victim - partner : (partner - victim) | UINT64_C(1) << 63;
    pair->lateness = has_victim && view->victim->step->leads ? 1 : 2;
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        const struct run *each = &view->diff->runs[run];
        const struct step *step = &each->steps.items[pair->steps[0][run]];
        uint64_t reached = each->threads.items[step->thread].events_before_outcome;
        has_outcome |= each->outcome != NEVER;
        pair->reaches_outcome |= step->pre < reached;
        if (pair->lateness == 1 && reached && reached - 1 == each->outcome)
            pair->lateness = 0;
    }
    pair->reaches_outcome |= !has_outcome;
}

/* A file's entry, contents and cursor are one resource to the reader of the report. */
static uint64_t group_of(const struct view *view)
{
    const struct run *run = view->run;
    const struct resource *resource = view->resource;
    uint64_t threads = 0, what = resource_hash(&resource->key);
    if (resource->name != NONE)
        what = run->texts.items[resource->name].hash;
    else if (run->is_recorded)
        what = resource->key.resource;
    for (int side = 0; side < 2; side++) {
        uint32_t thread = view->swap->sides[side]->step->thread,
                 twin = run->threads.items[thread].twin;
        threads += view->swap->run == RUN_B && twin != NONE ? hash_mix(RUN_A, twin)
                                                            : hash_mix(view->swap->run, thread);
    }
    return hash_mix(what, threads);
}

static int by_likelihood(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    int order;
#define BY(value_a, value_b)                 \
    if ((order = COMPARE(value_a, value_b))) \
    return order
#define IS_LOCKED(pair)                                                                   \
    ((pair)->rank != RANK_RESULT && (pair)->ordering[RUN_A] == ORDERING_HAPPENS_BEFORE && \
     (pair)->ordering[RUN_B] == ORDERING_HAPPENS_BEFORE)
    BY(a->rank, b->rank);
    BY(b->reaches_outcome, a->reaches_outcome);
    BY(IS_LOCKED(a), IS_LOCKED(b));
    BY(a->lateness, b->lateness);
    BY(a->moment, b->moment);
    BY(b->is_release, a->is_release);
    BY(a->distance, b->distance);
#undef BY
#undef IS_LOCKED
    return COMPARE(b->run, a->run);
}

void rank_keep(struct pairs *pairs, const struct pair *pair)
{
    uint32_t *known = index_at(&pairs->groups, pair->group);
    if (*known == NONE) {
        *known = (uint32_t)pairs->list.count;
        *LIST_ADD(pairs->list) = *pair;
    } else if (by_likelihood(pair, &pairs->list.items[*known]) < 0) {
        pairs->list.items[*known] = *pair;
    }
}

static void rank_view(const struct view *view, uint8_t victim_side, struct pairs *pairs)
{
    const struct swap *swap = view->swap;
    struct pair pair = {.resource = swap->resource,
                        .run = (uint8_t)swap->run,
                        .rank = (uint8_t)rank_of(view),
                        .is_release = is_release(view)};
    if (!is_evidence(view, &pair))
        return;
    for (unsigned side = 0; side < 2; side++) {
        const struct item *item = side ? view->partner : view->victim;
        pair.steps[side][swap->run] = (uint32_t)(item->step - view->run->steps.items);
        pair.steps[side][!swap->run] = item->step->twin;
        pair.ops[side] = item->mark->op;
    }
    for (unsigned run = 0; run < RUN_COUNT; run++)
        pair.first_side[run] = swap->first_side[run] ^ victim_side;
    place_victim(view, &pair);
    pair.group = group_of(view);
    rank_keep(pairs, &pair);
}

static bool may_be_victim(const struct item *item)
{
    return item->step->differs || item->step->opens_other_data;
}

void rank_swap(const struct diff *diff, const struct swap *swap, struct pairs *pairs)
{
    const struct run *run = &diff->runs[swap->run];
    bool has_victim = may_be_victim(swap->sides[0]) || may_be_victim(swap->sides[1]);
    for (uint8_t side = 0; side < 2; side++) {
        struct view view = {diff,
                            run,
                            &diff->runs[!swap->run],
                            swap,
                            &run->resources.items[swap->resource],
                            swap->sides[side],
                            swap->sides[!side]};
        if (has_victim ? may_be_victim(view.victim)
                       : view.partner->step->twin != NONE && view.victim->step->twin != NONE &&
                             swap->first_side[RUN_B] == side)
            rank_view(&view, side, pairs);
    }
}

static bool is_failure(const struct run *run, const struct step *step)
{
    if (step->is_ignored || run->threads.items[step->thread].twin == NONE)
        return false;
    return step->is_signal ? step->twin == NONE
                           : step->is_exit && step->result && (step->differs || step->twin == NONE);
}

bool rank_set_outcome(struct diff *diff, unsigned which, uint64_t event)
{
    struct run *run = &diff->runs[which];
    run->outcome = NEVER;
    for (size_t i = 0; i < run->steps.count; i++) {
        const struct step *step = &run->steps.items[i];
        if (event == NEVER ? is_failure(run, step) : step->pre == event || step->post == event) {
            order_set_outcome(run, step->thread, event == NEVER ? step->pre : event);
            return true;
        }
    }
    return event == NEVER;
}

/* Two calls may conflict on several resources: the best ranked one stands for them. */
static void drop_repeats(struct pairs *pairs)
{
    struct index seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < pairs->list.count; i++) {
        const struct pair *pair = &pairs->list.items[i];
        uint32_t *known =
            index_at(&seen, hash_mix(pair->steps[0][RUN_A], pair->steps[0][RUN_B]) +
                                hash_mix(pair->steps[1][RUN_A], pair->steps[1][RUN_B]));
        if (*known == NONE)
            pairs->list.items[kept++] = *pair;
        *known = 0;
    }
    pairs->list.count = kept;
    index_free(&seen);
}

static void find_ordering(const struct diff *diff, struct pair *pair)
{
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        const struct step *first = diff_step(diff, run, pair->steps[pair->first_side[run]][run]);
        const struct step *second = diff_step(diff, run, pair->steps[!pair->first_side[run]][run]);
        if (first && second)
            pair->ordering[run] = order_precedes(&diff->runs[run], first, second)
                                      ? ORDERING_HAPPENS_BEFORE
                                      : ORDERING_NONE;
    }
}

void rank_sort(struct diff *diff)
{
    struct pairs *pairs = &diff->pairs;
    index_free(&pairs->groups);
    LIST_SORT(pairs->list, by_likelihood);
    drop_repeats(pairs);
    size_t count = pairs->list.count < ORDERED_PAIRS ? pairs->list.count : ORDERED_PAIRS;
    for (size_t i = 0; i < count; i++)
        find_ordering(diff, &pairs->list.items[i]);
    if (count)
        qsort(pairs->list.items, count, sizeof *pairs->list.items, by_likelihood);
}

static bool is_timing(const struct run *run, const struct step *step)
{
    const char *name = run_text(run, step->name);
    return step->differs &&
           (step->result == -ETIMEDOUT || strstr(name, "time") || strstr(name, "sleep"));
}

static uint64_t threads_of(const struct diff *diff, const struct pair *pair)
{
    const struct step *partner = diff_step(diff, RUN_B, pair->steps[1][RUN_B]);
    return hash_mix(0, diff_step(diff, RUN_B, pair->steps[0][RUN_B])->thread) +
           hash_mix(0, partner ? partner->thread : NONE);
}

const char *rank_verdict(const struct diff *diff)
{
    const struct pair *pairs = diff->pairs.list.items;
    if (diff_has_race(diff) && pairs[0].rank == RANK_OUTPUT)
        return "output";
    if (diff_has_race(diff)) {
        bool is_alone = pairs[0].rank <= RANK_INDIRECT && pairs[0].reaches_outcome;
        for (size_t i = 1; i < diff->pairs.list.count && !pairs[0].is_release; i++)
            if (pairs[i].rank == pairs[0].rank && pairs[i].reaches_outcome)
                is_alone &= threads_of(diff, &pairs[i]) == threads_of(diff, &pairs[0]);
        return is_alone ? "found" : "candidates";
    }
    for (unsigned run = 0; run < RUN_COUNT && !diff->runs[run].is_recorded; run++)
        for (size_t i = 0; i < diff->runs[run].steps.count; i++)
            if (is_timing(&diff->runs[run], &diff->runs[run].steps.items[i]))
                return "timing";
    return "none_found";
}
