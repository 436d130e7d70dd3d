/* Makes integers, floats, strings, enumerations and bit fields. */
#include "gen/model/checker.h"

#include <inttypes.h>

static bool get_big_endian(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    const bool native = checker->model->is_big_endian;
    const struct tsdlc_option orders[] = {
        {"native", native}, {"le", false}, {"be", true}, {"network", true}, {NULL, 0},
    };
    return tsdlc_get_option(checker, entry, orders, "le, be, network or native", native);
}

static bool get_encoded(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    static const struct tsdlc_option encodings[] = {
        {"none", false}, {"UTF8", true},  {"ASCII", true},
        {"utf8", true},  {"ascii", true}, {NULL, 0},
    };
    return tsdlc_get_option(checker, entry, encodings, "none, UTF8 or ASCII", false);
}

static uint8_t get_base(struct tsdlc_checker *checker, const struct tsdlc_entry *entry)
{
    static const struct tsdlc_option bases[] = {
        {"10", 10}, {"decimal", 10},     {"dec", 10}, {"d", 10}, {"i", 10}, {"u", 10},
        {"16", 16}, {"hexadecimal", 16}, {"hex", 16}, {"x", 16}, {"X", 16}, {"p", 16},
        {"8", 8},   {"octal", 8},        {"oct", 8},  {"o", 8},  {"2", 2},  {"binary", 2},
        {"b", 2},   {"bin", 2},          {NULL, 0},
    };
    return (uint8_t)tsdlc_get_option(checker, entry, bases,
                                     "2, 8, 10, 16 or a name for one, such as hex", 10);
}

static void leave_out_default(struct tsdlc_entry *entry, bool is_default)
{
    if (entry)
        entry->is_left_out = is_default;
}

static void set_layout(struct tsdlc_checker *checker, struct tsdlc_type *type, uint64_t size_bits,
                       struct tsdlc_entry *align, struct tsdlc_entry *byte_order)
{
    uint32_t natural_bits = size_bits % 8 ? 1 : 8;
    type->size_bits = type->min_bits = size_bits;
    type->align_bits = tsdlc_get_alignment(checker, align ? align->value : NULL, natural_bits);
    type->is_big_endian = get_big_endian(checker, byte_order);
    leave_out_default(align, type->align_bits == natural_bits);
    leave_out_default(byte_order, type->is_big_endian == checker->model->is_big_endian);
}

static void note_clock(struct tsdlc_draft *draft)
{
    draft->first_clock = draft->type.size_bits <= 64 ? draft->type.clock : NULL;
}

const struct tsdlc_type *tsdlc_make_integer(struct tsdlc_checker *checker,
                                            const struct tsdlc_specifier *specifier)
{
    enum {
        SIZE,
        ALIGN,
        SIGNED,
        ORDER,
        BASE,
        ENCODING,
        MAP,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "size"}, {.key = "align"},    {.key = "signed"}, {.key = "byte_order"},
        {.key = "base"}, {.key = "encoding"}, {.key = "map"},
    };
    uint32_t error_count = checker->diagnostics->error_count;
    tsdlc_read_attributes(checker, "integer", specifier->body, found);
    tsdlc_require(checker, "integer", specifier->span, &found[SIZE]);

    struct tsdlc_draft *draft = tsdlc_new_type(checker, TSDLC_TYPE_INTEGER, specifier->span);
    struct tsdlc_type *type = &draft->type;
    uint64_t size_bits =
        tsdlc_get_unsigned(checker, found[SIZE].entry, 1, UINT64_C(8) * TSDLC_MAX_EVENT_BYTES, 8);
    set_layout(checker, type, size_bits, found[ALIGN].entry, found[ORDER].entry);
    type->is_signed = tsdlc_get_boolean(checker, found[SIGNED].entry);
    type->base = get_base(checker, found[BASE].entry);
    type->is_character = get_encoded(checker, found[ENCODING].entry);
    type->clock = tsdlc_mapped_clock(checker, found[MAP].entry);
    note_clock(draft);
    leave_out_default(found[SIGNED].entry, !type->is_signed);
    leave_out_default(found[BASE].entry, type->base == 10);
    leave_out_default(found[ENCODING].entry, !type->is_character);
    return checker->diagnostics->error_count == error_count ? type : checker->broken;
}

