/* Works out which values of a tag select which option of a variant (section 4.2.2). Where the
 * ranges of labels overlap, the label declared first wins. */
#include "gen/model/checker.h"

#include <stdlib.h>
#include <string.h>

struct label_list {
    const struct tsdlc_label *label;
    const struct label_list *next;
};

struct range {
    struct tsdlc_choice choice;
    const struct tsdlc_label *label;
};

struct choices {
    struct tsdlc_choice *items;
    uint32_t count;
};

static const struct tsdlc_map *labels_by_name(struct tsdlc_arena *arena,
                                              const struct tsdlc_type *tag)
{
    struct tsdlc_map *names = &tsdlc_draft_of(tag->origin)->names;
    for (uint32_t i = names->count ? tag->label_count : 0; i < tag->label_count; i++) {
        void **place = tsdlc_map_at_name(arena, names, tag->labels[i].name);
        struct label_list *list = TSDLC_NEW(arena, struct label_list);
        *list = (struct label_list){&tag->labels[i], *place};
        *place = list;
    }
    return names;
}

/* A label spells an option's name as declared, or failing that as readers show it. */
static uint32_t list_ranges(struct tsdlc_checker *checker, const struct tsdlc_type *variant,
                            const struct tsdlc_type *tag, struct range **ranges)
{
    struct tsdlc_arena *arena = checker->arena;
    const struct tsdlc_map *names = labels_by_name(arena, tag);
    uint32_t count = 0;
    for (uint32_t i = 0; i < variant->field_count; i++) {
        const struct tsdlc_field *option = &variant->fields[i];
        const struct label_list *list = tsdlc_map_get_name(names, option->declared_name);
        if (!list && checker->is_schema)
            TSDLC_REPORT(
                checker, UNLABELLED_OPTION, option->span,
                "no label of the tag is spelled '%.80s', so Babeltrace 2 cannot read this variant",
                option->declared_name);
        if (!list && tsdlc_field_index(variant, option->name) < 0)
            list = tsdlc_map_get_name(names, option->name);
        for (; list; list = list->next) {
            struct range range = {{list->label->low, list->label->high, i}, list->label};
            /* A signed range across zero is two ranges when compared as unsigned. */
            if (range.choice.low > range.choice.high) {
                *TSDLC_APPEND(arena, *ranges, count) =
                    (struct range){{range.choice.low, UINT64_MAX, i}, range.label};
                range.choice.low = 0;
            }
            *TSDLC_APPEND(arena, *ranges, count) = range;
        }
    }
    return count;
}

static int compare_values(const void *one, const void *other)
{
    uint64_t a = *(const uint64_t *)one;
    uint64_t b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

static int compare_declaration_order(const void *one, const void *other)
{
    const struct tsdlc_label *a = ((const struct range *)one)->label;
    const struct tsdlc_label *b = ((const struct range *)other)->label;
    return (a > b) - (a < b);
}

/* The values, in order and once each, at which some range starts or has just ended. */
static uint32_t list_cuts(const struct range *ranges, uint32_t range_count, uint64_t *cuts)
{
    for (size_t i = 0; i < range_count; i++) {
        cuts[2 * i] = ranges[i].choice.low;
        cuts[2 * i + 1] = ranges[i].choice.high + 1;
    }
    qsort(cuts, 2 * (size_t)range_count, sizeof *cuts, compare_values);
    uint32_t count = 0;
    for (size_t i = 0; i < 2 * (size_t)range_count; i++)
        if (count == 0 || cuts[count - 1] != cuts[i])
            cuts[count++] = cuts[i];
    return count;
}

/* `skips[i]` leads towards the first piece from i on that no range has taken. */
static uint32_t next_free(uint32_t *skips, uint32_t i)
{
    while (skips[i]) {
        skips[i] += skips[i + skips[i]];
        i += skips[i];
    }
    return i;
}

/* Cuts the values into pieces, and lets each range in turn take those of its own that are free. */
static struct choices separate(struct tsdlc_arena *arena, struct range *ranges,
                               uint32_t range_count)
{
    uint64_t *cuts = TSDLC_NEW_ARRAY(arena, uint64_t, 2 * (size_t)range_count);
    uint32_t count = list_cuts(ranges, range_count, cuts);
    uint32_t *skips = TSDLC_NEW_ARRAY(arena, uint32_t, count + 1);
    struct tsdlc_choice *pieces = TSDLC_NEW_ARRAY(arena, struct tsdlc_choice, count);
    qsort(ranges, range_count, sizeof *ranges, compare_declaration_order);
    for (const struct range *range = ranges; range < ranges + range_count; range++) {
        const uint64_t *start =
            bsearch(&range->choice.low, cuts, count, sizeof *cuts, compare_values);
        for (uint32_t i = next_free(skips, (uint32_t)(start - cuts));
             i < count && cuts[i] <= range->choice.high; i = next_free(skips, i)) {
            uint64_t high = i + 1 < count ? cuts[i + 1] - 1 : UINT64_MAX;
            pieces[i] = (struct tsdlc_choice){cuts[i], high, range->choice.option};
            skips[i] = 1;
        }
    }
    struct choices choices = {pieces, 0};
    for (uint32_t i = 0; i < count; i++) {
        struct tsdlc_choice *last = choices.count ? &pieces[choices.count - 1] : NULL;
        if (skips[i] && last && last->option == pieces[i].option && last->high + 1 == pieces[i].low)
            last->high = pieces[i].high;
        else if (skips[i])
            pieces[choices.count++] = pieces[i];
    }
    return choices;
}

bool tsdlc_set_choices(struct tsdlc_checker *checker, struct tsdlc_draft *variant,
                       const struct tsdlc_type *tag)
{
    const uint32_t key[] = {variant->type.origin->index, tag->origin->index};
    void **known = tsdlc_map_at(checker->arena, &checker->choices, key, sizeof key);
    struct choices *choices = *known;
    if (!choices) {
        choices = *known = TSDLC_NEW(checker->arena, struct choices);
        struct range *ranges = NULL;
        uint32_t count = list_ranges(checker, &variant->type, tag, &ranges);
        tsdlc_spend(checker, (uint64_t)count + variant->type.field_count, variant->type.span);
        if (count)
            *choices = separate(checker->arena, ranges, count);
    }
    variant->type.choices = choices->items;
    variant->type.choice_count = choices->count;
    return choices->count > 0;
}
