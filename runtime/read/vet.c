/* Damage often still decodes: zeros make events of id 0, and noise makes wild times. A packet's
 * time bounds are only hints, so a time outside them never condemns an event by itself. It has the
 * rest of the packet tried first, and the event stands unless that shows more to be wrong. */
#include "runtime/read/cursor.h"

enum {
    /* Fewer zeros at a packet's end are not worth a look. */
    FEW_ZEROS = 8,
    MANY_ZEROS = 64
};

static bool step(struct tsdlc_cursor *trial, struct tsdlc_workspace *workspace)
{
    if (!tsdlc_event_read_header(trial, workspace) || !tsdlc_event_read_body(trial, workspace))
        return false;
    trial->at_bits = trial->body.after_bits;
    return true;
}

/* Whether the failed step met nothing worse than the end of what is there. */
static bool has_run_out(const struct tsdlc_cursor *trial)
{
    if (trial->fault.cause == TSDLC_CAUSE_EVENT &&
        trial->fault.failure.mishap == TSDLC_MISHAP_OVERRUN &&
        (trial->flaw || tsdlc_is_sizeless(trial->layout)))
        return true;
    return !trial->layout->role_bits[TSDLC_ROLE_CONTENT_SIZE] &&
           trial->body.end_bits - trial->at_bits < 8;
}

static void distrust(struct tsdlc_cursor *cursor, uint64_t from_bits, enum tsdlc_cause flaw)
{
    cursor->body.end_bits = from_bits > cursor->at_bits ? from_bits : cursor->at_bits;
    cursor->flaw = flaw;
}

void tsdlc_vet_zeros(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    const uint64_t end_bytes = cursor->body.end_bits / 8;
    const uint64_t zeros_bytes = tsdlc_zeros_begin(cursor->body.packet, end_bytes);
    const bool are_many = end_bytes - zeros_bytes >= MANY_ZEROS;
    if (!are_many && (cursor->packet.is_followed || end_bytes - zeros_bytes < FEW_ZEROS))
        return;
    const bool is_sizeless = tsdlc_is_sizeless(cursor->layout);
    const bool has_bound = cursor->clock_limit != UINT64_MAX;
    struct tsdlc_cursor trial = *cursor;
    while (trial.at_bits < trial.body.end_bits) {
        const uint64_t at_bits = trial.at_bits, clock = trial.clock;
        const bool is_zero = at_bits >= zeros_bytes * 8;
        const bool is_whole = step(&trial, workspace);
        if (!is_whole && !is_zero && is_sizeless)
            return;
        bool is_false = is_whole ? is_zero && trial.clock != clock &&
                                       (trial.clock < clock || trial.clock > cursor->clock_limit ||
                                        (are_many && !has_bound))
                                 : is_zero && !has_run_out(&trial);
        /* Where a size promised more, the event that reaches into the zeros may be torn. */
        if (is_false)
            distrust(cursor, is_sizeless ? at_bits : zeros_bytes * 8,
                     is_sizeless ? TSDLC_CAUSE_ZEROS : TSDLC_CAUSE_ZEROED_END);
        if (is_false || !is_whole)
            return;
    }
}

static uint64_t next_packet_end(const struct tsdlc_cursor *cursor,
                                struct tsdlc_workspace *workspace)
{
    struct tsdlc_packet_view next;
    struct tsdlc_fault fault;
    bool has_end = cursor->packet.is_followed &&
                   tsdlc_packet_read(&workspace->event, cursor->extent, cursor->next_bytes,
                                     cursor->clock, &next, &fault) &&
                   next.end_cycles > cursor->packet.end_cycles;
    return has_end ? next.end_cycles : UINT64_MAX;
}

void tsdlc_vet_times(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    const uint64_t latest = next_packet_end(cursor, workspace);
    struct tsdlc_cursor trial = *cursor;
    bool is_sound = true;
    for (uint64_t highest = 0; is_sound && trial.at_bits < trial.body.end_bits;) {
        if (!step(&trial, workspace)) {
            is_sound = has_run_out(&trial);
            break;
        }
        const uint64_t cycles = trial.body.record.cycles;
        is_sound = cycles <= latest && (highest <= cursor->clock_limit || cycles >= highest);
        highest = cycles > highest ? cycles : highest;
    }
    /* A stream that is one packet has no later one to go on from, so too much would be lost. */
    if (!is_sound && !tsdlc_is_sizeless(cursor->layout))
        distrust(cursor, cursor->at_bits, TSDLC_CAUSE_WILD_TIME);
    cursor->is_vetted = true;
    cursor->clock_limit = UINT64_MAX;
}
