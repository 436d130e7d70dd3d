#include "runtime/read/packets.h"

#include <string.h>

static bool refuse(struct tsdlc_fault *fault, enum tsdlc_cause cause, uint64_t found,
                   uint64_t expected)
{
    fault->cause = cause;
    fault->found = found;
    fault->expected = expected;
    return false;
}

static bool decode_scope(struct tsdlc_decoder *decoder, const struct tsdlc_routine *routine,
                         uint64_t *at_bits, struct tsdlc_fault *fault)
{
    if (routine)
        *at_bits = tsdlc_decode(decoder, routine, *at_bits);
    if (*at_bits != TSDLC_FAILED)
        return true;
    fault->failure = decoder->failure;
    return refuse(fault, TSDLC_CAUSE_HEADER, 0, 0);
}

static bool has_own_uuid(const struct tsdlc_decoder *decoder, const struct tsdlc_trace *trace)
{
    const struct tsdlc_type *element = trace->uuid_field->element;
    uint64_t at_bits = decoder->registers[TSDLC_ROLE_UUID];
    for (size_t i = 0; i < sizeof trace->info.uuid; i++, at_bits += tsdlc_stride_bits(element))
        if (tsdlc_load_bits(decoder->packet, at_bits, 8, element->is_big_endian) !=
            trace->info.uuid[i])
            return false;
    return true;
}

static bool identify(const struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                     struct tsdlc_packet_view *packet, struct tsdlc_fault *fault)
{
    const struct tsdlc_trace *trace = extent->file->trace;
    const uint8_t *role_bits = trace->streams[0].role_bits;
    const uint64_t magic = decoder->registers[TSDLC_ROLE_MAGIC];
    const uint64_t id = decoder->registers[TSDLC_ROLE_STREAM_ID];
    if (role_bits[TSDLC_ROLE_MAGIC] && magic != TSDLC_PACKET_MAGIC)
        return refuse(fault, TSDLC_CAUSE_MAGIC, magic, TSDLC_PACKET_MAGIC);
    if (trace->uuid_field && !has_own_uuid(decoder, trace))
        return refuse(fault, TSDLC_CAUSE_UUID, 0, 0);
    packet->layout =
        role_bits[TSDLC_ROLE_STREAM_ID] ? tsdlc_trace_stream(trace, id) : trace->streams;
    if (!packet->layout)
        return refuse(fault, TSDLC_CAUSE_STREAM_ID, id, 0);
    if (extent->layout && packet->layout != extent->layout)
        return refuse(fault, TSDLC_CAUSE_OTHER_STREAM, id, extent->layout->declared->id);
    return true;
}

static bool measure(const struct tsdlc_decoder *decoder, struct tsdlc_packet_view *packet,
                    struct tsdlc_fault *fault)
{
    const uint8_t *role_bits = packet->layout->role_bits;
    const uint64_t size_bits = decoder->registers[TSDLC_ROLE_PACKET_SIZE];
    const bool has_size = role_bits[TSDLC_ROLE_PACKET_SIZE];
    uint64_t content_bits = has_size ? size_bits : decoder->end_bits;
    if (role_bits[TSDLC_ROLE_CONTENT_SIZE])
        content_bits = decoder->registers[TSDLC_ROLE_CONTENT_SIZE];
    if (has_size && (size_bits % 8 || !size_bits))
        return refuse(fault, TSDLC_CAUSE_PACKET_SIZE, size_bits, 0);
    if (has_size && content_bits > size_bits)
        return refuse(fault, TSDLC_CAUSE_CONTENT_TOO_LARGE, content_bits, size_bits);
    if (content_bits < packet->start_bits)
        return refuse(fault, TSDLC_CAUSE_CONTENT_TOO_SMALL, content_bits, packet->start_bits);
    packet->content_bits = content_bits;
    packet->claimed_bytes = has_size ? size_bits / 8 : content_bits / 8 + (content_bits % 8 != 0);
    return true;
}

uint32_t tsdlc_packet_number_bits(const struct tsdlc_stream_layout *layout)
{
    uint32_t size_bits = layout->role_bits[TSDLC_ROLE_PACKET_SEQ_NUM];
    return size_bits ? size_bits : layout->role_bits[TSDLC_ROLE_PACKET_COUNT];
}

