#include "runtime/posix/output.h"

#include "runtime/posix/clock.h"
#include "runtime/posix/frames.h"
#include "runtime/posix/ring_format.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

enum {
    /* A kept descriptor outlives a change of user, and a program's running out of them; but a
     * thousand threads must not take a thousand. Other files are opened for each write. */
    MAX_KEPT_FILES = 32,
    MIN_BOOKED_BYTES = 128 << 10,
    BACKOFF_MS = 100
};

struct tsdlc_options tsdlc_settings;
static char root[PATH_MAX]; /* absolute, as the program may change directory; or empty */
static bool has_complained;
static uint32_t kept_file_count;

void tsdlc_backoff_start(struct tsdlc_backoff *backoff)
{
    TSDLC_STORE(backoff->failed_at_ms, (tsdlc_clock_ms() - 1) | 1);
}

bool tsdlc_backoff_is_over(const struct tsdlc_backoff *backoff)
{
    uint32_t failed_at_ms = TSDLC_LOAD(backoff->failed_at_ms);
    return !failed_at_ms || tsdlc_clock_ms() - failed_at_ms >= BACKOFF_MS;
}

static bool set_root(const char *path)
{
    if (*path != '/' && !getcwd(root, sizeof root))
        return false;
    size_t len = strlen(root);
    len += tsdlc_format(root + len, sizeof root - len, "%s%s", len ? "/" : "", path);
    errno = ENAMETOOLONG;
    return len + NAME_MAX + 2 < sizeof root;
}

bool tsdlc_sink_open(const struct tsdlc_options *options, int fd)
{
    tsdlc_settings = *options;
    tsdlc_settings.output = tsdlc_settings.events = NULL;
    has_complained = false;
    *root = '\0';
    bool is_open = fd >= 0 || options->memory ? tsdlc_frames_open(fd) : set_root(options->output);
    if (!is_open) {
        int error = errno;
        tsdlc_say(error, "not tracing: cannot use '%s'", options->output);
        errno = error;
    }
    return is_open;
}

void tsdlc_sink_close(void)
{
    if (!tsdlc_sink_is_directory())
        tsdlc_frames_close();
}

void tsdlc_sink_after_fork(void)
{
    has_complained = false;
    tsdlc_frames_after_fork();
}

bool tsdlc_sink_is_directory(void)
{
    return *root;
}

bool tsdlc_sink_fail(const struct tsdlc_trace *trace, const char *name)
{
    int error = errno;
    tsdlc_guard_absorb_signal();
    if (__atomic_exchange_n(&has_complained, true, __ATOMIC_RELAXED))
        return false;
    if (tsdlc_sink_is_directory())
        tsdlc_say(error, "losing events: cannot write %s%s%s", trace->path, *name ? "/" : "", name);
    else
        tsdlc_say(error, "losing events: cannot write the trace to %s",
                  tsdlc_settings.memory ? "memory" : "its descriptor");
    errno = error;
    return false;
}

