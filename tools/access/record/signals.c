#include "tools/access/record/recorder.h"

#include <string.h>
#include <unistd.h>

enum {
    SENDS_REMEMBERED = 4096
};

static void touch_timer(struct task *task, uint8_t kind, int32_t id)
{
    call_touch(&task->call, ACCESS_resource_timer, task->call.rule->op)->on.timer =
        (struct access_timer){.kind = kind, .process = task->process->id, .id = id};
}

static void touch_target(struct call *call, uint8_t kind, int32_t id, int32_t signo)
{
    call_touch(call, ACCESS_resource_lifetime, ACCESS_op_signal)->on.lifetime =
        (struct access_lifetime){kind, id, signo};
}

static int by_target(const void *left, const void *right)
{
    const struct access_touch *a = left, *b = right;
    return COMPARE(a->on.lifetime.id, b->on.lifetime.id);
}

static void describe_kill(const struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    int32_t pid = call_int(call, A0), signo = call_int(call, A1);
    if (pid > 0)
        touch_target(call, ACCESS_task_process, task_id_of(recorder, pid), signo);
    if (pid > 0 || pid == -1 || pid == INT32_MIN)
        return;
    pid_t group = pid ? -pid : getpgid(task->tid);
    touch_target(call, ACCESS_task_process_group, task_id_of(recorder, group), signo);
    for (size_t i = 0; i < recorder->live.count; i++) {
        const struct task *each = recorder->live.items[i];
        if (each->process && each->process->pid == each->tid && getpgid(each->tid) == group)
            touch_target(call, ACCESS_task_process, each->id, signo);
    }
    qsort(call->accesses.items + 1, call->accesses.count - 1, sizeof *call->accesses.items,
          by_target);
}

void signals_describe(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    const struct call_rule *rule = call->rule;
    const struct file *file = files_known(task, call_int(call, A0));
    switch (rule->effect) {
    case EFFECT_POSIX_TIMER:
        if (rule->op != ACCESS_op_create)
            touch_timer(task, ACCESS_timer_kind_posix, call_int(call, A0));
        break;
    case EFFECT_INTERVAL_TIMER:
    case EFFECT_ALARM:
        touch_timer(task, ACCESS_timer_kind_interval,
                    rule->effect == EFFECT_ALARM ? 0 : call_int(call, A0));
        break;
    case EFFECT_FD_TIMER:
        if (file)
            call_touch(call, ACCESS_resource_timer, rule->op)->on.timer =
                (struct access_timer){.kind = ACCESS_timer_kind_fd, .open_file = file->id};
        break;
    case EFFECT_KILL:
        describe_kill(recorder, task);
        break;
    case EFFECT_SIGNAL_THREAD:
        touch_target(call, ACCESS_task_thread, task_id_of(recorder, call_int(call, rule->subject)),
                     call_int(call, (uint8_t)(rule->subject + 1)));
        break;
    case EFFECT_SIGNAL_PROCESS:
        touch_target(call, ACCESS_task_process, task_id_of(recorder, call_int(call, A0)),
                     call_int(call, A1));
        break;
    case EFFECT_SIGNAL_PIDFD:
        if (file && file->kind == FILE_PROCESS)
            touch_target(call, ACCESS_task_process, file->process, call_int(call, A1));
        break;
    default:
        break;
    }
}

static void forget_send(struct recorder *recorder, size_t index)
{
    struct send *sends = recorder->sends.items;
    memmove(sends + index, sends + index + 1, (--recorder->sends.count - index) * sizeof *sends);
}

static struct arming *find_arming(const struct process *process, int32_t timer)
{
    for (size_t i = 0; i < process->armings.count; i++)
        if (process->armings.items[i].timer == timer)
            return &process->armings.items[i];
    return NULL;
}

static void note_arming(struct process *process, int32_t timer, struct access_moment entry)
{
    struct arming *arming = find_arming(process, timer);
    *(arming ? arming : LIST_ADD(process->armings)) = (struct arming){timer, entry};
}

/* A signal may be delivered before the call that sent it returns. */
void signals_enter(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    struct access_moment entry = {task->id, call->record.pre};
    if (call->rule->effect == EFFECT_POSIX_TIMER && call->rule->op == ACCESS_op_set)
        note_arming(task->process, call_int(call, A0), entry);
    for (size_t i = 0; i < call->accesses.count; i++) {
        const struct access_touch *touch = &call->accesses.items[i];
        if (touch->op != ACCESS_op_signal || !touch->on.lifetime.signo ||
            touch->on.lifetime.task == ACCESS_task_process_group)
            continue;
        if (recorder->sends.count == SENDS_REMEMBERED)
            forget_send(recorder, 0);
        *LIST_ADD(recorder->sends) =
            (struct send){task->process->id, touch->on.lifetime, entry, UINT64_MAX};
    }
}

