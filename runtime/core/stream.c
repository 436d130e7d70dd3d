/* The rare cases of writing to a stream: locks, odd clock readings, and turning to a new packet.
 *
 * The writer may die at any instruction, and another thread may look on. So `packet.end_bits` is 0
 * while the rest of the packet's state changes, and is stored last. */
#include "tsdlc/event.h"

struct tsdlc_framing {
    /* Sends what has been written, and starts afresh with room for `need_bits` if it can. */
    bool (*turn)(struct tsdlc_stream *stream, uint32_t need_bits);
    bool (*send_all)(struct tsdlc_stream *stream, bool is_last);
    bool is_endless;
};

static uint64_t no_clock(void *context)
{
    (void)context;
    return 0;
}

/* Extends a short clock, keeps time from going backwards, and notes how far it has moved. */
TSDLC_PER_EVENT void settle_time(struct tsdlc_stream *stream, uint64_t now)
{
    uint64_t gap = now + stream->wrapped_cycles - stream->packet.time;
    if (gap >= TSDLC_GAP_BACKWARDS) {
        stream->wrapped_cycles += stream->options.clock_period;
        gap += stream->options.clock_period;
    }
    stream->gap = gap < TSDLC_GAP_BACKWARDS ? gap : 0;
    stream->packet.time += stream->gap;
}

static bool has_room(const struct tsdlc_stream *stream, uint32_t need_bits)
{
    return (size_t)stream->packet.at_bits + need_bits <= tsdlc_stream_end_bits(stream);
}

static bool has_unsent(const struct tsdlc_stream *stream)
{
    return tsdlc_stream_end_bits(stream) && stream->packet.at_bits != stream->packet.start_bits;
}

static void set_end(struct tsdlc_stream *stream, uint32_t end_bits)
{
    TSDLC_STORE_RELEASE(stream->packet.end_bits, end_bits);
    TSDLC_INTERRUPT_FENCE();
}

/* Gives the end of the room in the next buffer, or 0 if there is none. */
static uint32_t take_buffer(struct tsdlc_stream *stream, uint32_t start_bits, uint32_t need_bits)
{
    struct tsdlc_stream_options *options = &stream->options;
    size_t least_bytes = start_bits / 8 + need_bits / 8 + 2 + TSDLC_SLACK_BYTES;
    set_end(stream, 0);
    if (options->next_buffer &&
        !options->next_buffer(options->context, least_bytes, &options->buffer))
        return 0;
    if (options->buffer.len_bytes < TSDLC_SLACK_BYTES)
        return 0;
    size_t len_bytes = options->buffer.len_bytes - TSDLC_SLACK_BYTES;
    uint32_t max_bytes = stream->layout->max_packet_bytes;
    return (len_bytes < max_bytes ? (uint32_t)len_bytes : max_bytes) * 8;
}

static bool open_packet(struct tsdlc_stream *stream, uint32_t need_bits)
{
    uint32_t end_bits = take_buffer(stream, stream->packet.start_bits, need_bits);
    size_t at_bits = end_bits ? stream->layout->write_packet(stream, end_bits) : TSDLC_NO_ROOM;
    if (at_bits == TSDLC_NO_ROOM)
        return false;
    stream->packet.start_bits = stream->framing->is_endless ? 0 : (uint32_t)at_bits;
    stream->packet.at_bits = (uint32_t)at_bits;
    set_end(stream, end_bits);
    return true;
}

static bool send_packet(struct tsdlc_stream *stream)
{
    struct tsdlc_stream_options *options = &stream->options;
    /* Readers can count losses only from one packet to the next, so the first shows none. */
    uint64_t lost = stream->packet_count ? tsdlc_stream_lost(stream) : 0;
    size_t len_bytes = tsdlc_packet_finish(options->buffer.bytes, stream->packet.late,
                                           stream->packet.at_bits, stream->packet.time, lost);
    if (!options->sink(options->context, options->buffer.bytes, len_bytes))
        return false;
    set_end(stream, 0);
    stream->lost_reported = (size_t)lost;
    stream->packet_count++;
    stream->base_bytes += len_bytes;
    return true;
}

