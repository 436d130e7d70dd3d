#include "gen/emit/spelling.h"

#include "gen/emit/reserved.h"
#include "gen/emit/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *c_word(struct tsdlc_arena *arena, const char *name)
{
    char *word = TSDLC_NEW_ARRAY(arena, char, strlen(name) + 2);
    size_t len = 0;
    for (const uint8_t *next = (const uint8_t *)name; *next; next++) {
        bool continues_utf8 = len && (*next & 0xc0) == 0x80 && next[-1] >= 0x80;
        if (!continues_utf8)
            word[len++] = (char)(*next < 0x80 && isalnum(*next) ? *next : '_');
    }
    return len ? word : "_";
}

const char *c_identifier(struct tsdlc_arena *arena, const char *name)
{
    const char *word = c_word(arena, name);
    return isdigit((uint8_t)word[0]) ? tsdlc_arena_format(arena, "_%s", word) : word;
}

const char *c_member(struct tsdlc_arena *arena, const char *name)
{
    const char *identifier = c_identifier(arena, name);
    return is_reserved(identifier) ? tsdlc_arena_format(arena, "%s_", identifier) : identifier;
}

const char *c_string(struct tsdlc_arena *arena, const char *text)
{
    struct text literal = {0};
    text_append(arena, &literal, "\"", 1);
    while (*text) {
        size_t plain_len = 0;
        while (text[plain_len] >= ' ' && text[plain_len] <= '~' && text[plain_len] != '"' &&
               text[plain_len] != '\\' && text[plain_len] != '?')
            plain_len++;
        text_append(arena, &literal, text, plain_len);
        text += plain_len;
        if (!*text)
            break;
        char escape[8] = {'\\', *text};
        if (*text == '\n')
            snprintf(escape, sizeof escape, "%s", text[1] ? "\\n\"\n\"" : "\\n");
        else if (*text == '\t')
            escape[1] = 't';
        else if (!strchr("\"\\?", *text))
            snprintf(escape, sizeof escape, "\\%03o", (uint8_t)*text);
        text_append(arena, &literal, escape, strlen(escape));
        text++;
    }
    text_append(arena, &literal, "\"", 1);
    return literal.bytes;
}

const char *c_comment(struct tsdlc_arena *arena, const char *text)
{
    char *safe = tsdlc_arena_text(arena, text, strlen(text));
    for (char *next = safe; *next; next++)
        if (*next < ' ' || *next > '~' || strchr("*?\\", *next))
            *next = '_';
    return safe;
}

const char *c_truth(bool value)
{
    return value ? "true" : "false";
}

const char *c_unsigned(struct tsdlc_arena *arena, uint64_t value)
{
    if (value > INT32_MAX)
        return tsdlc_arena_format(arena, "UINT64_C(%" PRIu64 ")", value);
    /* By hand, as printf would take a fifth of the emitter's time. */
    char digits[10];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + value % 10);
    while (value /= 10);
    return tsdlc_arena_text(arena, digits + first, sizeof digits - first);
}

const char *c_integer(struct tsdlc_arena *arena, uint64_t value, bool is_signed)
{
    int64_t number = (int64_t)value;
    if (!is_signed || (number >= 0 && number <= INT32_MAX))
        return c_unsigned(arena, value);
    if (number == INT64_MIN)
        return "INT64_MIN";
    if (number < 0 && number > INT32_MIN)
        return tsdlc_arena_format(arena, "(%" PRId64 ")", number);
    return tsdlc_arena_format(arena,
                              number < 0 ? "(-INT64_C(%" PRIu64 "))" : "INT64_C(%" PRIu64 ")",
                              number < 0 ? -value : value);
}

const char *c_declaration(struct tsdlc_arena *arena, const char *type, const char *name)
{
    struct text declaration = {0};
    text_append(arena, &declaration, type, strlen(type));
    text_join(arena, &declaration, type[strlen(type) - 1] == '*' ? "" : " ", name);
    return declaration.bytes;
}
