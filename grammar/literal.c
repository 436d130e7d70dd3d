/* The values of numbers, strings and character constants. */
#include "grammar/builder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_integer_suffix(const char *suffix)
{
    static const char *const suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

uint64_t tsdlc_scan_integer(struct tsdlc_builder *builder, const char *token)
{
    char *end;
    errno = 0;
    int base = token[0] != '0' ? 10 : token[1] == 'x' || token[1] == 'X' ? 16 : 8;
    uint64_t value = strtoull(token, &end, base);
    if (errno == ERANGE)
        tsdlc_report(builder->diagnostics, TSDLC_RULE_LITERAL, builder->token,
                     "this number is out of range: it does not fit in 64 bits");
    else if (*end && !is_integer_suffix(end))
        tsdlc_report(builder->diagnostics, TSDLC_RULE_LITERAL, builder->token,
                     "'%.80s' is not a decimal, octal or hexadecimal integer", token);
    return value;
}

/* Takes at most `max_digits`, and none that would carry the value past `max_value`. */
static int scan_digits(const char **at, uint32_t base, int max_digits, uint32_t max_value,
                       uint32_t *value)
{
    int count = 0;
    for (*value = 0; count < max_digits; count++, ++*at) {
        char *end;
        const char text[] = {**at, 0};
        uint32_t next = *value * base + (uint32_t)strtoul(text, &end, (int)base);
        if (end == text || next > max_value)
            break;
        *value = next;
    }
    return count;
}

static char *put_utf8(char *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

/* `*at` is just past the backslash. Gives the new end of the output, or NULL. Unlike C's, a
 * hexadecimal escape ends after three digits or a full byte, as CTF's test suite has it. */
static char *scan_escape(const char **at, char *out)
{
    static const char letters[] = "'\"?\\abfnrtv";
    static const char meanings[] = "'\"?\\\a\b\f\n\r\t\v";
    uint32_t value;
    if (scan_digits(at, 8, 3, UINT8_MAX, &value)) {
        *out = (char)value;
        return out + 1;
    }
    char letter = *(*at)++;
    if (letter == 'u' || letter == 'U') {
        int digits = letter == 'u' ? 4 : 8;
        bool is_whole = scan_digits(at, 16, digits, 0x10ffff, &value) == digits;
        return is_whole && (value < 0xd800 || value > 0xdfff) ? put_utf8(out, value) : NULL;
    }
    const char *simple = strchr(letters, letter);
    if (simple)
        *out = meanings[simple - letters];
    else if (letter == 'x' && scan_digits(at, 16, 3, UINT8_MAX, &value))
        *out = (char)value;
    else
        return NULL;
    return out + 1;
}

static const char *unquote(struct tsdlc_builder *builder, const char *token, size_t *len_bytes)
{
    const char *end = token + builder->token.len_bytes - 1;
    char *text = TSDLC_NEW_ARRAY(builder->arena, char, builder->token.len_bytes);
    char *out = text;
    for (const char *at = token + (*token == 'L') + 1; at < end;) {
        const char *start = at++;
        if (*start != '\\') {
            *out++ = *start;
        } else if (!(out = scan_escape(&at, out))) {
            struct tsdlc_span span = builder->token;
            span.offset_bytes += (uint32_t)(start - token);
            tsdlc_report(builder->diagnostics, TSDLC_RULE_LITERAL, span,
                         "invalid escape sequence; a backslash itself is written '\\\\'");
            *len_bytes = 1;
            return "?";
        }
    }
    *len_bytes = (size_t)(out - text);
    return text;
}

const char *tsdlc_scan_string(struct tsdlc_builder *builder, const char *token)
{
    size_t len_bytes;
    return unquote(builder, token, &len_bytes);
}

uint64_t tsdlc_scan_character(struct tsdlc_builder *builder, const char *token)
{
    size_t len_bytes;
    const char *text = unquote(builder, token, &len_bytes);
    if (len_bytes == 0 || len_bytes > sizeof(uint64_t))
        tsdlc_report(builder->diagnostics, TSDLC_RULE_LITERAL, builder->token,
                     "a character constant holds 1 to 8 bytes; a string takes double quotes");
    uint64_t value = 0;
    for (size_t i = 0; i < len_bytes; i++)
        value = value << 8 | (unsigned char)text[i];
    return value;
}
