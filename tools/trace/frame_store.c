#include "tools/trace/frame_store.h"

#include "runtime/posix/frame_format.h"
#include "tools/cli/command.h"
#include "tools/trace/buffer.h"
#include "tools/trace/finish.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    INPUT_BYTES = 1 << 20,
    MAX_PENDING_BYTES = 1100 << 20 /* a packet has at most 1 GiB */
};

struct incoming_trace {
    struct incoming_trace *next;
    const char *path; /* NULL until its first commit */
    uint32_t sequence;
    bool has_gap; /* since its last commit */
    bool lacks_start, has_ended;
    struct buffer pending; /* whole frames; `start` is NULL if there are none */
};

struct frame {
    char name[UINT8_MAX + 1];
    const uint8_t *data;
    size_t len_bytes, data_bytes;
    uint64_t offset;
};

static struct frame parse_frame(const uint8_t *bytes)
{
    size_t name_bytes = bytes[TSDLC_FRAME_NAME_BYTES];
    struct frame frame = {.data = bytes + TSDLC_FRAME_HEADER_BYTES + name_bytes,
                          .len_bytes = tsdlc_load_u16le(bytes + TSDLC_FRAME_LEN_BYTES),
                          .offset = tsdlc_load_u64le(bytes + TSDLC_FRAME_OFFSET)};
    frame.data_bytes = frame.len_bytes - TSDLC_FRAME_HEADER_BYTES - name_bytes;
    memcpy(frame.name, bytes + TSDLC_FRAME_HEADER_BYTES, name_bytes);
    return frame;
}

