/* Lines up two runs that tsdlc recorded. Their ids, addresses and numbers of calls all differ, so a
 * call's twin is the same attempt, by the matching thread, of that call on that subject. One call
 * more or less then shifts nothing else. */
#include "tools/access/diff/diff.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum {
    PAGE_OFFSET_MASK = 4095, /* what address randomisation leaves alone */
    FIRST_RESTART_ERROR = 512
};

/* Numbers the open files of one name that a thread uses. */
struct openings {
    struct index ordinals, counts;
};

static uint64_t common_thread(const struct run *run, unsigned which, uint32_t thread)
{
    return thread == NONE || which == RUN_A ? thread : run->threads.items[thread].twin;
}

static const struct resource *first_resource(const struct run *run, const struct step *step)
{
    return step->mark_count ? &run->resources.items[run->marks.items[step->first_mark].resource]
                            : NULL;
}

static uint64_t name_hash(const struct run *run, const struct step *step, uint64_t if_nameless)
{
    uint32_t name = step_subject(run, step);
    return name == NONE ? if_nameless : run->texts.items[name].hash;
}

static uint64_t file_subject(const struct run *run, const struct step *step,
                             struct openings *openings)
{
    uint64_t kind = name_hash(run, step, first_resource(run, step)->key.second);
    uint64_t used = hash_mix(step->thread, kind);
    uint32_t *ordinal =
        index_at(&openings->ordinals, hash_mix(used, run->marks.items[step->first_mark].file));
    if (*ordinal == NONE)
        *ordinal = ++*index_at(&openings->counts, used);
    return hash_mix(kind, *ordinal);
}

static uint64_t subject(const struct run *run, unsigned which, const struct step *step,
                        struct openings *openings)
{
    const struct resource *resource = first_resource(run, step);
    if (step->path != NONE)
        return run->texts.items[step->path].hash;
    if (!resource)
        return step->is_signal ? (uint64_t)step->result : 0;
    const struct mark *mark = &run->marks.items[step->first_mark];
    switch (resource->key.resource) {
    case ACCESS_resource_fd:
        return file_subject(run, step, openings);
    case ACCESS_resource_lifetime:
        return hash_mix(
            0,
            common_thread(run, which, index_get(&run->thread_index, (uint32_t)resource->key.task)));
    case ACCESS_resource_futex:
        return hash_mix(mark->op, resource->key.third & PAGE_OFFSET_MASK);
    case ACCESS_resource_memory:
        return run->ranges.items[mark->range].end - run->ranges.items[mark->range].start;
    default:
        return 0;
    }
}

static bool is_interrupted(const struct step *step)
{
    return step->result == -EINTR || (step_failed(step) && step->result <= -FIRST_RESTART_ERROR);
}

static uint64_t key_of(const struct run *run, unsigned which, const struct step *step,
                       uint32_t thread, uint64_t what)
{
    if (run->threads.items[thread].twin == NONE || is_interrupted(step) || step->twin != NONE ||
        step->is_ignored)
        return 0;
    uint64_t call = hash_mix(common_thread(run, which, thread), run->texts.items[step->name].hash);
    return hash_mix(call, what) | 1;
}

static uint64_t *keys_by_subject(const struct run *run, unsigned which)
{
    uint64_t *keys = list_zeroed(run->steps.count, sizeof *keys);
    struct openings openings = {0};
    for (size_t i = 0; i < run->steps.count; i++) {
        const struct step *step = &run->steps.items[i];
        keys[i] = key_of(run, which, step, step->thread, subject(run, which, step, &openings));
    }
    index_free(&openings.ordinals);
    index_free(&openings.counts);
    return keys;
}

/* A pool gives a piece of work to whichever of its threads is free. */
static uint64_t *keys_by_process(const struct run *run, unsigned which)
{
    uint64_t *keys = list_zeroed(run->steps.count, sizeof *keys);
    for (size_t i = 0; i < run->steps.count; i++) {
        const struct step *step = &run->steps.items[i];
        if (step_process(run, step)->has_threads && step_subject(run, step) != NONE)
            keys[i] = key_of(run, which, step, run->threads.items[step->thread].leader,
                             name_hash(run, step, 0));
    }
    return keys;
}

/* Where threads share descriptors, the same call may have met another file, or none. */
static uint64_t *keys_by_descriptor(const struct run *run, unsigned which)
{
    uint64_t *keys = list_zeroed(run->steps.count, sizeof *keys);
    for (size_t i = 0; i < run->steps.count; i++) {
        const struct step *step = &run->steps.items[i];
        if (step->path != NONE || !step_process(run, step)->has_threads)
            continue;
        const struct resource *resource = first_resource(run, step);
        if (resource && resource->key.resource == ACCESS_resource_fd)
            keys[i] = key_of(run, which, step, step->thread, resource->key.second);
    }
    return keys;
}

/* What the kernel says of itself is never the same twice. */
static bool is_ephemeral(const struct run *run, const struct step *step)
{
    const char *name = run_text(run, step_subject(run, step));
    return name && (strncmp(name, "/proc/", 6) == 0 || strncmp(name, "/sys/", 5) == 0);
}

