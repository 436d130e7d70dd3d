/* Finds the conflicting accesses of one run whose order is different in the other.
 *
 * There can be quadratically many, so each access is tried against only its nearest few exclusive
 * neighbours on the resource. That misses no resource with a swap: if a swapped pair is far apart,
 * one of the links in the chain of conflicts between them has swapped too. Ranges and calls without
 * a twin break that chain, so a busy resource is also swept by ranges.c. */
#include "tools/access/diff/diff.h"

enum {
    NEIGHBOURS = 8,
    BATCH_ITEMS = 128
};

struct posting {
    uint32_t step, mark;
};

struct search {
    const struct diff *diff;
    const struct run *run, *other;
    struct pairs *pairs;
    struct swap swap;
    uint32_t *starts; /* for each resource, its first posting */
    struct posting *postings;
    LIST_OF(struct item) items;
    LIST_OF(struct item) batch;
    LIST_OF(uint32_t) exclusives;
};

static void post_marks(struct search *search)
{
    const struct run *run = search->run;
    uint32_t *starts = search->starts = list_zeroed(run->resources.count + 2, sizeof *starts);
    search->postings = list_zeroed(run->marks.count, sizeof *search->postings);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < run->steps.count; i++) {
            const struct step *step = &run->steps.items[i];
            for (uint32_t mark = step->first_mark; mark < step->first_mark + step->mark_count;
                 mark++) {
                uint32_t resource = run->marks.items[mark].resource;
                if (pass == 0)
                    starts[resource + 2]++;
                else
                    search->postings[starts[resource + 1]++] = (struct posting){i, mark};
            }
        }
        for (size_t i = 2; pass == 0 && i < run->resources.count + 2; i++)
            starts[i] += starts[i - 1];
    }
}

/* On a real kernel it is chance whether a call that waits had begun to. What counts is when each
 * call took effect: a wait at its return, and any other at its entry. */
static void set_times(struct item *item, unsigned run, const struct step *step, bool is_recorded)
{
    item->pre[run] = step ? step->pre : NEVER;
    item->post[run] = step ? step->post : NEVER;
    if (step && is_recorded)
        item->pre[run] = item->post[run] =
            step->waits && step->post != NEVER ? step->post : step->pre;
}

static struct item item_of(const struct search *search, const struct step *step,
                           const struct mark *mark)
{
    unsigned run = search->swap.run;
    struct item item = {.mark = mark, .step = step};
    item.range = mark->range == NONE ? NULL : &search->run->ranges.items[mark->range];
    set_times(&item, run, step, search->run->is_recorded);
    set_times(&item, !run, diff_step(search->diff, !run, step->twin), search->run->is_recorded);
    return item;
}

static struct item item_at(const struct search *search, uint32_t posting)
{
    return item_of(search, &search->run->steps.items[search->postings[posting].step],
                   &search->run->marks.items[search->postings[posting].mark]);
}

static bool flips(struct swap *swap, const uint64_t *x, const uint64_t *y)
{
    swap->first_side[RUN_A] = y[RUN_A] < x[RUN_A];
    swap->first_side[RUN_B] = y[RUN_B] < x[RUN_B];
    return x[RUN_A] != y[RUN_A] && x[RUN_B] != y[RUN_B] &&
           swap->first_side[RUN_A] != swap->first_side[RUN_B];
}

static void report(struct search *search, const struct item *x, const struct item *y)
{
    search->swap.sides[0] = x;
    search->swap.sides[1] = y;
    rank_swap(search->diff, &search->swap, search->pairs);
}

static void consider(struct search *search, const struct item *x, const struct item *y)
{
    struct swap *swap = &search->swap;
    if (access_ranges_overlap(x->range, y->range) && x->step->thread != y->step->thread &&
        (flips(swap, x->pre, y->pre) || flips(swap, x->post, y->pre) ||
         flips(swap, x->pre, y->post)))
        report(search, x, y);
}

static bool is_contended(const struct search *search, uint32_t resource)
{
    const struct run *run = search->run;
    const struct posting *first = &search->postings[search->starts[resource]];
    const struct posting *end = &search->postings[search->starts[resource + 1]];
    bool is_shared = false, is_changed = false;
    for (const struct posting *each = first; each < end && !(is_shared && is_changed); each++) {
        is_shared |= run->steps.items[each->step].thread != run->steps.items[first->step].thread;
        is_changed |= run->marks.items[each->mark].is_exclusive;
    }
    return is_shared && is_changed && !run->resources.items[resource].is_alias;
}

static int by_time(const void *left, const void *right, void *run)
{
    const struct item *a = left, *b = right;
    return COMPARE(a->pre[*(unsigned *)run], b->pre[*(unsigned *)run]);
}

static void gather_items(struct search *search, uint32_t resource)
{
    bool has_waits = false;
    search->items.count = 0;
    search->swap.last_changed_read = 0;
    for (uint32_t i = search->starts[resource]; i < search->starts[resource + 1]; i++) {
        struct item *item = LIST_ADD(search->items);
        *item = item_at(search, i);
        has_waits |= item->step->waits;
        if (item->step->differs && item->step->moves_data && item->mark->op == ACCESS_op_read &&
            item->step->post > search->swap.last_changed_read)
            search->swap.last_changed_read = item->step->post;
    }
    if (has_waits && search->run->is_recorded)
        qsort_r(search->items.items, search->items.count, sizeof(struct item), by_time,
                &search->swap.run);
}

static bool is_write(const struct item *item)
{
    return item->mark->op == ACCESS_op_write;
}

