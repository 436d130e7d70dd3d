/* A ring goes only after its stream files are whole, and readers prefer it until then, so this may
 * itself be cut short at any point. */
#include "tools/trace/finish.h"

#include "runtime/read/ring_file.h"
#include "tools/cli/command.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool write_at(int fd, const uint8_t *bytes, uint64_t len_bytes, uint64_t offset)
{
    for (uint64_t done = 0; done < len_bytes;) {
        ssize_t written =
            pwrite(fd, bytes + done, (size_t)(len_bytes - done), (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (uint64_t)written;
    }
    return true;
}

static bool fail(const char *path)
{
    cli_error("%s: %s", path, strerror(errno));
    return false;
}

static bool store_image(const struct tsdlc_stream_image *image, const char *path)
{
    int fd = open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    bool is_stored =
        fd >= 0 &&
        write_at(fd, image->bytes + image->stored_bytes, image->len_bytes - image->stored_bytes,
                 image->stored_bytes) &&
        ftruncate(fd, (off_t)image->len_bytes) == 0 &&
        tsdlc_stream_notes_store(path, image->notes, image->note_count, image->len_bits);
    if (!is_stored)
        fail(path);
    if (fd >= 0)
        close(fd);
    return is_stored;
}

static bool finish_stream(const char *path, void *unused)
{
    (void)unused;
    struct tsdlc_stream_image image;
    char why[PATH_MAX];
    bool is_open = tsdlc_stream_image_open(&image, path, why, sizeof why);
    if (!is_open)
        cli_error("%s", why);
    bool is_finished = is_open && (!image.has_ring || image.is_live || store_image(&image, path));
    tsdlc_stream_image_close(&image);
    return is_finished;
}

static bool note_if_live(const char *path, void *is_live)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || fail(path);
    *(bool *)is_live |= tsdlc_ring_is_live(fd);
    close(fd);
    return true;
}

static bool remove_ring(const char *path, void *unused)
{
    (void)unused;
    return unlink(path) == 0 || fail(path);
}

/* Goes on after a failure. A `folder` that is a file has no entries. */
static bool for_each(const char *folder, const char *glob, bool (*visit)(const char *, void *),
                     void *context)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return errno == ENOTDIR || fail(folder);
    bool is_fine = true;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char path[PATH_MAX];
        if (fnmatch(glob, entry->d_name, FNM_PERIOD) == 0 &&
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_MAX)
            is_fine = visit(path, context) && is_fine;
    }
    closedir(directory);
    return is_fine;
}

static bool count(const char *path, void *total)
{
    (void)path;
    ++*(size_t *)total;
    return true;
}

static bool finish_trace(const char *folder, void *trace_count)
{
    static const char RINGS[] = ".stream_*" TSDLC_RING_SUFFIX;
    size_t ring_count = 0;
    bool is_live = false;
    if (!for_each(folder, "metadata", count, trace_count) ||
        !for_each(folder, RINGS, count, &ring_count) ||
        !for_each(folder, RINGS, note_if_live, &is_live))
        return false;
    if (is_live)
        cli_warning("%s is left unfinished, as its process still runs", folder);
    return is_live || !ring_count ||
           (for_each(folder, "stream_*", finish_stream, NULL) &&
            for_each(folder, RINGS, remove_ring, NULL));
}

bool finish_traces(const char *directory, size_t *trace_count)
{
    *trace_count = 0;
    return for_each(directory, "*", finish_trace, trace_count);
}
