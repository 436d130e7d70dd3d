#include "gen/emit/text.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

enum {
    MAX_SLOTS = 24
};

struct slot {
    const char *name, *value;
};

/* A text that is added to doubles; one that is filled once gets just the room that it asks for. */
static void reserve(struct tsdlc_arena *arena, struct text *text, size_t len)
{
    if (text->len + len < text->capacity)
        return;
    text->capacity = text->len * 2 + len + 16;
    char *bytes = TSDLC_NEW_ARRAY(arena, char, text->capacity);
    text->bytes = memcpy(bytes, text_string(text), text->len);
}

static char *extend(struct tsdlc_arena *arena, struct text *text, size_t len)
{
    reserve(arena, text, len);
    text->len += len;
    text->bytes[text->len] = '\0';
    return text->bytes + text->len - len;
}

void text_append(struct tsdlc_arena *arena, struct text *text, const char *bytes, size_t len)
{
    memcpy(extend(arena, text, len), bytes, len);
}

void text_join(struct tsdlc_arena *arena, struct text *text, const char *separator,
               const char *item)
{
    if (text->len && *item)
        text_append(arena, text, separator, strlen(separator));
    text_append(arena, text, item, strlen(item));
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

static void append_indented(struct tsdlc_arena *arena, struct text *text, const char *value,
                            size_t indent)
{
    for (const char *end; indent && (end = strchr(value, '\n')); value = end + 1) {
        text_append(arena, text, value, (size_t)(end + 1 - value));
        if (end[1] != '\n')
            memset(extend(arena, text, indent), ' ', indent);
    }
    text_append(arena, text, value, strlen(value));
}

static const char *value_of(const struct slot *slots, const char *name, size_t len)
{
    while (slots->name && (strncmp(slots->name, name, len) != 0 || slots->name[len]))
        slots++;
    assert(slots->name && "a fragment's slot has no value");
    return slots->value;
}

/* Gives false if the line is only an empty slot. */
static bool append_line(struct tsdlc_arena *arena, struct text *text, const char *line,
                        const char *end, const struct slot *slots)
{
    const size_t indent = strspn(line, " ");
    const char *rest = line;
    for (const char *open; (open = memchr(rest, '@', (size_t)(end - rest)));) {
        const char *close = strchr(open + 1, '@');
        const char *value = value_of(slots, open + 1, (size_t)(close - open - 1));
        if (!*value && open == line + indent && close + 1 == end)
            return false;
        text_append(arena, text, rest, (size_t)(open - rest));
        append_indented(arena, text, value, indent);
        rest = close + 1;
    }
    text_append(arena, text, rest, (size_t)(end - rest));
    return true;
}

static void append_fragment(const struct filler *filler, struct text *text, const char *fragment,
                            va_list arguments)
{
    struct slot slots[MAX_SLOTS];
    size_t count = 0, values_len = 0;
    slots[count++] = (struct slot){"p", filler->prefix};
    slots[count++] = (struct slot){"P", filler->capital_prefix};
    for (; (slots[count].name = va_arg(arguments, const char *)); count++) {
        assert(count + 1 < MAX_SLOTS);
        slots[count].value = va_arg(arguments, const char *);
        values_len += strlen(slots[count].value);
    }
    /* Enough, unless a value is used twice or is deeply indented. */
    reserve(filler->arena, text, strlen(fragment) + values_len + values_len / 8);

    bool needs_newline = text->len > 0;
    for (const char *line = fragment, *end;; line = end + 1) {
        end = strchrnul(line, '\n');
        size_t len_before = text->len;
        text_append(filler->arena, text, "\n", needs_newline);
        if (append_line(filler->arena, text, line, end, slots))
            needs_newline = true;
        else
            text->bytes[text->len = len_before] = '\0';
        if (!*end)
            return;
    }
}

const char *fill(const struct filler *filler, const char *fragment, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, fragment);
    append_fragment(filler, &text, fragment, arguments);
    va_end(arguments);
    return text_string(&text);
}

void put(const struct filler *filler, struct text *text, const char *fragment, ...)
{
    va_list arguments;
    va_start(arguments, fragment);
    append_fragment(filler, text, fragment, arguments);
    va_end(arguments);
}
