/* Scratch memory grows by blocks that at least double, so the newest soon serves every event. */
#include "runtime/read/typed/conversion.h"

#include <stdlib.h>

enum {
    FIRST_BYTES = 4 << 10,
    /* A length is not trusted further than this, plus so much for each bit that is left. */
    FREE_BYTES = 16 << 20,
    BYTES_PER_BIT = 64
};

struct tsdlc_scratch_block {
    struct tsdlc_scratch_block *previous;
    uint64_t data[];
};

void *tsdlc_scratch_grow(struct tsdlc_scratch *scratch, uint64_t size_bytes, uint64_t left_bits)
{
    const uint64_t last_bytes = scratch->blocks ? (uint64_t)(scratch->end - scratch->start) : 0;
    const uint64_t limit_bytes = FREE_BYTES + left_bits * BYTES_PER_BIT;
    const uint64_t block_bytes = size_bytes + 2 * last_bytes + FIRST_BYTES;
    if (size_bytes + last_bytes > limit_bytes || block_bytes > SIZE_MAX / 2)
        return NULL;
    struct tsdlc_scratch_block *block = malloc(sizeof *block + (size_t)block_bytes);
    if (!block)
        return NULL;
    block->previous = scratch->blocks;
    scratch->blocks = block;
    scratch->start = (uint8_t *)block->data;
    scratch->next = scratch->start + size_bytes;
    scratch->end = scratch->start + block_bytes;
    return scratch->start;
}

void tsdlc_scratch_free(struct tsdlc_scratch *scratch)
{
    while (scratch->blocks) {
        struct tsdlc_scratch_block *previous = scratch->blocks->previous;
        free(scratch->blocks);
        scratch->blocks = previous;
    }
}
