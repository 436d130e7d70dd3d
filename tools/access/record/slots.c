#include "tools/access/record/recorder.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/sched.h>
#include <string.h>
#include <sys/socket.h>

enum {
    CONTROL_BYTES = 2048 /* more than the most descriptors that one message can carry */
};

static void describe_close(struct task *task, int32_t fd, const struct file *file)
{
    operand_slot(task, ACCESS_op_close, fd, file);
    if (file && file->kind == FILE_CHANNEL)
        call_touch(&task->call, ACCESS_resource_channel, ACCESS_op_close)->on.channel =
            file->channel;
}

static void describe_close_range(struct task *task)
{
    const struct call *call = &task->call;
    uint32_t last = (uint32_t)call_int(call, A1);
    if ((uint32_t)call_int(call, A2) & ~CLOSE_RANGE_UNSHARE)
        return;
    for (uint32_t fd = (uint32_t)call_int(call, A0); fd <= last && fd < task->files->slots.count;
         fd++)
        if (files_known(task, (int32_t)fd))
            describe_close(task, (int32_t)fd, files_known(task, (int32_t)fd));
}

static void leave_table(struct task *task)
{
    struct access_owner id = task->files->id;
    if (task->files->user_count > 1)
        files_unshare(
            task, (struct access_owner){task->id, id.creator == task->id ? id.generation + 1 : 0});
}

void slots_describe(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    int32_t fd = call_int(call, A0);
    if (call->rule->effect == EFFECT_CLOSE && fd >= 0)
        describe_close(task, fd, files_get(recorder, task, fd));
    if (call->rule->effect != EFFECT_CLOSE_RANGE)
        return;
    if ((uint32_t)call_int(call, A2) & CLOSE_RANGE_UNSHARE)
        leave_table(task);
    describe_close_range(task);
}

/* A slot is freed at once: another thread's open may take it, and return, before this call does. */
void slots_enter(struct task *task)
{
    for (size_t i = 0; i < task->call.accesses.count; i++) {
        const struct access_touch *touch = &task->call.accesses.items[i];
        if (touch->resource == ACCESS_resource_fd && touch->op == ACCESS_op_close)
            files_set(task, touch->on.fd.fd, NULL);
    }
}

static struct access_descriptor *install(struct task *task, int32_t fd, const struct file *file)
{
    files_set(task, fd, file);
    return &operand_slot(task, ACCESS_op_open, fd, file)->on.fd;
}

static struct file *new_channel(struct recorder *recorder, struct task *task, uint8_t kind)
{
    struct file *file = files_new(recorder, task);
    file->kind = FILE_CHANNEL;
    file->channel.kind = kind;
    return file;
}

static struct file *new_unknown(struct recorder *recorder, struct task *task, int32_t fd)
{
    struct file *file = files_new(recorder, task);
    files_identify(recorder, task, fd, file);
    return file;
}

static void install_pidfd(struct recorder *recorder, struct task *task, int32_t fd, pid_t pid)
{
    struct file *file = files_new(recorder, task);
    file->kind = FILE_PROCESS;
    file->process = task_id_of(recorder, pid);
    install(task, fd, file);
}

static void install_new(struct recorder *recorder, struct task *task, int32_t fd)
{
    uint8_t detail = task->call.rule->detail;
    if (detail == DETAIL_EVENT_FD) {
        install(task, fd, new_channel(recorder, task, ACCESS_channel_kind_eventfd));
    } else if (detail == DETAIL_PID_FD) {
        install_pidfd(recorder, task, fd, call_int(&task->call, A0));
    } else if (detail == DETAIL_TIMER_FD) {
        struct file *file = files_new(recorder, task);
        file->kind = FILE_TIMER;
        install(task, fd, file);
        call_touch(&task->call, ACCESS_resource_timer, ACCESS_op_create)->on.timer =
            (struct access_timer){.kind = ACCESS_timer_kind_fd, .open_file = file->id};
    } else {
        install(task, fd, new_unknown(recorder, task, fd));
    }
}

static void install_opened(struct recorder *recorder, struct task *task, int32_t fd)
{
    struct call *call = &task->call;
    const struct file *file = new_unknown(recorder, task, fd);
    struct access_descriptor *slot = install(task, fd, file);
    slot->has_path = call->target != NULL;
    if (call->target)
        slot->path = call->target;
    if (file->kind == FILE_REGULAR && (call->flags & O_TRUNC))
        call_extra(call, ACCESS_resource_file_contents, ACCESS_op_write)->on.file_contents.inode =
            file->inode;
}

