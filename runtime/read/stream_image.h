/* A stream file as readers see it: its bytes, joined with what a writer that died, or that still
 * runs, holds in its ring, and with the notes of its side file. */
#ifndef TSDLC_RUNTIME_READ_STREAM_IMAGE_H
#define TSDLC_RUNTIME_READ_STREAM_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* This many bytes after an image's end may be read. */
    TSDLC_IMAGE_SLACK_BYTES = 64
};

/* What the stream's layout could not express, about the event that starts at `offset_bits` of the
 * image (before any padding), or about the image's end. */
struct tsdlc_stream_note {
    enum {
        TSDLC_NOTE_TIME, /* `value` is the clock once that event's header has been read */
        TSDLC_NOTE_LOST  /* `value` more events were lost before this place */
    } kind;
    uint64_t offset_bits;
    uint64_t value;
};

struct tsdlc_stream_image {
    /* Whole, finished packets as far as a ring supplies them. Opening the image again later gives
     * each event at the same offset, though the last packet may have grown. */
    const uint8_t *bytes;
    uint64_t len_bytes;
    /* len_bytes * 8, unless the stream is one packet without a size that ends inside a byte. */
    uint64_t len_bits;
    const struct tsdlc_stream_note *notes; /* by ascending offset; of two times, the later counts */
    size_t note_count;
    bool has_ring;         /* its writer has not finished it */
    bool is_live;          /* and is running still */
    uint64_t stored_bytes; /* this many first bytes are the same in the stream file */
    size_t mapped_bytes;
};

/* Keeps no file descriptor open. False: `why` holds the cause, with the name of the file at fault.
 * If that is the ring or the side file, the image holds the rest, and must still be closed. */
bool tsdlc_stream_image_open(struct tsdlc_stream_image *image, const char *path, char *why,
                             size_t why_bytes);
void tsdlc_stream_image_close(struct tsdlc_stream_image *image);

/* Replaces the side file of the stream file at `path`, which is `len_bits` long, or removes it if
 * there is nothing to tell. False: see errno. */
bool tsdlc_stream_notes_store(const char *path, const struct tsdlc_stream_note *notes,
                              size_t note_count, uint64_t len_bits);

#endif
