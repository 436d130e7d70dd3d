/* The chunks that a ring file holds for one stream file. Its writer may have died at any
 * instruction, or be running still. See docs/file-formats.md. */
#ifndef TSDLC_RUNTIME_READ_RING_FILE_H
#define TSDLC_RUNTIME_READ_RING_FILE_H

#include "runtime/posix/ring_format.h"
#include "runtime/read/side_file.h"

struct tsdlc_held_chunk {
    struct tsdlc_ring_slot slot;
    struct tsdlc_chunk_place place;
    bool is_open;
};

struct tsdlc_ring_file {
    char path[PATH_MAX];
    int fd; /* -1 if there is no ring, or none that has been set up */
    const struct tsdlc_ring_header *header;
    uint32_t slot_count, note_room_bytes, file_index;
    bool is_live, is_swapped;

    /* Set by tsdlc_ring_file_look. */
    struct tsdlc_ring_view view;
    bool has_file;                  /* the ring has not left this stream file behind */
    struct tsdlc_ring_cursor start; /* the file has all that comes before this */
    uint64_t end_bits, later_lost;  /* after the last chunk */
    struct tsdlc_held_chunk chunks[TSDLC_RING_MAX_SLOTS];
    uint32_t chunk_count;
};

/* Functions that give text give NULL for success, and else the cause. Always close it. */
const char *tsdlc_ring_file_open(struct tsdlc_ring_file *ring, const char *stream_path);
void tsdlc_ring_file_close(struct tsdlc_ring_file *ring);

/* Whether a process still has the ring that is open as `fd`. */
bool tsdlc_ring_is_live(int fd);

/* Finds the chunks that it holds now; or none, without `takes_chunks`. */
const char *tsdlc_ring_file_look(struct tsdlc_ring_file *ring, bool takes_chunks);

/* Puts them in their places in `bytes`, finished, and adds their notes to the image. */
const char *tsdlc_ring_file_copy(const struct tsdlc_ring_file *ring, uint8_t *bytes,
                                 struct tsdlc_stream_image *image);

/* The writer may have used their slots again since the look, so a copy is worthless. */
bool tsdlc_ring_file_has_moved(const struct tsdlc_ring_file *ring);

/* False if the file ends first, too. */
bool tsdlc_read_at(int fd, void *bytes, size_t len_bytes, uint64_t offset);

#endif