static void install_pair(struct recorder *recorder, struct task *task, uint8_t kind, uint8_t where)
{
    int32_t fds[2];
    if (!tracee_read(task, call_argument(&task->call, where), fds, sizeof fds) || fds[0] < 0 ||
        fds[1] < 0)
        return;
    struct access_open_file pair = {task->id, task->file_count};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        struct file *file = new_channel(recorder, task, kind);
        file->channel.has_id = true;
        file->channel.id = ACCESS_channel_id_pair;
        file->channel.pair = pair;
        install(task, fds[i], file);
    }
    if (kind == ACCESS_channel_kind_pipe)
        files_note_pipe(recorder, task, fds[0], pair);
}

static uint8_t socket_kind(const struct call *call)
{
    switch (call_int(call, A1) & ~(SOCK_CLOEXEC | SOCK_NONBLOCK)) {
    case SOCK_STREAM:
        return ACCESS_channel_kind_stream_socket;
    case SOCK_DGRAM:
        return ACCESS_channel_kind_datagram_socket;
    case SOCK_SEQPACKET:
        return ACCESS_channel_kind_seqpacket_socket;
    default:
        return ACCESS_channel_kind_socket;
    }
}

static void install_accepted(struct recorder *recorder, struct task *task, int32_t fd)
{
    const struct file *listener = files_known(task, call_int(&task->call, A0));
    bool is_known = listener && listener->kind == FILE_CHANNEL;
    install(task, fd,
            new_channel(recorder, task,
                        is_known ? listener->channel.kind : ACCESS_channel_kind_socket));
}

static void install_dup(struct task *task, int32_t fd)
{
    int32_t source = call_int(&task->call, A0);
    const struct file *file = files_known(task, source);
    if (fd == source)
        return;
    if (files_known(task, fd))
        describe_close(task, fd, files_known(task, fd));
    files_set(task, fd, file);
    operand_slot(task, ACCESS_op_dup, fd, file)->on.fd.source = source;
}

static void install_received(struct recorder *recorder, struct task *task)
{
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[CONTROL_BYTES];
    if (!tracee_read(task, call_argument(&task->call, A1), &message, sizeof message) ||
        message.msg_controllen > sizeof control ||
        !tracee_read(task, (uintptr_t)message.msg_control, control, message.msg_controllen))
        return;
    message.msg_control = control;
    for (struct cmsghdr *each = CMSG_FIRSTHDR(&message); each; each = CMSG_NXTHDR(&message, each)) {
        size_t room_bytes = message.msg_controllen - (size_t)((char *)each - control);
        if (each->cmsg_level != SOL_SOCKET || each->cmsg_type != SCM_RIGHTS ||
            each->cmsg_len > room_bytes)
            continue;
        int32_t fd;
        for (size_t at = 0; CMSG_LEN(at + sizeof fd) <= each->cmsg_len; at += sizeof fd) {
            memcpy(&fd, CMSG_DATA(each) + at, sizeof fd);
            files_set(task, fd, NULL);
            if (files_get(recorder, task, fd))
                install(task, fd, files_known(task, fd));
        }
    }
}

static void install_child_pidfd(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    uint64_t address = call_argument(call, A2);
    int32_t fd;
    if (call->rule->detail == DETAIL_STRUCT &&
        !tracee_read(task, call_argument(call, A0) + offsetof(struct clone_args, pidfd), &address,
                     sizeof address))
        return;
    if (tracee_read(task, address, &fd, sizeof fd) && fd >= 0)
        install_pidfd(recorder, task, fd, (pid_t)call->record.result);
}

void slots_return(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    int32_t fd = (int32_t)call->record.result;
    if (call_failed(call))
        return;
    switch (call->rule->effect) {
    case EFFECT_NEW_FD:
        install_new(recorder, task, fd);
        break;
    case EFFECT_OPEN:
        install_opened(recorder, task, fd);
        break;
    case EFFECT_PIPE:
        install_pair(recorder, task, ACCESS_channel_kind_pipe, A0);
        break;
    case EFFECT_SOCKETPAIR:
        install_pair(recorder, task, socket_kind(call), A3);
        break;
    case EFFECT_SOCKET:
        install(task, fd, new_channel(recorder, task, socket_kind(call)));
        break;
    case EFFECT_ACCEPT:
        install_accepted(recorder, task, fd);
        break;
    case EFFECT_SIGNALFD:
        if (call_int(call, A0) < 0)
            install(task, fd, files_new(recorder, task));
        break;
    case EFFECT_DUP:
        install_dup(task, fd);
        break;
    case EFFECT_FCNTL:
        if (call_int(call, A1) == F_DUPFD || call_int(call, A1) == F_DUPFD_CLOEXEC)
            install_dup(task, fd);
        break;
    case EFFECT_UNSHARE:
        if (call_int(call, A0) & CLONE_FILES)
            leave_table(task);
        break;
    case EFFECT_CLONE:
        if (call->flags & CLONE_PIDFD)
            install_child_pidfd(recorder, task);
        break;
    default:
        if (call->rule->buffer == BUFFER_MESSAGE && call->rule->operands[0].use == OPERAND_READ)
            install_received(recorder, task);
    }
}
