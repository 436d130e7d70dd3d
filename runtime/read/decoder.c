#include "runtime/read/decoder.h"

#include <stdlib.h>
#include <string.h>

TSDLC_COLD static uint64_t fail(struct tsdlc_decoder *decoder, enum tsdlc_mishap mishap,
                                const struct tsdlc_step *step, uint64_t at_bits, uint64_t value)
{
    decoder->failure = (struct tsdlc_failure){mishap, step, value, decoder->end_bits - at_bits};
    return TSDLC_FAILED;
}

bool tsdlc_decoder_grow(struct tsdlc_decoder *decoder, size_t count)
{
    if (count > TSDLC_MAX_CELLS - decoder->cell_count) {
        fail(decoder, TSDLC_MISHAP_TOO_MANY_CELLS, NULL, 0, 0);
        return false;
    }
    size_t capacity = decoder->cell_capacity ? decoder->cell_capacity : 64;
    while (capacity <= decoder->cell_count + count)
        capacity *= 2;
    struct tsdlc_cell *cells = realloc(decoder->cells, capacity * sizeof *cells);
    if (!cells) {
        fail(decoder, TSDLC_MISHAP_NO_MEMORY, NULL, 0, 0);
        return false;
    }
    decoder->cells = cells;
    decoder->cell_capacity = capacity;
    return true;
}

/* Decodes a struct, an option or an element, and points the cell `from` at its frame. */
static uint64_t decode_inner(struct tsdlc_decoder *decoder, const struct tsdlc_program *program,
                             uint64_t at_bits, size_t from)
{
    const struct tsdlc_routine *routine = &decoder->routines[program->index];
    struct tsdlc_empty_frame *empty = &decoder->empties[program->index % TSDLC_EMPTY_MEMO_COUNT];
    if (empty->epoch == decoder->epoch && empty->routine == routine && empty->at_bits == at_bits) {
        decoder->cells[from].where = (uint64_t)empty->frame - from;
        return at_bits;
    }
    size_t frame = decoder->cell_count;
    decoder->cells[from].where = frame - from;
    uint64_t after_bits = tsdlc_decode(decoder, routine, at_bits);
    if (after_bits == at_bits)
        *empty = (struct tsdlc_empty_frame){routine, decoder->epoch, at_bits, frame};
    return after_bits;
}

/* Each round gets a cell that leads to its frame and to the next round's cell. As the number of
 * rounds is trusted only once they have run, the table that indexes them comes last. */
__attribute__((noinline)) static uint64_t decode_loop(struct tsdlc_decoder *decoder,
                                                      const struct tsdlc_instruction *loop,
                                                      uint64_t at_bits, size_t cell)
{
    const uint64_t count = loop->reg ? decoder->registers[loop->reg] : loop->length;
    const uint64_t min_bits = loop->step->body->root.type->min_bits;
    if (min_bits && count > (decoder->end_bits - at_bits) / min_bits)
        return fail(decoder, TSDLC_MISHAP_OVERRUN, loop->step, at_bits, count);
    size_t link = decoder->cell_count, rounds = 0;
    for (uint64_t before_bits = TSDLC_FAILED; rounds < count && at_bits != before_bits; rounds++) {
        size_t own = decoder->cell_count;
        before_bits = at_bits;
        if (!tsdlc_add_cells(decoder, 1))
            return TSDLC_FAILED;
        at_bits = decode_inner(decoder, loop->step->body, at_bits, own);
        if (at_bits == TSDLC_FAILED)
            return TSDLC_FAILED;
        decoder->cells[own].count = decoder->cell_count;
    }
    size_t table = decoder->cell_count;
    if (!tsdlc_add_cells(decoder, rounds + 1))
        return TSDLC_FAILED;
    struct tsdlc_cell *cells = decoder->cells;
    cells[cell] = (struct tsdlc_cell){table - cell, count};
    cells[table].count = rounds;
    for (size_t entry = table + 1; entry <= table + rounds; entry++) {
        cells[entry].where = link + cells[link].where - entry;
        link = (size_t)cells[link].count;
    }
    return at_bits;
}

__attribute__((noinline)) static uint64_t decode_variant(struct tsdlc_decoder *decoder,
                                                         const struct tsdlc_instruction *variant,
                                                         uint64_t at_bits, size_t cell)
{
    const struct tsdlc_type *type = variant->step->nodes[0]->type;
    const uint64_t tag = decoder->registers[variant->reg];
    const struct tsdlc_choice *choice = tsdlc_find_choice(type, tag);
    if (!choice)
        return fail(decoder, TSDLC_MISHAP_NO_OPTION, variant->step, at_bits, tag);
    decoder->cells[cell].count = choice->option;
    return decode_inner(decoder, variant->step->options[choice->option], at_bits, cell);
}

