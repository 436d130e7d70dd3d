#include "tools/access/record/recorder.h"

#include <string.h>

static struct access_touch *cleared(struct access_touch *touch, uint8_t resource, uint8_t op)
{
    memset(touch, 0, sizeof *touch);
    touch->resource = resource;
    touch->op = op;
    return touch;
}

struct access_touch *call_touch(struct call *call, uint8_t resource, uint8_t op)
{
    return cleared(LIST_ADD(call->accesses), resource, op);
}

struct access_touch *call_extra(struct call *call, uint8_t resource, uint8_t op)
{
    return cleared(LIST_ADD(call->extras), resource, op);
}

void call_write_edge(struct recorder *recorder, struct access_edge edge)
{
    if (edge.from.at < edge.to.at)
        access_output_write(&recorder->output, &(struct access_record){RECORD_EDGE, .edge = edge});
}

uint64_t call_next_event(struct recorder *recorder, struct task *task)
{
    task->last_event = recorder->event_count++;
    task->process->last = (struct access_moment){task->id, task->last_event};
    if (task->awaits_first_event)
        call_write_edge(recorder, (struct access_edge){.kind = ACCESS_edge_kind_create,
                                                       .from = task->creation,
                                                       .to = task->process->last,
                                                       .sync = ACCESS_sync_thread,
                                                       .object.thread = task->id});
    task->awaits_first_event = false;
    return task->last_event;
}

static void reset(struct call *call)
{
    tsdlc_arena_free(&call->arena);
    *call = (struct call){.accesses = call->accesses, .extras = call->extras};
    call->accesses.count = call->extras.count = 0;
}

void call_describe(struct recorder *recorder, struct task *task, const struct call_rule *rule,
                   const uint64_t *args)
{
    struct call *call = &task->call;
    reset(call);
    call->rule = rule;
    memcpy(call->args, args, rule->argument_count * sizeof *args);
    operands_describe(recorder, task);
    slots_describe(recorder, task);
    paths_describe(recorder, task);
    if (rule->effect == EFFECT_FUTEX)
        futex_describe(task);
    signals_describe(recorder, task);
    task_describe(task);
}

void call_enter(struct recorder *recorder, struct task *task)
{
    struct access_syscall *record = &task->call.record;
    record->pre = call_next_event(recorder, task);
    record->tid = task->id;
    record->pid = task->process->id;
    record->nth = ++task->call_count;
    record->sysno = task->call.rule->name;
    slots_enter(task);
    if (task->call.rule->effect == EFFECT_FUTEX)
        futex_enter(recorder, task);
    signals_enter(recorder, task);
}

static void write_call(struct recorder *recorder, struct call *call)
{
    struct access_record record = {RECORD_SYSCALL, .syscall = call->record};
    record.syscall.args = call->args;
    record.syscall.accesses = call->accesses.items;
    record.syscall.access_count = (uint32_t)call->accesses.count;
    record.syscall.extras = call->extras.items;
    record.syscall.extra_count = (uint32_t)call->extras.count;
    access_output_write(&recorder->output, &record);
    reset(call);
}

void call_return(struct recorder *recorder, struct task *task, int64_t result)
{
    struct access_syscall *record = &task->call.record;
    record->has_post = record->has_result = true;
    record->post = call_next_event(recorder, task);
    record->result = result;
    operands_return(task);
    paths_return(recorder, task);
    slots_return(recorder, task);
    futex_return(recorder, task);
    mappings_return(task);
    signals_return(recorder, task);
    task_return(recorder, task);
    buffers_return(recorder, task);
    write_call(recorder, &task->call);
}

void call_abandon(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    if (!call->rule)
        return;
    uint8_t effect = call->rule->effect;
    if (effect != EFFECT_EXEC && effect != EFFECT_EXIT_THREAD && effect != EFFECT_EXIT_PROCESS)
        call->accesses.count = call->extras.count = 0;
    write_call(recorder, call);
}