static void take_fields(const struct tsdlc_decoder *decoder, uint64_t clock,
                        struct tsdlc_packet_view *packet)
{
    const uint64_t *fields = decoder->registers;
    const uint8_t *role_bits = packet->layout->role_bits;
    const uint32_t begin_bits = role_bits[TSDLC_ROLE_BEGIN_TIME];
    /* A whole time of 0 after later ones was never filled in. */
    const bool is_blank = begin_bits == 64 && !fields[TSDLC_ROLE_BEGIN_TIME];
    packet->clock = is_blank && !decoder->clock ? clock : decoder->clock;
    packet->is_independent = !packet->layout->freq_hz || (begin_bits == 64 && !is_blank);
    if (begin_bits)
        packet->begin_cycles = tsdlc_clock_update(clock, fields[TSDLC_ROLE_BEGIN_TIME], begin_bits);
    if (role_bits[TSDLC_ROLE_END_TIME])
        packet->end_cycles = tsdlc_clock_update(packet->clock, fields[TSDLC_ROLE_END_TIME],
                                                role_bits[TSDLC_ROLE_END_TIME]);
    packet->discarded = fields[TSDLC_ROLE_EVENTS_DISCARDED];
    packet->number = fields[role_bits[TSDLC_ROLE_PACKET_SEQ_NUM] ? TSDLC_ROLE_PACKET_SEQ_NUM
                                                                 : TSDLC_ROLE_PACKET_COUNT];
    packet->instance = fields[TSDLC_ROLE_STREAM_INSTANCE_ID];
    packet->tid = fields[TSDLC_ROLE_TID];
    packet->compression = fields[TSDLC_ROLE_COMPRESSION_SCHEME];
    packet->encryption = fields[TSDLC_ROLE_ENCRYPTION_SCHEME];
    packet->has_checksum = fields[TSDLC_ROLE_CHECKSUM_SCHEME] != 0;
}

static bool read_header(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                        uint64_t offset_bytes, uint64_t clock, struct tsdlc_packet_view *packet,
                        struct tsdlc_fault *fault)
{
    const struct tsdlc_stream_file *file = extent->file;
    const uint64_t end_bits =
        extent->end_bytes == file->image.len_bytes ? file->image.len_bits : extent->end_bytes * 8;
    *packet = (struct tsdlc_packet_view){.offset_bytes = offset_bytes};
    memset(decoder->registers, 0, TSDLC_FIRST_SLOT * sizeof *decoder->registers);
    tsdlc_decoder_start(decoder, file->trace->routines, file->image.bytes + offset_bytes,
                        end_bits - offset_bytes * 8, clock);
    if (!decode_scope(decoder, file->trace->packet_header, &packet->start_bits, fault) ||
        !identify(decoder, extent, packet, fault) ||
        !decode_scope(decoder, packet->layout->packet_context, &packet->start_bits, fault) ||
        !measure(decoder, packet, fault))
        return false;
    take_fields(decoder, clock, packet);
    return true;
}

uint64_t tsdlc_packet_search(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                             uint64_t from_bytes, uint64_t limit_bytes)
{
    const struct tsdlc_trace *trace = extent->file->trace;
    const uint64_t tail_bytes = trace->magic_offset_bytes + sizeof trace->magic;
    if (!trace->has_magic || extent->end_bytes < tail_bytes)
        return limit_bytes;
    const uint8_t *magics = extent->file->image.bytes + trace->magic_offset_bytes;
    const uint64_t last_bytes = extent->end_bytes - tail_bytes + 1;
    const uint64_t stop_bytes = limit_bytes < last_bytes ? limit_bytes : last_bytes;
    for (; from_bytes < stop_bytes; from_bytes++) {
        const uint8_t *found =
            memmem(magics + from_bytes, (size_t)(stop_bytes - from_bytes) + sizeof trace->magic - 1,
                   trace->magic, sizeof trace->magic);
        if (!found)
            break;
        from_bytes = (uint64_t)(found - magics);
        struct tsdlc_packet_view packet;
        struct tsdlc_fault fault;
        if (read_header(decoder, extent, from_bytes, 0, &packet, &fault))
            return from_bytes;
    }
    return limit_bytes;
}

