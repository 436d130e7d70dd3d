/* Lines up two of Hermit's runs. Its ids are the same in every run, so a call's twin has its thread
 * and number, for as long as that thread takes the same path. */
#include "tools/access/diff/diff.h"

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t last_event(const struct step *step)
{
    return step->post == NEVER ? step->pre : step->post;
}

static uint64_t *keys_of(struct run *run, const struct run *other)
{
    uint64_t *keys = list_zeroed(run->steps.count, sizeof *keys);
    for (size_t i = 0; i < run->threads.count; i++)
        run->threads.items[i].twin =
            index_get(&other->thread_index, (uint32_t)run->threads.items[i].tid);
    for (size_t i = 0; i < run->steps.count; i++) {
        struct step *step = &run->steps.items[i];
        uint64_t thread = hash_mix(step->is_signal, (uint32_t)run->threads.items[step->thread].tid);
        /* The other trace cannot be expected to have these. */
        step->is_ignored =
            last_event(step) < other->from ||
            (!other->is_whole && (step->post == NEVER || step->post >= other->last_event));
        if (!step->is_signal || step->pre >= other->from)
            keys[i] = hash_mix(thread, step->is_signal ? (uint64_t)step->result : step->nth) | 1;
    }
    return keys;
}

static bool is_same_call(const struct diff *diff, const struct step *a, const struct step *b)
{
    return diff->runs[RUN_A].texts.items[a->name].hash ==
           diff->runs[RUN_B].texts.items[b->name].hash;
}

static bool results_differ(const struct step *a, const struct step *b)
{
    return (a->post == NEVER) != (b->post == NEVER) || a->result != b->result ||
           a->data != b->data || a->files != b->files;
}

/* The first event at which the two calls disagree, or NEVER. */
static uint64_t disagreement(const struct diff *diff, const struct step *a, const struct step *b)
{
    if (!a || !b)
        return (a ? a : b)->is_ignored ? NEVER : (a ? a : b)->pre;
    if (a->pre != b->pre || !is_same_call(diff, a, b))
        return least(a->pre, b->pre);
    if (a->post != b->post)
        return least(a->post, b->post);
    return results_differ(a, b) ? last_event(a) : NEVER;
}

static void note_disagreement(struct diff *diff, uint32_t a, uint32_t b, uint64_t event)
{
    if (event < diff->split_event) {
        diff->split_event = event;
        diff->divergence[RUN_A] = a;
        diff->divergence[RUN_B] = b;
    }
}

/* Arguments count only if nothing else does, and never the first exec's: they may differ anyway. */
static void find_split(struct diff *diff)
{
    const struct run *a = &diff->runs[RUN_A], *b = &diff->runs[RUN_B];
    for (uint32_t i = 0; i < b->steps.count; i++) {
        const struct step *step = &b->steps.items[i];
        note_disagreement(diff, step->twin, i,
                          disagreement(diff, diff_step(diff, RUN_A, step->twin), step));
    }
    for (uint32_t i = 0; i < a->steps.count; i++)
        if (a->steps.items[i].twin == NONE)
            note_disagreement(diff, i, NONE, disagreement(diff, &a->steps.items[i], NULL));
    for (uint32_t i = b->from ? 0 : 1; i < b->steps.count && diff->split_event == NEVER; i++) {
        const struct step *step = &b->steps.items[i];
        if (step->twin != NONE && step->arguments != a->steps.items[step->twin].arguments)
            note_disagreement(diff, step->twin, i, step->pre);
    }
}

static void compare_threads(struct diff *diff)
{
    struct run *a = &diff->runs[RUN_A], *b = &diff->runs[RUN_B];
    for (size_t i = 0; i < b->steps.count; i++) {
        struct step *step = &b->steps.items[i],
                    *twin = step->twin == NONE ? NULL : &a->steps.items[step->twin];
        struct thread *thread = &b->threads.items[step->thread];
        if (!twin || step->is_signal)
            continue;
        thread->has_split |= step->pre >= diff->split_event && (!is_same_call(diff, twin, step) ||
                                                                twin->arguments != step->arguments);
        if (thread->has_split)
            step->twin = twin->twin = NONE;
        else
            step->differs = twin->differs = results_differ(twin, step);
        step->fails_differently = twin->fails_differently =
            step->differs && step_failed(step) != step_failed(twin);
    }
}

/* A thread's last victim if the thread splits, since that is what made it; else its first. */
static void choose_leading_victims(struct diff *diff)
{
    struct run *b = &diff->runs[RUN_B];
    struct step **leading = list_zeroed(b->threads.count, sizeof *leading);
    for (size_t i = 0; i < b->steps.count; i++) {
        struct step *step = &b->steps.items[i];
        if (step->differs && (!leading[step->thread] || b->threads.items[step->thread].has_split))
            leading[step->thread] = step;
    }
    for (size_t i = 0; i < b->threads.count; i++)
        if (leading[i])
            leading[i]->leads = diff->runs[RUN_A].steps.items[leading[i]->twin].leads = true;
    free(leading);
}

static uint32_t translate(const struct run *to, const struct run *from, uint32_t resource)
{
    return resource == NONE ? NONE
                            : index_get(&to->resource_index,
                                        resource_hash(&from->resources.items[resource].key));
}

static void borrow_mark(struct run *run, struct step *step, const struct run *other,
                        struct mark mark)
{
    mark.resource = translate(run, other, mark.resource);
    for (uint32_t i = 0; i < step->mark_count && mark.resource != NONE; i++)
        if (run->marks.items[step->first_mark + i].resource == mark.resource)
            return;
    if (mark.resource == NONE)
        return;
    mark.file = translate(run, other, mark.file);
    if (mark.range != NONE) {
        *LIST_ADD(run->ranges) = other->ranges.items[mark.range];
        mark.range = (uint32_t)run->ranges.count - 1;
    }
    LIST_RESERVE(run->marks, step->mark_count + 1);
    if (step->first_mark + step->mark_count != run->marks.count) {
        for (uint32_t i = 0; i < step->mark_count; i++)
            run->marks.items[run->marks.count++] = run->marks.items[step->first_mark + i];
        step->first_mark = (uint32_t)run->marks.count - step->mark_count;
    }
    run->marks.items[run->marks.count++] = mark;
    step->mark_count++;
}

/* A victim conflicts through what it touched in either run. */
static void borrow_marks(struct run *run, const struct run *other)
{
    enum {
        MOST_BORROWED = 16
    };
    for (size_t i = 0; i < run->steps.count; i++) {
        struct step *step = &run->steps.items[i];
        const struct step *twin = step->differs ? &other->steps.items[step->twin] : NULL;
        for (uint32_t j = 0; twin && j < twin->mark_count && j < MOST_BORROWED; j++)
            borrow_mark(run, step, other, other->marks.items[twin->first_mark + j]);
    }
}

void align_hermit(struct diff *diff)
{
    struct run *a = &diff->runs[RUN_A], *b = &diff->runs[RUN_B];
    chains_pair(diff->runs, (uint64_t *[]){keys_of(a, b), keys_of(b, a)});
    find_split(diff);
    compare_threads(diff);
    choose_leading_victims(diff);
    borrow_marks(a, b);
    borrow_marks(b, a);
}
