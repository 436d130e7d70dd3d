/* A segment tree over the ends of all the ranges. Leaf 2i is the i-th end itself and leaf 2i + 1
 * the gap after it, so that an empty range inside another meets it. Each node knows the latest
 * item, in the other run, among those that cover it and among those that reach into it. */
#include "tools/access/diff/diff.h"

#include <string.h>

struct node {
    uint32_t covering, within; /* an item's position plus 1, or 0 */
};

struct leaves {
    size_t first, last;
};

struct tree {
    const struct item *items;
    unsigned other;
    bool is_reversed;
    size_t leaf_count;
    uint64_t *lateness; /* of what a node may hold; 0 only for no item */
};

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint32_t later(const struct tree *tree, uint32_t a, uint32_t b)
{
    return tree->lateness[a] > tree->lateness[b] ? a : b;
}

static void cover(const struct tree *tree, struct node *node, uint32_t item)
{
    node->covering = later(tree, node->covering, item);
    node->within = later(tree, node->within, item);
}

static void insert(const struct tree *tree, struct node *nodes, struct leaves leaves, uint32_t item)
{
    size_t first = tree->leaf_count + leaves.first, last = tree->leaf_count + leaves.last;
    for (size_t low = first, high = last + 1; low < high; low /= 2, high /= 2) {
        if (low & 1)
            cover(tree, &nodes[low++], item);
        if (high & 1)
            cover(tree, &nodes[--high], item);
    }
    for (; first; first /= 2, last /= 2) {
        nodes[first].within = later(tree, nodes[first].within, item);
        nodes[last].within = later(tree, nodes[last].within, item);
    }
}

static uint32_t latest(const struct tree *tree, const struct node *nodes, struct leaves leaves)
{
    uint32_t best = 0;
    size_t first = tree->leaf_count + leaves.first, last = tree->leaf_count + leaves.last;
    for (size_t low = first, high = last + 1; low < high; low /= 2, high /= 2) {
        if (low & 1)
            best = later(tree, best, nodes[low++].within);
        if (high & 1)
            best = later(tree, best, nodes[--high].within);
    }
    for (; first; first /= 2, last /= 2)
        best = later(tree, later(tree, best, nodes[first].covering), nodes[last].covering);
    return best;
}

/* Maps each end to its place among all of them, from 1. */
static struct index number_ends(const struct item *items, size_t count)
{
    struct index places = {0};
    LIST_OF(uint64_t) ends = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        const struct access_range *range = items[i / 2].range;
        size_t known_count = places.count;
        if (range)
            index_at(&places, i % 2 ? range->end : range->start);
        if (range && places.count > known_count)
            *LIST_ADD(ends) = i % 2 ? range->end : range->start;
    }
    LIST_SORT(ends, by_value);
    for (size_t i = 0; i < ends.count; i++)
        *index_at(&places, ends.items[i]) = (uint32_t)i + 1;
    free(ends.items);
    return places;
}

static struct leaves leaves_of(const struct tree *tree, const struct index *places,
                               const struct access_range *range)
{
    if (!range)
        return (struct leaves){0, tree->leaf_count - 1};
    bool is_empty = range->start == range->end;
    return (struct leaves){2 * (size_t)index_get(places, range->start) + !is_empty,
                           2 * (size_t)index_get(places, range->end) - !is_empty};
}

static void pass(const struct tree *tree, size_t count, const struct index *places,
                 uint32_t *partners)
{
    struct node *all = list_zeroed(4 * tree->leaf_count, sizeof *all);
    struct node *exclusive = all + 2 * tree->leaf_count;
    bool has_shared = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t there = tree->items[i].pre[tree->other];
        tree->lateness[i + 1] = tree->is_reversed ? NEVER - there : there + 1;
        has_shared |= !tree->items[i].mark->is_exclusive;
    }
    for (size_t seen = 0; seen < count; seen++) {
        uint32_t i = (uint32_t)(tree->is_reversed ? count - 1 - seen : seen);
        const struct item *item = &tree->items[i];
        struct leaves leaves = leaves_of(tree, places, item->range);
        if (leaves.first > leaves.last)
            continue;
        partners[2 * i + tree->is_reversed] =
            latest(tree, item->mark->is_exclusive ? all : exclusive, leaves) - 1;
        insert(tree, all, leaves, i + 1);
        if (item->mark->is_exclusive && has_shared)
            insert(tree, exclusive, leaves, i + 1);
    }
    free(all);
}

void ranges_find_partners(const struct item *items, size_t count, unsigned other,
                          uint32_t *partners)
{
    struct index places = number_ends(items, count);
    struct tree tree = {items, other, false, 1, list_zeroed(count + 1, sizeof *tree.lateness)};
    while (tree.leaf_count < 2 * places.count + 1)
        tree.leaf_count *= 2;
    memset(partners, 0xff, 2 * count * sizeof *partners);
    pass(&tree, count, &places, partners);
    for (size_t i = 0; i < count; i++)
        tree.is_reversed |= items[i].step->differs;
    if (tree.is_reversed)
        pass(&tree, count, &places, partners);
    free(tree.lateness);
    index_free(&places);
}
