#include "runtime/read/flight_dump.h"

#include <string.h>
#include <sys/mman.h>

enum {
    STATE_END_BYTES = sizeof(struct tsdlc_flight_header) + sizeof(struct tsdlc_packet),
    LENGTH_BYTES = sizeof(uint32_t)
};

static const char DAMAGED[] = "is damaged";

static uint64_t number_at(const struct tsdlc_flight_ring *ring, uint64_t offset_bytes,
                          size_t len_bytes)
{
    return tsdlc_load_bits(ring->bytes, offset_bytes * 8, (uint32_t)len_bytes * 8,
                           ring->is_big_endian);
}

/* Sets a member of the struct at `to` from the target's copy of that struct. */
#define TAKE(ring, offset_bytes, to, member)                                    \
    ((to)->member = (__typeof__((to)->member))number_at(                        \
         ring, (offset_bytes) + (size_t)((char *)&(to)->member - (char *)(to)), \
         sizeof(to)->member))

static bool take_header(struct tsdlc_flight_ring *ring)
{
    struct tsdlc_flight_header *header = &ring->header;
    ring->is_big_endian = ring->bytes[offsetof(struct tsdlc_flight_header, version)] == 0;
    TAKE(ring, 0, header, version);
    TAKE(ring, 0, header, check);
    TAKE(ring, 0, header, slots_offset);
    TAKE(ring, 0, header, slot_count);
    TAKE(ring, 0, header, slot_bytes);
    TAKE(ring, 0, header, newest);
    return header->check == tsdlc_flight_check(header);
}

bool tsdlc_flight_find(const struct tsdlc_stream_image *dump, uint64_t from_bytes,
                       struct tsdlc_flight_ring *ring)
{
    for (; from_bytes < dump->len_bytes; from_bytes = ring->offset_bytes + 1) {
        ring->bytes = memmem(dump->bytes + from_bytes, (size_t)(dump->len_bytes - from_bytes),
                             TSDLC_FLIGHT_MAGIC, sizeof ring->header.magic);
        if (!ring->bytes)
            return false;
        ring->offset_bytes = (uint64_t)(ring->bytes - dump->bytes);
        ring->left_bytes = dump->len_bytes - ring->offset_bytes;
        if (ring->left_bytes >= sizeof ring->header && take_header(ring))
            return true;
    }
    return false;
}

static struct tsdlc_packet take_packet(const struct tsdlc_flight_ring *ring)
{
    const size_t offset_bytes = sizeof ring->header;
    struct tsdlc_packet packet = {0};
    TAKE(ring, offset_bytes, &packet, time);
    TAKE(ring, offset_bytes, &packet, at_bits);
    TAKE(ring, offset_bytes, &packet, end_bits);
    TAKE(ring, offset_bytes, &packet, interrupted);
    TAKE(ring, offset_bytes, &packet, lost);
    for (size_t i = 0; i < TSDLC_LATE_COUNT; i++) {
        TAKE(ring, offset_bytes, &packet, late[i].at_bits);
        TAKE(ring, offset_bytes, &packet, late[i].size_bits);
        TAKE(ring, offset_bytes, &packet, late[i].is_big_endian);
    }
    return packet;
}

/* Copies the packet that the writer was filling, if there is one, and finishes it. */
static const char *copy_open_packet(const struct tsdlc_flight_ring *ring, const uint8_t *from,
                                    uint8_t *to, uint64_t *len_bytes)
{
    const struct tsdlc_packet packet = take_packet(ring);
    if (!packet.end_bits)
        return NULL;
    if (packet.at_bits > packet.end_bits ||
        packet.end_bits > (uint64_t)(ring->header.slot_bytes - LENGTH_BYTES) * 8)
        return DAMAGED;
    for (size_t i = 0; i < TSDLC_LATE_COUNT; i++)
        if ((uint64_t)packet.late[i].at_bits + packet.late[i].size_bits > packet.at_bits)
            return DAMAGED;
    memcpy(to, from, (size_t)(((uint64_t)packet.at_bits + 7) / 8));
    *len_bytes += tsdlc_packet_finish(to, packet.late, packet.at_bits, packet.time,
                                      packet.lost + packet.interrupted);
    return NULL;
}

/* A damaged slot is left out, and the others are still copied. */
static const char *copy_packets(const struct tsdlc_flight_ring *ring, uint8_t *bytes,
                                uint64_t *len_bytes)
{
    const struct tsdlc_flight_header *header = &ring->header;
    const char *cause = NULL;
    for (uint64_t age = header->slot_count; age-- > 0;) {
        uint64_t index = (header->slot_count - age + header->newest) % header->slot_count;
        uint64_t offset_bytes = header->slots_offset + index * header->slot_bytes;
        const uint8_t *from = ring->bytes + offset_bytes + LENGTH_BYTES;
        size_t packet_bytes = (size_t)number_at(ring, offset_bytes, LENGTH_BYTES);
        if (packet_bytes > header->slot_bytes - LENGTH_BYTES) {
            cause = DAMAGED;
        } else if (packet_bytes) {
            memcpy(bytes + *len_bytes, from, packet_bytes);
            *len_bytes += packet_bytes;
        } else if (age == 0 && copy_open_packet(ring, from, bytes + *len_bytes, len_bytes)) {
            cause = DAMAGED;
        }
    }
    return cause;
}

const char *tsdlc_flight_unroll(const struct tsdlc_flight_ring *ring,
                                struct tsdlc_stream_image *image)
{
    const struct tsdlc_flight_header *header = &ring->header;
    *image = (struct tsdlc_stream_image){0};
    if (header->version != TSDLC_FLIGHT_VERSION)
        return "has a version that this release cannot read";
    if (header->slots_offset < STATE_END_BYTES || header->slot_bytes < LENGTH_BYTES ||
        header->newest >= header->slot_count)
        return DAMAGED;
    if (tsdlc_flight_bytes(header) > ring->left_bytes)
        return "goes on past the end of the dump";
    size_t mapped_bytes = (size_t)tsdlc_flight_bytes(header) + TSDLC_IMAGE_SLACK_BYTES;
    uint8_t *bytes =
        mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return "needs more memory than there is";
    *image = (struct tsdlc_stream_image){.bytes = bytes, .mapped_bytes = mapped_bytes};
    const char *cause = copy_packets(ring, bytes, &image->len_bytes);
    image->len_bits = image->len_bytes * 8;
    return cause;
}
