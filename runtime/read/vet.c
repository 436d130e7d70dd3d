/* Damage often still decodes: zeros make events of id 0, and noise makes wild times. A packet's
 * time bounds are only hints, so a time outside them never condemns an event by itself. It has the
 * rest of the packet tried first, and the event stands unless that shows more to be wrong. */
#include "runtime/read/cursor.h"

enum {
    /* Fewer zeros at a packet's end are not worth a look. */
    FEW_ZEROS = 8,
    MANY_ZEROS = 64,
    LOOKS_AHEAD = 4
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

/* Of an event that is all zeros. Without a bound, only 32 zero bits of time are too rare to be
 * true. */
static bool has_false_time(const struct tsdlc_cursor *trial, uint64_t clock_before, bool are_many)
{
    if (trial->clock == clock_before)
        return false;
    if (trial->clock < clock_before || trial->clock > trial->clock_limit)
        return true;
    return are_many && trial->clock_limit == UINT64_MAX && (uint32_t)trial->clock == 0;
}

void tsdlc_vet_zeros(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    const uint64_t end_bytes = cursor->body.end_bits / 8;
    const uint64_t zeros_bytes = tsdlc_zeros_begin(cursor->body.packet, end_bytes);
    const bool are_many = end_bytes - zeros_bytes >= MANY_ZEROS;
    if (!are_many && (cursor->packet.is_followed || end_bytes - zeros_bytes < FEW_ZEROS))
        return;
    const bool is_sizeless = tsdlc_is_sizeless(cursor->layout);
    struct tsdlc_cursor trial = *cursor;
    while (trial.at_bits < trial.body.end_bits) {
        const uint64_t at_bits = trial.at_bits, clock = trial.clock;
        const bool is_zero = at_bits >= zeros_bytes * 8;
        const bool is_whole = step(&trial, workspace);
        if (!is_whole && !is_zero && is_sizeless)
            return;
        bool is_false =
            is_zero && (is_whole ? has_false_time(&trial, clock, are_many) : !has_run_out(&trial));
        /* Where a size promised more, the event that reaches into the zeros may be torn. */
        if (is_false)
            distrust(cursor, is_sizeless ? at_bits : zeros_bytes * 8,
                     is_sizeless ? TSDLC_CAUSE_ZEROS : TSDLC_CAUSE_ZEROED_END);
        if (is_false || !is_whole)
            return;
    }
}

/* A time that no event of this packet can pass: that of the next packet's first event. An empty
 * packet's end serves too, if this one's bounds have been borne out or are plainly corrupt. */
static uint64_t latest_time(const struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    struct tsdlc_cursor next = *cursor;
    next.stop_extent = &cursor->stream->extents[cursor->stream->extent_count - 1];
    next.stop_bytes = next.stop_extent->end_bytes;
    uint64_t latest = UINT64_MAX;
    for (int tries = 0; tries < LOOKS_AHEAD; tries++) {
        if (!tsdlc_cursor_turn(&next, workspace) ||
            next.packet.end_cycles <= cursor->packet.end_cycles)
            continue;
        const uint64_t end = next.packet.end_cycles;
        if (tsdlc_event_read_header(&next, workspace))
            return next.clock;
        if (cursor->at_bits != cursor->packet.start_bits || cursor->packet.clock > end)
            latest = end;
    }
    return latest;
}

bool tsdlc_vet_start(struct tsdlc_cursor *cursor)
{
    const struct tsdlc_packet_view *packet = &cursor->packet;
    if (cursor->earlier_end <= packet->end_cycles)
        distrust(cursor, cursor->at_bits, TSDLC_CAUSE_WILD_TIME);
    return cursor->at_bits < cursor->body.end_bits;
}

void tsdlc_vet_times(struct tsdlc_cursor *cursor, struct tsdlc_workspace *workspace)
{
    const uint64_t latest = latest_time(cursor, workspace);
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