/* Only these can be the point where runs diverge: the rest vary between correct runs. */
static bool is_significant(const struct run *run, const struct step *step)
{
    if (step->is_signal)
        return step->result != SIGCHLD && step->result != SIGURG;
    if (is_interrupted(step) || step->result == -EAGAIN || is_ephemeral(run, step))
        return false;
    for (uint32_t i = 0; i < step->mark_count; i++) {
        const struct resource *resource =
            &run->resources.items[run->marks.items[step->first_mark + i].resource];
        if (resource->is_jobserver || resource->channel_kind == ACCESS_channel_kind_eventfd ||
            (resource->is_directory && resource->name == step->path))
            return false;
    }
    return step->path != NONE || step->moves_data || step->is_exec || step->is_exit;
}

static void note_significance(struct run *run)
{
    for (size_t i = 0; i < run->steps.count; i++) {
        struct step *step = &run->steps.items[i];
        step->is_ignored |= !is_significant(run, step);
        step->files = name_hash(run, step, 0);
        step->moves_data &= !is_ephemeral(run, step);
        if (step->is_exec && step_process(run, step) != run_root(run))
            step->data = run->texts.items[step->command].hash;
        else if (!step->moves_data)
            step->data = 0;
    }
}

/* A descriptor, an address or a process id is only success; a count of bytes is a result. */
static void compare(struct step *a, struct step *b)
{
    bool fails_differently = (a->post == NEVER) != (b->post == NEVER) ||
                             ((step_failed(a) || step_failed(b)) && a->result != b->result);
    bool counts = (a->moves_data || a->is_exit) && a->result != b->result;
    a->fails_differently = b->fails_differently = fails_differently;
    a->differs = b->differs =
        fails_differently || counts || a->data != b->data || a->files != b->files;
}

/* If a name was given to another file in between, it is the open that lost the race. */
static void blame_opens(struct run *run, struct run *other)
{
    struct index changed = {0};
    for (size_t i = run->steps.count; i-- > 0;) {
        struct step *step = &run->steps.items[i];
        const struct mark *mark = step->mark_count ? &run->marks.items[step->first_mark] : NULL;
        if (!mark || step->twin == NONE)
            continue;
        if (step->differs && step->moves_data && !step->is_write)
            *index_at(&changed, mark->file) = 0;
        else if (mark->op == ACCESS_op_open && index_get(&changed, mark->file) != NONE)
            step->opens_other_data = other->steps.items[step->twin].opens_other_data = true;
    }
    index_free(&changed);
}

static uint32_t first_difference(const struct run *run, const struct run *other)
{
    for (uint32_t i = 0; i < run->steps.count; i++) {
        const struct step *step = &run->steps.items[i];
        if (!step->is_ignored && (step->twin == NONE ? other->is_whole : step->differs))
            return i;
    }
    return NONE;
}

static uint32_t first_exec(const struct run *run)
{
    for (uint32_t i = 0; i < run->steps.count; i++)
        if (run->steps.items[i].is_exec)
            return i;
    return NONE;
}

/* B's first difference, unless one of the calls that only A made comes before it there. */
static void find_divergence(struct diff *diff)
{
    const struct run *a = &diff->runs[RUN_A], *b = &diff->runs[RUN_B];
    uint32_t in_a = first_difference(a, b), in_b = first_difference(b, a);
    uint32_t twin_of_a = in_a == NONE ? NONE : a->steps.items[in_a].twin;
    uint32_t twin_of_b = in_b == NONE ? NONE : b->steps.items[in_b].twin;
    bool takes_a = twin_of_a == NONE && in_a < (twin_of_b == NONE ? in_b : twin_of_b);
    diff->divergence[RUN_A] = takes_a || in_b == NONE ? in_a : twin_of_b;
    diff->divergence[RUN_B] = takes_a || in_b == NONE ? twin_of_a : in_b;
}

void align_recorded(struct diff *diff)
{
    struct run *runs = diff->runs, *a = &runs[RUN_A], *b = &runs[RUN_B];
    bool is_same_command = names_mask(runs);
    processes_match(runs);
    chains_pair(runs, (uint64_t *[]){keys_by_subject(a, RUN_A), keys_by_subject(b, RUN_B)});
    chains_pair(runs, (uint64_t *[]){keys_by_process(a, RUN_A), keys_by_process(b, RUN_B)});
    chains_pair(runs, (uint64_t *[]){keys_by_descriptor(a, RUN_A), keys_by_descriptor(b, RUN_B)});
    note_significance(a);
    note_significance(b);
    for (size_t i = 0; i < a->steps.count; i++)
        if (a->steps.items[i].twin != NONE)
            compare(&a->steps.items[i], &b->steps.items[a->steps.items[i].twin]);
    blame_opens(b, a);
    find_divergence(diff);
    if (!diff_diverges(diff) && !is_same_command && a->is_whole && b->is_whole) {
        diff->divergence[RUN_A] = first_exec(a);
        diff->divergence[RUN_B] = first_exec(b);
    }
}
