/* Turns a place and a cause into a message of bounded size. */
#include "grammar/diagnostic.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_MESSAGES = 50,
    MAX_CAUSE_BYTES = 1024,
    /* What is shown of a long line, on each side of the place. */
    MARGIN_BYTES = 80,
    MAX_EXCERPT_BYTES = 4 * MARGIN_BYTES + 32
};

struct position {
    size_t line, column;
    const char *line_start;
};

static bool is_continuation(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* A terminal would obey a control character that came from the input. */
static char printable(char c)
{
    return (char)(((unsigned char)c < ' ' && c != '\t') || c == 0x7f ? '?' : c);
}

/* Columns count characters. */
static struct position locate(const char *text, const char *place)
{
    struct position position = {1, 1, text};
    for (const char *at = text; at < place; at++) {
        if (is_line_end(*at)) {
            position.line += *at == '\r' || at == text || at[-1] != '\r';
            position.line_start = at + 1;
        }
    }
    for (const char *at = position.line_start; at < place; at++)
        position.column += !is_continuation(*at);
    return position;
}

static void write_excerpt(char *out, const char *line_start, const char *place, const char *end)
{
    const char *from = place - line_start > MARGIN_BYTES ? place - MARGIN_BYTES : line_start;
    while (from < place && is_continuation(*from))
        from++;
    const char *to = place;
    while (to < end && !is_line_end(*to) && to - place < MARGIN_BYTES)
        to++;
    while (to > place && to < end && is_continuation(*to))
        to--;

    out = stpcpy(out, from > line_start ? "..." : "");
    for (const char *at = from; at < to; at++)
        *out++ = printable(*at);
    out = stpcpy(out, to < end && !is_line_end(*to) ? "...\n" : "\n");
    out = stpcpy(out, from > line_start ? "   " : "");
    for (const char *at = from; at < place; at++)
        if (!is_continuation(*at))
            *out++ = *at == '\t' ? '\t' : ' ';
    stpcpy(out, "^\n");
}

static void send(const struct tsdlc_diagnostics *diagnostics, enum tsdlc_severity severity,
                 struct tsdlc_span span, const char *cause)
{
    static const char *const kinds[] = {"note", "warning", "error"};
    const struct tsdlc_source *source = span.source;
    char numbers[48] = "";
    char excerpt[MAX_EXCERPT_BYTES] = "";
    if (source && source->text) {
        const char *place = source->text + span.offset_bytes;
        struct position position = locate(source->text, place);
        snprintf(numbers, sizeof numbers, ":%zu:%zu", position.line, position.column);
        write_excerpt(excerpt, position.line_start, place, source->text + source->len_bytes);
    }
    char text[PATH_MAX + sizeof numbers + MAX_CAUSE_BYTES + sizeof excerpt + 16];
    snprintf(text, sizeof text, "%.*s%s%s%s: %s\n%s", PATH_MAX, source ? source->name : "", numbers,
             source ? ": " : "", kinds[severity], cause, excerpt);
    diagnostics->sink(diagnostics->context, severity, text);
}

static bool admit(struct tsdlc_diagnostics *diagnostics, enum tsdlc_severity severity,
                  struct tsdlc_span span)
{
    static const char *const farewells[] = {"further notes are not shown",
                                            "further warnings are not shown",
                                            "further errors are not shown"};
    bool is_note = severity == TSDLC_SEVERITY_NOTE;
    if (is_note && diagnostics->is_muted)
        return false;
    uint32_t count = ++diagnostics->counts[severity];
    if (count == MAX_MESSAGES + 1) {
        struct tsdlc_source file = {.name = span.source ? span.source->name : NULL};
        send(diagnostics, TSDLC_SEVERITY_NOTE, (struct tsdlc_span){file.name ? &file : NULL, 0, 0},
             farewells[severity]);
    }
    diagnostics->is_muted = !is_note && count > MAX_MESSAGES;
    return count <= MAX_MESSAGES;
}

void tsdlc_diagnose(struct tsdlc_diagnostics *diagnostics, enum tsdlc_severity severity,
                    struct tsdlc_span span, const char *format, ...)
{
    diagnostics->error_count += severity == TSDLC_SEVERITY_ERROR;
    if (!diagnostics->sink || !admit(diagnostics, severity, span))
        return;
    char cause[MAX_CAUSE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *at = cause; *at; at++)
        *at = printable(*at);
    send(diagnostics, severity, span, cause);
}
