/* What the model promises to its consumers beyond what its dump shows. */
#include "gen/model/load.h"
#include "tests/harness/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct tsdlc_arena arena;
static struct tsdlc_diagnostics diagnostics;
static struct tsdlc_metadata_text metadata;

static const struct tsdlc_model *load(const char *text)
{
    const struct tsdlc_model *model = tsdlc_model_parse(&arena, "test", text, strlen(text),
                                                        TSDLC_AS_SCHEMA, &diagnostics, &metadata);
    if (!model) {
        fprintf(stderr, "refused: %s\n", text);
        abort();
    }
    return model;
}

static const struct tsdlc_field *payload(const struct tsdlc_model *model, uint32_t event)
{
    return model->events[event]->payload->fields;
}

static bool stores(const struct tsdlc_field *field, uint32_t slot)
{
    for (uint32_t i = 0; i < field->slot_count; i++)
        if (field->slots[i] == slot)
            return true;
    return false;
}

static void an_alias_is_shared_and_named(void)
{
    const struct tsdlc_model *model =
        load("typedef struct { int x; } point, spot; typedef struct box { point p; } crate;"
             "event { name = e; fields := struct { point a; spot b; crate c; struct { } d; }; };");
    const struct tsdlc_field *fields = payload(model, 0);
    CU_ASSERT_PTR_EQUAL(fields[0].type, fields[1].type);
    CU_ASSERT_PTR_EQUAL(fields[0].type, fields[2].type->fields[0].type);
    CU_ASSERT_STRING_EQUAL(fields[1].type->name, "point");
    CU_ASSERT_STRING_EQUAL(fields[2].type->name, "box");
    CU_ASSERT_PTR_NULL(fields[3].type->name);
}

static void a_path_leaves_other_uses_of_a_struct_alone(void)
{
    const struct tsdlc_model *model =
        load("struct head { uint8_t own; uint8_t a[own]; };"
             "event { name = e; fields := struct { struct head x, y; uint8_t b[x.own]; }; };");
    const struct tsdlc_field *fields = payload(model, 0);
    const struct tsdlc_type *x = fields[0].type;
    const struct tsdlc_type *y = fields[1].type;
    CU_ASSERT(stores(&x->fields[0], fields[2].type->slot));
    CU_ASSERT(stores(&x->fields[0], x->fields[1].type->slot));
    CU_ASSERT(!stores(&y->fields[0], fields[2].type->slot));
    CU_ASSERT_PTR_EQUAL(x->origin, y);
    CU_ASSERT(x->index != y->index && x->index < model->type_count);
}

static void events_that_bind_a_type_alike_share_its_copy(void)
{
    const struct tsdlc_model *model =
        load("stream { event.header := struct { uint8_t id, n; }; };"
             "struct body { uint8_t a[n]; };"
             "event { name = a; fields := struct body; };"
             "event { name = b; fields := struct body; };"
             "event { name = c; context := struct { uint8_t n; }; fields := struct body; };");
    CU_ASSERT_PTR_EQUAL(model->events[0]->payload, model->events[1]->payload);
    CU_ASSERT(stores(&model->streams[0]->event_header->fields[1], payload(model, 0)->type->slot));
    CU_ASSERT(stores(model->events[2]->context->fields, payload(model, 2)->type->slot));
    CU_ASSERT(payload(model, 0)->type->slot != payload(model, 2)->type->slot);
    CU_ASSERT_STRING_EQUAL(payload(model, 0)->type->reference, "n");
}

static void a_role_stays_in_its_scope(void)
{
    const struct tsdlc_model *model = load("struct both { uint8_t id; uint32_t timestamp; };"
                                           "stream { event.header := struct both; };"
                                           "event { name = e; fields := struct both; };");
    const struct tsdlc_type *header = model->streams[0]->event_header;
    CU_ASSERT_PTR_EQUAL(tsdlc_field_with_role(header, TSDLC_ROLE_EVENT_TIME), &header->fields[1]);
    CU_ASSERT(header->fields[1].type->clock->is_supplied);
    CU_ASSERT_PTR_NULL(tsdlc_field_with_role(model->events[0]->payload, TSDLC_ROLE_EVENT_ID));
    CU_ASSERT_PTR_NULL(payload(model, 0)[1].type->clock);
}

static void sizes_are_the_least_that_a_type_takes(void)
{
    const struct tsdlc_type *type =
        load("event { name = e; fields := struct { enum : uint8_t { a, b } t;"
             "variant <t> { uint64_t a; uint16_t b; } v[3]; string s; uint64_t q[t]; }; };")
            ->events[0]
            ->payload;
    CU_ASSERT_EQUAL(type->min_bits, 8 + 3 * 16 + 8);
    CU_ASSERT_EQUAL(type->weight, 1 + 1 + 4 + 1 + 2);
}