/* The sender chooses names, but not where they lead. */
static bool is_plain_name(const char *name)
{
    static const char ALLOWED[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return !name[strspn(name, ALLOWED)] && name[strspn(name, ".")];
}

static bool refuse(struct frame_store *store, const char *cause)
{
    store->has_fault = true;
    cli_error("the input, at byte %" PRIu64 ": %s", store->offset_bytes, cause);
    return false;
}

static bool fail(struct frame_store *store, const char *path)
{
    store->has_fault = true;
    cli_error("%s: %s", path, strerror(errno));
    return false;
}

static bool make_folder(struct frame_store *store, struct incoming_trace *trace,
                        const struct frame *commit)
{
    const char *name =
        tsdlc_arena_text(&store->arena, (const char *)commit->data, commit->data_bytes);
    if (!is_plain_name(name) || *name == '.')
        return refuse(store, "a trace's name is not a plain one");
    const char *path = tsdlc_arena_format(&store->arena, "%s/%s", store->directory, name);
    for (unsigned count = 2; mkdir(path, 0700) != 0; count++) {
        if (errno != EEXIST)
            return fail(store, path);
        path = tsdlc_arena_format(&store->arena, "%s/%s-%u", store->directory, name, count);
    }
    trace->path = path;
    return true;
}

struct open_file {
    char path[PATH_MAX];
    int fd;
    uint64_t len_bytes;
};

static bool switch_file(struct open_file *file, const char *folder, const char *name)
{
    struct stat status;
    if (file->fd >= 0 && strcmp(strrchr(file->path, '/') + 1, name) == 0)
        return true;
    if (file->fd >= 0)
        close(file->fd);
    errno = ENAMETOOLONG;
    file->fd = snprintf(file->path, sizeof file->path, "%s/%s", folder, name) < PATH_MAX
                   ? open(file->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
                   : -1;
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return false;
    file->len_bytes = (uint64_t)status.st_size;
    return true;
}

/* After a gap, a file gets nothing past its end: the hole would read as events. */
static bool apply_pending(struct frame_store *store, const struct incoming_trace *trace)
{
    struct open_file file = {.fd = -1};
    bool is_stored = true;
    for (const char *at = trace->pending.start; is_stored && at < trace->pending.next;) {
        const struct frame frame = parse_frame((const uint8_t *)at);
        at += frame.len_bytes;
        is_stored = switch_file(&file, trace->path, frame.name);
        if (is_stored && frame.offset > file.len_bytes) {
            if (!store->has_fault)
                refuse(store, "a frame does not follow on from its file, which ends there");
            break;
        }
        is_stored = is_stored && write_at(file.fd, frame.data, frame.data_bytes, frame.offset);
        if (frame.offset + frame.data_bytes > file.len_bytes)
            file.len_bytes = frame.offset + frame.data_bytes;
    }
    if (!is_stored)
        fail(store, file.path);
    if (file.fd >= 0)
        close(file.fd);
    return is_stored;
}

static void drop_pending(struct incoming_trace *trace)
{
    free(trace->pending.start);
    trace->pending = (struct buffer){0};
}

static bool commit(struct frame_store *store, struct incoming_trace *trace,
                   const struct frame *frame)
{
    /* A trace is nothing without its first commit, which brings the metadata. */
    bool is_usable = !trace->has_gap && (trace->path || !trace->lacks_start);
    bool can_go_on = !is_usable || ((trace->path || make_folder(store, trace, frame)) &&
                                    apply_pending(store, trace));
    trace->lacks_start = !trace->path;
    trace->has_gap = false;
    drop_pending(trace);
    store->commit_count += is_usable;
    trace->has_ended = frame->offset == TSDLC_FRAME_TRACE_ENDED;
    if (!trace->has_ended)
        store->settled_ns = (int64_t)frame->offset;
    return can_go_on;
}

static struct incoming_trace *find_trace(struct frame_store *store, const uint8_t *bytes)
{
    void **slot = tsdlc_map_at(&store->arena, &store->traces_by_id, bytes + TSDLC_FRAME_TRACE,
                               sizeof(uint64_t));
    if (!*slot) {
        struct incoming_trace *trace = TSDLC_NEW(&store->arena, struct incoming_trace);
        trace->next = store->traces;
        *slot = store->traces = trace;
    }
    return *slot;
}

static bool take_frame(struct frame_store *store, const uint8_t *bytes)
{
    if (bytes[TSDLC_FRAME_VERSION] != TSDLC_FRAME_FORMAT)
        return refuse(store, "the frame's version is unknown: it needs a later release of tsdlc");
    const struct frame frame = parse_frame(bytes);
    struct incoming_trace *trace = find_trace(store, bytes);
    uint32_t sequence = tsdlc_load_u32le(bytes + TSDLC_FRAME_SEQUENCE);
    if (sequence != trace->sequence) {
        trace->has_gap = true;
        refuse(store, trace->path ? "frames are missing or damaged; their stream ends before them"
                                  : "the start of a trace is missing, and with it the metadata");
    }
    trace->sequence = sequence + 1;
    if (!bytes[TSDLC_FRAME_NAME_BYTES])
        return commit(store, trace, &frame);
    if (!is_plain_name(frame.name))
        return refuse(store, "a file's name is not a plain one");
    if (!trace->pending.start)
        trace->pending = buffer_in_memory();
    if (trace->pending.next - trace->pending.start > MAX_PENDING_BYTES)
        return refuse(store, "more than a packet's worth of frames has come without a commit");
    buffer_add(&trace->pending, (const char *)bytes, frame.len_bytes);
    return true;
}

/* Gives the frame's length; 0 if none starts here; or more than `left_bytes` if one yet may. */
static size_t measure_frame(const uint8_t *bytes, size_t left_bytes)
{
    if (memcmp(bytes, TSDLC_FRAME_MAGIC,
               left_bytes < TSDLC_FRAME_MAGIC_BYTES ? left_bytes : TSDLC_FRAME_MAGIC_BYTES) != 0)
        return 0;
    if (left_bytes < TSDLC_FRAME_HEADER_BYTES)
        return TSDLC_FRAME_HEADER_BYTES;
    size_t len_bytes = tsdlc_load_u16le(bytes + TSDLC_FRAME_LEN_BYTES);
    if (len_bytes > TSDLC_FRAME_MAX_BYTES ||
        len_bytes < (size_t)TSDLC_FRAME_HEADER_BYTES + bytes[TSDLC_FRAME_NAME_BYTES])
        return 0;
    return len_bytes > left_bytes || tsdlc_load_u32le(bytes + TSDLC_FRAME_CHECK) ==
                                         tsdlc_frame_check(bytes, len_bytes)
               ? len_bytes
               : 0;
}

/* Bytes between frames are skipped: a serial line may carry the program's own output too. */
bool frame_store_read(struct frame_store *store, int fd)
{
    if (!store->input)
        store->input = must_allocate(INPUT_BYTES, 1);
    ssize_t got = read(fd, store->input + store->input_bytes, INPUT_BYTES - store->input_bytes);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN || fail(store, "the input");
    const uint8_t *at = store->input, *end = at + store->input_bytes + got;
    for (size_t len;
         at < end && (len = measure_frame(at, (size_t)(end - at))) <= (size_t)(end - at);
         at += len) {
        if (len && !take_frame(store, at))
            return false;
        store->skipped_bytes += !len;
        len += !len;
        store->offset_bytes += len;
    }
    store->input_bytes = (size_t)(end - at);
    memmove(store->input, at, store->input_bytes);
    return got > 0;
}

void frame_store_check_end(struct frame_store *store)
{
    bool is_cut = store->input_bytes >= TSDLC_FRAME_MAGIC_BYTES;
    for (const struct incoming_trace *trace = store->traces; trace; trace = trace->next)
        is_cut = is_cut || trace->pending.start;
    if (store->has_fault)
        return;
    if (is_cut)
        refuse(store, "it ends in the middle of a packet, whose events are missing");
    else if (!store->commit_count)
        refuse(store, "no trace has come; a program sends one under TSDLC_OUTPUT=fd:N");
    else if (store->skipped_bytes)
        cli_warning("skipped %" PRIu64 " bytes of the input that are no part of a trace",
                    store->skipped_bytes);
    for (const struct incoming_trace *trace = store->traces; trace && !is_cut; trace = trace->next)
        if (!trace->has_ended)
            cli_warning("the input ends before the trace %s does, as after a crash: any events "
                        "since its last flush are missing",
                        strrchr(trace->path, '/') + 1);
}

void frame_store_free(struct frame_store *store)
{
    for (struct incoming_trace *trace = store->traces; trace; trace = trace->next)
        drop_pending(trace);
    free(store->input);
    tsdlc_arena_free(&store->arena);
}