void signals_return(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    int32_t timer;
    if (call->rule->effect == EFFECT_POSIX_TIMER && call->rule->op == ACCESS_op_create &&
        !call_failed(call) && tracee_read(task, call_argument(call, A2), &timer, sizeof timer))
        touch_timer(task, ACCESS_timer_kind_posix, timer);
    for (size_t i = recorder->sends.count;
         i-- > 0 && recorder->sends.items[i].entry.at >= call->record.pre;) {
        if (recorder->sends.items[i].entry.at != call->record.pre)
            continue;
        recorder->sends.items[i].post = call->record.post;
        if (call_failed(call))
            forget_send(recorder, i);
    }
}

static bool could_be(const struct send *send, const struct task *task,
                     const struct access_signal *signal)
{
    return send->target.signo == signal->signo && send->sender_pid == signal->sender_pid &&
           send->target.id ==
               (send->target.task == ACCESS_task_thread ? task->id : task->process->id);
}

/* Uses up the oldest send that fits. It is the cause only if no other could have overtaken it. */
static bool claim_send(struct recorder *recorder, const struct task *task,
                       const struct access_signal *signal, struct access_moment *cause)
{
    const struct send *sends = recorder->sends.items;
    size_t count = recorder->sends.count, oldest = 0;
    while (oldest < count && !could_be(&sends[oldest], task, signal))
        oldest++;
    if (oldest == count)
        return false;
    bool is_certain = true;
    for (size_t i = oldest + 1; i < count && sends[i].entry.at < sends[oldest].post; i++)
        is_certain &= !could_be(&sends[i], task, signal);
    *cause = sends[oldest].entry;
    forget_send(recorder, oldest);
    return is_certain;
}

static uint8_t disposition_of(const struct task *task, int signo)
{
    char *status = tracee_read_proc(task, "status", NULL);
    const char *ignored = status ? strstr(status, "\nSigIgn:") : NULL;
    const char *caught = status ? strstr(status, "\nSigCgt:") : NULL;
    uint8_t disposition = ACCESS_disposition_default;
    if (!ignored || !caught)
        disposition = ACCESS_disposition_unknown;
    else if (strtoull(strchr(caught, ':') + 1, NULL, 16) >> (signo - 1) & 1)
        disposition = ACCESS_disposition_handler;
    else if (strtoull(strchr(ignored, ':') + 1, NULL, 16) >> (signo - 1) & 1)
        disposition = ACCESS_disposition_ignored;
    free(status);
    return disposition;
}

static bool is_fault(int signo)
{
    return signo == SIGSEGV || signo == SIGBUS || signo == SIGILL || signo == SIGFPE ||
           signo == SIGTRAP;
}

void signals_deliver(struct recorder *recorder, struct task *task, const siginfo_t *info)
{
    struct access_record record = {.kind = RECORD_SIGNAL};
    struct access_signal *signal = &record.signal;
    *signal = (struct access_signal){.at = call_next_event(recorder, task),
                                     .tid = task->id,
                                     .signo = info->si_signo,
                                     .code = info->si_code,
                                     .disposition = disposition_of(task, info->si_signo),
                                     .has_addr = info->si_code > 0 && is_fault(info->si_signo),
                                     .has_sender = info->si_code == SI_USER ||
                                                   info->si_code == SI_QUEUE ||
                                                   info->si_code == SI_TKILL};
    struct access_edge edge = {.kind = ACCESS_edge_kind_signal,
                               .to = {task->id, signal->at},
                               .sync = ACCESS_sync_signal,
                               .object.signal = signal->signo};
    const struct arming *arming =
        info->si_code == SI_TIMER ? find_arming(task->process, info->si_timerid) : NULL;
    if (signal->has_addr)
        signal->addr = (uintptr_t)info->si_addr;
    if (signal->has_sender) {
        signal->sender_pid = task_id_of(recorder, info->si_pid);
        signal->has_sender_tid = claim_send(recorder, task, signal, &edge.from);
        signal->sender_tid = signal->has_sender_tid ? edge.from.tid : 0;
    }
    if (arming)
        edge.from = arming->entry;
    if (arming || signal->has_sender_tid)
        call_write_edge(recorder, edge);
    access_output_write(&recorder->output, &record);
}
