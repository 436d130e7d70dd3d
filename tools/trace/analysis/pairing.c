#include "tools/trace/analysis/pairing.h"

#include "tools/trace/buffer.h"

#include <assert.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    BUCKET_BITS = 16,
    MAX_CANDIDATES = 64
};

static size_t mark_bytes(const struct mark *mark)
{
    return sizeof *mark + mark->key_bytes + mark->fields_bytes;
}

static bool is_same_group(const struct mark *one, const struct mark *other)
{
    if (one->kind != other->kind || one->has_key != other->has_key)
        return false;
    if (!one->has_key)
        return one->thread == other->thread;
    return one->key == other->key && one->key_bytes == other->key_bytes &&
           memcmp(one + 1, other + 1, one->key_bytes) == 0;
}

static struct span **find_group(struct pairing *pairing, const struct mark *mark)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    const uint64_t hash =
        ((mark->has_key ? mark->key : (uintptr_t)mark->thread) * odd ^ (uintptr_t)mark->kind) * odd;
    struct span **group = &pairing->buckets[hash >> (64 - BUCKET_BITS)];
    while (*group && !is_same_group(&(*group)->begin, mark))
        group = &(*group)->chain;
    return group;
}

/* One key may be open several times: by recursion, or in a queue, or in several processes. */
static struct span *choose(struct span *oldest, const struct mark *end)
{
    if (oldest->older->begin.thread == end->thread)
        return oldest->older;
    struct span *span = oldest;
    for (int i = 0; span && i < MAX_CANDIDATES; i++, span = span->newer)
        if (span->begin.thread->pid == end->thread->pid)
            return span;
    return oldest;
}

static void add_part(struct pairing *pairing, struct span *span, struct span_part part)
{
    for (uint32_t i = 0; i < span->part_count; i++) {
        if (span->parts[i].kind == part.kind) {
            span->parts[i].count += part.count;
            span->parts[i].own_ns += part.own_ns;
            return;
        }
    }
    span->parts = must_resize(span->parts, (span->part_count + 1) * sizeof part);
    span->parts[span->part_count++] = part;
    pairing->used_bytes += sizeof part;
}

static void forget_children(struct pairing *pairing, struct span *span)
{
    pairing->used_bytes -= span->part_count * sizeof *span->parts;
    if (span->parts)
        free(span->parts);
    span->parts = NULL;
    span->children_ns = span->part_count = 0;
}

/* Takes a span off its stack, and credits its children to the one below. */
static void unstack(struct pairing *pairing, struct span *span)
{
    struct span *below = span->below;
    *(span->above ? &span->above->below : &span->begin.thread->top) = below;
    if (!below)
        return;
    below->above = span->above;
    below->children_ns += span->children_ns;
    for (uint32_t i = 0; i < span->part_count; i++)
        add_part(pairing, below, span->parts[i]);
}

static void detach(struct pairing *pairing, struct span *span)
{
    if (span->is_nested)
        unstack(pairing, span);
    span->is_nested = false;
    forget_children(pairing, span);
}

static void end_nested(struct pairing *pairing, struct span *span, int64_t end_ns)
{
    while (span->above)
        detach(pairing, span->begin.thread->top);
    const uint64_t duration_ns = time_between(span->begin.time_ns, end_ns);
    if (span->children_ns > duration_ns) /* the clock went back */
        span->children_ns = duration_ns;
    unstack(pairing, span);
    if (!span->below)
        return;
    const uint64_t own_ns = duration_ns - span->children_ns;
    span->below->children_ns += own_ns;
    if (pairing->wants_parts)
        add_part(pairing, span->below, (struct span_part){span->begin.kind, 1, own_ns});
}

static void retire(struct pairing *pairing, struct span_kind *kind, struct span **group,
                   struct span *span, enum span_fate fate, const struct mark *end)
{
    if (fate == SPAN_ENDED && span->is_nested && end->thread == span->begin.thread)
        end_nested(pairing, span, end->time_ns);
    else
        detach(pairing, span);
    pairing->listen(pairing->context, fate, span, end);
    struct span *oldest = *group;
    assert(oldest);
    struct span *const chain = oldest->chain;
    DL_DELETE2(oldest, span, older, newer);
    if (oldest)
        oldest->chain = chain;
    *group = oldest ? oldest : chain;
    DL_DELETE(kind->open, span);
    assert(kind->open != span);
    kind->open_count--;
    forget_children(pairing, span);
    pairing->used_bytes -= offsetof(struct span, begin) + mark_bytes(&span->begin);
    free(span);
}

static void retire_oldest(struct pairing *pairing, struct span_kind *kind, enum span_fate fate)
{
    struct span *span = kind->open;
    if (fate == SPAN_OPEN && span->begin.stream->last_loss > span->serial)
        fate = SPAN_CUT;
    retire(pairing, kind, find_group(pairing, &span->begin), span, fate, NULL);
}

/* A kind that never ends must not push out the others. */
static void make_room(struct pairing *pairing)
{
    struct span_kind *fullest = pairing->kinds;
    for (struct span_kind *kind = fullest; kind; kind = kind->next)
        fullest = kind->open_count > fullest->open_count ? kind : fullest;
    for (uint64_t count = fullest ? (fullest->open_count + 63) / 64 : 0; count--;)
        retire_oldest(pairing, fullest, SPAN_DROPPED);
}

static void begin(struct pairing *pairing, const struct mark *mark)
{
    if (pairing->used_bytes > OPEN_SPANS_BYTES)
        make_room(pairing);
    const size_t len_bytes = offsetof(struct span, begin) + mark_bytes(mark);
    struct span *span = must_resize(NULL, len_bytes);
    /* Member by member: zeroing the whole takes longer than all the rest. */
    span->chain = span->above = NULL;
    span->below = mark->thread->top;
    span->serial = ++pairing->serial;
    span->parts = NULL;
    span->children_ns = span->part_count = 0;
    span->is_nested = true;
    memcpy((char *)span + offsetof(struct span, begin), mark, mark_bytes(mark));
    pairing->used_bytes += len_bytes;
    if (span->below)
        span->below->above = span;
    mark->thread->top = span;
    struct span **group = find_group(pairing, mark);
    DL_APPEND2(*group, span, older, newer);
    DL_APPEND(mark->kind->open, span);
    mark->kind->open_count++;
}

static void end(struct pairing *pairing, const struct mark *mark)
{
    struct span **group = find_group(pairing, mark);
    if (!*group) {
        mark->kind->lone_end_count++;
        pairing->listen(pairing->context, SPAN_LONE_END, NULL, mark);
        return;
    }
    struct span *span = choose(*group, mark);
    const bool is_cut =
        span->begin.stream->last_loss > span->serial || mark->stream->last_loss > span->serial;
    retire(pairing, mark->kind, group, span, is_cut ? SPAN_CUT : SPAN_ENDED, mark);
}

void pairing_take(struct pairing *pairing, const struct mark *mark)
{
    if (!pairing->buckets)
        pairing->buckets = must_allocate((size_t)1 << BUCKET_BITS, sizeof *pairing->buckets);
    if (mark->role == MARK_LOSS)
        mark->stream->last_loss = ++pairing->serial;
    else
        (mark->role == MARK_BEGIN ? begin : end)(pairing, mark);
}

void pairing_finish(struct pairing *pairing)
{
    for (struct span_kind *kind = pairing->kinds; kind; kind = kind->next)
        while (kind->open)
            retire_oldest(pairing, kind, SPAN_OPEN);
    free(pairing->buckets);
}
