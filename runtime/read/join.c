/* From files to streams. A trace's file is one piece of a stream; a raw capture is cut into pieces
 * wherever its packets change stream or order. Pieces with one stream_instance_id are joined. */
#include "runtime/read/catalog.h"

#include <stdlib.h>
#include <string.h>

#define ORDER(one, other)                    \
    do {                                     \
        if ((one) != (other))                \
            return (one) < (other) ? -1 : 1; \
    } while (0)

struct piece {
    struct tsdlc_extent extent;
    bool has_instance;
    uint64_t id;           /* the instance, or else the file's number in its trace */
    uint64_t time, number; /* of its first packet; 0 where they may wrap, and so give no order */
    uint32_t index;
};

struct joiner {
    struct tsdlc_catalog *catalog;
    struct tsdlc_decoder *decoder;
    struct piece *pieces;
    uint32_t piece_count;
};

static struct piece *add_piece(struct joiner *joiner, struct tsdlc_extent extent,
                               uint64_t file_number, const struct tsdlc_packet_view *first)
{
    struct piece *piece =
        TSDLC_APPEND(&joiner->catalog->arena, joiner->pieces, joiner->piece_count);
    *piece = (struct piece){.extent = extent, .id = file_number, .index = joiner->piece_count};
    if (!first)
        return piece;
    const uint8_t *role_bits = first->layout->role_bits;
    piece->extent.layout = first->layout;
    piece->has_instance = role_bits[TSDLC_ROLE_STREAM_INSTANCE_ID] &&
                          !extent.file->is_flight_ring &&
                          (role_bits[TSDLC_ROLE_BEGIN_TIME] || joiner->catalog->is_raw ||
                           tsdlc_packet_number_bits(first->layout));
    if (piece->has_instance)
        piece->id = first->instance;
    if (role_bits[TSDLC_ROLE_BEGIN_TIME] == 64)
        piece->time = first->begin_cycles;
    if (tsdlc_packet_number_bits(first->layout) >= 32)
        piece->number = first->number;
    return piece;
}

static void add_whole_file(struct joiner *joiner, struct tsdlc_extent extent, uint64_t file_number)
{
    struct tsdlc_packet_view first;
    struct tsdlc_fault fault;
    bool is_sound = tsdlc_packet_read(joiner->decoder, &extent, 0, 0, &first, &fault);
    if (!is_sound) {
        tsdlc_packet_resync(joiner->decoder, &extent, 0, &fault);
        is_sound = fault.to_bytes < extent.end_bytes &&
                   tsdlc_packet_read(joiner->decoder, &extent, fault.to_bytes, 0, &first, &fault);
    }
    add_piece(joiner, extent, file_number, is_sound ? &first : NULL);
}

static bool is_successor(const struct tsdlc_packet_view *last, const struct tsdlc_packet_view *next)
{
    if (last->layout != next->layout || last->instance != next->instance)
        return false;
    uint32_t number_bits = tsdlc_packet_number_bits(next->layout);
    if (number_bits)
        return tsdlc_low_bits(next->number - last->number, number_bits) == 1;
    return next->layout->role_bits[TSDLC_ROLE_BEGIN_TIME] != 64 ||
           next->begin_cycles == last->end_cycles;
}

static void add_capture(struct joiner *joiner, struct tsdlc_extent whole, uint64_t file_number)
{
    struct piece *piece = NULL; /* that ends with `last` */
    struct tsdlc_packet_view last = {0}, next;
    struct tsdlc_fault fault;
    for (struct tsdlc_extent part = {.file = whole.file}; part.end_bytes < whole.end_bytes;) {
        part.begin_bytes = part.end_bytes;
        if (!tsdlc_packet_read(joiner->decoder, &whole, part.begin_bytes, 0, &next, &fault)) {
            tsdlc_packet_resync(joiner->decoder, &whole, last.len_bytes, &fault);
            part.end_bytes = fault.to_bytes;
            add_piece(joiner, part, file_number, NULL);
            piece = NULL;
            continue;
        }
        part.end_bytes += next.len_bytes;
        if (piece && is_successor(&last, &next))
            piece->extent.end_bytes = part.end_bytes;
        else
            piece = add_piece(joiner, part, file_number, &next);
        last = next;
    }
}

/* Babeltrace's order for events of equal time. */
static int compare_traces(const struct tsdlc_trace_info *one, const struct tsdlc_trace_info *other)
{
    if (one == other)
        return 0;
    ORDER(other->has_uuid, one->has_uuid);
    if (one->has_uuid)
        return memcmp(one->uuid, other->uuid, sizeof one->uuid);
    return strcmp(one->name, other->name);
}

static uint64_t class_id(const struct piece *piece)
{
    return piece->extent.layout ? piece->extent.layout->declared->id : 0;
}