static bool turn_packet(struct tsdlc_stream *stream, uint32_t need_bits)
{
    return (!has_unsent(stream) || send_packet(stream)) && open_packet(stream, need_bits);
}

static bool send_packets(struct tsdlc_stream *stream, bool is_last)
{
    (void)is_last;
    /* Losses need a packet to be shown in, even if it is empty. */
    while (has_unsent(stream) || stream->lost_reported != (size_t)tsdlc_stream_lost(stream))
        if (!(tsdlc_stream_end_bits(stream) || open_packet(stream, 0)) || !send_packet(stream))
            return false;
    return true;
}

const struct tsdlc_framing tsdlc_sized_packets = {turn_packet, send_packets, false};

/* Sends the whole bytes of an endless packet, which may be none; an unfinished byte follows with
 * the next part. */
static bool send_part(struct tsdlc_stream *stream, uint32_t until_bits)
{
    struct tsdlc_stream_options *options = &stream->options;
    uint32_t start_bytes = stream->packet.start_bits / 8;
    if (!options->sink(options->context, (uint8_t *)options->buffer.bytes + start_bytes,
                       until_bits / 8 - start_bytes))
        return false;
    stream->packet.start_bits = stream->packet.at_bits;
    stream->packet_count = 1;
    return true;
}

/* Moves an endless packet back to the start of the buffer, as far as its alignment allows. */
static bool open_part(struct tsdlc_stream *stream, uint32_t need_bits)
{
    struct tsdlc_buffer *buffer = &stream->options.buffer;
    uint32_t at_bits = stream->packet.at_bits;
    uint32_t back_bytes = at_bits / 8 & ~(stream->layout->endless_align_bytes - 1);
    uint32_t start_bits = at_bits - back_bytes * 8;
    uint8_t unfinished = at_bits % 8 ? ((uint8_t *)buffer->bytes)[at_bits / 8] : 0;
    uint32_t end_bits = take_buffer(stream, start_bits, need_bits);
    if (end_bits <= start_bits)
        return false;
    ((uint8_t *)buffer->bytes)[start_bits / 8] = unfinished;
    stream->base_bytes += back_bytes;
    stream->packet.at_bits = stream->packet.start_bits = start_bits;
    set_end(stream, end_bits);
    return true;
}

static bool turn_part(struct tsdlc_stream *stream, uint32_t need_bits)
{
    if (has_unsent(stream) && !send_part(stream, stream->packet.at_bits))
        return false;
    return stream->packet_count ? open_part(stream, need_bits) : open_packet(stream, need_bits);
}

static bool send_parts(struct tsdlc_stream *stream, bool is_last)
{
    uint32_t until_bits = stream->packet.at_bits + (is_last ? 7 : 0);
    return until_bits / 8 == stream->packet.start_bits / 8 || send_part(stream, until_bits);
}

const struct tsdlc_framing tsdlc_endless_packet = {turn_part, send_parts, true};

bool tsdlc_stream_fit_gap(struct tsdlc_stream *stream, bool is_fresh)
{
    const struct tsdlc_layout *layout = stream->layout;
    const struct tsdlc_stream_options *options = &stream->options;
    /* An endless packet has only one start, and so only one timestamp_begin. */
    const uint64_t packet_gap_limit =
        stream->framing->is_endless && stream->packet_count ? 0 : layout->packet_gap_limit;
    if (is_fresh && stream->gap < packet_gap_limit)
        stream->gap = 0;
    if (stream->gap < layout->event_gap_limit)
        return true;
    /* Even if its time is short too: a gap that is not known is seldom that long. */
    if (!is_fresh && packet_gap_limit > layout->event_gap_limit)
        return false;
    return !options->note_time ||
           options->note_time(options->context, stream->base_bytes * 8 + stream->packet.at_bits,
                              stream->packet.time);
}

/* Leaves the gap that the event's header must express, after a turn if it must or that helps. */
static bool place_event(struct tsdlc_stream *stream, uint32_t need_bits, bool must_turn)
{
    const struct tsdlc_layout *layout = stream->layout;
    for (;; must_turn = true) {
        bool fits =
            (!must_turn || stream->framing->turn(stream, need_bits)) && has_room(stream, need_bits);
        if (!fits && must_turn) {
            tsdlc_stream_drop(stream);
            return false;
        }
        if (!fits)
            continue;
        if (!stream->gap_limit)
            stream->gap = TSDLC_GAP_UNKNOWN;
        if (!layout->fit_gap || layout->fit_gap(stream, must_turn))
            break;
    }
    stream->gap_limit = layout->event_gap_limit;
    return true;
}

