/* How a change is put into words. */
#include "grammar/print.h"
#include "tools/schema/compat.h"

#include <inttypes.h>
#include <stdio.h>

const char *compat_quote(struct compat *compat, const char *text)
{
    struct tsdlc_printer printer = {.arena = compat->arena};
    tsdlc_print_string(&printer, text);
    return printer.text;
}

static void print_place(struct tsdlc_printer *printer, const struct compat_place *place)
{
    if (place->parent) {
        print_place(printer, place->parent);
        tsdlc_print_text(printer, place->parent->parent ? "." : " ");
    }
    tsdlc_print_text(printer, place->name);
}

const char *compat_place_text(struct compat *compat, const struct compat_place *place)
{
    struct tsdlc_printer printer = {.arena = compat->arena};
    print_place(&printer, place);
    return printer.text;
}

void compat_report(struct compat *compat, const struct compat_place *place, unsigned effects,
                   const char *format, ...)
{
    static const char *const verdicts[] = {"compatible", "breaks readers", "breaks call sites",
                                           "breaks readers and call sites"};
    printf("%s: ", compat_place_text(compat, place));
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf(" [%s]\n", verdicts[effects]);
    compat->change_count++;
    compat->reader_break_count += (effects & BREAKS_READERS) != 0;
    compat->call_site_break_count += (effects & BREAKS_CALL_SITES) != 0;
}

const char *compat_describe(struct compat *compat, const struct tsdlc_type *type)
{
    struct tsdlc_arena *arena = compat->arena;
    switch (type->kind) {
    case TSDLC_TYPE_INTEGER:
        return tsdlc_arena_format(arena, "%sint%" PRIu64, type->is_signed ? "" : "u",
                                  type->size_bits);
    case TSDLC_TYPE_FLOAT:
        return tsdlc_arena_format(arena, "float%" PRIu64 " (%" PRIu32 "-bit exponent)",
                                  type->size_bits, type->exp_dig);
    case TSDLC_TYPE_ARRAY:
        return tsdlc_arena_format(arena, "%s[%" PRIu64 "]", type->is_text ? "text" : "array",
                                  type->length);
    case TSDLC_TYPE_SEQUENCE:
        return tsdlc_arena_format(arena, "%s[%s]", type->is_text ? "text" : "sequence",
                                  type->reference);
    case TSDLC_TYPE_STRING:
        return "string";
    case TSDLC_TYPE_STRUCT:
        return "struct";
    case TSDLC_TYPE_VARIANT:
        break;
    }
    return tsdlc_arena_format(arena, "variant <%s>", type->reference);
}
