/* Clocks (section 8): those declared, the one supplied, and what an integer's `map` names. */
#include "gen/model/checker.h"

#include <string.h>

struct clock_draft {
    struct tsdlc_clock_class clock;
    struct tsdlc_span span;
};

static struct tsdlc_clock_class *add_clock(struct tsdlc_checker *checker, const char *name,
                                           struct tsdlc_span span)
{
    struct clock_draft *draft = TSDLC_NEW(checker->arena, struct clock_draft);
    *draft = (struct clock_draft){{.name = name, .freq_hz = 1000000000}, span};
    void **place = tsdlc_map_at_name(checker->arena, &checker->clocks, name);
    if (*place) {
        TSDLC_REPORT(checker, DUPLICATE, span, "clock '%.80s' is declared twice", name);
        TSDLC_NOTE(checker, ((struct clock_draft *)*place)->span, "it is first declared here");
        return &draft->clock;
    }
    *place = draft;
    struct tsdlc_model *model = checker->model;
    const struct tsdlc_clock_class **clocks = (const struct tsdlc_clock_class **)model->clocks;
    *TSDLC_APPEND(checker->arena, clocks, model->clock_count) = &draft->clock;
    model->clocks = clocks;
    return &draft->clock;
}

/* Moves whole seconds out of `offset`, which may be negative or use all 64 bits. */
static void set_offset(struct tsdlc_checker *checker, struct tsdlc_clock_class *clock,
                       const struct tsdlc_entry *offset)
{
    if (!offset)
        return;
    const struct tsdlc_expression *value = offset->value;
    if (value->kind != TSDLC_EXPRESSION_INTEGER) {
        tsdlc_get_signed(checker, offset);
        return;
    }
    uint64_t seconds = value->magnitude / clock->freq_hz;
    uint64_t cycles = value->magnitude % clock->freq_hz;
    clock->offset_cycles = value->is_negative && cycles ? clock->freq_hz - cycles : cycles;
    if (value->is_negative
            ? __builtin_sub_overflow(clock->offset_s, seconds + (cycles > 0), &clock->offset_s)
            : __builtin_add_overflow(clock->offset_s, seconds, &clock->offset_s))
        TSDLC_REPORT(checker, CLOCK, value->span,
                     "this clock's whole offset, in seconds, does not fit in 64 signed bits");
}

void tsdlc_read_clock(struct tsdlc_checker *checker, struct tsdlc_entry *block)
{
    enum {
        NAME,
        UUID,
        DESCRIPTION,
        FREQ,
        PRECISION,
        OFFSET_S,
        OFFSET,
        ABSOLUTE,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "name"},      {.key = "uuid"},     {.key = "description"}, {.key = "freq"},
        {.key = "precision"}, {.key = "offset_s"}, {.key = "offset"},      {.key = "absolute"},
    };
    tsdlc_read_attributes(checker, "clock", block->body, found);
    tsdlc_require(checker, "clock", block->span, &found[NAME]);
    const char *name = tsdlc_get_text(checker, found[NAME].entry);
    struct tsdlc_clock_class *clock = add_clock(checker, name ? name : "", block->span);
    clock->has_uuid = tsdlc_get_uuid(checker, found[UUID].entry, clock->uuid);
    clock->description = tsdlc_get_text(checker, found[DESCRIPTION].entry);
    clock->freq_hz = tsdlc_get_unsigned(checker, found[FREQ].entry, 1, UINT64_MAX, clock->freq_hz);
    clock->precision = tsdlc_get_unsigned(checker, found[PRECISION].entry, 0, UINT64_MAX, 0);
    clock->offset_s = tsdlc_get_signed(checker, found[OFFSET_S].entry);
    set_offset(checker, clock, found[OFFSET].entry);
    clock->is_absolute = tsdlc_get_boolean(checker, found[ABSOLUTE].entry);
}

static void supply_clock(struct tsdlc_checker *checker, const char *name)
{
    if (checker->model->clock_count == 0)
        add_clock(checker, name, (struct tsdlc_span){0})->is_supplied = true;
}

const struct tsdlc_clock_class *tsdlc_first_clock(struct tsdlc_checker *checker)
{
    supply_clock(checker, "default");
    return checker->model->clocks[0];
}

/* The middle of `clock.NAME.value`, or NULL. */
static const char *clock_name(struct tsdlc_checker *checker, const struct tsdlc_expression *map)
{
    if (map->kind != TSDLC_EXPRESSION_PATH || strncmp(map->text, "clock.", strlen("clock.")) != 0)
        return NULL;
    const char *name = map->text + strlen("clock.");
    const char *end = strrchr(name, '.');
    return end && strcmp(end, ".value") == 0
               ? tsdlc_arena_text(checker->arena, name, (size_t)(end - name))
               : NULL;
}

const struct tsdlc_clock_class *tsdlc_mapped_clock(struct tsdlc_checker *checker,
                                                   const struct tsdlc_entry *map)
{
    if (!map)
        return NULL;
    const char *name = clock_name(checker, map->value);
    if (!name) {
        TSDLC_REPORT(checker, CLOCK, map->value->span, "'map' must be clock.NAME.value, but is %s",
                     tsdlc_describe_value(checker, map->value));
        return NULL;
    }
    if (checker->is_schema)
        supply_clock(checker, name);
    const struct clock_draft *draft = tsdlc_map_get_name(&checker->clocks, name);
    if (!draft)
        TSDLC_REPORT(checker, CLOCK, map->value->span, "no clock block has the name '%.80s'", name);
    return draft ? &draft->clock : NULL;
}
