#include "tools/access/record/recorder.h"

#include <dirent.h>
#include <errno.h>
#include <linux/kcmp.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Traces name a file by its inode number alone, but devices share numbers and a deleted file's is
 * soon given out again. So a later holder of a number gets a count in the top bits. */
enum {
    REUSE_SHIFT = 44
};

struct inode {
    uint64_t number, numbered_at; /* the latter is the next event at that time */
    bool has_pair;
    struct access_open_file pair; /* of a pipe that this run made */
};

struct file_table *files_copy(const struct file_table *table, struct access_owner id)
{
    struct file_table *copy = list_zeroed(1, sizeof *copy);
    copy->id = id;
    copy->user_count = 1;
    for (size_t fd = 0; table && fd < table->slots.count; fd++)
        *LIST_ADD(copy->slots) = table->slots.items[fd];
    return copy;
}

void files_release(struct file_table *table)
{
    if (table && --table->user_count == 0) {
        free(table->slots.items);
        free(table);
    }
}

void files_unshare(struct task *task, struct access_owner id)
{
    struct file_table *shared = task->files;
    task->files = files_copy(shared, id);
    files_release(shared);
}

const struct file *files_known(const struct task *task, int32_t fd)
{
    return fd >= 0 && (size_t)fd < task->files->slots.count ? task->files->slots.items[fd] : NULL;
}

void files_set(struct task *task, int32_t fd, const struct file *file)
{
    if (!file && !files_known(task, fd))
        return;
    while (task->files->slots.count <= (size_t)fd)
        *LIST_ADD(task->files->slots) = NULL;
    task->files->slots.items[fd] = file;
}

struct file *files_new(struct recorder *recorder, struct task *task)
{
    struct file *file = TSDLC_NEW(&recorder->arena, struct file);
    file->id = file->channel.open_file = (struct access_open_file){task->id, task->file_count++};
    return file;
}

static void renumber(struct recorder *recorder, struct inode *inode, uint64_t number)
{
    void **uses = tsdlc_map_at(&recorder->arena, &recorder->inode_uses, &number, sizeof number);
    inode->numbered_at = recorder->event_count;
    inode->number = number ^ ((uint64_t)(uintptr_t)*uses << REUSE_SHIFT);
    *uses = (void *)((uintptr_t)*uses + 1);
}

static struct inode *inode_of(struct recorder *recorder, const struct stat *status)
{
    uint64_t key[] = {status->st_dev, status->st_ino};
    void **known = tsdlc_map_at(&recorder->arena, &recorder->inodes, key, sizeof key);
    if (!*known) {
        *known = TSDLC_NEW(&recorder->arena, struct inode);
        renumber(recorder, *known, status->st_ino);
    }
    return *known;
}

uint64_t files_inode(struct recorder *recorder, const struct stat *status)
{
    return inode_of(recorder, status)->number;
}

/* If two tasks create one file at once, it was numbered after this call began. */
static uint64_t regular_inode(struct recorder *recorder, const struct call *call,
                              const struct stat *status)
{
    struct inode *inode = inode_of(recorder, status);
    if (call->creates_file && inode->numbered_at <= call->record.pre)
        renumber(recorder, inode, status->st_ino);
    return inode->number;
}

static bool is_linked_to(const struct task *task, int32_t fd, const char *start)
{
    char link[32] = "";
    return readlink(tracee_proc(task, "fd", fd), link, sizeof link - 1) > 0 &&
           strncmp(link, start, strlen(start)) == 0;
}

static void identify_pipe(const struct inode *inode, bool is_named, struct access_channel *channel)
{
    channel->kind = is_named ? ACCESS_channel_kind_fifo : ACCESS_channel_kind_pipe;
    channel->has_id = true;
    channel->id = inode->has_pair ? ACCESS_channel_id_pair : ACCESS_channel_id_inode;
    channel->pair = inode->pair;
    channel->inode = inode->has_pair ? 0 : inode->number;
}

bool files_identify(struct recorder *recorder, struct task *task, int32_t fd, struct file *file)
{
    struct stat status;
    if (stat(tracee_proc(task, "fd", fd), &status) != 0)
        return false;
    if (S_ISREG(status.st_mode)) {
        file->kind = FILE_REGULAR;
        file->inode = regular_inode(recorder, &task->call, &status);
    } else if (S_ISFIFO(status.st_mode)) {
        file->kind = FILE_CHANNEL;
        identify_pipe(inode_of(recorder, &status), !is_linked_to(task, fd, "pipe:"),
                      &file->channel);
    } else if (S_ISSOCK(status.st_mode)) {
        file->kind = FILE_CHANNEL;
        file->channel.kind = ACCESS_channel_kind_socket;
    }
    return true;
}

/* So that an end opened again, as /dev/stdout or /dev/fd/N, is known for the same pipe. */
void files_note_pipe(struct recorder *recorder, struct task *task, int32_t fd,
                     struct access_open_file pair)
{
    struct stat status;
    if (stat(tracee_proc(task, "fd", fd), &status) != 0)
        return;
    struct inode *inode = inode_of(recorder, &status);
    inode->has_pair = true;
    inode->pair = pair;
}

const struct file *files_get(struct recorder *recorder, struct task *task, int32_t fd)
{
    struct file found = {0};
    if (fd < 0 || files_known(task, fd) || !files_identify(recorder, task, fd, &found))
        return files_known(task, fd);
    struct file *file = files_new(recorder, task);
    found.id = found.channel.open_file = file->id;
    *file = found;
    files_set(task, fd, file);
    return file;
}

/* Files from outside the run have creator 0, and their first descriptor as their sequence. */
static void inherit(struct recorder *recorder, struct task *task, int32_t fd)
{
    for (int32_t other = 0; other < fd; other++) {
        if (files_known(task, other) &&
            syscall(SYS_kcmp, task->tid, task->tid, KCMP_FILE, other, fd) == 0) {
            files_set(task, fd, files_known(task, other));
            return;
        }
    }
    struct file *file = TSDLC_NEW(&recorder->arena, struct file);
    file->id = file->channel.open_file = (struct access_open_file){0, (uint64_t)fd};
    files_identify(recorder, task, fd, file);
    files_set(task, fd, file);
}

static void inherit_all(struct recorder *recorder, struct task *task)
{
    DIR *directory = opendir(tracee_proc(task, "fd", -1));
    if (!directory)
        return;
    for (const struct dirent *each; (each = readdir(directory));)
        if (each->d_name[0] != '.')
            inherit(recorder, task, (int32_t)strtol(each->d_name, NULL, 10));
    closedir(directory);
}

/* Close-on-exec has many ways to be set, so the kernel is asked what is left. */
void files_after_exec(struct recorder *recorder, struct task *task)
{
    struct stat status;
    for (int32_t fd = 0; (size_t)fd < task->files->slots.count; fd++)
        if (files_known(task, fd) && lstat(tracee_proc(task, "fd", fd), &status) != 0 &&
            errno == ENOENT)
            files_set(task, fd, NULL);
    if (!recorder->has_started)
        inherit_all(recorder, task);
}