bool tsdlc_fd_keep(struct tsdlc_kept_fd *kept, int fd)
{
    struct stat status;
    /* Never as a standard stream that the program lacks: its output would land in the trace. */
    if (fstat(fd, &status) != 0 || (fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
        return false;
    *kept = (struct tsdlc_kept_fd){true, fd, status.st_dev, status.st_ino};
    return true;
}

bool tsdlc_fd_is_ours(const struct tsdlc_kept_fd *kept)
{
    struct stat status;
    return kept->is_kept && fstat(kept->fd, &status) == 0 && status.st_dev == kept->device &&
           status.st_ino == kept->inode;
}

static int open_folder(const struct tsdlc_trace *trace)
{
    return open(trace->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int tsdlc_file_open(const struct tsdlc_trace *trace, const char *name, int flags)
{
    int folder = open_folder(trace);
    if (folder < 0)
        return -1;
    int fd = openat(folder, name, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
    close(folder);
    return fd;
}

void tsdlc_file_remove(const struct tsdlc_trace *trace, const char *name)
{
    int folder = tsdlc_sink_is_directory() ? open_folder(trace) : -1;
    if (folder < 0)
        return;
    unlinkat(folder, name, 0);
    close(folder);
}

void tsdlc_file_close(struct tsdlc_file *file)
{
    if (tsdlc_fd_is_ours(&file->kept))
        close(file->kept.fd);
    if (file->kept.is_kept)
        __atomic_fetch_sub(&kept_file_count, 1, __ATOMIC_RELAXED);
    file->kept.is_kept = false;
}

/* End with put_fd. */
static int get_fd(const struct tsdlc_trace *trace, struct tsdlc_file *file)
{
    if (tsdlc_fd_is_ours(&file->kept))
        return file->kept.fd;
    tsdlc_file_close(file);
    int fd = tsdlc_file_open(trace, file->name, O_WRONLY | O_CREAT);
    if (fd >= 0 && TSDLC_LOAD(kept_file_count) < MAX_KEPT_FILES && tsdlc_fd_keep(&file->kept, fd))
        __atomic_fetch_add(&kept_file_count, 1, __ATOMIC_RELAXED);
    return fd;
}

static void put_fd(const struct tsdlc_file *file, int fd)
{
    if (fd >= 0 && !(file->kept.is_kept && fd == file->kept.fd))
        close(fd);
}

void tsdlc_file_truncate(const struct tsdlc_trace *trace, struct tsdlc_file *file, uint64_t len)
{
    int fd = tsdlc_sink_is_directory() ? get_fd(trace, file) : -1;
    if (fd >= 0 && ftruncate(fd, (off_t)len) != 0)
        tsdlc_sink_fail(trace, file->name);
    put_fd(file, fd);
}

static bool is_on_ext4(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type == EXT4_SUPER_MAGIC;
}

static bool write_all(int fd, uint64_t offset, const uint8_t *bytes, size_t len_bytes)
{
    for (size_t done = 0; done < len_bytes;) {
        ssize_t written = pwrite(fd, bytes + done, len_bytes - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool tsdlc_output_write(struct tsdlc_trace *trace, struct tsdlc_file *file, uint64_t offset,
                        const void *bytes, size_t len_bytes)
{
    if (!tsdlc_sink_is_directory())
        return tsdlc_frames_write(trace, file->name, offset, bytes, len_bytes);
    int fd = get_fd(trace, file);
    /* ext4 books a range faster at once than block by block. If it cannot, the write will tell. */
    if (fd >= 0 && len_bytes >= MIN_BOOKED_BYTES && is_on_ext4(fd) &&
        fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)len_bytes) != 0)
        tsdlc_guard_absorb_signal();
    bool is_written =
        (fd >= 0 && write_all(fd, offset, bytes, len_bytes)) || tsdlc_sink_fail(trace, file->name);
    put_fd(file, fd);
    return is_written;
}

bool tsdlc_output_begin(struct tsdlc_trace *trace, bool is_last)
{
    return tsdlc_sink_is_directory() || tsdlc_frames_begin(trace, is_last);
}

bool tsdlc_output_end(struct tsdlc_trace *trace, bool is_whole)
{
    return tsdlc_sink_is_directory() ? is_whole : tsdlc_frames_end(trace, is_whole);
}

void tsdlc_stream_names(uint32_t number, uint32_t file_index, char *name, char *side_name)
{
    size_t len = tsdlc_format(name, TSDLC_NAME_BYTES, "stream_%llu", (unsigned long long)number);
    /* Ten digits, as readers take events with equal times in the order of their files' names. */
    if (file_index) {
        tsdlc_format(name + len, TSDLC_NAME_BYTES - len, "%llu", 10000000000ULL + file_index);
        name[len] = '.';
    }
    if (side_name)
        tsdlc_format(side_name, TSDLC_NAME_BYTES, ".%s" TSDLC_SIDE_SUFFIX, name);
}

static bool make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool exists = mkdir(path, 0700) == 0 || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return false;
    }
    return true;
}

/* The name is taken if this process has traced before, or one that had its number. */
static bool make_folder(struct tsdlc_trace *trace)
{
    size_t len = tsdlc_format(trace->path, sizeof trace->path, "%s/%s", root, trace->name);
    bool has_parents = false;
    for (unsigned long long count = 1; mkdir(trace->path, 0700) != 0;) {
        if (errno == EEXIST)
            tsdlc_format(trace->path + len, sizeof trace->path - len, "-%llu", ++count);
        else if (errno != ENOENT || has_parents || !(has_parents = make_parents(trace->path)))
            return tsdlc_sink_fail(trace, "");
    }
    return true;
}

/* Readers never see a part of it. */
static bool store_metadata(struct tsdlc_trace *trace)
{
    struct tsdlc_file file = {.name = ".metadata"};
    bool is_stored = tsdlc_write_metadata(trace, &file);
    tsdlc_file_close(&file);
    int folder = is_stored ? open_folder(trace) : -1;
    is_stored = folder >= 0 && renameat(folder, file.name, folder, "metadata") == 0;
    if (!is_stored) {
        tsdlc_sink_fail(trace, "metadata");
        int error = errno;
        tsdlc_file_remove(trace, file.name);
        rmdir(trace->path);
        errno = error;
    }
    if (folder >= 0)
        close(folder);
    return is_stored;
}

static void make_uuid(struct tsdlc_trace *trace)
{
    /* Early in a boot there is no entropy, and the process and the time must do. */
    if (getrandom(trace->uuid, TSDLC_UUID_BYTES, GRND_NONBLOCK) != TSDLC_UUID_BYTES) {
        tsdlc_store_u64le(trace->uuid, trace->origin_wall_ns ^ (uint64_t)getpid() << 32);
        tsdlc_store_u64le(trace->uuid + 8, trace->origin_wall_ns);
    }
    trace->uuid[6] = (trace->uuid[6] & 0x0f) | 0x40; /* RFC 4122, section 4.4 */
    trace->uuid[8] = (trace->uuid[8] & 0x3f) | 0x80;
}

bool tsdlc_trace_open(struct tsdlc_trace *trace)
{
    enum {
        SUFFIX_BYTES = 48
    };
    size_t len =
        tsdlc_format(trace->name, sizeof trace->name - SUFFIX_BYTES, "%s", trace->schema->name);
    tsdlc_format(trace->name + len, SUFFIX_BYTES, "-%llu", (unsigned long long)getpid());
    tsdlc_clock_origin(&trace->origin_ns, &trace->origin_wall_ns);
    make_uuid(trace);
    trace->stream_count = trace->frame_count = 0;
    trace->is_announced = false;
    trace->is_open = !tsdlc_sink_is_directory() || (make_folder(trace) && store_metadata(trace));
    return trace->is_open;
}

void tsdlc_trace_close(struct tsdlc_trace *trace)
{
    trace->is_open = false;
    TSDLC_STORE(trace->ringless_lost, 0);
    TSDLC_STORE(trace->backoff.failed_at_ms, 0);
    tsdlc_block_free(&trace->quota.files);
    trace->quota = (struct tsdlc_quota){0};
}
