/* Threads and processes, from their creation through exec to their exit. */
#include "tools/access/record/recorder.h"

#include <linux/sched.h>
#include <string.h>

enum {
    PID_LIMIT = 1 << 22 /* the kernel's, so adding it makes an id that no task has */
};

struct task *task_find(const struct recorder *recorder, pid_t tid)
{
    return tsdlc_map_get(&recorder->tasks, &tid, sizeof tid);
}

int32_t task_id_of(const struct recorder *recorder, pid_t tid)
{
    const struct task *task = task_find(recorder, tid);
    return task ? task->id : tid;
}

struct task *task_add(struct recorder *recorder, pid_t tid)
{
    void **known = tsdlc_map_at(&recorder->arena, &recorder->tasks, &tid, sizeof tid);
    struct task *task = TSDLC_NEW(&recorder->arena, struct task), *earlier = *known;
    task->tid = tid;
    task->id = earlier ? (int32_t)((uint32_t)earlier->id + PID_LIMIT) : tid;
    *LIST_ADD(recorder->live) = *known = task;
    return task;
}

void task_adopt(struct recorder *recorder, struct task *task, struct task *parent)
{
    uint64_t flags = parent ? parent->call.flags : 0;
    struct access_owner own = {task->id, 0};
    if (flags & CLONE_THREAD) {
        task->process = parent->process;
    } else {
        task->process = TSDLC_NEW(&recorder->arena, struct process);
        task->process->pid = task->tid;
        task->process->id = task->id;
    }
    task->mm = flags & CLONE_VM ? parent->mm : own;
    if (flags & CLONE_FILES)
        (task->files = parent->files)->user_count++;
    else
        task->files = files_copy(parent ? parent->files : NULL, own);
    if (!parent)
        return;
    parent->call.child = task;
    task->creation = (struct access_moment){parent->id, parent->call.record.pre};
    task->awaits_first_event = true;
}

static void describe_program(struct recorder *recorder, struct task *leader, struct call *call)
{
    struct access_program *program = &call->record.program;
    struct access_argument *argv = NULL;
    size_t len_bytes = 0;
    char *words = tracee_read_proc(leader, "cmdline", &len_bytes);
    for (size_t at = 0; at < len_bytes; at += strlen(words + at) + 1)
        TSDLC_APPEND(&call->arena, argv, program->argc)->text =
            tracee_text(&call->arena, words + at);
    free(words);
    program->argv = argv;
    program->cwd = tracee_text(&call->arena, paths_cwd(recorder, leader));
    call->record.has_program = true;
}

static struct access_owner after_exec(struct access_owner owner, int32_t caller)
{
    return (struct access_owner){caller, owner.creator == caller ? owner.generation + 1 : 0};
}

void task_exec(struct recorder *recorder, struct task *leader, struct task *caller)
{
    describe_program(recorder, leader, &caller->call);
    call_abandon(recorder, caller);
    leader->mm = after_exec(caller->mm, caller->id);
    struct file_table *files = files_copy(caller->files, after_exec(caller->files->id, caller->id));
    files_release(leader->files);
    leader->files = files;
    if (caller != leader) {
        call_abandon(recorder, leader);
        task_retire(recorder, caller);
    }
    files_after_exec(recorder, leader);
    recorder->has_started = true;
}

void task_retire(struct recorder *recorder, struct task *task)
{
    call_abandon(recorder, task);
    free(task->call.accesses.items);
    free(task->call.extras.items);
    free(task->cwd);
    files_release(task->files);
    if (task->process && task->process->pid == task->tid) /* the leader is the last to go */
        free(task->process->armings.items);
    task->is_dead = true;
    task->stop = 0;
    for (size_t i = 0; i < recorder->live.count; i++)
        if (recorder->live.items[i] == task)
            recorder->live.items[i] = recorder->live.items[--recorder->live.count];
}

static void touch_lifetime(struct call *call, uint8_t op, uint8_t kind, int32_t id)
{
    call_touch(call, ACCESS_resource_lifetime, op)->on.lifetime =
        (struct access_lifetime){kind, id, 0};
}

static uint64_t clone_flags(const struct task *task)
{
    const struct call_rule *rule = task->call.rule;
    uint64_t flags = rule->subject ? call_argument(&task->call, rule->subject) : 0;
    if (rule->detail == DETAIL_STRUCT && !tracee_read(task, flags, &flags, sizeof flags))
        return 0;
    return rule->detail == DETAIL_VFORK ? CLONE_VM : flags;
}

void task_describe(struct task *task)
{
    struct call *call = &task->call;
    if (call->rule->effect == EFFECT_CLONE)
        call->flags = clone_flags(task);
    else if (call->rule->effect == EFFECT_EXEC)
        touch_lifetime(call, ACCESS_op_exec, ACCESS_task_process, task->process->id);
    else if (call->rule->effect == EFFECT_EXIT_THREAD)
        touch_lifetime(call, ACCESS_op_exit, ACCESS_task_thread, task->id);
    else if (call->rule->effect == EFFECT_EXIT_PROCESS)
        touch_lifetime(call, ACCESS_op_exit, ACCESS_task_process, task->process->id);
}

static void note_wait(struct recorder *recorder, struct task *task, pid_t pid)
{
    const struct task *child = task_find(recorder, pid);
    touch_lifetime(&task->call, ACCESS_op_wait, ACCESS_task_process, child ? child->id : pid);
    if (child && child->is_dead && child->process && child->process->last.tid)
        call_write_edge(recorder, (struct access_edge){.kind = ACCESS_edge_kind_child_exit,
                                                       .from = child->process->last,
                                                       .to = {task->id, task->call.record.post},
                                                       .sync = ACCESS_sync_process,
                                                       .object.process = child->id});
}

void task_return(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    pid_t result = (pid_t)call->record.result;
    siginfo_t info;
    if (call->rule->effect == EFFECT_CLONE && result > 0)
        touch_lifetime(call, ACCESS_op_create,
                       call->flags & CLONE_THREAD ? ACCESS_task_thread : ACCESS_task_process,
                       call->child ? call->child->id : result);
    else if (call->rule->effect == EFFECT_WAIT4 && result > 0)
        note_wait(recorder, task, result);
    else if (call->rule->effect == EFFECT_WAITID && result == 0 &&
             tracee_read(task, call_argument(call, A2), &info, sizeof info) && info.si_pid > 0)
        note_wait(recorder, task, info.si_pid);
}
