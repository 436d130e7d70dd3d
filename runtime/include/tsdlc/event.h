/* How generated code writes one event: enter the stream, read the clock, find room, write the
 * fields past the commit point, and commit with one store. Only the rare cases are calls. */
#ifndef TSDLC_EVENT_H
#define TSDLC_EVENT_H

#include "core.h"

struct tsdlc_event {
    struct tsdlc_stream *stream;
    uint8_t *base;
    size_t at_bits;
    uint64_t gap; /* since the time that a reader knows */
};

/* Enters a stream whatever its gate. False: the event is lost, and counted. */
bool tsdlc_stream_enter_slowly(struct tsdlc_stream *stream);
void tsdlc_stream_leave_slowly(struct tsdlc_stream *stream);

/* Each makes room for `need_bits` and leaves the gap in the stream, or drops the event and gives
 * false. The first takes a reading of the clock; the second is for an event that has outgrown its
 * packet, and will be written again. */
TSDLC_COLD bool tsdlc_stream_prepare(struct tsdlc_stream *stream, uint32_t need_bits, uint64_t now);
TSDLC_COLD bool tsdlc_stream_retry(struct tsdlc_stream *stream, uint32_t need_bits);

/* Counts the event as lost, and leaves the stream. */
TSDLC_COLD void tsdlc_stream_drop(struct tsdlc_stream *stream);

TSDLC_INLINE bool tsdlc_stream_try_enter(struct tsdlc_stream *stream)
{
    if (TSDLC_UNLIKELY(TSDLC_LOAD(stream->gate) != TSDLC_GATE_FREE))
        return false;
    TSDLC_STORE(stream->gate, TSDLC_GATE_BUSY);
    TSDLC_INTERRUPT_FENCE();
    return true;
}

TSDLC_INLINE bool tsdlc_stream_enter(struct tsdlc_stream *stream)
{
    return (!TSDLC_WANTS_SIZE && tsdlc_stream_try_enter(stream)) ||
           tsdlc_stream_enter_slowly(stream);
}

TSDLC_INLINE void tsdlc_stream_leave(struct tsdlc_stream *stream)
{
    TSDLC_INTERRUPT_FENCE();
    if (!TSDLC_WANTS_SIZE && TSDLC_LIKELY(TSDLC_LOAD(stream->gate) == TSDLC_GATE_BUSY))
        TSDLC_STORE(stream->gate, TSDLC_GATE_FREE);
    else
        tsdlc_stream_leave_slowly(stream);
}

TSDLC_INLINE uint64_t tsdlc_stream_clock(const struct tsdlc_stream *stream)
{
    return stream->options.clock(stream->options.context);
}

TSDLC_INLINE size_t tsdlc_stream_end_bits(const struct tsdlc_stream *stream)
{
    return TSDLC_LOAD(stream->packet.end_bits);
}

/* The event for which tsdlc_stream_prepare or tsdlc_stream_retry has made room. */
TSDLC_INLINE struct tsdlc_event tsdlc_event_at(struct tsdlc_stream *stream, size_t at_bits)
{
    struct tsdlc_event event = {stream, (uint8_t *)stream->options.buffer.bytes, at_bits,
                                stream->gap};
    return event;
}

/* Starts an event in a stream that has been entered. False: it is dropped, and the stream left. */
TSDLC_INLINE bool tsdlc_event_begin(struct tsdlc_event *event, struct tsdlc_stream *stream,
                                    uint32_t need_bits, uint64_t now)
{
    event->stream = stream;
    event->at_bits = TSDLC_LOAD(stream->packet.at_bits);
    event->gap = now - stream->packet.time;
    if (TSDLC_UNLIKELY(event->gap >= stream->gap_limit ||
                       event->at_bits + need_bits > tsdlc_stream_end_bits(stream))) {
        if (!tsdlc_stream_prepare(stream, need_bits, now))
            return false;
        *event = tsdlc_event_at(stream, TSDLC_LOAD(stream->packet.at_bits));
        return true;
    }
    stream->packet.time = now;
    event->base = (uint8_t *)stream->options.buffer.bytes;
    return true;
}

/* For tsdlc_stream_retry. An event that was started out of line has left its gap there. */
TSDLC_INLINE void tsdlc_event_keep_gap(const struct tsdlc_event *event)
{
    if (!TSDLC_WANTS_SIZE)
        event->stream->gap = event->gap;
}

TSDLC_PER_EVENT void tsdlc_stream_commit(struct tsdlc_stream *stream, size_t end_bits)
{
    TSDLC_STORE_RELEASE(stream->packet.at_bits, (uint32_t)end_bits);
    tsdlc_stream_leave(stream);
}

/* The fence rules out a tail call, which would cost each event a second way out. */
TSDLC_INLINE void tsdlc_event_commit(struct tsdlc_stream *stream, size_t end_bits)
{
    tsdlc_stream_commit(stream, end_bits);
    if (TSDLC_WANTS_SIZE)
        TSDLC_INTERRUPT_FENCE();
}

#endif
