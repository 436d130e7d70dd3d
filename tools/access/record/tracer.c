/* Waits for the traced tasks to stop, and sends them on. */
#include "tools/access/conflict.h"
#include "tools/access/record/recorder.h"
#include "tools/access/store/ctf.h"
#include "tools/cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Waking a sleeping core costs far more than a stop, and the next stop is seldom far off. */
    POLL_NS = 100 * 1000,
    ASLEEP_CHECK_NS = 30 * 1000,
    SETTLE_LIMIT_NS = 200 * 1000 * 1000,
    LINGER_STEP_US = 200,
    LONE_STREAK = 4,
    DEATH_CHECK_ROUNDS = 16,
    SYSCALL_STOP = SIGTRAP | 0x80
};

struct tracer {
    struct recorder *recorder;
    LIST_OF(struct task *) stopped;
    size_t unadopted_count;
    const struct task *last_resumed;
    uint64_t streak; /* of its stops, with no other task's between */

    bool chooses_cores; /* the command sets affinities itself */
};

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Waits for one task, or for any if `tid` is 0. Gives the task's id; 0 for none yet; -1 for none.
 */
static pid_t wait_for(pid_t tid, int options, siginfo_t *info)
{
    info->si_pid = 0;
    if (waitid(tid ? P_PID : P_ALL, (id_t)tid, info, options | __WALL) != 0)
        return errno == EINTR ? 0 : -1;
    return info->si_pid;
}

static struct task *live_task(struct tracer *tracer, pid_t tid)
{
    struct task *task = task_find(tracer->recorder, tid);
    if (task && !task->is_dead)
        return task;
    tracer->unadopted_count++;
    return task_add(tracer->recorder, tid);
}

static void adopt(struct tracer *tracer, struct task *task, struct task *parent)
{
    if (task->process)
        return;
    tracer->unadopted_count--;
    task_adopt(tracer->recorder, task, parent);
    if (task->stop)
        *LIST_ADD(tracer->stopped) = task;
}

static void let_go(const struct task *task, int signo)
{
    ptrace(task->call.rule ? PTRACE_SYSCALL : PTRACE_CONT, task->tid, NULL,
           (void *)(intptr_t)signo);
}

/* The kernel would wake the task on an idle core, which costs several times the stop itself. To
 * prevent that, the task is confined to our core for the instant of waking. It is not pinned: it
 * can move as soon as it runs, and each call that would show its cores waits until they are back.
 */
static bool let_go_here(const struct task *task, int signo)
{
    cpu_set_t allowed, here;
    int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(task->tid, sizeof allowed, &allowed) != 0 ||
        !CPU_ISSET((size_t)core, &allowed))
        return false;
    CPU_ZERO(&here);
    CPU_SET((size_t)core, &here);
    sched_setaffinity(task->tid, sizeof here, &here);
    let_go(task, signo);
    sched_setaffinity(task->tid, sizeof allowed, &allowed);
    return true;
}

/* Tasks that run side by side are left to the scheduler, so that their races stay. */
static void resume(struct tracer *tracer, const struct task *task, int signo)
{
    uint8_t effect = task->call.rule ? task->call.rule->effect : 0;
    tracer->chooses_cores |= effect == EFFECT_SET_AFFINITY;
    bool would_show = tracer->chooses_cores || task->may_see_affinity ||
                      effect == EFFECT_GET_AFFINITY || effect == EFFECT_CLONE;
    tracer->streak = task == tracer->last_resumed ? tracer->streak + 1 : 0;
    tracer->last_resumed = task;
    if (tracer->streak < LONE_STREAK || would_show || !let_go_here(task, signo))
        let_go(task, signo);
}

static bool read_syscall(const struct task *task, struct __ptrace_syscall_info *info)
{
    return ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, (void *)sizeof *info, info) > 0;
}

static void on_return(struct tracer *tracer, struct task *task)
{
    struct __ptrace_syscall_info info;
    task->stop = 0;
    if (task->call.rule && read_syscall(task, &info) && info.op == PTRACE_SYSCALL_INFO_EXIT)
        call_return(tracer->recorder, task, info.exit.rval);
    resume(tracer, task, 0);
}

static bool is_runnable(const struct task *task)
{
    char *status = tracee_read_proc(task, "stat", NULL);
    const char *name_end = status ? strrchr(status, ')') : NULL;
    bool answer = name_end && name_end[1] && name_end[2] && strchr("RDt", name_end[2]);
    free(status);
    return answer;
}

/* Gives the task time to return from its call, unless it has gone to sleep there. */
static bool settle(struct tracer *tracer, struct task *task)
{
    siginfo_t info;
    for (uint64_t start = now_ns(); !task->stop; sched_yield()) {
        if (wait_for(task->tid, WSTOPPED | WNOHANG, &info) > 0) {
            task->stop = info.si_status;
            *LIST_ADD(tracer->stopped) = task;
            break;
        }
        uint64_t waited_ns = now_ns() - start;
        if (waited_ns > SETTLE_LIMIT_NS || (waited_ns > ASLEEP_CHECK_NS && !is_runnable(task)))
            break;
    }
    task->call.is_asleep = true;
    if (task->stop != SYSCALL_STOP)
        return false;
    on_return(tracer, task);
    return true;
}

