#include "runtime/posix/frames.h"

#include "runtime/posix/clock.h"
#include "runtime/posix/frame_format.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 1000,
    MAX_HELD_BACK_BYTES = 16 << 10
};

static struct {
    struct tsdlc_lock lock; /* from begin to end */
    struct tsdlc_kept_fd out;
    bool has_failed, is_impatient;
    size_t committed_bytes, used_bytes, room_bytes; /* of the memory */
    uint32_t first_frame;
    uint8_t frame[TSDLC_FRAME_MAX_BYTES];
} sink;

bool tsdlc_frames_open(int fd)
{
    TSDLC_STORE(sink.has_failed, false);
    if (fd < 0)
        TSDLC_STORE(sink.committed_bytes, 0);
    return fd < 0 || tsdlc_fd_keep(&sink.out, fd);
}

void tsdlc_frames_close(void)
{
    if (tsdlc_fd_is_ours(&sink.out))
        close(sink.out.fd);
    sink.out.is_kept = false;
}

void tsdlc_frames_after_fork(void)
{
    sink.lock = (struct tsdlc_lock){0};
}

void tsdlc_frames_set_impatient(bool is_set)
{
    TSDLC_STORE(sink.is_impatient, is_set);
}

bool tsdlc_frames_have_failed(void)
{
    return !tsdlc_sink_is_directory() && TSDLC_LOAD(sink.has_failed);
}

size_t tsdlc_memory_used(void)
{
    return __atomic_load_n(&sink.committed_bytes, __ATOMIC_ACQUIRE);
}

/* Signals are blocked, so the write itself must not be where we wait. */
static bool wait_for_room(void)
{
    struct pollfd out = {.fd = sink.out.fd, .events = POLLOUT};
    for (uint32_t waited_ms = 0; poll(&out, 1, TSDLC_WAIT_MS) == 0;) {
        tsdlc_guard_admit_fatal_signals();
        waited_ms += TSDLC_LOAD(sink.is_impatient) ? TSDLC_WAIT_MS : 0;
        if (waited_ms >= PATIENCE_MS) {
            errno = ETIMEDOUT;
            return false;
        }
    }
    return true;
}

static bool send_to_descriptor(size_t len_bytes)
{
    for (size_t done = 0; done < len_bytes;) {
        if (!wait_for_room())
            return false;
        ssize_t written = write(sink.out.fd, sink.frame + done, len_bytes - done);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

static bool send_to_memory(size_t len_bytes)
{
    if (sink.used_bytes + len_bytes > sink.room_bytes) {
        errno = ENOSPC;
        return false;
    }
    memcpy((uint8_t *)tsdlc_settings.memory + sink.used_bytes, sink.frame, len_bytes);
    sink.used_bytes += len_bytes;
    return true;
}

static bool fail(const struct tsdlc_trace *trace)
{
    TSDLC_STORE(sink.has_failed, true);
    return tsdlc_sink_fail(trace, "");
}

bool tsdlc_frames_write(struct tsdlc_trace *trace, const char *name, uint64_t offset,
                        const uint8_t *bytes, size_t len_bytes)
{
    uint8_t *frame = sink.frame;
    size_t name_bytes = strlen(name), data_at = TSDLC_FRAME_HEADER_BYTES + name_bytes;
    TSDLC_MEMCPY(frame, TSDLC_FRAME_MAGIC, TSDLC_FRAME_MAGIC_BYTES);
    frame[TSDLC_FRAME_VERSION] = TSDLC_FRAME_FORMAT;
    frame[TSDLC_FRAME_NAME_BYTES] = (uint8_t)name_bytes;
    memcpy(frame + TSDLC_FRAME_TRACE, trace->uuid, sizeof(uint64_t));
    memcpy(frame + TSDLC_FRAME_HEADER_BYTES, name, name_bytes + 1);
    for (size_t done = 0, take; done < len_bytes; done += take) {
        take = TSDLC_FRAME_MAX_BYTES - data_at;
        take = len_bytes - done < take ? len_bytes - done : take;
        size_t frame_bytes = data_at + take;
        tsdlc_store_u16le(frame + TSDLC_FRAME_LEN_BYTES, (uint16_t)frame_bytes);
        tsdlc_store_u32le(frame + TSDLC_FRAME_SEQUENCE, trace->frame_count++);
        tsdlc_store_u64le(frame + TSDLC_FRAME_OFFSET, offset + done);
        memcpy(frame + data_at, bytes + done, take);
        tsdlc_store_u32le(frame + TSDLC_FRAME_CHECK, tsdlc_frame_check(frame, frame_bytes));
        if (!(tsdlc_settings.memory ? send_to_memory(frame_bytes)
                                    : send_to_descriptor(frame_bytes)))
            return fail(trace);
    }
    return true;
}

bool tsdlc_frames_begin(struct tsdlc_trace *trace, bool is_last)
{
    tsdlc_lock(&sink.lock);
    size_t held_back = tsdlc_settings.memory_bytes / 16;
    held_back = held_back < MAX_HELD_BACK_BYTES ? held_back : MAX_HELD_BACK_BYTES;
    sink.room_bytes = tsdlc_settings.memory_bytes - (is_last ? 0 : held_back);
    sink.used_bytes = sink.committed_bytes;
    sink.first_frame = trace->frame_count;
    if (sink.has_failed && !(is_last && tsdlc_settings.memory))
        return false;
    if (!tsdlc_settings.memory && !tsdlc_fd_is_ours(&sink.out)) {
        errno = EBADF;
        return fail(trace);
    }
    return trace->is_announced ||
           tsdlc_write_metadata(trace, &(struct tsdlc_file){.name = "metadata"});
}

/* The wall time before which the timer has sent the events of all threads; or 0. */
static uint64_t settled_ns(void)
{
    enum {
        LATENESS_MS = 200
    };
    uint64_t now_ns, wall_ns;
    if (!tsdlc_settings.flush_ms || tsdlc_settings.mode == TSDLC_MODE_FLIGHT)
        return 0;
    tsdlc_clock_origin(&now_ns, &wall_ns);
    return wall_ns - ((uint64_t)tsdlc_settings.flush_ms + LATENESS_MS) * (TSDLC_NS_PER_S / 1000);
}

static bool send_commit(struct tsdlc_trace *trace, uint64_t time_ns)
{
    return tsdlc_frames_write(trace, "", time_ns, (const uint8_t *)trace->name,
                              strlen(trace->name));
}

static bool keep_or_undo(struct tsdlc_trace *trace, bool is_whole)
{
    if (is_whole) {
        TSDLC_STORE_RELEASE(sink.committed_bytes, sink.used_bytes);
        trace->is_announced = true;
    } else
        trace->frame_count = sink.first_frame;
    tsdlc_unlock(&sink.lock);
    return is_whole;
}

bool tsdlc_frames_end(struct tsdlc_trace *trace, bool is_whole)
{
    return keep_or_undo(trace, is_whole && (trace->frame_count == sink.first_frame ||
                                            send_commit(trace, settled_ns())));
}

void tsdlc_frames_end_trace(struct tsdlc_trace *trace)
{
    if (!tsdlc_sink_is_directory() && trace->is_open && trace->is_announced)
        keep_or_undo(trace, tsdlc_frames_begin(trace, true) &&
                                send_commit(trace, TSDLC_FRAME_TRACE_ENDED));
}
