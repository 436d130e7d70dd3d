#include "tools/access/conflict.h"
#include "tools/access/record/recorder.h"
#include "tools/cli/mapping.h"

#include <linux/futex.h>

/* A word in a shared mapping is the same futex at whatever address a process has it. The kernel
 * backs anonymous shared memory with a file too. */
static void find_shared(const struct task *task, struct access_futex *futex)
{
    struct cli_mapping mapping;
    if (cli_find_mapping(tracee_proc(task, "maps", -1), futex->offset, &mapping) &&
        mapping.is_shared)
        *futex = (struct access_futex){.home = ACCESS_home_file,
                                       .in.file = {mapping.device, mapping.inode},
                                       .offset = mapping.offset_bytes};
}

static void touch_futex(struct task *task, uint8_t op, uint8_t where)
{
    struct call *call = &task->call;
    struct access_futex *futex = &call_touch(call, ACCESS_resource_futex, op)->on.futex;
    *futex = (struct access_futex){
        .home = ACCESS_home_mm, .in.mm = task->mm, .offset = call_argument(call, where)};
    if (!(call_int(call, A1) & FUTEX_PRIVATE_FLAG))
        find_shared(task, futex);
}

void futex_describe(struct task *task)
{
    enum {
        LOCK_PI2 = 13 /* not in older headers */
    };
    switch (call_int(&task->call, A1) & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
        touch_futex(task, ACCESS_op_wait, A0);
        break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        touch_futex(task, ACCESS_op_wake, A0);
        break;
    case FUTEX_LOCK_PI:
    case LOCK_PI2:
    case FUTEX_TRYLOCK_PI:
        touch_futex(task, ACCESS_op_lock, A0);
        break;
    case FUTEX_UNLOCK_PI:
        touch_futex(task, ACCESS_op_unlock, A0);
        break;
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_CMP_REQUEUE_PI:
        touch_futex(task, ACCESS_op_wake, A0);
        touch_futex(task, ACCESS_op_requeue_target, A4);
        break;
    case FUTEX_WAKE_OP:
        touch_futex(task, ACCESS_op_wake, A0);
        touch_futex(task, ACCESS_op_modify_wake, A4);
        break;
    default:
        break;
    }
}

static bool is_waiting(const struct call *call)
{
    return call->rule && call->rule->effect == EFFECT_FUTEX && call->accesses.count &&
           (call->accesses.items[0].op == ACCESS_op_wait ||
            call->accesses.items[0].op == ACCESS_op_lock);
}

/* The kernel does not say whom it wakes, so all waiters are marked and the latest mark stands. */
static void mark_waiters(struct recorder *recorder, const struct task *waker,
                         const struct access_touch *word, const struct access_touch *requeued_to)
{
    for (size_t i = 0; i < recorder->live.count; i++) {
        struct call *call = &recorder->live.items[i]->call;
        if (!is_waiting(call) || !access_conflict(&call->awaited, word))
            continue;
        call->is_woken = true;
        call->wake = (struct access_edge){.kind = requeued_to ? ACCESS_edge_kind_futex_requeue
                                                              : ACCESS_edge_kind_futex_wake,
                                          .from = {waker->id, waker->call.record.pre},
                                          .sync = ACCESS_sync_futex,
                                          .object.futex = word->on.futex};
        if (requeued_to)
            call->awaited.on.futex = requeued_to->on.futex;
    }
}

void futex_enter(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    const struct access_touch *words = call->accesses.items;
    bool has_two = call->accesses.count == 2;
    bool requeues = has_two && words[1].op == ACCESS_op_requeue_target;
    if (is_waiting(call))
        call->awaited = words[0];
    else if (call->accesses.count)
        mark_waiters(recorder, task, &words[0], requeues ? &words[1] : NULL);
    if (has_two && !requeues)
        mark_waiters(recorder, task, &words[1], NULL);
}

/* A join, or a wait for a robust mutex, waits while the word holds the other thread's id. */
static void find_exit(const struct recorder *recorder, struct call *call)
{
    const struct task *other = task_find(recorder, call_int(call, A2) & FUTEX_TID_MASK);
    const struct call_rule *rule = other ? other->call.rule : NULL;
    call->is_woken = other && (other->is_dead || (rule && (rule->effect == EFFECT_EXIT_THREAD ||
                                                           rule->effect == EFFECT_EXIT_PROCESS)));
    if (call->is_woken)
        call->wake = (struct access_edge){.kind = ACCESS_edge_kind_exit_join,
                                          .from = {other->id, other->last_event},
                                          .sync = ACCESS_sync_futex,
                                          .object.futex = call->awaited.on.futex};
}

void futex_return(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    if (!is_waiting(call) || call->record.result != 0)
        return;
    if (!call->is_woken)
        find_exit(recorder, call);
    call->wake.to = (struct access_moment){task->id, call->record.post};
    if (call->is_woken)
        call_write_edge(recorder, call->wake);
}
