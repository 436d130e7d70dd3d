/* A trace, boiled down to what a diff needs. Its parts refer to each other by position, or NONE. */
#ifndef TSDLC_TOOLS_ACCESS_DIFF_RUN_H
#define TSDLC_TOOLS_ACCESS_DIFF_RUN_H

#include "support/arena.h"
#include "tools/access/conflict.h"
#include "tools/access/diff/index.h"
#include "tools/access/list.h"

#define NEVER UINT64_MAX

/* A path, a command or the name of a call. */
struct text {
    const char *bytes;
    uint64_t hash; /* see names.c */
    bool was_removed;
};

struct resource {
    struct resource_key key;
    uint32_t name;
    uint8_t channel_kind;
    bool is_alias;     /* a channel's end, all of whose accesses are also under the channel's id */
    bool is_directory; /* an entry that mkdir was called on */
    bool is_jobserver;
};

/* An access. */
struct mark {
    uint32_t resource;
    uint32_t range, file; /* the latter is the open file, of an fd or a channel */
    uint8_t op;
    bool is_exclusive, is_fatal; /* fatal: an exit, an exec, or a signal other than 0 */
};

/* A call, or the delivery of a signal. */
struct step {
    uint64_t pre, post, nth;
    int64_t result;     /* of an exit, its status; of a signal, its number */
    uint64_t data;      /* a hash of what it returned in buffers */
    uint64_t arguments; /* a hash of its registers */
    uint64_t files;     /* a hash of which open files its descriptors held */
    uint32_t thread, name, first_mark, mark_count;
    uint32_t path;    /* that it names */
    uint32_t command; /* that its process was running, or for an exec, starts */
    uint32_t twin;    /* its counterpart in the other run */
    int32_t first_argument;
    bool is_signal : 1, is_exit : 1, is_exec : 1;
    bool moves_data : 1, is_write : 1, waits : 1;
    bool is_ignored : 1; /* neither its lack of a twin nor its result is a difference */
    bool differs : 1, fails_differently : 1;
    bool opens_other_data : 1; /* what is read from the file that it opened differs */
    bool leads : 1;            /* the victim that stands for its thread */
};

struct thread {
    int32_t tid;
    uint32_t leader, creator, twin;
    uint64_t created_at;
    uint32_t command, cwd; /* from a leader's first exec */
    uint32_t program;      /* the path that it first tried to exec */
    int32_t status;        /* of a leader; -1 if it was killed */
    bool has_threads, has_split;
    uint64_t events_before_outcome;
};

struct link {
    uint64_t from, to;
    uint32_t from_thread, to_thread;
};

/* Data that went into or came out of a channel. */
struct flow {
    uint64_t queue, event, amount;
    uint32_t thread;
    bool is_read, drains;
};

struct run {
    const char *path;
    bool is_recorded, is_whole;
    uint64_t from, last_event, outcome;
    LIST_OF(struct step) steps; /* by `pre` */
    LIST_OF(struct mark) marks;
    LIST_OF(struct access_range) ranges;
    LIST_OF(struct resource) resources;
    LIST_OF(struct thread) threads;
    LIST_OF(struct text) texts;
    LIST_OF(struct link) links; /* happens-before edges, by `from` */
    LIST_OF(struct flow) flows;
    struct index resource_index, thread_index, text_index;
    struct tsdlc_arena arena;
};

/* Prints its own errors. A run must be freed even if it fails to load. */
bool run_load(struct run *run, bool shows_progress);
void run_free(struct run *run);

uint64_t resource_hash(const struct resource_key *key);

/* The process that began first, or NULL. */
const struct thread *run_root(const struct run *run);

static inline bool step_failed(const struct step *step)
{
    return step->result < 0 && step->result > -4096;
}

static inline const struct thread *step_process(const struct run *run, const struct step *step)
{
    return &run->threads.items[run->threads.items[step->thread].leader];
}

/* The path that a call names, or else that of the file that it uses: a text, or NONE. */
static inline uint32_t step_subject(const struct run *run, const struct step *step)
{
    uint32_t file = step->mark_count ? run->marks.items[step->first_mark].file : NONE;
    return step->path != NONE || file == NONE ? step->path : run->resources.items[file].name;
}

static inline const char *run_text(const struct run *run, uint32_t text)
{
    return text == NONE ? NULL : run->texts.items[text].bytes;
}

#endif
