/* Finds the directory entries that a call touches, each by its absolute path without links. The
 * one that the call names comes first. It is followed by those that decided the outcome on the way:
 * symbolic links, and the first directory that is missing. */
#include "tools/access/record/recorder.h"

#include "tools/cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LINK_LIMIT = 40
};

struct walk {
    struct recorder *recorder;
    struct call *call;
    char path[2 * PATH_MAX]; /* so far; empty at the root */
    size_t len_bytes;
    unsigned link_count;
    bool is_lost; /* nothing below here is looked at */
};

/* Where a link points, or "" for anything else. */
static const char *link_target(struct tsdlc_arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t len_bytes = readlink(path, target, sizeof target);
    return len_bytes > 0 ? tsdlc_arena_text(arena, target, (size_t)len_bytes) : "";
}

static const char *add_entry(struct walk *walk, uint8_t op)
{
    const char *path = tracee_text(&walk->call->arena, walk->len_bytes ? walk->path : "/");
    call_extra(walk->call, ACCESS_resource_entry, op)->on.entry.path = path;
    return path;
}

static void cut_to(struct walk *walk, size_t len_bytes)
{
    walk->len_bytes = len_bytes;
    walk->path[len_bytes] = 0;
}

static void ascend(struct walk *walk)
{
    if (walk->len_bytes)
        cut_to(walk, (size_t)(strrchr(walk->path, '/') - walk->path));
}

/* False if the name is "." or "..", which are no entries of their own. */
static bool descend(struct walk *walk, const char *name, size_t len_bytes)
{
    if (len_bytes <= 2 && strncmp(name, "..", len_bytes) == 0) {
        if (len_bytes == 2)
            ascend(walk);
        return false;
    }
    if (walk->len_bytes + len_bytes + 2 > sizeof walk->path)
        return false;
    walk->path[walk->len_bytes] = '/';
    memcpy(walk->path + walk->len_bytes + 1, name, len_bytes);
    cut_to(walk, walk->len_bytes + 1 + len_bytes);
    /* Links here mean something else to each process that follows them. */
    walk->is_lost |= strncmp(walk->path, "/proc/", 6) == 0 ||
                     strncmp(walk->path, "/dev/fd", 7) == 0 ||
                     strncmp(walk->path, "/dev/std", 8) == 0;
    return true;
}

/* Like link_target for a directory on the way, but NULL if it is missing. Remembered. */
static const char *pass_through(struct walk *walk)
{
    struct recorder *recorder = walk->recorder;
    const char *target = tsdlc_map_get(&recorder->directories, walk->path, walk->len_bytes);
    struct stat status;
    if (target || lstat(walk->path, &status) != 0 ||
        !(S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode)))
        return target;
    target = S_ISLNK(status.st_mode) ? link_target(&recorder->directory_arena, walk->path) : "";
    *tsdlc_map_at(&recorder->directory_arena, &recorder->directories, walk->path, walk->len_bytes) =
        (void *)target;
    return target;
}

/* Walks `text`, following links in all but its last name, and in that too if `is_inner`. */
static void walk_along(struct walk *walk, const char *text, bool is_inner)
{
    if (text[0] == '/')
        cut_to(walk, 0);
    for (text += strspn(text, "/"); *text;) {
        size_t len_bytes = strcspn(text, "/");
        bool is_entry = descend(walk, text, len_bytes);
        text += len_bytes + strspn(text + len_bytes, "/");
        if (!is_entry || walk->is_lost || !(*text || is_inner))
            continue;
        const char *target = pass_through(walk);
        if (target && !*target)
            continue;
        add_entry(walk, ACCESS_op_read);
        walk->is_lost = !target || ++walk->link_count > LINK_LIMIT;
        if (!walk->is_lost) {
            ascend(walk);
            walk_along(walk, target, true);
        }
    }
}

const char *paths_cwd(const struct recorder *recorder, struct task *task)
{
    if (!task->cwd || task->cwd_epoch != recorder->cwd_epoch) {
        free(task->cwd);
        task->cwd = list_zeroed(PATH_MAX, 1);
        task->cwd_epoch = recorder->cwd_epoch;
        if (readlink(tracee_proc(task, "cwd", -1), task->cwd, PATH_MAX - 1) < 0)
            task->cwd[0] = 0;
    }
    return task->cwd;
}

static bool start_at(struct walk *walk, struct task *task, int32_t directory, const char *text)
{
    const char *start = "/";
    if (text[0] != '/' && directory == AT_FDCWD)
        start = paths_cwd(walk->recorder, task);
    else if (text[0] != '/')
        start = link_target(&walk->call->arena, tracee_proc(task, "fd", directory));
    if (start[0] != '/')
        return false;
    size_t len_bytes = start[1] ? strlen(start) : 0;
    memcpy(walk->path, start, len_bytes);
    cut_to(walk, len_bytes);
    return true;
}