/* 0 if both are of one stream. */
static int compare_streams(const struct piece *one, const struct piece *other)
{
    const struct tsdlc_trace_info *trace = &one->extent.file->trace->info;
    const struct tsdlc_trace_info *other_trace = &other->extent.file->trace->info;
    ORDER(one->extent.layout != NULL, other->extent.layout != NULL);
    int order = compare_traces(trace, other_trace);
    if (order)
        return order;
    ORDER(class_id(one), class_id(other));
    ORDER(one->id, other->id);
    ORDER(one->has_instance, other->has_instance);
    /* A session that was rotated has one UUID in several directories. */
    return one->has_instance && trace->has_uuid ? 0 : strcmp(trace->path, other_trace->path);
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *one = left, *other = right;
    int order = compare_streams(one, other);
    if (order)
        return order;
    ORDER(one->time, other->time);
    ORDER(one->number, other->number);
    if (one->extent.file != other->extent.file)
        order = strverscmp(one->extent.file->path, other->extent.file->path);
    if (order)
        return order;
    ORDER(one->index, other->index);
    return 0;
}

/* Drops the start of `next` if it repeats `last` from `offset_bytes` on, as snapshots do. */
static bool drop_repeat(const struct tsdlc_extent *last, uint64_t offset_bytes,
                        struct tsdlc_extent *next)
{
    uint64_t common_bytes = last->end_bytes - offset_bytes;
    if (common_bytes > next->end_bytes - next->begin_bytes)
        common_bytes = next->end_bytes - next->begin_bytes;
    if (last->file->trace == next->file->trace ||
        memcmp(last->file->image.bytes + offset_bytes, next->file->image.bytes + next->begin_bytes,
               (size_t)common_bytes) != 0)
        return false;
    next->begin_bytes += common_bytes;
    return true;
}

/* Files that overlap in time stay apart whatever their ids say, so that they merge in order. */
static bool continues(struct tsdlc_decoder *decoder, const struct piece *last, struct piece *next)
{
    const struct tsdlc_extent *extent = &last->extent;
    if (extent->file == next->extent.file ||
        (extent->file->trace == next->extent.file->trace && next->number > last->number))
        return true;
    if (extent->layout->role_bits[TSDLC_ROLE_BEGIN_TIME] != 64)
        return extent->file->trace == next->extent.file->trace;
    struct tsdlc_packet_view packet;
    struct tsdlc_fault fault;
    for (uint64_t at_bytes = extent->begin_bytes;
         at_bytes < extent->end_bytes &&
         tsdlc_packet_read(decoder, extent, at_bytes, 0, &packet, &fault);
         at_bytes += packet.len_bytes) {
        if (packet.begin_cycles == next->time && drop_repeat(extent, at_bytes, &next->extent))
            return true;
        if (packet.begin_cycles > next->time ||
            (packet.end_cycles > next->time && packet.number >= next->number))
            return false;
    }
    return true;
}

static void add_stream(struct tsdlc_catalog *catalog, const struct piece *first,
                       const struct tsdlc_extent *extents)
{
    const uint32_t index = catalog->stream_count;
    *TSDLC_APPEND(&catalog->arena, catalog->streams, catalog->stream_count) =
        (struct tsdlc_source_stream){.info = {.trace = &first->extent.file->trace->info,
                                              .path = first->extent.file->path,
                                              .class_id = class_id(first),
                                              .id = first->id,
                                              .index = index},
                                     .extents = extents,
                                     .is_junk = !first->extent.layout};
}

static void make_streams(struct joiner *joiner)
{
    struct tsdlc_catalog *catalog = joiner->catalog;
    struct tsdlc_extent *extent =
        TSDLC_NEW_ARRAY(&catalog->arena, struct tsdlc_extent, joiner->piece_count);
    const struct piece *last = NULL;
    for (struct piece *piece = joiner->pieces; piece < joiner->pieces + joiner->piece_count;
         piece++) {
        if (!last || compare_streams(last, piece) || !continues(joiner->decoder, last, piece))
            add_stream(catalog, piece, extent);
        if (piece->extent.begin_bytes == piece->extent.end_bytes)
            continue;
        *extent = piece->extent;
        if (catalog->streams[catalog->stream_count - 1].extent_count++)
            extent->earlier_bytes =
                extent[-1].earlier_bytes + extent[-1].end_bytes - extent[-1].begin_bytes;
        extent++;
        last = piece;
    }
}

void tsdlc_catalog_join(struct tsdlc_catalog *catalog, struct tsdlc_decoder *decoder)
{
    struct joiner joiner = {.catalog = catalog, .decoder = decoder};
    for (uint32_t i = 0; i < catalog->file_count; i++) {
        const struct tsdlc_stream_file *file = catalog->files[i];
        const struct tsdlc_extent whole = {.file = file, .end_bytes = file->image.len_bytes};
        if (whole.end_bytes)
            (catalog->is_raw && !file->is_flight_ring ? add_capture : add_whole_file)(
                &joiner, whole, file->trace->file_count++);
    }
    if (!joiner.piece_count)
        return;
    qsort(joiner.pieces, joiner.piece_count, sizeof *joiner.pieces, compare_pieces);
    make_streams(&joiner);
}
