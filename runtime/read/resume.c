/* Carries a reader's places over to a later reader of the same, growing traces. */
#include "runtime/read/reader.h"

#include <stdlib.h>
#include <string.h>

struct place {
    const struct tsdlc_extent *extent;
    struct tsdlc_cursor *cursor;
};

static int compare_places(const void *left, const void *right)
{
    const struct tsdlc_extent *one = ((const struct place *)left)->extent;
    const struct tsdlc_extent *other = ((const struct place *)right)->extent;
    int order = strcmp(one->file->path, other->file->path);
    return order
               ? order
               : (one->begin_bytes > other->begin_bytes) - (one->begin_bytes < other->begin_bytes);
}

static void take_place(struct tsdlc_cursor *cursor, const struct tsdlc_extent *extent,
                       const struct tsdlc_cursor *old, struct tsdlc_workspace *workspace)
{
    const struct tsdlc_stream_image *image = &extent->file->image;
    cursor->extent = extent;
    cursor->next_bytes = old->next_bytes;
    cursor->at_bits = old->at_bits;
    cursor->clock = old->clock;
    cursor->floor_ns = old->floor_ns;
    cursor->note_index = old->note_index < image->note_count ? old->note_index : image->note_count;
    cursor->lost_events = old->lost_events;
    cursor->lost_packets = old->lost_packets;
    cursor->packet = old->packet;
    cursor->packet.layout = old->packet.layout ? extent->layout : NULL;
    cursor->is_in_packet = false;
    if (old->extent->file->trace->has_warned_of_checksums)
        extent->file->trace->has_warned_of_checksums = true;
    if (old->is_in_packet)
        tsdlc_cursor_reenter(cursor, workspace);
}

static bool has_told(const struct tsdlc_reader *earlier, const struct tsdlc_open_fault *fault)
{
    for (uint32_t i = 0; i < earlier->faults_told; i++)
        if (strcmp(earlier->catalog->faults[i].message, fault->message) == 0)
            return true;
    return false;
}

/* Moves the faults that were told before to the front, where they count as told. */
static void pass_known_faults(struct tsdlc_reader *reader, const struct tsdlc_reader *earlier)
{
    struct tsdlc_open_fault *faults = reader->catalog->faults;
    for (uint32_t i = 0; i < reader->catalog->fault_count; i++) {
        const struct tsdlc_open_fault fault = faults[i];
        if (!has_told(earlier, &fault))
            continue;
        faults[i] = faults[reader->faults_told];
        faults[reader->faults_told++] = fault;
    }
}

void tsdlc_reader_resume(struct tsdlc_reader *reader, struct tsdlc_reader *earlier)
{
    const uint32_t count = earlier->catalog->stream_count;
    tsdlc_reader_settle(earlier);
    /* The earlier reader's heap has served its purpose, and is just the size. */
    _Static_assert(sizeof(struct place) <= sizeof *earlier->heap, "a place fits in the heap");
    struct place *places = (void *)earlier->heap;
    earlier->heap_count = 0;
    for (uint32_t i = 0; i < count; i++)
        places[i] = (struct place){earlier->cursors[i].extent, &earlier->cursors[i]};
    qsort(places, count, sizeof *places, compare_places);

    for (uint32_t i = 0; i < reader->catalog->stream_count; i++) {
        const struct tsdlc_source_stream *stream = &reader->catalog->streams[i];
        for (uint32_t j = stream->extent_count; j--;) {
            const struct place wanted = {.extent = &stream->extents[j]};
            const struct place *old =
                bsearch(&wanted, places, count, sizeof wanted, compare_places);
            if (old && old->cursor->stream->is_junk == stream->is_junk) {
                take_place(&reader->cursors[i], wanted.extent, old->cursor, &reader->workspace);
                break;
            }
        }
    }
    pass_known_faults(reader, earlier);
    reader->lost_events = earlier->lost_events;
    reader->lost_packets = earlier->lost_packets;
}
