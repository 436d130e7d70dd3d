#include "runtime/read/stream_image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file lies over anonymous memory, which supplies the slack after its last page. */
static bool map_file(struct tsdlc_stream_image *image, int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    size_t len_bytes = (size_t)status.st_size;
    size_t mapped_bytes = len_bytes + TSDLC_IMAGE_SLACK_BYTES;
    void *bytes = mmap(NULL, mapped_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    *image = (struct tsdlc_stream_image){.bytes = bytes,
                                         .len_bytes = len_bytes,
                                         .len_bits = (uint64_t)len_bytes * 8,
                                         .mapped_bytes = mapped_bytes};
    return !len_bytes ||
           mmap(bytes, len_bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) != MAP_FAILED;
}

bool tsdlc_stream_image_open(struct tsdlc_stream_image *image, const char *path, char *why,
                             size_t why_bytes)
{
    *image = (struct tsdlc_stream_image){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_open = fd >= 0 && map_file(image, fd);
    if (!is_open) {
        snprintf(why, why_bytes, "%s: %s", path, strerror(errno));
        tsdlc_stream_image_close(image);
    }
    if (fd >= 0)
        close(fd);
    return is_open;
}

void tsdlc_stream_image_close(struct tsdlc_stream_image *image)
{
    if (image->bytes)
        munmap((void *)image->bytes, image->mapped_bytes);
    *image = (struct tsdlc_stream_image){0};
}
