/* What a schema may leave out, written as TSDL. The blocks spell out each integer, so that they owe
 * nothing to the schema's own aliases. */
#include "gen/model/checker.h"

#include <inttypes.h>
#include <string.h>

#define UNSIGNED(bits) "integer { size = " #bits "; }"
#define SIGNED(bits) "integer { size = " #bits "; signed = true; }"
#define ADDRESS "integer { size = 64; base = 16; }"
#define CHARACTER "integer { size = 8; encoding = UTF8; }"

/* Sizes are those of 64-bit Linux on every machine, so that a schema has one layout. Names are
 * set off by commas. */
static const struct {
    const char *names, *type;
} types[] = {
    {",uint8_t,unsigned char,bool,_Bool,", UNSIGNED(8)},
    {",uint16_t,unsigned short,unsigned short int,", UNSIGNED(16)},
    {",uint32_t,unsigned,unsigned int,uid_t,gid_t,mode_t,", UNSIGNED(32)},
    {",uint64_t,unsigned long,unsigned long int,unsigned long long,unsigned long long int,size_t,"
     "uintmax_t,",
     UNSIGNED(64)},
    {",int8_t,signed char,", SIGNED(8)},
    {",int16_t,short,short int,signed short,signed short int,", SIGNED(16)},
    {",int32_t,int,signed,signed int,pid_t,", SIGNED(32)},
    {",int64_t,long,long int,long long,long long int,signed long,signed long int,signed long long,"
     "signed long long int,ssize_t,ptrdiff_t,intptr_t,intmax_t,off_t,time_t,",
     SIGNED(64)},
    {",uintptr_t,void *,", ADDRESS},
    {",char,", CHARACTER},
    {",char *,", "string"},
    {",float,", "floating_point { exp_dig = 8; mant_dig = 24; }"},
    {",double,", "floating_point { exp_dig = 11; mant_dig = 53; }"},
};

/* clang-format off */
#define TRACE_BLOCK                                                    \
    "trace {\n"                                                        \
    "    uuid = \"00000000-0000-0000-0000-000000000000\";\n"           \
    "    packet.header := struct {\n"                                  \
    "        " UNSIGNED(32) " magic;\n"                                \
    "        " UNSIGNED(8) " uuid[16];\n"                              \
    "        " UNSIGNED(32) " stream_id;\n"                            \
    "        " UNSIGNED(64) " stream_instance_id;\n"                   \
    "    };\n"                                                         \
    "};\n"

#define STREAM_BLOCK                                                   \
    "stream {\n"                                                       \
    "    id = %" PRIu64 ";\n"                                          \
    "    packet.context := struct {\n"                                 \
    "        integer { size = 64; %s } timestamp_begin, timestamp_end;\n" \
    "        " UNSIGNED(64) " content_size, packet_size, packet_seq_num, events_discarded;\n" \
    "        " UNSIGNED(32) " pid, tid;\n"                             \
    "        " CHARACTER " procname[16];\n"                            \
    "    };\n"                                                         \
    "    event.header := struct {\n"                                   \
    "        enum : integer { size = %d; } { compact = 0 ... %d, extended = %d } id;\n" \
    "        variant <id> {\n"                                         \
    "            struct { integer { size = 32; %s } timestamp; } compact;\n" \
    "            struct { integer { size = %d; } id; integer { size = 64; %s } timestamp; } extended;\n" \
    "        } v;\n"                                                   \
    "    };\n"                                                         \
    "};\n"
/* clang-format on */

/* Reads one entry at the top level, to be printed before the schema's own. */
static void supply(struct tsdlc_checker *checker, const char *text)
{
    struct tsdlc_source *source = TSDLC_NEW(checker->arena, struct tsdlc_source);
    *source = (struct tsdlc_source){"<supplied>", text, strlen(text)};
    struct tsdlc_entry *entry = tsdlc_parse(checker->arena, source, checker->diagnostics);
    struct tsdlc_lexical_scope *scope = checker->scope;
    checker->scope = &checker->root;
    tsdlc_read_entries(checker, entry);
    checker->scope = scope;
    *checker->supplied_end = entry;
    checker->supplied_end = &entry->next;
}

bool tsdlc_supply_type(struct tsdlc_checker *checker, const char *name)
{
    const char *key = tsdlc_arena_format(checker->arena, ",%.80s,", name);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strstr(types[i].names, key)) {
            supply(checker,
                   tsdlc_arena_format(checker->arena, "typealias %s := %s;", types[i].type, name));
            return true;
        }
    }
    return false;
}

static uint64_t largest_event_id(const struct tsdlc_checker *checker)
{
    uint64_t largest = checker->event_count ? checker->event_count - 1 : 0;
    for (uint32_t i = 0; i < checker->event_count; i++)
        if (checker->events[i]->event.id > largest)
            largest = checker->events[i]->event.id;
    return largest;
}

/* A timestamp needs no `map` to the only clock, whose name may not even be an identifier. */
static const char *clock_attribute(struct tsdlc_checker *checker)
{
    static const char word_characters[] =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *name = tsdlc_first_clock(checker)->name;
    bool is_identifier = *name > '9' && name[strspn(name, word_characters)] == 0;
    return is_identifier ? tsdlc_arena_format(checker->arena, "map = clock.%s.value;", name) : "";
}

/* One stream for each id that the events name. */
static void supply_streams(struct tsdlc_checker *checker)
{
    uint64_t largest_id = largest_event_id(checker);
    int extended = largest_id < UINT8_MAX ? UINT8_MAX : UINT16_MAX;
    const char *map = clock_attribute(checker);
    struct tsdlc_map seen = {0};
    for (uint32_t i = 0; i <= checker->event_count; i++) {
        bool is_past_end = i == checker->event_count;
        if (is_past_end ? seen.count > 0 : !checker->events[i]->stream_id)
            continue;
        uint64_t id = is_past_end ? 0 : checker->events[i]->stream_number;
        void **place = tsdlc_map_at(checker->arena, &seen, &id, sizeof id);
        if (!*place)
            supply(checker,
                   tsdlc_arena_format(checker->arena, STREAM_BLOCK, id, map,
                                      extended == UINT8_MAX ? 8 : 16, extended - 1, extended, map,
                                      largest_id > UINT32_MAX ? 64 : 32, map));
        *place = checker;
    }
}

void tsdlc_supply_blocks(struct tsdlc_checker *checker)
{
    if (!checker->trace) {
        supply(checker, TRACE_BLOCK);
        checker->has_supplied_trace = true;
    }
    if (checker->stream_count == 0)
        supply_streams(checker);
}

void tsdlc_supply_event_id(struct tsdlc_checker *checker, struct tsdlc_event_draft *event)
{
    struct tsdlc_expression *value = TSDLC_NEW(checker->arena, struct tsdlc_expression);
    *value =
        (struct tsdlc_expression){.kind = TSDLC_EXPRESSION_INTEGER, .magnitude = event->event.id};
    event->id = TSDLC_NEW(checker->arena, struct tsdlc_entry);
    *event->id = (struct tsdlc_entry){.kind = TSDLC_ENTRY_VALUE,
                                      .span = event->block->span,
                                      .key = "id",
                                      .value = value,
                                      .next = event->block->body};
    event->block->body = event->id;
}