static bool follows_links(const struct call *call, uint8_t use, uint64_t flags)
{
    if (use == PATH_OPEN)
        return !(call->flags & O_NOFOLLOW) &&
               (call->flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    return !(flags & AT_SYMLINK_NOFOLLOW) && (use == PATH_FOLLOW || use == PATH_CHANGE ||
                                              use == PATH_TRUNCATE || use == PATH_EXECUTE);
}

static uint8_t op_of(const struct call *call, uint8_t use, bool exists)
{
    switch (use) {
    case PATH_CHANGE:
    case PATH_CHANGE_LINK:
        return ACCESS_op_write;
    case PATH_CREATE:
        return ACCESS_op_create;
    case PATH_REMOVE:
        return ACCESS_op_remove;
    case PATH_OPEN:
        return (call->flags & O_CREAT) && !exists ? ACCESS_op_create : ACCESS_op_read;
    default:
        return ACCESS_op_read;
    }
}

static void note_effects(struct walk *walk, uint8_t use, uint8_t op, const struct stat *status)
{
    struct call *call = walk->call;
    if (use == PATH_OPEN)
        call->creates_file = op == ACCESS_op_create || (call->flags & O_TMPFILE) == O_TMPFILE;
    if (!status)
        return;
    if (op == ACCESS_op_create || op == ACCESS_op_remove)
        call->moves_directory |= S_ISDIR(status->st_mode) || S_ISLNK(status->st_mode);
    bool empties = use == PATH_TRUNCATE || (use == PATH_OPEN && (call->flags & O_TRUNC));
    if (S_ISREG(status->st_mode) && (empties || use == PATH_EXECUTE))
        call_extra(call, ACCESS_resource_file_contents, empties ? ACCESS_op_write : ACCESS_op_read)
            ->on.file_contents.inode = files_inode(walk->recorder, status);
}

static void describe_path(struct recorder *recorder, struct task *task, uint8_t use,
                          int32_t directory, const char *text, uint64_t flags)
{
    struct call *call = &task->call;
    struct walk walk;
    struct stat status;
    walk.recorder = recorder;
    walk.call = call;
    walk.link_count = 0;
    walk.is_lost = false;
    if (!start_at(&walk, task, directory, text))
        return;
    bool follows = follows_links(call, use, flags), exists;
    size_t index;
    do {
        index = call->extras.count;
        call_extra(call, ACCESS_resource_entry, ACCESS_op_read);
        walk_along(&walk, text, false);
        call->target = tracee_text(&call->arena, walk.len_bytes ? walk.path : "/");
        call->extras.items[index].on.entry.path = call->target;
        exists = !walk.is_lost && use != PATH_INSPECT && lstat(walk.path, &status) == 0;
        text = exists && follows && S_ISLNK(status.st_mode) ? link_target(&call->arena, walk.path)
                                                            : "";
        if (*text)
            ascend(&walk);
    } while (*text && ++walk.link_count <= LINK_LIMIT);
    task->may_see_affinity |= strncmp(walk.path, "/proc/", 6) == 0 && strstr(walk.path, "/status");
    uint8_t op = op_of(call, use, exists || walk.is_lost);
    call->extras.items[index].op = op;
    note_effects(&walk, use, op, exists ? &status : NULL);
}

static uint64_t open_flags(const struct task *task, uint8_t where)
{
    uint64_t flags = where ? call_argument(&task->call, where) : O_CREAT | O_WRONLY | O_TRUNC;
    if (task->call.rule->detail == DETAIL_STRUCT && !tracee_read(task, flags, &flags, sizeof flags))
        return 0;
    return flags;
}

static void note_unreadable(struct recorder *recorder, const struct task *task)
{
    if (errno != EPERM || recorder->is_blind)
        return;
    cli_warning("process %d forbids reading its memory, so the trace is incomplete", task->tid);
    recorder->is_blind = true;
}

static void describe_rule(struct recorder *recorder, struct task *task,
                          const struct path_rule *rule)
{
    struct call *call = &task->call;
    char text[PATH_MAX];
    int32_t directory = rule->directory ? call_int(call, rule->directory) : AT_FDCWD;
    uint64_t address = call_argument(call, rule->path);
    errno = 0;
    text[0] = 0;
    if (address && !tracee_read_path(task, address, text)) {
        note_unreadable(recorder, task);
        return;
    }
    if (rule->use == PATH_OPEN)
        call->flags = open_flags(task, rule->flags);
    if (text[0])
        describe_path(recorder, task, rule->use, directory, text,
                      rule->flags ? call_argument(call, rule->flags) : 0);
    else if (directory >= 0) /* as the C library spells fstat and futimens */
        operand_slot(task, ACCESS_op_use, directory, files_get(recorder, task, directory));
}

static void describe_socket_address(struct recorder *recorder, struct task *task, uint8_t use)
{
    char address[sizeof(struct sockaddr_un) + 1] = "";
    const char *text = address + offsetof(struct sockaddr_un, sun_path);
    uint32_t len_bytes = (uint32_t)call_int(&task->call, A2);
    sa_family_t family;
    if (len_bytes >= sizeof address ||
        !tracee_read(task, call_argument(&task->call, A1), address, len_bytes))
        return;
    memcpy(&family, address, sizeof family);
    if (family == AF_UNIX && text[0])
        describe_path(recorder, task, use, AT_FDCWD, text, 0);
}

void paths_describe(struct recorder *recorder, struct task *task)
{
    const struct call_rule *rule = task->call.rule;
    for (size_t i = 0; i < COUNT_OF(rule->paths) && rule->paths[i].use; i++)
        describe_rule(recorder, task, &rule->paths[i]);
    if (rule->effect == EFFECT_BIND || rule->effect == EFFECT_CONNECT)
        describe_socket_address(recorder, task,
                                rule->effect == EFFECT_BIND ? PATH_CREATE : PATH_FOLLOW);
}

void paths_return(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    if (call_failed(call)) { /* it changed nothing, but what it found decided that */
        for (size_t i = 0; i < call->extras.count; i++)
            call->extras.items[i].op = ACCESS_op_read;
        return;
    }
    /* What an open emptied is now known from its descriptor. */
    if (call->rule->effect == EFFECT_OPEN && call->extras.count &&
        call->extras.items[call->extras.count - 1].resource == ACCESS_resource_file_contents)
        call->extras.count--;
    if (call->moves_directory) {
        tsdlc_arena_free(&recorder->directory_arena);
        recorder->directories = (struct tsdlc_map){0};
    }
    recorder->cwd_epoch += call->moves_directory || call->rule->effect == EFFECT_CHDIR;
}
