#include "tools/access/record/recorder.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    ERESTART_RESTARTBLOCK = 516 /* the kernel's own, seen only by a tracer */
};

/* The data that one call moved, of which the first `wanted_bytes` are fetched. */
struct transfer {
    struct task *task;
    uint8_t op, *data;
    uint64_t len_bytes, wanted_bytes;
    bool is_unreadable;
};

static void touch_memory(struct task *task, uint8_t op, uint64_t start, uint64_t len_bytes)
{
    call_touch(&task->call, ACCESS_resource_memory, op)->on.memory =
        (struct access_memory){task->mm, {start, start + len_bytes}};
}

static void touch_pages(struct task *task, uint8_t op, uint64_t start, uint8_t length)
{
    uint64_t mask = (uint64_t)getpagesize() - 1;
    touch_memory(task, op, start, (call_argument(&task->call, length) + mask) & ~mask);
}

void mappings_return(struct task *task)
{
    const struct call *call = &task->call;
    uint64_t result = (uint64_t)call->record.result;
    if (call_failed(call))
        return;
    if (call->rule->effect == EFFECT_MMAP) {
        touch_pages(task, ACCESS_op_map, result, A1);
    } else if (call->rule->effect == EFFECT_MAPPING) {
        touch_pages(task, call->rule->op, call_argument(call, A0), A1);
    } else if (call->rule->effect == EFFECT_MREMAP) {
        touch_pages(task, ACCESS_op_unmap, call_argument(call, A0), A1);
        touch_pages(task, ACCESS_op_map, result, A2);
    }
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void move_flat(struct transfer *transfer, uint64_t address, uint64_t len_bytes)
{
    if (!len_bytes)
        return;
    touch_memory(transfer->task, transfer->op, address, len_bytes);
    if (transfer->len_bytes < transfer->wanted_bytes)
        transfer->is_unreadable |=
            !tracee_read(transfer->task, address, transfer->data + transfer->len_bytes,
                         (size_t)least(len_bytes, transfer->wanted_bytes - transfer->len_bytes));
    transfer->len_bytes += len_bytes;
}

static void move_vector(struct transfer *transfer, uint64_t address, uint64_t count,
                        uint64_t len_bytes)
{
    struct iovec parts[IOV_MAX];
    if (count > IOV_MAX ||
        !tracee_read(transfer->task, address, parts, (size_t)count * sizeof *parts)) {
        transfer->is_unreadable = true;
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t part_bytes = least(parts[i].iov_len, len_bytes);
        move_flat(transfer, (uintptr_t)parts[i].iov_base, part_bytes);
        len_bytes -= part_bytes;
    }
}

/* With `len_bytes` NULL, the length follows the message, as in a struct mmsghdr. */
static void move_message(struct transfer *transfer, uint64_t address, const uint64_t *len_bytes)
{
    struct mmsghdr message;
    if (tracee_read(transfer->task, address, &message,
                    len_bytes ? sizeof message.msg_hdr : sizeof message))
        move_vector(transfer, (uintptr_t)message.msg_hdr.msg_iov, message.msg_hdr.msg_iovlen,
                    len_bytes ? *len_bytes : message.msg_len);
    else
        transfer->is_unreadable = true;
}

static void move_buffers(struct transfer *transfer, const struct call *call)
{
    uint64_t address = call_argument(call, A1), result = (uint64_t)call->record.result;
    if (call->rule->buffer == BUFFER_FLAT)
        move_flat(transfer, address, least(result, call_argument(call, A2)));
    else if (call->rule->buffer == BUFFER_VECTOR)
        move_vector(transfer, address, call_argument(call, A2), result);
    else if (call->rule->buffer == BUFFER_MESSAGE)
        move_message(transfer, address, &result);
    else
        for (uint64_t i = 0; i < result; i++)
            move_message(transfer, address + i * sizeof(struct mmsghdr), NULL);
}

static bool fills_outputs(const struct call *call)
{
    const struct call_rule *rule = call->rule;
    if (rule->effect != EFFECT_SLEEP)
        return !call_failed(call);
    return (call->record.result == -EINTR || call->record.result == -ERESTART_RESTARTBLOCK) &&
           !(rule->subject && (call_int(call, rule->subject) & TIMER_ABSTIME));
}

static void move_times(struct transfer *transfer, const struct call *call)
{
    const struct call_rule *rule = call->rule;
    if (rule->effect == EFFECT_CLOCK || rule->effect == EFFECT_ALARM)
        for (; transfer->len_bytes < sizeof call->record.result; transfer->len_bytes++)
            transfer->data[transfer->len_bytes] =
                (uint8_t)((uint64_t)call->record.result >> 8 * transfer->len_bytes);
    for (size_t i = 0; i < COUNT_OF(rule->outputs) && rule->outputs[i].address; i++)
        if (call_argument(call, rule->outputs[i].address))
            move_flat(transfer, call_argument(call, rule->outputs[i].address),
                      rule->outputs[i].size_bytes);
}

void buffers_return(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    struct access_syscall *record = &task->call.record;
    struct transfer transfer = {task, ACCESS_op_syscall_write, recorder->data,
                                0,    DIGEST_CAP_BYTES,        false};
    uint8_t use = call->rule->operands[0].use;
    bool is_write = use == OPERAND_WRITE || use == OPERAND_WRITE_AT;
    if (is_write) {
        bool is_output = call_int(call, A0) == STDOUT_FILENO || call_int(call, A0) == STDERR_FILENO;
        transfer.op = ACCESS_op_syscall_read;
        transfer.wanted_bytes = recorder->wants_output_bytes && is_output ? OUT_BYTES_CAP : 0;
    }
    if (call->rule->buffer && record->result > 0)
        move_buffers(&transfer, call);
    else if (!call->rule->buffer && fills_outputs(call))
        move_times(&transfer, call);
    uint32_t fetched_bytes = (uint32_t)least(transfer.len_bytes, transfer.wanted_bytes);
    if (!fetched_bytes || transfer.is_unreadable)
        return;
    if (is_write) {
        record->has_out_bytes = true;
        record->out_bytes = transfer.data;
        record->out_len = fetched_bytes;
    } else {
        record->has_returned = true;
        record->returned = (struct access_returned){
            transfer.len_bytes, access_digest(DIGEST_SEED, transfer.data, fetched_bytes),
            transfer.len_bytes > DIGEST_CAP_BYTES};
    }
}
