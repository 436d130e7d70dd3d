/* What a generated reader rests on. Programs use the generated header instead.
 *
 * When a trace is opened, each of its event classes is bound to the reader's own of that name. If
 * their layouts are equal, the generated decoder reads its events. If not, the interpreter does,
 * and the values are converted, field by name, into the same structs. */
#ifndef TSDLC_TYPED_H
#define TSDLC_TYPED_H

#include "advance.h"
#include "values.h"

/* Memory for an event's arrays, which holds until the next event. */
struct tsdlc_scratch {
    uint8_t *start, *next, *end;
    struct tsdlc_scratch_block *blocks;
};

/* A generated struct or union. */
struct tsdlc_c_struct {
    size_t size_bytes;
    uint32_t member_count;
    const struct tsdlc_c_member *members;
};

struct tsdlc_c_member {
    const char *name; /* in the schema */
    size_t offset_bytes, size_bytes;
    const struct tsdlc_c_struct *inner; /* its type, or that of its elements, if it is one */
};

struct tsdlc_c_kind {
    const char *name;
    const struct tsdlc_c_struct *payload, *context; /* each may be NULL */
};

/* Fills the event from a body, and gives where that ends or TSDLC_NOT_DECODED. */
typedef uint64_t tsdlc_body_decoder(struct tsdlc_body *body, void *event,
                                    struct tsdlc_scratch *scratch);

struct tsdlc_c_schema {
    const char *metadata;
    const struct tsdlc_c_kind *kinds; /* kind 1 is the first */
    uint32_t kind_count;
    tsdlc_body_decoder *const *decoders; /* for each event of the metadata, in order; or NULL */
    const struct tsdlc_c_struct *context, *packet;
    size_t context_offset_bytes, context_of_offset_bytes, payload_offset_bytes; /* in the event */
};

struct tsdlc_binding {
    tsdlc_body_decoder *decoder; /* if it fills the whole event */
    uint32_t kind;
    const bool *present; /* for each member of the event's own context, then of its payload */
    const struct tsdlc_event_conversion *conversion;
};

struct tsdlc_typed_reader {
    struct tsdlc_reader *source;
    const struct tsdlc_binding *bindings; /* by the index of the trace's event class */
    struct tsdlc_body *body;              /* of the current event, or NULL */
    struct tsdlc_scratch scratch;
};

#define tsdlc_typed_open tsdlc_typed_open_abi1
struct tsdlc_typed_reader *tsdlc_typed_open(const struct tsdlc_c_schema *schema,
                                            const char *const *paths, size_t path_count,
                                            const struct tsdlc_read_options *options,
                                            struct tsdlc_error *error);
void tsdlc_typed_close(struct tsdlc_typed_reader *reader);

/* Fills the current event's contexts and payload by name. 1, or below 0 for a fault. */
int tsdlc_typed_convert(struct tsdlc_typed_reader *reader, void *event, struct tsdlc_error *error);

/* False if there is no decoder, or it leaves the event to the interpreter. */
TSDLC_INLINE bool tsdlc_typed_decode(struct tsdlc_typed_reader *reader, tsdlc_body_decoder *decoder,
                                     void *event)
{
    struct tsdlc_body *body = reader->body;
    return decoder &&
           (body->after_bits = decoder(body, event, &reader->scratch)) != TSDLC_NOT_DECODED;
}

const void *tsdlc_typed_packet(struct tsdlc_typed_reader *reader, struct tsdlc_error *error);
bool tsdlc_typed_has(const struct tsdlc_typed_reader *reader, const char *path);

/* NULL if memory runs out, or if it is out of all proportion to the `left_bits` of the trace. */
TSDLC_COLD void *tsdlc_scratch_grow(struct tsdlc_scratch *scratch, uint64_t size_bytes,
                                    uint64_t left_bits);

TSDLC_INLINE void *tsdlc_scratch_take(struct tsdlc_scratch *scratch, uint64_t count,
                                      size_t item_bytes, uint64_t left_bits)
{
    uint64_t size_bytes;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes) || size_bytes > UINT64_MAX / 2)
        return NULL;
    size_bytes = (size_bytes + 7) & ~(uint64_t)7;
    if (TSDLC_UNLIKELY(size_bytes >= (uint64_t)(scratch->end - scratch->next)))
        return tsdlc_scratch_grow(scratch, size_bytes, left_bits);
    scratch->next += size_bytes;
    return scratch->next - size_bytes;
}

/* The position after the string at `at_bits`, or one past `end_bits` if it has no end. */
TSDLC_INLINE uint64_t tsdlc_skip_string(const uint8_t *base, uint64_t at_bits, uint64_t end_bits)
{
#ifdef __SSE2__
    /* Most strings end within the bytes that may be read wherever the packet ends. Their lengths
     * vary, so those are searched without a branch. */
    typedef char block __attribute__((vector_size(16)));
    block halves[2];
    TSDLC_MEMCPY(halves, base + at_bits / 8, sizeof halves);
    uint32_t nuls = (uint32_t)__builtin_ia32_pmovmskb128((block)(halves[0] == 0)) |
                    (uint32_t)__builtin_ia32_pmovmskb128((block)(halves[1] == 0)) << 16;
    if (TSDLC_LIKELY(nuls))
        return at_bits + 8 + (uint64_t)__builtin_ctz(nuls) * 8;
#endif
    const uint8_t *nul = (const uint8_t *)__builtin_memchr(base + at_bits / 8, 0,
                                                           (size_t)((end_bits - at_bits) / 8));
    return nul ? (uint64_t)(nul + 1 - base) * 8 : end_bits + 1;
}

/* `len_bytes` of text as a C string, which is copied only if it has no NUL. */
static inline const char *tsdlc_read_text(struct tsdlc_scratch *scratch, const uint8_t *from,
                                          uint64_t len_bytes)
{
    if (__builtin_memchr(from, 0, (size_t)len_bytes))
        return (const char *)from;
    char *text = (char *)tsdlc_scratch_take(scratch, len_bytes + 1, 1, len_bytes * 8);
    if (text) {
        tsdlc_copy_bytes(text, from, (size_t)len_bytes);
        text[len_bytes] = '\0';
    }
    return text;
}

/* An integer over 64 bits, as its bytes in the field's order. */
static inline void tsdlc_read_wide(uint8_t *bytes, const uint8_t *base, uint64_t at_bits,
                                   uint64_t size_bits, bool is_big_endian)
{
    for (uint64_t i = 0; i < (size_bits + 7) / 8; i++) {
        uint32_t part_bits = tsdlc_wide_part_bits(size_bits, is_big_endian, i);
        bytes[i] = (uint8_t)tsdlc_load_bits(base, at_bits, part_bits, is_big_endian);
        at_bits += part_bits;
    }
}

/* Bounds are inclusive. A signed one is sign-extended, and the range may then wrap. */
struct tsdlc_c_label {
    uint64_t low, high;
    const char *name;
};

static inline const char *tsdlc_find_label(const struct tsdlc_c_label *labels, size_t count,
                                           uint64_t value)
{
    uint64_t guess = value - labels[0].low;
    if (guess < count && labels[guess].low == value)
        return labels[guess].name;
    for (size_t i = 0; i < count; i++)
        if (value - labels[i].low <= labels[i].high - labels[i].low)
            return labels[i].name;
    return NULL;
}

#endif
