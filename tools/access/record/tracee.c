#include "tools/access/record/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SHORT_PATH_BYTES = 256,
    PROC_READ_BYTES = 4096
};

static ssize_t read_some(const struct task *task, uint64_t address, void *bytes, size_t len_bytes)
{
    struct iovec here = {bytes, len_bytes}, there = {(void *)(uintptr_t)address, len_bytes};
    return process_vm_readv(task->tid, &here, 1, &there, 1, 0);
}

bool tracee_read(const struct task *task, uint64_t address, void *bytes, size_t len_bytes)
{
    return read_some(task, address, bytes, len_bytes) == (ssize_t)len_bytes;
}

/* No read crosses into the next page, which need not be mapped. */
bool tracee_read_path(const struct task *task, uint64_t address, char *path)
{
    for (size_t used = 0, step; used < PATH_MAX; used += step) {
        step = SHORT_PATH_BYTES - (address + used) % SHORT_PATH_BYTES;
        step = step < PATH_MAX - used ? step : PATH_MAX - used;
        if (!tracee_read(task, address + used, path + used, step))
            return false;
        if (memchr(path + used, 0, step))
            return true;
    }
    return false;
}

const char *tracee_proc(const struct task *task, const char *name, int fd)
{
    static char path[64];
    if (fd < 0)
        snprintf(path, sizeof path, "/proc/%d/%s", task->tid, name);
    else
        snprintf(path, sizeof path, "/proc/%d/%s/%d", task->tid, name, fd);
    return path;
}

char *tracee_read_proc(const struct task *task, const char *name, size_t *len_bytes)
{
    LIST_OF(char) text = {0};
    int fd = open(tracee_proc(task, name, -1), O_RDONLY);
    if (fd < 0)
        return NULL;
    ssize_t got = 0;
    do {
        text.count += (size_t)got;
        LIST_RESERVE(text, PROC_READ_BYTES);
    } while ((got = read(fd, text.items + text.count, text.capacity - text.count - 1)) > 0);
    close(fd);
    text.items[text.count] = 0;
    if (len_bytes)
        *len_bytes = text.count;
    return text.items;
}

const char *tracee_text(struct tsdlc_arena *arena, const char *text)
{
    size_t len_bytes = strlen(text);
    if (access_is_utf8(text, len_bytes))
        return tsdlc_arena_text(arena, text, len_bytes);
    char *escaped = tsdlc_arena_array(arena, len_bytes + 1, 4), *next = escaped;
    while (*text) {
        size_t part_bytes = 1 + strcspn(text + 1, "/");
        bool is_valid = access_is_utf8(text, part_bytes);
        for (; part_bytes--; text++)
            next +=
                sprintf(next, is_valid || (uint8_t)*text < 128 ? "%c" : "\\x%02x", (uint8_t)*text);
    }
    return escaped;
}
