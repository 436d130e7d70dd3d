/* The notes of a stream's side file. See docs/file-formats.md. */
#ifndef TSDLC_RUNTIME_READ_SIDE_FILE_H
#define TSDLC_RUNTIME_READ_SIDE_FILE_H

#include "runtime/read/stream_image.h"

#include <limits.h>

/* Gives DIR/.NAME and the suffix, for the first `len` bytes of DIR/NAME. False if it is too long.
 */
bool tsdlc_hidden_path(char hidden[PATH_MAX], const char *path, size_t len, const char *suffix);

/* False if memory has run out. */
bool tsdlc_image_add_note(struct tsdlc_stream_image *image, struct tsdlc_stream_note note);

/* Adds the notes of at most `most` records, and sets the image's `len_bits` if they tell of its
 * end. Gives NULL, also if there is no such file, or else the cause. */
const char *tsdlc_side_file_read(struct tsdlc_stream_image *image, const char *side_path,
                                 uint64_t most);

#endif
