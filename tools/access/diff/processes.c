/* Matches the children of matched parents by command and working directory. What is left over is
 * matched more loosely, and only equals are taken in their order of creation. */
#include "tools/access/diff/diff.h"

#include <string.h>

enum likeness {
    SAME_COMMAND,
    SAME_BUT_FOR_NUMBERS,
    SAME_PROGRAM, /* even if one of them failed to start it */
    LIKENESS_COUNT
};

struct child {
    uint32_t parent, thread;
    uint64_t created_at;
    uint32_t next_alike;
};

struct family {
    LIST_OF(struct child) children; /* by parent, then by age */
    struct index first_child;
};

struct matching {
    struct run *runs;
    struct family families[RUN_COUNT];
    LIST_OF(uint32_t) matched; /* threads of A */
};

static int by_parent(const void *left, const void *right)
{
    const struct child *a = left, *b = right;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent)
                                  : COMPARE(a->created_at, b->created_at);
}

/* A process belongs to its parent process, since any thread of a pool might have started it. */
static void gather(struct family *family, const struct run *run)
{
    for (uint32_t i = 0; i < run->threads.count; i++) {
        const struct thread *thread = &run->threads.items[i];
        if (thread->creator != NONE)
            *LIST_ADD(family->children) = (struct child){
                thread->leader == i ? run->threads.items[thread->creator].leader : thread->creator,
                i, thread->created_at, NONE};
    }
    LIST_SORT(family->children, by_parent);
    for (size_t i = family->children.count; i-- > 0;)
        *index_at(&family->first_child, family->children.items[i].parent) = (uint32_t)i;
}

static uint64_t signature(const struct run *run, uint32_t index, enum likeness likeness)
{
    const struct thread *thread = &run->threads.items[index];
    const struct text *texts = run->texts.items;
    if (thread->command == NONE || likeness == SAME_PROGRAM)
        return thread->program == NONE ? thread->leader == index : texts[thread->program].hash;
    return hash_mix(texts[thread->cwd].hash,
                    likeness == SAME_COMMAND ? texts[thread->command].hash
                                             : names_without_numbers(texts[thread->command].bytes));
}

static void make_twins(struct matching *matching, uint32_t a, uint32_t b)
{
    matching->runs[RUN_A].threads.items[a].twin = b;
    matching->runs[RUN_B].threads.items[b].twin = a;
    *LIST_ADD(matching->matched) = a;
}

static size_t end_of_siblings(const struct family *family, size_t first)
{
    size_t end = first;
    while (end < family->children.count &&
           family->children.items[end].parent == family->children.items[first].parent)
        end++;
    return end;
}

static void match_siblings(struct matching *matching, size_t first_a, size_t first_b,
                           enum likeness likeness)
{
    const struct run *a = &matching->runs[RUN_A], *b = &matching->runs[RUN_B];
    struct child *ours = matching->families[RUN_A].children.items;
    struct child *theirs = matching->families[RUN_B].children.items;
    struct index eldest = {0};
    for (size_t i = end_of_siblings(&matching->families[RUN_B], first_b); i-- > first_b;) {
        if (b->threads.items[theirs[i].thread].twin != NONE)
            continue;
        uint32_t *alike = index_at(&eldest, signature(b, theirs[i].thread, likeness));
        theirs[i].next_alike = *alike;
        *alike = (uint32_t)i;
    }
    for (size_t i = first_a, end = end_of_siblings(&matching->families[RUN_A], i); i < end; i++) {
        if (a->threads.items[ours[i].thread].twin != NONE)
            continue;
        uint32_t *alike = index_at(&eldest, signature(a, ours[i].thread, likeness));
        if (*alike != NONE) {
            make_twins(matching, ours[i].thread, theirs[*alike].thread);
            *alike = theirs[*alike].next_alike;
        }
    }
    index_free(&eldest);
}

void processes_match(struct run *runs)
{
    struct matching matching = {.runs = runs};
    if (!run_root(&runs[RUN_A]) || !run_root(&runs[RUN_B]))
        return;
    for (unsigned run = 0; run < RUN_COUNT; run++)
        gather(&matching.families[run], &runs[run]);
    make_twins(&matching, (uint32_t)(run_root(&runs[RUN_A]) - runs[RUN_A].threads.items),
               (uint32_t)(run_root(&runs[RUN_B]) - runs[RUN_B].threads.items));
    for (size_t i = 0; i < matching.matched.count; i++) {
        uint32_t parent = matching.matched.items[i];
        uint32_t first_a = index_get(&matching.families[RUN_A].first_child, parent);
        uint32_t first_b = index_get(&matching.families[RUN_B].first_child,
                                     runs[RUN_A].threads.items[parent].twin);
        for (int likeness = 0; likeness < LIKENESS_COUNT && first_a != NONE && first_b != NONE;
             likeness++)
            match_siblings(&matching, first_a, first_b, (enum likeness)likeness);
    }
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        free(matching.families[run].children.items);
        index_free(&matching.families[run].first_child);
    }
    free(matching.matched.items);
}