static bool order_matters(const struct access_touch *a, const struct access_touch *b)
{
    if (a->resource == ACCESS_resource_futex || a->resource == ACCESS_resource_lifetime ||
        (a->resource == ACCESS_resource_channel && (a->op != b->op || a->op == ACCESS_op_close)))
        return false;
    return access_conflict(a, b);
}

static const struct access_touch *nth_touch(const struct call *call, size_t index)
{
    return index < call->accesses.count ? &call->accesses.items[index]
                                        : &call->extras.items[index - call->accesses.count];
}

static bool calls_race(const struct call *a, const struct call *b)
{
    for (size_t i = 0; i < a->accesses.count + a->extras.count; i++)
        for (size_t j = 0; j < b->accesses.count + b->extras.count; j++)
            if (order_matters(nth_touch(a, i), nth_touch(b, j)))
                return true;
    return false;
}

/* Of two conflicting calls that ran at once, nobody could tell which the kernel took first. So a
 * call waits for those that it conflicts with. True if one returned. */
static bool settle_rivals(struct tracer *tracer, const struct task *task)
{
    bool has_changed = false;
    for (size_t i = 0; i < tracer->recorder->live.count; i++) {
        struct task *other = tracer->recorder->live.items[i];
        if (other != task && other->call.rule && !other->call.is_asleep &&
            calls_race(&task->call, &other->call))
            has_changed |= settle(tracer, other);
    }
    return has_changed;
}

static void on_entry(struct tracer *tracer, struct task *task)
{
    struct recorder *recorder = tracer->recorder;
    struct __ptrace_syscall_info info;
    if (!read_syscall(task, &info))
        return;
    call_abandon(recorder, task);
    if (info.arch != call_architecture && !recorder->is_blind) {
        cli_warning("process %d runs 32-bit code, whose calls are not recorded, so the trace is "
                    "incomplete",
                    task->tid);
        recorder->is_blind = true;
    }
    if (info.arch != call_architecture || info.seccomp.nr >= CALL_NUMBER_LIMIT ||
        !call_rules[info.seccomp.nr].name)
        return;
    do
        call_describe(recorder, task, &call_rules[info.seccomp.nr], info.seccomp.args);
    while (settle_rivals(tracer, task));
    call_enter(recorder, task);
}

static pid_t event_tid(const struct task *task)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, task->tid, NULL, &message);
    return (pid_t)message;
}

static void on_clone(struct tracer *tracer, struct task *task)
{
    pid_t tid = event_tid(task);
    /* A child that was killed at once may be gone already. */
    if (tid && wait_for(tid, WEXITED | WNOHANG | WNOWAIT, &(siginfo_t){0}) >= 0)
        adopt(tracer, live_task(tracer, tid), task->call.rule ? task : NULL);
}

static void on_exec(struct tracer *tracer, struct task *task)
{
    struct task *caller = task_find(tracer->recorder, event_tid(task));
    task_exec(tracer->recorder, task, caller && !caller->is_dead ? caller : task);
}

static void on_signal(struct tracer *tracer, struct task *task, int signo)
{
    siginfo_t info = {.si_signo = signo};
    ptrace(PTRACE_GETSIGINFO, task->tid, NULL, &info);
    signals_deliver(tracer->recorder, task, &info);
}

/* Job control: the task is to stay stopped. */
static bool keep_stopped(pid_t tid, int stop)
{
    bool is_group_stop = stop >> 8 == PTRACE_EVENT_STOP && (stop & 0xff) != SIGTRAP;
    if (is_group_stop)
        ptrace(PTRACE_LISTEN, tid, NULL, NULL);
    return is_group_stop;
}

static void on_stop(struct tracer *tracer, struct task *task)
{
    int stop = task->stop, event = stop >> 8;
    if (stop == SYSCALL_STOP) {
        on_return(tracer, task);
        return;
    }
    task->stop = 0;
    if (keep_stopped(task->tid, stop))
        return;
    if (event == PTRACE_EVENT_SECCOMP)
        on_entry(tracer, task);
    else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK ||
             event == PTRACE_EVENT_CLONE)
        on_clone(tracer, task);
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(tracer, task);
    else if (!event)
        on_signal(tracer, task, stop);
    resume(tracer, task, event ? 0 : stop);
}

/* A new task is held until its parent says how it was made, unless the parent has died. */
static void adopt_orphans(struct tracer *tracer)
{
    const struct recorder *recorder = tracer->recorder;
    for (size_t i = 0; i < recorder->live.count; i++) {
        const struct call *call = &recorder->live.items[i]->call;
        if (call->rule && call->rule->effect == EFFECT_CLONE && !call->child)
            return;
    }
    for (size_t i = 0; i < recorder->live.count; i++)
        adopt(tracer, recorder->live.items[i], NULL);
}

