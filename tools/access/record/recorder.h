/* What the parts of the recorder share.
 *
 * A seccomp filter stops the traced tasks at the calls in rules.c. tracer.c waits for the stops and
 * calls.c turns each pair of them into a record, with a file for each family of resource. At a
 * call's entry a family first describes what the call is about to touch, which changes nothing and
 * may be repeated; then the call is entered; and at its return the family adds the outcome. */
#ifndef TSDLC_TOOLS_ACCESS_RECORD_RECORDER_H
#define TSDLC_TOOLS_ACCESS_RECORD_RECORDER_H

#include "support/map.h"
#include "tools/access/record/rules.h"
#include "tools/access/store/output.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/types.h>

enum file_kind {
    FILE_OTHER,
    FILE_REGULAR,
    FILE_CHANNEL,
    FILE_TIMER,
    FILE_PROCESS
};

/* An open file. It never changes, so tables share it. */
struct file {
    struct access_open_file id;
    enum file_kind kind;
    uint64_t inode;
    struct access_channel channel;
    int32_t process;
};

struct file_table {
    struct access_owner id;
    unsigned user_count;
    LIST_OF(const struct file *) slots;
};

struct arming {
    int32_t timer;
    struct access_moment entry;
};

struct process {
    pid_t pid;
    int32_t id;
    struct access_moment last;
    LIST_OF(struct arming) armings;
};

/* The call that a task is in, if `rule` is set. */
struct call {
    const struct call_rule *rule;
    struct access_syscall record;
    uint64_t args[ACCESS_ARG_COUNT];
    LIST_OF(struct access_touch) accesses;
    LIST_OF(struct access_touch) extras;
    struct tsdlc_arena arena;
    const char *target; /* the last path that it names, with links followed */
    uint64_t flags;     /* of an open or a clone */
    bool creates_file, moves_directory, is_asleep;
    struct task *child;
    /* Of a futex wait: the word, which a requeue changes, and the wake that will end it. */
    struct access_touch awaited;
    struct access_edge wake;
    bool is_woken;
};

struct task {
    pid_t tid;
    int32_t id;              /* the tid, unless an earlier task of this run had it */
    struct process *process; /* NULL until the call that made the task is known */
    struct file_table *files;
    struct access_owner mm;
    uint64_t call_count, file_count, last_event;
    struct access_moment creation;
    bool awaits_first_event, is_dead;
    bool may_see_affinity; /* it has named a status file of /proc */
    int stop; /* a stop that is reported but not yet handled, as waitid's si_status; or 0 */
    char *cwd;
    uint64_t cwd_epoch;
    struct call call;
};

struct send {
    int32_t sender_pid;
    struct access_lifetime target;
    struct access_moment entry;
    uint64_t post; /* UINT64_MAX until it returns */
};

struct recorder {
    struct access_output output;
    bool wants_output_bytes;
    uint64_t linger_seconds;
    struct tsdlc_arena arena;
    uint64_t event_count;
    struct tsdlc_map tasks; /* by tid, the dead too */
    LIST_OF(struct task *) live;
    bool has_started; /* the command's own exec has succeeded */
    bool is_blind;    /* something could not be seen, so the trace gets no end */
    struct tsdlc_map inodes, inode_uses;
    struct tsdlc_arena directory_arena;
    struct tsdlc_map directories;
    uint64_t cwd_epoch;
    LIST_OF(struct send) sends;
    uint8_t *data; /* DIGEST_CAP_BYTES of scratch */
};

static inline uint64_t call_argument(const struct call *call, uint8_t name)
{
    return call->args[name - A0];
}

static inline int32_t call_int(const struct call *call, uint8_t name)
{
    return (int32_t)call_argument(call, name);
}

static inline bool call_failed(const struct call *call)
{
    return call->record.result < 0 && call->record.result > -4096;
}

/* launch.c: becomes the command, with a detached process recording it. Returns only on failure. */
int launch(struct recorder *recorder, const char *directory, char **command);

/* tracer.c: serves the traced tasks until all have gone. */
void tracer_run(struct recorder *recorder, pid_t root);

/* calls.c */
void call_describe(struct recorder *recorder, struct task *task, const struct call_rule *rule,
                   const uint64_t *args);