const struct tsdlc_type *tsdlc_make_float(struct tsdlc_checker *checker,
                                          const struct tsdlc_specifier *specifier)
{
    enum {
        EXP_DIG,
        MANT_DIG,
        ALIGN,
        ORDER,
        COUNT
    };
    struct tsdlc_attribute found[COUNT + 1] = {
        {.key = "exp_dig"},
        {.key = "mant_dig"},
        {.key = "align"},
        {.key = "byte_order"},
    };
    uint32_t error_count = checker->diagnostics->error_count;
    tsdlc_read_attributes(checker, "floating_point", specifier->body, found);
    tsdlc_require(checker, "floating_point", specifier->span, &found[EXP_DIG]);
    tsdlc_require(checker, "floating_point", specifier->span, &found[MANT_DIG]);

    struct tsdlc_type *type = &tsdlc_new_type(checker, TSDLC_TYPE_FLOAT, specifier->span)->type;
    type->exp_dig =
        (uint32_t)tsdlc_get_unsigned(checker, found[EXP_DIG].entry, 1, TSDLC_MAX_FLOAT_EXP_DIG, 1);
    type->mant_dig = (uint32_t)tsdlc_get_unsigned(checker, found[MANT_DIG].entry, 1,
                                                  TSDLC_MAX_FLOAT_BITS - type->exp_dig, 1);
    set_layout(checker, type, type->exp_dig + type->mant_dig, found[ALIGN].entry,
               found[ORDER].entry);
    return checker->diagnostics->error_count == error_count ? type : checker->broken;
}

const struct tsdlc_type *tsdlc_make_string(struct tsdlc_checker *checker,
                                           const struct tsdlc_specifier *specifier)
{
    struct tsdlc_attribute found[2] = {{.key = "encoding"}};
    tsdlc_read_attributes(checker, "string", specifier->body, found);
    get_encoded(checker, found[0].entry);
    struct tsdlc_type *type = &tsdlc_new_type(checker, TSDLC_TYPE_STRING, specifier->span)->type;
    type->align_bits = 8;
    type->min_bits = 8;
    return type;
}

/* A type of its own, though it starts with the attributes of `integer`. */
static struct tsdlc_draft *derive(struct tsdlc_checker *checker, const struct tsdlc_type *integer,
                                  struct tsdlc_span span)
{
    struct tsdlc_draft *draft = tsdlc_copy_type(checker, integer);
    draft->type.origin = &draft->type;
    draft->type.name = NULL;
    draft->type.span = span;
    return draft;
}

static uint64_t largest_value(const struct tsdlc_type *type)
{
    uint64_t all_ones = type->size_bits < 64 ? (UINT64_C(1) << type->size_bits) - 1 : UINT64_MAX;
    return all_ones >> type->is_signed;
}

static bool get_bound(struct tsdlc_checker *checker, const struct tsdlc_type *type,
                      const char *label, const struct tsdlc_expression *value, uint64_t *bound)
{
    uint64_t largest = largest_value(type);
    if (value->kind == TSDLC_EXPRESSION_INTEGER && (type->is_signed || !value->is_negative) &&
        value->magnitude - value->is_negative <= largest) {
        *bound = value->is_negative ? -value->magnitude : value->magnitude;
        return true;
    }
    TSDLC_REPORT(checker, ENUM_VALUE, value->span,
                 "the value of '%.80s' must be an integer in the range %s%" PRIu64 " to %" PRIu64
                 ", but is %s",
                 label, type->is_signed ? "-" : "", type->is_signed ? largest + 1 : 0, largest,
                 tsdlc_describe_value(checker, value));
    return false;
}