/* Each write also meets the writes before it, however many reads and closes lie between. */
static void try_writes(struct search *search)
{
    const struct item *items = search->items.items, *previous = NULL;
    for (size_t i = 0; i < search->items.count; i++) {
        if (!is_write(&items[i]) || items[i].step->twin == NONE)
            continue;
        if (previous)
            consider(search, previous, &items[i]);
        previous = &items[i];
    }
}

static void try_neighbours(struct search *search)
{
    const struct item *items = search->items.items;
    search->exclusives.count = 0;
    for (uint32_t i = 0; i < search->items.count; i++)
        if (items[i].mark->is_exclusive)
            *LIST_ADD(search->exclusives) = i;
    size_t before = 0, count = search->exclusives.count;
    for (size_t i = 0; i < search->items.count; before += items[i++].mark->is_exclusive) {
        size_t end = items[i].mark->is_exclusive ? before : before + NEIGHBOURS;
        for (size_t j = before > NEIGHBOURS ? before - NEIGHBOURS : 0; j < end && j < count; j++)
            consider(search, &items[search->exclusives.items[j]], &items[i]);
    }
}

static void sweep_batch(struct search *search)
{
    const struct item *items = search->batch.items;
    size_t count = search->batch.count;
    uint32_t *partners = list_zeroed(2 * count, sizeof *partners);
    ranges_find_partners(items, count, !search->swap.run, partners);
    for (size_t i = 0; i < 2 * count; i++)
        if (partners[i] != NONE)
            consider(search, &items[partners[i]], &items[i / 2]);
    free(partners);
}

/* For each item, the earliest time in the other run of it and all that follow. */
static uint64_t *earliest_from(const struct search *search)
{
    size_t count = search->items.count;
    uint64_t *earliest = list_zeroed(count + 1, sizeof *earliest);
    earliest[count] = NEVER;
    for (size_t i = count; i-- > 0;) {
        uint64_t there = search->items.items[i].pre[!search->swap.run];
        earliest[i] = there < earliest[i + 1] ? there : earliest[i + 1];
    }
    return earliest;
}

/* Sweeps the items that are out of order, in batches small enough for the cache. Those that a later
 * item can still overtake stay for the next batch. */
static void sweep(struct search *search)
{
    unsigned other = !search->swap.run;
    uint64_t *earliest = earliest_from(search), latest = 0;
    size_t kept = search->batch.count = 0;
    for (size_t i = 0; i < search->items.count; i++) {
        uint64_t there = search->items.items[i].pre[other];
        if (there != NEVER && (there < latest || there > earliest[i + 1]))
            *LIST_ADD(search->batch) = search->items.items[i];
        latest = there != NEVER && there > latest ? there : latest;
        if (search->batch.count < 2 * kept + BATCH_ITEMS && i + 1 < search->items.count)
            continue;
        sweep_batch(search);
        kept = 0;
        for (size_t j = 0; j < search->batch.count; j++)
            if (search->batch.items[j].pre[other] > earliest[i + 1])
                search->batch.items[kept++] = search->batch.items[j];
        search->batch.count = kept;
    }
    free(earliest);
}

static uint32_t first_posting_from(const struct search *search, uint32_t resource, uint32_t step)
{
    uint32_t low = search->starts[resource], high = search->starts[resource + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (search->postings[middle].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An exit, an exec or a signal ends the calls of its target, whatever those touch. */
static void try_enders(struct search *search, uint32_t victim, uint8_t task, int32_t id)
{
    const struct run *run = search->run;
    const struct step *step = &run->steps.items[victim];
    struct resource_key key = {ACCESS_resource_lifetime, task, id, 0, 0, 0};
    uint32_t resource = index_get(&run->resource_index, resource_hash(&key));
    if (resource == NONE)
        return;
    struct mark ended = {resource, NONE, NONE, ACCESS_op_use, false, false};
    struct item item = item_of(search, step, &ended);
    item.post[search->swap.run] = step->post;
    item.post[!search->swap.run] = search->other->steps.items[step->twin].post;
    uint32_t near = first_posting_from(search, resource, victim), first = search->starts[resource];
    search->swap.resource = resource;
    for (uint32_t i = near - first > NEIGHBOURS ? near - NEIGHBOURS : first;
         i < near + NEIGHBOURS && i < search->starts[resource + 1]; i++) {
        struct item ender = item_at(search, i);
        if (ender.mark->is_fatal && !step_failed(ender.step) &&
            ender.step->thread != step->thread && flips(&search->swap, item.post, ender.pre))
            report(search, &item, &ender);
    }
}

void search_pairs(const struct diff *diff, unsigned which, struct pairs *pairs)
{
    const struct run *run = &diff->runs[which];
    struct search search = {diff, run, &diff->runs[!which], pairs, .swap.run = which};
    post_marks(&search);
    for (uint32_t i = 0; i < run->steps.count; i++) {
        const struct step *step = &run->steps.items[i];
        if (!step->differs || step->is_exit)
            continue;
        try_enders(&search, i, ACCESS_task_thread, run->threads.items[step->thread].tid);
        try_enders(&search, i, ACCESS_task_process, step_process(run, step)->tid);
    }
    for (uint32_t resource = 0; resource < run->resources.count; resource++) {
        if (!is_contended(&search, resource))
            continue;
        search.swap.resource = resource;
        gather_items(&search, resource);
        try_neighbours(&search);
        if (search.exclusives.count > NEIGHBOURS) {
            try_writes(&search);
            sweep(&search);
        }
    }
    free(search.starts);
    free(search.postings);
    free(search.items.items);
    free(search.batch.items);
    free(search.exclusives.items);
}