static uint32_t next_random(uint32_t *state)
{
    return (*state = *state * 1664525 + 1013904223) >> 16;
}

static int selected_option(const struct tsdlc_type *variant, int64_t value)
{
    for (uint32_t i = 0; i < variant->choice_count; i++)
        if (variant->choices[i].low <= (uint64_t)value &&
            (uint64_t)value <= variant->choices[i].high)
            return (int)variant->choices[i].option;
    return -1;
}

static void the_first_label_that_holds_a_value_selects(void)
{
    enum {
        LABELS = 6,
        LOWEST = -12,
        VALUES = 24
    };
    uint32_t state = 1;
    for (int round = 0; round < 300; round++) {
        char text[512];
        char *end = stpcpy(text, "event { name = e; fields := struct { enum : int8_t {");
        int expected[VALUES] = {0};
        for (int i = 0; i < LABELS; i++) {
            uint32_t low = next_random(&state) % VALUES;
            uint32_t high = low + next_random(&state) % (VALUES - low);
            int option = (int)(next_random(&state) % 3);
            end += sprintf(end, "%c = %d ... %d,", 'a' + option, LOWEST + (int)low,
                           LOWEST + (int)high);
            for (; low <= high; low++)
                expected[low] = expected[low] ? expected[low] : option + 1;
        }
        stpcpy(end, "} t; variant <t> { int a, b, c; } v; }; };");
        const struct tsdlc_type *variant = payload(load(text), 0)[1].type;
        for (int i = 0; i < VALUES; i++)
            CU_ASSERT_EQUAL(selected_option(variant, LOWEST + i), expected[i] - 1);
        for (uint32_t i = 1; i < variant->choice_count; i++)
            CU_ASSERT(variant->choices[i - 1].high < variant->choices[i].low);
        tsdlc_arena_free(&arena);
    }
}

static void a_writer_can_replace_the_identity(void)
{
    load("clock { name = a; }; event { name = e; }; clock { name = b; };");
    const char *text = metadata.text;
    const char *changed = tsdlc_arena_format(
        &arena,
        "%.*suuid = \"ff000000-0000-0000-0000-000000000000\";%.*sclock { name = a; freq = 5; };%s",
        (int)metadata.uuid_begin, text, (int)(metadata.clocks_begin - metadata.uuid_end),
        text + metadata.uuid_end, text + metadata.clocks_end);
    const struct tsdlc_model *model = load(changed);
    CU_ASSERT_EQUAL(model->uuid[0], 0xff);
    CU_ASSERT_EQUAL(model->clock_count, 1);
    CU_ASSERT_EQUAL(model->streams[0]->clock->freq_hz, 5);
}

static void a_supplied_uuid_follows_the_meaning(void)
{
    const struct tsdlc_model *one = load("event { name = a; };");
    CU_ASSERT(memcmp(one->uuid, load("event{name=\"a\";}; // same")->uuid, 16) == 0);
    CU_ASSERT(memcmp(one->uuid, load("event { name = b; };")->uuid, 16) != 0);
}

static void a_failure_leaves_the_caller_as_it_was(void)
{
    jmp_buf own;
    arena.on_exhaustion = &own;
    CU_ASSERT_PTR_NULL(
        tsdlc_model_parse(&arena, "test", "event", 5, TSDLC_AS_SCHEMA, &diagnostics, NULL));
    CU_ASSERT_EQUAL(diagnostics.error_count, 1);
    CU_ASSERT_PTR_EQUAL(arena.on_exhaustion, &own);
    arena.on_exhaustion = NULL;
    CU_ASSERT_EQUAL(load("event { name = a; };")->event_count, 1);
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(an_alias_is_shared_and_named),
    UNIT_TEST(a_path_leaves_other_uses_of_a_struct_alone),
    UNIT_TEST(events_that_bind_a_type_alike_share_its_copy),
    UNIT_TEST(a_role_stays_in_its_scope),
    UNIT_TEST(sizes_are_the_least_that_a_type_takes),
    UNIT_TEST(the_first_label_that_holds_a_value_selects),
    UNIT_TEST(a_writer_can_replace_the_identity),
    UNIT_TEST(a_supplied_uuid_follows_the_meaning),
    UNIT_TEST(a_failure_leaves_the_caller_as_it_was),
    CU_TEST_INFO_NULL,
};