static bool has_magic_at(const struct tsdlc_extent *extent, uint64_t offset_bytes)
{
    const struct tsdlc_trace *trace = extent->file->trace;
    offset_bytes += trace->magic_offset_bytes;
    return trace->has_magic && offset_bytes + sizeof trace->magic <= extent->end_bytes &&
           memcmp(extent->file->image.bytes + offset_bytes, trace->magic, sizeof trace->magic) == 0;
}

/* Bytes may have gone missing, so that the file ends or the next packet starts too soon. */
static void find_end(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                     struct tsdlc_packet_view *packet)
{
    const uint64_t left_bytes = extent->end_bytes - packet->offset_bytes;
    packet->len_bytes = packet->claimed_bytes < left_bytes ? packet->claimed_bytes : left_bytes;
    uint64_t end_bytes = packet->offset_bytes + packet->len_bytes;
    packet->is_followed = has_magic_at(extent, end_bytes);
    if (packet->is_followed || packet->claimed_bytes == left_bytes)
        return;
    uint64_t first_bytes = packet->offset_bytes + (packet->start_bits + 7) / 8;
    packet->len_bytes =
        tsdlc_packet_search(decoder, extent, first_bytes, end_bytes) - packet->offset_bytes;
    if (packet->content_bits > packet->len_bytes * 8)
        packet->content_bits = packet->len_bytes * 8;
}

bool tsdlc_packet_read(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                       uint64_t offset_bytes, uint64_t clock, struct tsdlc_packet_view *packet,
                       struct tsdlc_fault *fault)
{
    *fault = (struct tsdlc_fault){
        .path = extent->file->path, .from_bytes = offset_bytes, .to_bytes = offset_bytes};
    if (!read_header(decoder, extent, offset_bytes, clock, packet, fault))
        return false;
    find_end(decoder, extent, packet);
    return true;
}

uint64_t tsdlc_zeros_begin(const uint8_t *bytes, uint64_t len_bytes)
{
    while (len_bytes >= 8 && !tsdlc_load_u64le(bytes + len_bytes - 8))
        len_bytes -= 8;
    while (len_bytes && !bytes[len_bytes - 1])
        len_bytes--;
    return len_bytes;
}

static uint64_t step_to_packet(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                               uint64_t offset_bytes, uint64_t usual_bytes)
{
    struct tsdlc_packet_view packet;
    struct tsdlc_fault fault;
    while (usual_bytes && usual_bytes < extent->end_bytes - offset_bytes) {
        offset_bytes += usual_bytes;
        if (read_header(decoder, extent, offset_bytes, 0, &packet, &fault) &&
            packet.claimed_bytes == usual_bytes)
            return offset_bytes;
    }
    return extent->end_bytes;
}

void tsdlc_packet_resync(struct tsdlc_decoder *decoder, const struct tsdlc_extent *extent,
                         uint64_t usual_bytes, struct tsdlc_fault *fault)
{
    fault->to_bytes =
        extent->file->trace->has_magic
            ? tsdlc_packet_search(decoder, extent, fault->from_bytes + 1, extent->end_bytes)
            : step_to_packet(decoder, extent, fault->from_bytes, usual_bytes);
    if (!tsdlc_zeros_begin(extent->file->image.bytes + fault->from_bytes,
                           fault->to_bytes - fault->from_bytes))
        fault->cause = TSDLC_CAUSE_ZEROS;
}

bool tsdlc_packet_reload(struct tsdlc_decoder *decoder, const struct tsdlc_stream_layout *layout,
                         const uint8_t *bytes, uint64_t start_bits, size_t *context_frame)
{
    struct tsdlc_fault fault;
    uint64_t at_bits = 0;
    tsdlc_decoder_start(decoder, layout->trace->routines, bytes, start_bits, 0);
    if (!decode_scope(decoder, layout->trace->packet_header, &at_bits, &fault))
        return false;
    *context_frame = decoder->cell_count;
    return decode_scope(decoder, layout->packet_context, &at_bits, &fault);
}
