#include "runtime/read/side_file.h"

#include "runtime/posix/ring_format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool tsdlc_hidden_path(char hidden[PATH_MAX], const char *path, size_t len, const char *suffix)
{
    const char *slash = strrchr(path, '/');
    int folder_len = slash ? (int)(slash + 1 - path) : 0;
    errno = ENAMETOOLONG;
    return snprintf(hidden, PATH_MAX, "%.*s.%.*s%s", folder_len, path, (int)len - folder_len,
                    path + folder_len, suffix) < PATH_MAX;
}

bool tsdlc_image_add_note(struct tsdlc_stream_image *image, struct tsdlc_stream_note note)
{
    struct tsdlc_stream_note *notes = (struct tsdlc_stream_note *)image->notes;
    size_t count = image->note_count;
    /* The room doubles whenever the count reaches a power of two. */
    if (!(count & (count - 1)) &&
        !(notes = reallocarray(notes, count ? count * 2 : 1, sizeof note)))
        return false;
    notes[image->note_count++] = note;
    image->notes = notes;
    return true;
}

static const char *read_records(struct tsdlc_stream_image *image, FILE *file, uint64_t most)
{
    uint8_t record[TSDLC_SIDE_RECORD_BYTES];
    uint64_t last_bits = 0;
    if (!most || !fread(record, sizeof record, 1, file))
        return ferror(file) ? strerror(errno) : NULL;
    if (memcmp(record, TSDLC_SIDE_MAGIC, TSDLC_MAGIC_BYTES) != 0)
        return "it is not a side file";
    if (tsdlc_load_u64le(record + 8) != TSDLC_SIDE_VERSION)
        return "its version is unknown: it needs a later release of tsdlc";
    while (most-- && fread(record, sizeof record, 1, file)) {
        uint64_t kind = tsdlc_load_u64le(record), offset_bits = tsdlc_load_u64le(record + 8);
        struct tsdlc_stream_note note = {kind == TSDLC_SIDE_END ? TSDLC_NOTE_LOST : TSDLC_NOTE_TIME,
                                         offset_bits, tsdlc_load_u64le(record + 16)};
        if ((kind != TSDLC_SIDE_TIME && kind != TSDLC_SIDE_END) || offset_bits < last_bits)
            return "it is damaged, so times and losses may be wrong from there on";
        last_bits = offset_bits;
        /* The stream file may have been cut short. */
        if (offset_bits > image->len_bytes * 8)
            note.offset_bits = image->len_bytes * 8;
        else if (kind == TSDLC_SIDE_END && (offset_bits + 7) / 8 == image->len_bytes)
            image->len_bits = offset_bits;
        if ((kind == TSDLC_SIDE_TIME || note.value) && !tsdlc_image_add_note(image, note))
            return strerror(errno);
    }
    return ferror(file) ? strerror(errno) : NULL;
}

const char *tsdlc_side_file_read(struct tsdlc_stream_image *image, const char *side_path,
                                 uint64_t most)
{
    int fd = open(side_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENAMETOOLONG ? NULL : strerror(errno);
    FILE *file = fdopen(fd, "r");
    const char *cause = file ? read_records(image, file, most) : strerror(errno);
    if (file)
        fclose(file);
    else
        close(fd);
    return cause;
}

static void put_record(FILE *file, enum tsdlc_side_kind kind, uint64_t offset_bits, uint64_t value)
{
    uint8_t record[TSDLC_SIDE_RECORD_BYTES];
    tsdlc_side_record(record, kind, offset_bits, value);
    fwrite(record, sizeof record, 1, file);
}

static bool write_records(FILE *file, const struct tsdlc_stream_note *notes, size_t note_count,
                          uint64_t len_bits)
{
    uint8_t header[TSDLC_SIDE_RECORD_BYTES];
    tsdlc_side_header(header);
    fwrite(header, sizeof header, 1, file);
    for (const struct tsdlc_stream_note *note = notes; note_count--; note++)
        put_record(file, note->kind == TSDLC_NOTE_TIME ? TSDLC_SIDE_TIME : TSDLC_SIDE_END,
                   note->offset_bits < len_bits ? note->offset_bits : len_bits, note->value);
    put_record(file, TSDLC_SIDE_END, len_bits, 0);
    bool has_failed = ferror(file);
    return fclose(file) == 0 && !has_failed;
}

bool tsdlc_stream_notes_store(const char *path, const struct tsdlc_stream_note *notes,
                              size_t note_count, uint64_t len_bits)
{
    char side_path[PATH_MAX], temporary[PATH_MAX];
    if (!tsdlc_hidden_path(side_path, path, strlen(path), TSDLC_SIDE_SUFFIX) ||
        !tsdlc_hidden_path(temporary, path, strlen(path), ".XXXXXX"))
        return false;
    if (!note_count && len_bits % 8 == 0)
        return unlink(side_path) == 0 || errno == ENOENT;
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return false;
    FILE *file = fdopen(fd, "w");
    if (file && write_records(file, notes, note_count, len_bits) &&
        rename(temporary, side_path) == 0)
        return true;
    int error = errno;
    if (!file)
        close(fd);
    unlink(temporary);
    errno = error;
    return false;
}