/* Takes all the stops that are ready before it serves any, so that no task starves. */
static bool serve_stops(struct tracer *tracer)
{
    siginfo_t info;
    while (wait_for(0, WSTOPPED | WNOHANG, &info) > 0) {
        struct task *task = live_task(tracer, info.si_pid);
        task->stop = info.si_status;
        *LIST_ADD(tracer->stopped) = task;
        if (tracer->recorder->live.count == 1)
            break;
    }
    if (tracer->unadopted_count)
        adopt_orphans(tracer);
    bool has_served = tracer->stopped.count > 0;
    for (size_t i = 0; i < tracer->stopped.count; i++)
        if (tracer->stopped.items[i]->stop && tracer->stopped.items[i]->process)
            on_stop(tracer, tracer->stopped.items[i]);
    tracer->stopped.count = 0;
    return has_served;
}

static bool is_exit(const siginfo_t *info)
{
    return info->si_code == CLD_EXITED || info->si_code == CLD_KILLED ||
           info->si_code == CLD_DUMPED;
}

static void reap(struct tracer *tracer, pid_t tid)
{
    struct task *task = task_find(tracer->recorder, tid);
    wait_for(tid, WEXITED | WNOHANG, &(siginfo_t){0});
    if (task && !task->is_dead) {
        tracer->unadopted_count -= !task->process;
        task_retire(tracer->recorder, task);
    }
}

/* Gives what the command left running some time to end. */
static void linger(struct tracer *tracer)
{
    const struct recorder *recorder = tracer->recorder;
    siginfo_t info;
    for (uint64_t start = now_ns(), last_stop = start;
         recorder->live.count && (now_ns() - start) / 1000000000 < recorder->linger_seconds;) {
        if (serve_stops(tracer))
            last_stop = now_ns();
        else if (now_ns() - last_stop > POLL_NS)
            usleep(LINGER_STEP_US);
        for (size_t i = recorder->live.count; i-- > 0;)
            if (wait_for(recorder->live.items[i]->tid, WEXITED | WNOHANG | WNOWAIT, &info) > 0 &&
                is_exit(&info))
                reap(tracer, info.si_pid);
    }
}

static int by_id(const void *left, const void *right)
{
    return COMPARE((*(struct task *const *)left)->id, (*(struct task *const *)right)->id);
}

static void finish_trace(struct recorder *recorder)
{
    struct access_output *output = &recorder->output;
    LIST_SORT(recorder->live, by_id);
    for (size_t i = 0; i < recorder->live.count; i++)
        call_abandon(recorder, recorder->live.items[i]);
    if (recorder->live.count && !output->is_capped)
        cli_warning(
            "the command left processes running, so the trace is incomplete (see --linger)");
    else if (!recorder->is_blind)
        access_output_write(
            output, &(struct access_record){RECORD_END,
                                            .end = {recorder->event_count, output->record_count}});
    access_ctf_finish(output->ctf, recorder->has_started);

    /* Whoever reads the command's errors to their end must not wait for us too. */
    dup2(STDOUT_FILENO, STDERR_FILENO);
}

/* Returns when the command has ended, or the trace has reached its cap. */
static void record_stops(struct tracer *tracer, struct task *root)
{
    const struct recorder *recorder = tracer->recorder;
    siginfo_t info;
    for (uint64_t last_stop = 0, round = 0;
         !(recorder->output.is_capped && recorder->has_started);) {
        if (serve_stops(tracer)) {
            last_stop = now_ns();
            if (++round % DEATH_CHECK_ROUNDS)
                continue;
        }
        bool polls = now_ns() - last_stop < POLL_NS;
        pid_t tid = wait_for(0, WEXITED | WSTOPPED | WNOWAIT | (polls ? WNOHANG : 0), &info);
        if (tid == 0) {
            sched_yield();
        } else if (tid < 0 || (tid == root->tid && is_exit(&info))) {
            task_retire(tracer->recorder, root);
            linger(tracer);
            return;
        } else if (is_exit(&info)) {
            reap(tracer, tid);
        }
    }
}

static void pass_on(pid_t tid, int stop)
{
    intptr_t signo = stop >> 8 || stop == SYSCALL_STOP ? 0 : stop;
    if (!keep_stopped(tid, stop))
        ptrace(PTRACE_CONT, tid, NULL, (void *)signo);
}

/* The filter outlives the recording, and its calls fail without a tracer: so we stay to the end. */
static void stand_by(const struct recorder *recorder)
{
    siginfo_t info;
    for (size_t i = 0; i < recorder->live.count; i++)
        if (recorder->live.items[i]->stop)
            pass_on(recorder->live.items[i]->tid, recorder->live.items[i]->stop);
    for (pid_t tid; (tid = wait_for(0, WEXITED | WSTOPPED, &info)) >= 0;)
        if (tid && !is_exit(&info))
            pass_on(tid, info.si_status);
}

/* The command's parent hears of its death only once we have reaped it, which stand_by does. That is
 * how the trace is complete by the time that the command is seen to end. */
void tracer_run(struct recorder *recorder, pid_t root)
{
    struct tracer tracer = {.recorder = recorder};
    struct task *task = live_task(&tracer, root);
    adopt(&tracer, task, NULL);
    record_stops(&tracer, task);
    free(tracer.stopped.items);
    finish_trace(recorder);
    stand_by(recorder);
}
