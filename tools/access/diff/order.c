#include "tools/access/diff/order.h"

static int by_queue(const void *left, const void *right)
{
    const struct flow *a = left, *b = right;
    return a->queue != b->queue ? COMPARE(a->queue, b->queue) : COMPARE(a->event, b->event);
}

static int by_source(const void *left, const void *right)
{
    return COMPARE(((const struct link *)left)->from, ((const struct link *)right)->from);
}

static void add_link(struct run *run, const struct flow *write, const struct flow *read)
{
    *LIST_ADD(run->links) = (struct link){write->event, read->event, write->thread, read->thread};
}

static void replay(struct run *run, struct flow *first, const struct flow *end)
{
    struct flow *oldest = first, *latest = NULL;
    uint64_t queued = 0;
    for (struct flow *each = first; each < end; each++) {
        if (!each->is_read) {
            queued += each->amount;
            latest = each;
            continue;
        }
        if (each->drains && !queued && latest)
            add_link(run, latest, each);
        uint64_t wanted = each->drains ? queued : each->amount;
        if (wanted > queued) /* it has a writer that the trace does not show */
            return;
        for (queued -= wanted; wanted && oldest < each;
             oldest += !oldest->amount || oldest->is_read) {
            uint64_t taken = oldest->is_read           ? 0
                             : wanted < oldest->amount ? wanted
                                                       : oldest->amount;
            if (taken)
                add_link(run, oldest, each);
            oldest->amount -= taken;
            wanted -= taken;
        }
    }
}

/* Tokens are taken a byte at a time, and whoever takes one also puts one in. */
static bool carries_tokens(const struct flow *first, const struct flow *end)
{
    uint32_t first_writer = NONE, last_reader = NONE;
    bool is_returned = false;
    for (const struct flow *each = first; each < end; each++) {
        if (each->is_read && each->amount != 1)
            return false;
        is_returned |= each->thread == (each->is_read ? first_writer : last_reader);
        if (each->is_read)
            last_reader = each->thread;
        else if (first_writer == NONE)
            first_writer = each->thread;
    }
    return is_returned;
}

void order_derive_links(struct run *run)
{
    struct flow *flows = run->flows.items;
    LIST_SORT(run->flows, by_queue);
    for (size_t first = 0, end = 0; first < run->flows.count; first = end) {
        while (end < run->flows.count && flows[end].queue == flows[first].queue)
            end++;
        run->resources.items[flows[first].queue >> 1].is_jobserver |=
            carries_tokens(flows + first, flows + end);
        replay(run, flows + first, flows + end);
    }
    free(flows);
    run->flows.items = NULL;
    LIST_SORT(run->links, by_source);
}

static size_t first_link_from(const struct run *run, uint64_t event)
{
    size_t low = 0, high = run->links.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (run->links.items[middle].from < event)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool order_precedes(const struct run *run, const struct step *first, const struct step *second)
{
    uint64_t goal = second->waits && second->post != NEVER ? second->post : second->pre;
    /* For each thread, the complement of the earliest event reached: so 0 is "never". */
    uint64_t *reached = list_zeroed(run->threads.count, sizeof *reached);
    reached[first->thread] = ~first->pre;
    for (size_t i = first_link_from(run, first->pre);
         i < run->links.count && ~reached[second->thread] > goal; i++) {
        const struct link *link = &run->links.items[i];
        if (link->from > goal)
            break;
        if (~reached[link->from_thread] <= link->from && link->to < ~reached[link->to_thread])
            reached[link->to_thread] = ~link->to;
    }
    bool answer = ~reached[second->thread] <= goal;
    free(reached);
    return answer;
}

void order_set_outcome(struct run *run, uint32_t thread, uint64_t event)
{
    struct thread *threads = run->threads.items;
    run->outcome = event;
    threads[thread].events_before_outcome = event + 1;
    for (size_t i = run->links.count; i-- > 0;) {
        const struct link *link = &run->links.items[i];
        uint64_t *source = &threads[link->from_thread].events_before_outcome;
        if (link->to < threads[link->to_thread].events_before_outcome && link->from >= *source)
            *source = link->from + 1;
    }
}
