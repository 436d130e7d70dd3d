/* The hooks find the ring from what they are given, so `context` stays the user's. */
#include "tsdlc/flight.h"

struct flight {
    struct tsdlc_flight_header header;
    struct tsdlc_stream stream;
};

_Static_assert(offsetof(struct flight, stream.packet) == 32 && sizeof(struct tsdlc_packet) == 64,
               "the flight ring's format has changed");

enum {
    LEAST_SLOTS = 2,
    MOST_BYTES = 1 << 30
};

static struct flight *flight_of(void *member, size_t offset_bytes)
{
    return (struct flight *)(void *)((char *)member - offset_bytes);
}

static uint32_t *slot_at(struct flight *flight, uint32_t index)
{
    return (uint32_t *)(flight + 1) + index * (flight->header.slot_bytes / sizeof(uint32_t));
}

static void store_in_order(uint32_t *word, uint32_t value)
{
    TSDLC_STORE_RELEASE(*word, value);
    TSDLC_INTERRUPT_FENCE();
}

static bool keep_packet(void *context, const void *bytes, size_t len_bytes)
{
    (void)context;
    store_in_order((uint32_t *)(uintptr_t)bytes - 1, (uint32_t)len_bytes);
    return true;
}

/* The oldest packet is given up before its slot becomes the newest. */
static bool take_slot(void *context, size_t least_bytes, struct tsdlc_buffer *buffer)
{
    (void)context, (void)least_bytes;
    struct flight *flight = flight_of(buffer, offsetof(struct flight, stream.options.buffer));
    uint32_t index = flight->header.newest;
    if (*slot_at(flight, index)) {
        index = index + 1 < flight->header.slot_count ? index + 1 : 0;
        store_in_order(slot_at(flight, index), 0);
        store_in_order(&flight->header.newest, index);
    }
    buffer->bytes = slot_at(flight, index) + 1;
    return true;
}

struct tsdlc_stream *tsdlc_flight_lay_out(void *memory, size_t len_bytes, size_t packet_bytes,
                                          struct tsdlc_stream_options *options)
{
    const size_t skip_bytes = -(uintptr_t)memory % _Alignof(struct flight);
    const size_t slot_bytes = sizeof(uint32_t) + ((packet_bytes + 3) & ~(size_t)3);
    if (!memory || len_bytes > MOST_BYTES || packet_bytes > len_bytes ||
        len_bytes < skip_bytes + sizeof(struct flight) + LEAST_SLOTS * slot_bytes)
        return NULL;
    struct flight *flight = (struct flight *)(void *)((char *)memory + skip_bytes);
    struct tsdlc_flight_header *header = &flight->header;
    /* The memory may hold the ring of an earlier run. */
    TSDLC_STORE(header->magic[0], 0);
    TSDLC_INTERRUPT_FENCE();
    TSDLC_MEMCPY(header->magic + 1, &TSDLC_FLIGHT_MAGIC[1], sizeof header->magic - 1);
    header->version = TSDLC_FLIGHT_VERSION;
    header->slots_offset = sizeof *flight;
    header->slot_bytes = (uint32_t)slot_bytes;
    header->slot_count = header->newest = 0;
    for (len_bytes -= skip_bytes + sizeof *flight; len_bytes >= slot_bytes; len_bytes -= slot_bytes)
        *slot_at(flight, header->slot_count++) = 0;
    header->check = tsdlc_flight_check(header);
    options->sink = keep_packet;
    options->next_buffer = take_slot;
    options->buffer.len_bytes = packet_bytes;
    return &flight->stream;
}

bool tsdlc_flight_start(struct tsdlc_stream *stream)
{
    /* An endless packet cannot be read without its beginning. */
    if (stream->layout->endless_align_bytes)
        return false;
    struct flight *flight = flight_of(stream, offsetof(struct flight, stream));
    TSDLC_STORE_RELEASE(flight->header.magic[0], TSDLC_FLIGHT_MAGIC[0]);
    return true;
}
