/* What generated writers call to store fields. Each store keeps the bits before its place, leaves
 * the rest of its last byte zero, and may spill into the TSDLC_SLACK_BYTES after that. */
#ifndef TSDLC_FIELDS_H
#define TSDLC_FIELDS_H

#include "event.h"
#include "values.h"

/* With TSDLC_NO_ROOM, what a function gives in place of the position after its field. */
#define TSDLC_BAD_VALUE (SIZE_MAX - 1)

/* Compared by halves where that is shorter. */
TSDLC_INLINE bool tsdlc_exceeds(uint64_t count, uint32_t most)
{
    return TSDLC_UNLIKELY(SIZE_MAX > UINT32_MAX ? count > most
                                                : count >> 32 || (uint32_t)count > most);
}

/* `size_bits` is at most that of the largest event, so the sum fits. */
TSDLC_INLINE bool tsdlc_fits(size_t at_bits, size_t size_bits, size_t end_bits)
{
    return TSDLC_LIKELY(at_bits + size_bits <= end_bits);
}

TSDLC_INLINE size_t tsdlc_append_padding(uint8_t *base, size_t at_bits, uint32_t align_bits)
{
    size_t aligned_bits = (at_bits + align_bits - 1) & ~(size_t)(align_bits - 1);
    if (align_bits > 8 * TSDLC_SLACK_BYTES)
        TSDLC_MEMSET(base + (at_bits + 7) / 8, 0, (aligned_bits - at_bits) / 8);
    else if (align_bits > 8)
        TSDLC_MEMSET(base + (at_bits + 7) / 8, 0, TSDLC_SLACK_BYTES);
    return aligned_bits;
}

TSDLC_INLINE const char *tsdlc_text_or(const char *text, const char *if_null)
{
    return TSDLC_LIKELY(text) ? text : if_null;
}

#define TSDLC_NULL_TEXT "(null)"

/* Gives TSDLC_NO_ROOM unless the string, and `after_bits` more, fit. */
TSDLC_PER_EVENT size_t tsdlc_append_string(uint8_t *base, size_t at_bits, size_t end_bits,
                                           uint32_t after_bits, const char *text)
{
    text = tsdlc_text_or(text, TSDLC_NULL_TEXT);
#if TSDLC_WANTS_SIZE
    for (; tsdlc_fits(at_bits, 8 + after_bits, end_bits); at_bits += 8)
        if (!(base[at_bits / 8] = (uint8_t)*text++))
            return at_bits + 8;
    return TSDLC_NO_ROOM;
#else
    size_t len_bytes = TSDLC_STRLEN(text);
    if (TSDLC_UNLIKELY(at_bits + (uint64_t)len_bytes * 8 + 8 + after_bits > end_bits))
        return TSDLC_NO_ROOM;
    tsdlc_copy_bytes(base + at_bits / 8, text, len_bytes);
    /* Not copied, so that a string which changes meanwhile still ends. */
    base[at_bits / 8 + len_bytes] = 0;
    return at_bits + len_bytes * 8 + 8;
#endif
}

/* Cuts or pads the text to `len_bytes`, and reads no further than that or its NUL. */
TSDLC_SHARED void tsdlc_append_text(uint8_t *to, const char *text, size_t len_bytes)
{
    size_t text_bytes = 0;
#ifdef TSDLC_FREESTANDING
    while (text_bytes < len_bytes && text[text_bytes])
        text_bytes++;
#else
    TSDLC_FORGET_TARGET(text);
    const char *nul = (const char *)__builtin_memchr(text, 0, len_bytes);
    text_bytes = nul ? (size_t)(nul - text) : len_bytes;
#endif
    TSDLC_MEMSET(to, 0, len_bytes);
    tsdlc_copy_bytes(to, text, text_bytes);
}

/* An integer over 64 bits, from its bytes in the field's order; NULL stands for 0. */
static inline void tsdlc_append_wide(uint8_t *base, size_t at_bits, size_t size_bits,
                                     bool is_big_endian, const uint8_t *bytes)
{
    for (size_t i = 0; i < (size_bits + 7) / 8; i++) {
        uint32_t part_bits = tsdlc_wide_part_bits(size_bits, is_big_endian, i);
        tsdlc_append_bits(base, at_bits, part_bits, is_big_endian, bytes ? bytes[i] : 0);
        at_bits += part_bits;
    }
}

TSDLC_INLINE void tsdlc_note_late_field(struct tsdlc_stream *stream, enum tsdlc_late which,
                                        size_t at_bits, uint16_t size_bits, bool is_big_endian)
{
    struct tsdlc_late_field field = {(uint32_t)at_bits, size_bits, is_big_endian};
    stream->packet.late[which] = field;
}

TSDLC_INLINE const uint8_t *tsdlc_stream_uuid(const struct tsdlc_stream *stream,
                                              const uint8_t *declared)
{
    return stream->options.uuid ? stream->options.uuid : declared;
}

TSDLC_INLINE uint32_t tsdlc_stream_cpu_id(const struct tsdlc_stream *stream)
{
    return stream->options.cpu_id ? stream->options.cpu_id(stream->options.context) : 0;
}

#endif
