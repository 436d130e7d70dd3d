#include "tools/trace/export/quoting.h"

#include "tools/trace/numbers.h"

enum {
    ESCAPE_BYTES = 6,
    PIECE_BYTES = 2048
};

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* Whether any of eight bytes is a control character, a quote, a backslash or not ASCII. */
static inline bool needs_care(uint64_t word)
{
    const uint64_t quote = word ^ EACH_BYTE * '"', backslash = word ^ EACH_BYTE * '\\';
    return (word | (word - EACH_BYTE * ' ') | (quote - EACH_BYTE) | (backslash - EACH_BYTE) |
            (word + EACH_BYTE)) &
           EACH_BYTE * 0x80;
}

/* Copies text whose bytes all stand for themselves, without reading past its end. */
TSDLC_INLINE bool copy_plain(char *to, const uint8_t *from, size_t len_bytes)
{
    if (len_bytes >= 8) {
        bool has_other = needs_care(tsdlc_load_u64le(from + len_bytes - 8));
        memcpy(to + len_bytes - 8, from + len_bytes - 8, 8);
        for (size_t at = 0; at + 8 < len_bytes; at += 8) {
            has_other |= needs_care(tsdlc_load_u64le(from + at));
            memcpy(to + at, from + at, 8);
        }
        return !has_other;
    }
    uint64_t word = EACH_BYTE * ' ';
    for (size_t at = 0; at < len_bytes; at++) {
        to[at] = (char)from[at];
        word = word << 8 | from[at];
    }
    return !needs_care(word);
}

/* Takes a character that is not ASCII, or the longest start of one, as Unicode recommends. */
static char *put_multibyte(char *to, const uint8_t **from, const uint8_t *end)
{
    const uint8_t *const start = (*from)++, lead = *start;
    const ptrdiff_t len_bytes =
        lead < 0xc2 || lead > 0xf4 ? 0 : 2 + (lead >= 0xe0) + (lead >= 0xf0);
    uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t greatest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (; *from - start < len_bytes && *from < end && **from >= least && **from <= greatest;
         ++*from)
        least = 0x80, greatest = 0xbf;
    return *from - start == len_bytes ? mempcpy(to, start, (size_t)len_bytes)
                                      : mempcpy(to, "\xef\xbf\xbd", 3);
}

static char *put_ascii(char *to, uint8_t byte, bool is_json)
{
    static const char letters[128] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    if (is_json && !letters[byte] && (byte < ' ' || byte == 0x7f))
        return put_radix(mempcpy(to, "\\u", 2), byte, 4, 4);
    if (is_json ? letters[byte] : byte == '"')
        *to++ = is_json ? '\\' : '"';
    *to = (char)(is_json && letters[byte] ? letters[byte] : byte);
    return to + 1;
}

static void add_escaped(struct buffer *out, const char *text, size_t len_bytes, bool is_json)
{
    for (const uint8_t *from = (const uint8_t *)text, *end = from + len_bytes; from < end;) {
        const size_t piece_bytes = end - from < PIECE_BYTES ? (size_t)(end - from) : PIECE_BYTES;
        const uint8_t *const stop = from + piece_bytes;
        char *to = buffer_room(out, piece_bytes * ESCAPE_BYTES);
        if (copy_plain(to, from, piece_bytes))
            from = stop, to += piece_bytes;
        while (from < stop)
            to = *from < 0x80 ? put_ascii(to, *from++, is_json) : put_multibyte(to, &from, end);
        out->next = to;
    }
}

TSDLC_INLINE bool add_if_plain(struct buffer *out, const char *text, size_t len_bytes)
{
    char *to = buffer_room(out, PIECE_BYTES);
    if (len_bytes > PIECE_BYTES || !copy_plain(to + 1, (const uint8_t *)text, len_bytes))
        return false;
    to[0] = to[len_bytes + 1] = '"';
    out->next = to + len_bytes + 2;
    return true;
}

void add_json_text(struct buffer *out, const char *text, size_t len_bytes)
{
    if (add_if_plain(out, text, len_bytes))
        return;
    buffer_add_text(out, "\"");
    add_escaped(out, text, len_bytes, true);
    buffer_add_text(out, "\"");
}

/* Importers may trim spaces first, and some take the full-width signs too. */
static inline bool needs_apostrophe(const char *text, size_t len_bytes)
{
    static const bool is_sign[256] = {['='] = true,  ['+'] = true,  ['-'] = true,  ['@'] = true,
                                      ['\t'] = true, ['\r'] = true, ['\n'] = true, ['\''] = true};
    static const uint8_t wide_signs[] = {0x9d, 0x8b, 0x8d, 0xa0}; /* their last bytes */
    while (len_bytes && *text == ' ')
        text++, len_bytes--;
    return (len_bytes && is_sign[(uint8_t)*text]) ||
           (len_bytes >= 3 && memcmp(text, "\xef\xbc", 2) == 0 &&
            memchr(wide_signs, text[2], sizeof wide_signs));
}

void add_csv_text(struct buffer *out, const char *text, size_t len_bytes)
{
    const bool is_guarded = needs_apostrophe(text, len_bytes);
    if (!is_guarded && add_if_plain(out, text, len_bytes))
        return;
    buffer_add_text(out, is_guarded ? "\"'" : "\"");
    add_escaped(out, text, len_bytes, false);
    buffer_add_text(out, "\"");
}

void add_csv_part(struct buffer *out, const char *text, size_t len_bytes)
{
    add_escaped(out, text, len_bytes, false);
}
