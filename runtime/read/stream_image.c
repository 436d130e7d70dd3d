#include "runtime/read/stream_image.h"

#include "runtime/read/ring_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A busy writer may outrun each copy of its ring. The file is then nearly up to date. */
    MOST_COPIES = 4
};

struct opening {
    struct tsdlc_stream_image *image;
    const char *path;
    int fd;
    char side_path[PATH_MAX];
    struct tsdlc_ring_file ring;
    const char *fault_path, *cause;
};

static bool check(struct opening *opening, const char *path, const char *cause)
{
    if (cause) {
        opening->fault_path = path;
        opening->cause = cause;
    }
    return !cause;
}

/* The file's first bytes lie over anonymous memory, which supplies the rest and the slack. */
static bool map_file(struct opening *opening, uint64_t file_bytes, uint64_t len_bits)
{
    uint64_t len_bytes = (len_bits + 7) / 8;
    if (len_bytes > SIZE_MAX - TSDLC_IMAGE_SLACK_BYTES)
        return check(opening, opening->path, strerror(EFBIG));
    size_t mapped_bytes = (size_t)len_bytes + TSDLC_IMAGE_SLACK_BYTES;
    void *bytes = mmap(NULL, mapped_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return check(opening, opening->path, strerror(errno));
    *opening->image = (struct tsdlc_stream_image){.bytes = bytes,
                                                  .len_bytes = len_bytes,
                                                  .len_bits = len_bits,
                                                  .stored_bytes = file_bytes,
                                                  .mapped_bytes = mapped_bytes};
    if (!file_bytes || mmap(bytes, (size_t)file_bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED,
                            opening->fd, 0) != MAP_FAILED)
        return true;
    check(opening, opening->path, strerror(errno));
    tsdlc_stream_image_close(opening->image);
    return false;
}

static bool measure(struct opening *opening, uint64_t *len_bytes)
{
    struct stat status;
    if (fstat(opening->fd, &status) != 0)
        return check(opening, opening->path, strerror(errno));
    *len_bytes = (uint64_t)status.st_size;
    return true;
}

static void read_notes(struct opening *opening, uint64_t most)
{
    if (tsdlc_hidden_path(opening->side_path, opening->path, strlen(opening->path),
                          TSDLC_SIDE_SUFFIX))
        check(opening, opening->side_path,
              tsdlc_side_file_read(opening->image, opening->side_path, most));
}

/* What follows the cursor in the file may be torn, so it comes from the ring. */
static bool join_ring(struct opening *opening)
{
    const struct tsdlc_ring_file *ring = &opening->ring;
    struct tsdlc_stream_image *image = opening->image;
    uint64_t kept_bytes = (ring->start.offset_bits + 7) / 8, file_bytes = 0;
    if (!measure(opening, &file_bytes))
        return false;
    if (file_bytes < kept_bytes)
        return check(opening, opening->path, "it has been cut short, and no longer meets its ring");
    size_t own_from = (size_t)(ring->start.offset_bits / 8) & -(size_t)getpagesize();
    if (!map_file(opening, own_from, ring->end_bits))
        return false;
    uint8_t *bytes = (uint8_t *)image->bytes;
    size_t head_bytes =
        ring->view.kind == TSDLC_CHUNK_PART ? tsdlc_late_bytes(&ring->view.packet) : 0;
    size_t shared_bytes = head_bytes < own_from ? head_bytes : own_from;
    /* QEMU's user mode refuses a length of 0. */
    if (mprotect(bytes + own_from, image->mapped_bytes - own_from, PROT_READ | PROT_WRITE) != 0 ||
        (shared_bytes && mprotect(bytes, shared_bytes, PROT_READ | PROT_WRITE) != 0) ||
        !tsdlc_read_at(opening->fd, bytes + own_from, (size_t)(kept_bytes - own_from), own_from))
        return check(opening, opening->path, strerror(errno));
    read_notes(opening, ring->start.record_count);
    image->len_bits = ring->end_bits;
    image->stored_bytes = head_bytes ? 0 : ring->start.offset_bits / 8;
    image->has_ring = true;
    image->is_live = ring->is_live;
    return check(opening, ring->path, tsdlc_ring_file_copy(ring, bytes, image));
}

static bool open_with_ring(struct opening *opening)
{
    struct tsdlc_ring_file *ring = &opening->ring;
    if (!check(opening, ring->path, tsdlc_ring_file_open(ring, opening->path)) || ring->fd < 0)
        return false;
    for (int copies = 0;; copies++) {
        bool takes_chunks = copies < MOST_COPIES;
        bool is_joined = check(opening, ring->path, tsdlc_ring_file_look(ring, takes_chunks)) &&
                         ring->has_file && join_ring(opening);
        bool is_settled = !takes_chunks || !tsdlc_ring_file_has_moved(ring);
        if (!is_settled || !is_joined)
            tsdlc_stream_image_close(opening->image);
        if (is_settled)
            return is_joined;
        opening->cause = NULL;
    }
}

bool tsdlc_stream_image_open(struct tsdlc_stream_image *image, const char *path, char *why,
                             size_t why_bytes)
{
    struct opening opening = {.image = image, .path = path, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    uint64_t len_bytes = 0;
    *image = (struct tsdlc_stream_image){0};
    if (opening.fd < 0)
        check(&opening, path, strerror(errno));
    else {
        if (!open_with_ring(&opening) && measure(&opening, &len_bytes) &&
            map_file(&opening, len_bytes, len_bytes * 8))
            read_notes(&opening, UINT64_MAX);
        tsdlc_ring_file_close(&opening.ring);
        close(opening.fd);
    }
    if (opening.cause)
        snprintf(why, why_bytes, "%s: %s", opening.fault_path, opening.cause);
    return !opening.cause;
}

void tsdlc_stream_image_close(struct tsdlc_stream_image *image)
{
    if (image->bytes)
        munmap((void *)image->bytes, image->mapped_bytes);
    free((void *)image->notes);
    memset(image, 0, sizeof *image);
}
