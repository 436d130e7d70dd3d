/* One schema's trace, and the sink that takes its files: a directory, a descriptor or memory.
 * All of this needs a guard, and all but tsdlc_sink_open is async-signal-safe. */
#ifndef TSDLC_RUNTIME_POSIX_OUTPUT_H
#define TSDLC_RUNTIME_POSIX_OUTPUT_H

#include "runtime/posix/guard.h"
#include "runtime/posix/text.h"
#include "tsdlc/trace.h"

#include <limits.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

enum {
    TSDLC_NAME_BYTES = 64,
    TSDLC_UUID_BYTES = 16
};

/* A descriptor that the program may close, and whose number it may then use for its own file. */
struct tsdlc_kept_fd {
    bool is_kept;
    int fd;
    dev_t device;
    ino_t inode;
};

struct tsdlc_file {
    char name[TSDLC_NAME_BYTES];
    struct tsdlc_kept_fd kept;
};

/* After a failure, spares each event the cost of failing again. Zero allows a try. */
struct tsdlc_backoff {
    uint32_t failed_at_ms;
};
void tsdlc_backoff_start(struct tsdlc_backoff *backoff);
bool tsdlc_backoff_is_over(const struct tsdlc_backoff *backoff);

/* Under a cap on size: the bytes in all stream files, and the finished files, oldest first. */
struct tsdlc_quota {
    struct tsdlc_lock lock;
    uint64_t used_bytes;
    struct tsdlc_block files;
    size_t file_count;
};

struct tsdlc_trace {
    struct tsdlc_trace *next;
    struct tsdlc_schema *schema; /* NULL once it has gone */
    bool is_open, is_announced;
    uint8_t uuid[TSDLC_UUID_BYTES];
    uint64_t origin_ns, origin_wall_ns; /* time 0 of its clocks */
    uint32_t stream_count, frame_count;
    size_t ringless_lost;         /* events of threads that could get no ring */
    struct tsdlc_backoff backoff; /* from making one */
    struct tsdlc_quota quota;
    char name[NAME_MAX + 1];
    char path[PATH_MAX];
};

/* Set by tsdlc_sink_open. Its strings are not kept. */
extern struct tsdlc_options tsdlc_settings;

bool tsdlc_sink_open(const struct tsdlc_options *options, int fd);
void tsdlc_sink_close(void);
void tsdlc_sink_after_fork(void);
bool tsdlc_sink_is_directory(void);

/* Says on stderr that `name` could not be written, for the first failure of a run. Gives false. */
bool tsdlc_sink_fail(const struct tsdlc_trace *trace, const char *name);

/* Gives the trace its identity and, in a directory, its own folder and metadata. */
bool tsdlc_trace_open(struct tsdlc_trace *trace);
void tsdlc_trace_close(struct tsdlc_trace *trace);
uint64_t tsdlc_clock_freq_hz(const struct tsdlc_schema_clock *clock);
bool tsdlc_write_metadata(struct tsdlc_trace *trace, struct tsdlc_file *file);

/* A descriptor or memory gets the writes between these two whole, or not at all. `is_last` may use
 * the memory that is held back for the count of losses. End each begin, even one that failed. */
bool tsdlc_output_begin(struct tsdlc_trace *trace, bool is_last);
bool tsdlc_output_end(struct tsdlc_trace *trace, bool is_whole);
bool tsdlc_output_write(struct tsdlc_trace *trace, struct tsdlc_file *file, uint64_t offset,
                        const void *bytes, size_t len_bytes);

/* For a directory alone; the last two do nothing to another sink. */
int tsdlc_file_open(const struct tsdlc_trace *trace, const char *name, int flags);
void tsdlc_file_truncate(const struct tsdlc_trace *trace, struct tsdlc_file *file, uint64_t len);
void tsdlc_file_remove(const struct tsdlc_trace *trace, const char *name);

bool tsdlc_fd_keep(struct tsdlc_kept_fd *kept, int fd);
bool tsdlc_fd_is_ours(const struct tsdlc_kept_fd *kept);
void tsdlc_file_close(struct tsdlc_file *file);

/* Names a stream's file, and its side file unless that is NULL. */
void tsdlc_stream_names(uint32_t number, uint32_t file_index, char *name, char *side_name);

/* Removes the oldest files until `len_bytes` more fit. */
void tsdlc_quota_take(struct tsdlc_trace *trace, uint64_t len_bytes);
void tsdlc_quota_give_back(struct tsdlc_trace *trace, uint64_t len_bytes);
void tsdlc_quota_add_file(struct tsdlc_trace *trace, uint32_t number, uint32_t file_index,
                          uint64_t len_bytes);

#pragma GCC visibility pop
#endif
