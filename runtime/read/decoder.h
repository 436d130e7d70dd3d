/* The interpreter: runs routines over the bytes of a packet. */
#ifndef TSDLC_RUNTIME_READ_DECODER_H
#define TSDLC_RUNTIME_READ_DECODER_H

#include "runtime/read/routine.h"

#define TSDLC_FAILED UINT64_MAX

enum {
    TSDLC_MAX_CELLS = 1 << 24,
    TSDLC_EMPTY_MEMO_COUNT = 64
};

enum tsdlc_mishap {
    TSDLC_MISHAP_OVERRUN,   /* `value` is an array's length */
    TSDLC_MISHAP_NO_OPTION, /* `value` is the tag */
    TSDLC_MISHAP_TOO_MANY_CELLS,
    TSDLC_MISHAP_NO_MEMORY
};

struct tsdlc_failure {
    enum tsdlc_mishap mishap;
    const struct tsdlc_step *step; /* or NULL */
    uint64_t value;
    uint64_t left_bits;
};

/* A zeroed decoder needs only `registers`, which it does not own. */
struct tsdlc_decoder {
    const struct tsdlc_routine *routines;
    const uint8_t *packet;
    uint64_t end_bits;
    uint64_t clock;
    uint64_t *registers;
    struct tsdlc_cell *cells;
    size_t cell_count, cell_capacity;
    struct tsdlc_failure failure;
    /* Frames of routines that took no bits. Sharing them keeps doubling aliases linear. */
    uint64_t epoch;
    struct tsdlc_empty_frame {
        const struct tsdlc_routine *routine;
        uint64_t epoch, at_bits;
        size_t frame;
    } empties[TSDLC_EMPTY_MEMO_COUNT];
};

/* Forgets all frames. */
static inline void tsdlc_decoder_start(struct tsdlc_decoder *decoder,
                                       const struct tsdlc_routine *routines, const uint8_t *packet,
                                       uint64_t end_bits, uint64_t clock)
{
    decoder->routines = routines;
    decoder->packet = packet;
    decoder->end_bits = end_bits;
    decoder->clock = clock;
    decoder->cell_count = 0;
    decoder->epoch++;
}

/* Gives where the routine's fields end, or TSDLC_FAILED. `at_bits` is not past the end. The
 * routine's frame starts at the cell_count from before the call. */
uint64_t tsdlc_decode(struct tsdlc_decoder *decoder, const struct tsdlc_routine *routine,
                      uint64_t at_bits);

/* The same in two steps: makes room for frames, and runs a routine in one of them. */
bool tsdlc_decoder_grow(struct tsdlc_decoder *decoder, size_t count);
static inline bool tsdlc_add_cells(struct tsdlc_decoder *decoder, size_t count)
{
    if (TSDLC_UNLIKELY(count >= decoder->cell_capacity - decoder->cell_count) &&
        !tsdlc_decoder_grow(decoder, count))
        return false;
    decoder->cell_count += count;
    return true;
}
uint64_t tsdlc_interpret(struct tsdlc_decoder *decoder, const struct tsdlc_instruction *next,
                         uint64_t at_bits, size_t frame);

void tsdlc_decoder_free(struct tsdlc_decoder *decoder);

#endif
