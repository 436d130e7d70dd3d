#include "tools/trace/mend.h"

#include "tools/cli/command.h"
#include "tools/trace/buffer.h"

#include <stdlib.h>

static bool is_damaged(const struct kept_packet *packet)
{
    return packet->view.len_bytes < packet->view.claimed_bytes ||
           packet->content_bits < packet->view.content_bits;
}

static bool is_empty(const struct kept_packet *packet)
{
    return packet->content_bits == packet->view.start_bits;
}

struct kept_packet keep_packet(const struct tsdlc_cursor *cursor, uint64_t first_cycles)
{
    const struct tsdlc_packet_view *view = &cursor->packet;
    struct kept_packet packet = {.file = cursor->extent->file,
                                 .view = *view,
                                 .content_bits = cursor->at_bits,
                                 .begin_cycles =
                                     view->begin_cycles ? view->begin_cycles : view->clock,
                                 .end_cycles = view->end_cycles,
                                 .first_cycles = first_cycles,
                                 .last_cycles = cursor->clock};
    if (packet.begin_cycles > first_cycles)
        packet.begin_cycles = first_cycles;
    if (packet.end_cycles < packet.last_cycles || is_damaged(&packet))
        packet.end_cycles = packet.last_cycles;
    return packet;
}

void separate_packets(struct kept_packet *earlier, struct kept_packet *later)
{
    /* Without events, nothing bears out a packet's times. */
    if (is_empty(later) && (is_damaged(later) || later->last_cycles < earlier->last_cycles))
        later->begin_cycles = later->end_cycles = later->last_cycles = earlier->last_cycles;
    if (is_empty(earlier) && earlier->last_cycles > later->begin_cycles)
        earlier->begin_cycles = earlier->last_cycles = earlier->floor_cycles;
    if (later->first_cycles < earlier->last_cycles)
        return;
    if (later->begin_cycles < earlier->last_cycles)
        later->begin_cycles = earlier->last_cycles;
    if (later->end_cycles < later->begin_cycles)
        later->end_cycles = later->begin_cycles;
    if (earlier->end_cycles > later->begin_cycles)
        earlier->end_cycles = later->begin_cycles;
    later->floor_cycles = earlier->end_cycles;
}

static void patch(uint8_t *header, struct tsdlc_value context, enum tsdlc_role role,
                  uint64_t number)
{
    const struct tsdlc_field *field = tsdlc_field_with_role(context.shape->type, role);
    if (!field)
        return;
    const struct tsdlc_value value = tsdlc_value_find(context, field->name);
    tsdlc_patch_bits(header, (size_t)value.at_bits, value.shape->size_bits,
                     value.shape->is_big_endian, number);
}

static void patch_context(const struct kept_packet *packet, struct tsdlc_decoder *decoder,
                          uint8_t *header, uint64_t len_bytes)
{
    const struct tsdlc_stream_layout *layout = packet->view.layout;
    const uint8_t *bytes = packet->file->image.bytes + packet->view.offset_bytes;
    size_t frame;
    if (!tsdlc_packet_reload(decoder, layout, bytes, packet->view.start_bits, &frame))
        exit(cli_error("out of memory"));
    const struct tsdlc_value context = {&layout->packet_context->shape, bytes,
                                        decoder->cells + frame, 0};
    patch(header, context, TSDLC_ROLE_PACKET_SIZE, len_bytes * 8);
    patch(header, context, TSDLC_ROLE_CONTENT_SIZE, packet->content_bits);
    patch(header, context, TSDLC_ROLE_BEGIN_TIME, packet->begin_cycles);
    patch(header, context, TSDLC_ROLE_END_TIME, packet->end_cycles);
}

uint64_t write_kept_packet(const struct kept_packet *packet, struct tsdlc_decoder *decoder,
                           FILE *out)
{
    const uint8_t *bytes = packet->file->image.bytes + packet->view.offset_bytes;
    const size_t header_bytes = (size_t)((packet->view.start_bits + 7) / 8);
    const size_t len_bytes =
        (size_t)(is_damaged(packet) ? (packet->content_bits + 7) / 8 : packet->view.len_bytes);
    uint8_t *header = memcpy(must_allocate(header_bytes, 1), bytes, header_bytes);
    if (packet->view.layout->packet_context)
        patch_context(packet, decoder, header, len_bytes);
    fwrite(header, 1, header_bytes, out);
    fwrite(bytes + header_bytes, 1, len_bytes - header_bytes, out);
    free(header);
    return len_bytes;
}