static inline uint64_t decode_block(struct tsdlc_decoder *decoder,
                                    const struct tsdlc_instruction *block, uint64_t at_bits,
                                    struct tsdlc_cell *cell)
{
    const uint64_t count = block->reg ? decoder->registers[block->reg] : block->length;
    *cell = (struct tsdlc_cell){at_bits, count};
    if (!count)
        return at_bits;
    uint64_t size_bits;
    if (__builtin_mul_overflow(count - 1, block->stride_bits, &size_bits) ||
        __builtin_add_overflow(size_bits, block->bits, &size_bits) ||
        size_bits > decoder->end_bits - at_bits)
        return fail(decoder, TSDLC_MISHAP_OVERRUN, block->step, at_bits, count);
    return at_bits + size_bits;
}

static inline uint64_t decode_string(struct tsdlc_decoder *decoder,
                                     const struct tsdlc_instruction *string, uint64_t at_bits,
                                     struct tsdlc_cell *cell)
{
    const uint8_t *text = decoder->packet + at_bits / 8;
    const uint8_t *nul = memchr(text, 0, (size_t)((decoder->end_bits - at_bits) / 8));
    if (!nul)
        return fail(decoder, TSDLC_MISHAP_OVERRUN, string->step, at_bits, 0);
    *cell = (struct tsdlc_cell){at_bits, (uint64_t)(nul - text)};
    return at_bits + (cell->count + 1) * 8;
}

static inline uint64_t decode_padding(struct tsdlc_decoder *decoder,
                                      const struct tsdlc_instruction *align, uint64_t at_bits)
{
    const struct tsdlc_step *step = align->step;
    uint64_t pad_bits = -at_bits & (step->align_bits - 1);
    if (step->fit_bits && step->fit_bits <= pad_bits)
        return at_bits;
    if (pad_bits > decoder->end_bits - at_bits)
        return fail(decoder, TSDLC_MISHAP_OVERRUN, align->step, at_bits, 0);
    return at_bits + pad_bits;
}

static inline void load_field(struct tsdlc_decoder *decoder, const struct tsdlc_instruction *load,
                              uint64_t at_bits, const struct tsdlc_cell *cell)
{
    if (load->length && load->length != cell->count + 1)
        return;
    uint64_t value = tsdlc_load_bits(decoder->packet, at_bits - load->bits, load->size_bits,
                                     load->is_big_endian);
    if (load->code == TSDLC_DO_CLOCK)
        decoder->clock = tsdlc_clock_update(decoder->clock, value, load->size_bits);
    else
        decoder->registers[load->reg] =
            load->is_signed ? (uint64_t)tsdlc_sign_extend(value, load->size_bits) : value;
}

static inline uint64_t decode_other(struct tsdlc_decoder *decoder,
                                    const struct tsdlc_instruction *next, uint64_t at_bits,
                                    size_t cell)
{
    switch (next->code) {
    case TSDLC_DO_ALIGN:
        return decode_padding(decoder, next, at_bits);
    case TSDLC_DO_BLOCK:
        return decode_block(decoder, next, at_bits, &decoder->cells[cell]);
    case TSDLC_DO_LOOP:
        return decode_loop(decoder, next, at_bits, cell);
    case TSDLC_DO_VARIANT:
        return decode_variant(decoder, next, at_bits, cell);
    case TSDLC_DO_CALL:
        return decode_inner(decoder, next->step->body, at_bits, cell);
    case TSDLC_DO_LOAD:
    case TSDLC_DO_CLOCK:
        load_field(decoder, next, at_bits, &decoder->cells[cell]);
        return at_bits;
    case TSDLC_DO_MARK:
        decoder->registers[next->reg] = at_bits - next->bits;
        return at_bits;
    default:
        return at_bits;
    }
}

uint64_t tsdlc_interpret(struct tsdlc_decoder *decoder, const struct tsdlc_instruction *next,
                         uint64_t at_bits, size_t frame)
{
    do {
        if (next->run_step) {
            if (TSDLC_UNLIKELY(next->run_bits > decoder->end_bits - at_bits))
                return fail(decoder, TSDLC_MISHAP_OVERRUN, next->run_step, at_bits, 0);
            decoder->cells[frame + next->run_cell].where = at_bits;
            at_bits += next->run_bits;
        }
        /* The commonest come before the jump through a table. */
        if (next->code == TSDLC_DO_RETURN)
            break;
        at_bits = next->code == TSDLC_DO_STRING
                      ? decode_string(decoder, next, at_bits, &decoder->cells[frame + next->cell])
                      : decode_other(decoder, next, at_bits, frame + next->cell);
        next++;
    } while (at_bits != TSDLC_FAILED);
    return at_bits;
}

uint64_t tsdlc_decode(struct tsdlc_decoder *decoder, const struct tsdlc_routine *routine,
                      uint64_t at_bits)
{
    const size_t frame = decoder->cell_count;
    return tsdlc_add_cells(decoder, routine->cell_count)
               ? tsdlc_interpret(decoder, routine->code, at_bits, frame)
               : TSDLC_FAILED;
}

void tsdlc_decoder_free(struct tsdlc_decoder *decoder)
{
    free(decoder->cells);
}