static void read_label(struct tsdlc_checker *checker, const struct tsdlc_type *type,
                       const struct tsdlc_enumerator *item, struct tsdlc_label *label,
                       const struct tsdlc_label *previous)
{
    label->name = item->label;
    if (item->low) {
        if (!get_bound(checker, type, item->label, item->low, &label->low))
            return;
    } else if (previous && previous->high == largest_value(type)) {
        TSDLC_REPORT(checker, ENUM_VALUE, item->span,
                     "'%.80s' is out of range: it follows %" PRIu64
                     ", the largest value of its type",
                     item->label, previous->high);
        return;
    } else if (previous) {
        label->low = previous->high + 1;
    }
    label->high = label->low;
    if (item->high && get_bound(checker, type, item->label, item->high, &label->high) &&
        (type->is_signed ? (int64_t)label->low > (int64_t)label->high : label->low > label->high))
        TSDLC_REPORT(checker, ENUM_VALUE, item->high->span,
                     "the range of '%.80s' ends before it starts", item->label);
}

const struct tsdlc_type *tsdlc_make_enum(struct tsdlc_checker *checker,
                                         const struct tsdlc_specifier *specifier,
                                         const struct tsdlc_type *container)
{
    if (tsdlc_draft_of(container)->is_broken)
        return container;
    if (container->kind != TSDLC_TYPE_INTEGER || container->label_count) {
        TSDLC_REPORT(checker, ENUM_TYPE, specifier->span,
                     "the type of an enumeration%s must be an integer, but is %s",
                     specifier->container ? "" : ", here 'int',", tsdlc_describe_type(container));
        return checker->broken;
    }
    uint32_t count = 0;
    for (const struct tsdlc_enumerator *item = specifier->enumerators; item; item = item->next)
        count++;
    if (count == 0) {
        TSDLC_REPORT(checker, ENUM_VALUE, specifier->span,
                     "this enumeration is empty; it needs at least one label");
        return checker->broken;
    }

    struct tsdlc_type *type = &derive(checker, container, specifier->span)->type;
    struct tsdlc_label *labels = TSDLC_NEW_ARRAY(checker->arena, struct tsdlc_label, count);
    struct tsdlc_label *label = labels;
    for (const struct tsdlc_enumerator *item = specifier->enumerators; item; item = item->next) {
        read_label(checker, type, item, label, label > labels ? label - 1 : NULL);
        label++;
    }
    if (type->size_bits > 64) {
        TSDLC_REPORT(checker, WIDE_ENUM, specifier->span,
                     "an enumeration of more than 64 bits is taken as an integer, without labels");
        return type;
    }
    type->labels = labels;
    type->label_count = count;
    return type;
}

const struct tsdlc_type *tsdlc_make_bit_field(struct tsdlc_checker *checker,
                                              const struct tsdlc_type *unit,
                                              const struct tsdlc_declarator *declarator)
{
    const struct tsdlc_expression *bits = declarator->bits;
    if (tsdlc_draft_of(unit)->is_broken)
        return unit;
    if (unit->kind != TSDLC_TYPE_INTEGER || __builtin_popcountll(unit->size_bits) != 1 ||
        unit->size_bits > TSDLC_MAX_ALIGN_BITS) {
        TSDLC_REPORT(checker, BIT_FIELD, declarator->span,
                     "the type of a bit field must be an integer whose size is a power of two");
        return checker->broken;
    }
    uint64_t least_bits = declarator->name ? 1 : 0;
    if (bits->kind != TSDLC_EXPRESSION_INTEGER || bits->is_negative ||
        bits->magnitude < least_bits || bits->magnitude > unit->size_bits) {
        TSDLC_REPORT(checker, BIT_FIELD, bits->span,
                     "the width of this bit field must be from %" PRIu64 " to %" PRIu64
                     ", but is %s",
                     least_bits, unit->size_bits, tsdlc_describe_value(checker, bits));
        return checker->broken;
    }
    struct tsdlc_draft *draft = derive(checker, unit, declarator->span);
    struct tsdlc_type *type = &draft->type;
    type->unit_bits = (uint32_t)unit->size_bits;
    type->size_bits = type->min_bits = bits->magnitude;
    type->align_bits = type->size_bits ? 1 : type->unit_bits;
    if (!declarator->name)
        type->clock = NULL;
    note_clock(draft);
    return type;
}