bool tsdlc_stream_prepare(struct tsdlc_stream *stream, uint32_t need_bits, uint64_t now)
{
    settle_time(stream, now);
    /* Every event comes here with a short clock, or when size is asked for. */
    if (stream->gap < stream->gap_limit && has_room(stream, need_bits))
        return true;
    return place_event(stream, need_bits, false);
}

bool tsdlc_stream_retry(struct tsdlc_stream *stream, uint32_t need_bits)
{
    /* If even an empty packet was too small, only a larger one can help. */
    if (stream->packet.at_bits == stream->packet.start_bits)
        need_bits = (uint32_t)tsdlc_stream_end_bits(stream) - stream->packet.at_bits + 1;
    return place_event(stream, need_bits, true);
}

void tsdlc_stream_drop(struct tsdlc_stream *stream)
{
    stream->packet.lost++;
    stream->gap_limit = 0;
    tsdlc_stream_leave_slowly(stream);
}

static void unlock(const struct tsdlc_stream *stream, uintptr_t key)
{
    if (stream->options.unlock)
        stream->options.unlock(stream->options.context, key);
}

static bool enter(struct tsdlc_stream *stream, bool is_event)
{
    uintptr_t key = stream->options.lock ? stream->options.lock(stream->options.context) : 0;
    uint32_t gate = TSDLC_LOAD(stream->gate);
    if (gate == TSDLC_GATE_FREE || gate == TSDLC_GATE_LOCKING) {
        TSDLC_STORE(stream->gate, gate + 1);
        TSDLC_INTERRUPT_FENCE();
        stream->key = key;
        return true;
    }
    if (is_event)
        TSDLC_COUNT(stream->packet.interrupted);
    unlock(stream, key);
    return false;
}

bool tsdlc_stream_enter_slowly(struct tsdlc_stream *stream)
{
    return enter(stream, true);
}

void tsdlc_stream_leave_slowly(struct tsdlc_stream *stream)
{
    uintptr_t key = stream->key;
    TSDLC_INTERRUPT_FENCE();
    TSDLC_STORE(stream->gate, TSDLC_LOAD(stream->gate) & ~UINT32_C(1));
    unlock(stream, key);
}

bool tsdlc_stream_open_framed(struct tsdlc_stream *stream, const struct tsdlc_layout *layout,
                              const struct tsdlc_stream_options *options,
                              const struct tsdlc_framing *framing)
{
    TSDLC_MEMSET(stream, 0, sizeof *stream);
    if (!layout || !options->sink || !options->lock != !options->unlock)
        return false;
    TSDLC_MEMCPY(&stream->options, options, sizeof *options);
    if (!options->clock)
        stream->options.clock = no_clock;
    stream->layout = layout;
    stream->framing = framing;
    stream->gap_limit = 1;
    TSDLC_INTERRUPT_FENCE();
    TSDLC_STORE(stream->gate, options->lock ? TSDLC_GATE_LOCKING : TSDLC_GATE_FREE);
    return true;
}

static bool send_all(struct tsdlc_stream *stream, bool is_last)
{
    if (!enter(stream, false))
        return false;
    settle_time(stream, tsdlc_stream_clock(stream));
    stream->gap_limit = 0;
    bool is_sent = stream->framing->send_all(stream, is_last);
    if (is_sent && is_last)
        TSDLC_STORE(stream->gate, TSDLC_GATE_CLOSED);
    tsdlc_stream_leave_slowly(stream);
    return is_sent;
}

bool tsdlc_stream_flush(struct tsdlc_stream *stream)
{
    return send_all(stream, false);
}

bool tsdlc_stream_close(struct tsdlc_stream *stream)
{
    return send_all(stream, true);
}

uint64_t tsdlc_stream_lost(const struct tsdlc_stream *stream)
{
    return stream->packet.lost + TSDLC_LOAD(stream->packet.interrupted);
}