void call_enter(struct recorder *recorder, struct task *task);
void call_return(struct recorder *recorder, struct task *task, int64_t result);
/* Records the task's call, if it is in one, as never having returned. */
void call_abandon(struct recorder *recorder, struct task *task);
uint64_t call_next_event(struct recorder *recorder, struct task *task);
void call_write_edge(struct recorder *recorder, struct access_edge edge);
/* Each gives a zeroed access to fill in, which moves when another is added. */
struct access_touch *call_touch(struct call *call, uint8_t resource, uint8_t op);
struct access_touch *call_extra(struct call *call, uint8_t resource, uint8_t op);

/* tracee.c: reading another process. */
bool tracee_read(const struct task *task, uint64_t address, void *bytes, size_t len_bytes);
bool tracee_read_path(const struct task *task, uint64_t address, char *path);
/* /proc/TID/`name`, followed by `fd` unless that is negative. It lasts until the next call. */
const char *tracee_proc(const struct task *task, const char *name, int fd);
/* The whole of that file with a NUL after it, to be freed; or NULL. */
char *tracee_read_proc(const struct task *task, const char *name, size_t *len_bytes);
/* The text as UTF-8: in a path component that is not, each byte above 127 becomes \xNN. */
const char *tracee_text(struct tsdlc_arena *arena, const char *text);

/* tasks.c */
struct task *task_find(const struct recorder *recorder, pid_t tid);
struct task *task_add(struct recorder *recorder, pid_t tid);
/* Gives a new task its process and tables: from the call that `parent` is in, or else fresh. */
void task_adopt(struct recorder *recorder, struct task *task, struct task *parent);
/* `caller` has exec'd, and goes on as `leader`, which may be the same task. */
void task_exec(struct recorder *recorder, struct task *leader, struct task *caller);
void task_retire(struct recorder *recorder, struct task *task);
int32_t task_id_of(const struct recorder *recorder, pid_t tid);
void task_describe(struct task *task);
void task_return(struct recorder *recorder, struct task *task);

/* files.c: descriptor tables, and what they hold. */
struct file_table *files_copy(const struct file_table *table, struct access_owner id);
void files_release(struct file_table *table);
void files_unshare(struct task *task, struct access_owner id);
const struct file *files_known(const struct task *task, int32_t fd);
/* The same, but it asks /proc about a descriptor that came by a way that is not recorded. */
const struct file *files_get(struct recorder *recorder, struct task *task, int32_t fd);
void files_set(struct task *task, int32_t fd, const struct file *file);
struct file *files_new(struct recorder *recorder, struct task *task);
/* Sets the kind and inode of the file at `fd`. False if the task has none there. */
bool files_identify(struct recorder *recorder, struct task *task, int32_t fd, struct file *file);
void files_note_pipe(struct recorder *recorder, struct task *task, int32_t fd,
                     struct access_open_file pair);
uint64_t files_inode(struct recorder *recorder, const struct stat *status);
void files_after_exec(struct recorder *recorder, struct task *task);

/* operands.c: descriptors that a call uses. */
struct access_touch *operand_slot(struct task *task, uint8_t op, int32_t fd,
                                  const struct file *file);
void operands_describe(struct recorder *recorder, struct task *task);
void operands_return(struct task *task);

/* slots.c: descriptors that a call makes or frees. */
void slots_describe(struct recorder *recorder, struct task *task);
void slots_enter(struct task *task);
void slots_return(struct recorder *recorder, struct task *task);

/* paths.c: directory entries. */
const char *paths_cwd(const struct recorder *recorder, struct task *task);
void paths_describe(struct recorder *recorder, struct task *task);
void paths_return(struct recorder *recorder, struct task *task);

/* memory.c: mappings, buffers and digests. */
void mappings_return(struct task *task);
void buffers_return(struct recorder *recorder, struct task *task);

/* futexes.c */
void futex_describe(struct task *task);
void futex_enter(struct recorder *recorder, struct task *task);
void futex_return(struct recorder *recorder, struct task *task);

/* signals.c: timers, and signals from their sending to their delivery. */
void signals_describe(struct recorder *recorder, struct task *task);
void signals_enter(struct recorder *recorder, struct task *task);
void signals_return(struct recorder *recorder, struct task *task);
void signals_deliver(struct recorder *recorder, struct task *task, const siginfo_t *info);

#endif
