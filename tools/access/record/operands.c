#include "tools/access/record/recorder.h"

#include <sys/mman.h>

struct access_touch *operand_slot(struct task *task, uint8_t op, int32_t fd,
                                  const struct file *file)
{
    struct access_touch *touch = call_touch(&task->call, ACCESS_resource_fd, op);
    touch->on.fd = (struct access_descriptor){.files = task->files->id, .fd = fd, .path = ""};
    touch->on.fd.has_open_file = file != NULL;
    if (file)
        touch->on.fd.open_file = file->id;
    return touch;
}

static struct access_range range_from(uint64_t start, uint64_t len_bytes)
{
    return (struct access_range){start, len_bytes > ~start ? UINT64_MAX : start + len_bytes};
}

static void use_regular(struct call *call, const struct file *file, uint8_t use, uint8_t op)
{
    bool has_offset = use == OPERAND_READ_AT || use == OPERAND_WRITE_AT;
    bool is_vector = call->rule->buffer == BUFFER_VECTOR;
    uint64_t offset = call_argument(call, A3);
    bool at_cursor = use == OPERAND_READ || use == OPERAND_WRITE ||
                     (has_offset && is_vector && (int64_t)offset < 0);
    if (at_cursor)
        call_touch(call, ACCESS_resource_open_file, op)->on.open_file = file->id;
    struct access_contents *contents =
        &call_touch(call, ACCESS_resource_file_contents, op)->on.file_contents;
    contents->inode = file->inode;
    contents->has_range = has_offset && !at_cursor;
    if (contents->has_range)
        contents->range = range_from(offset, is_vector ? 0 : call_argument(call, A2));
}

static void use_data(struct call *call, const struct file *file, uint8_t use)
{
    bool reads = use == OPERAND_READ || use == OPERAND_READ_AT || use == OPERAND_READ_ANYWHERE;
    uint8_t op = reads                     ? ACCESS_op_read
                 : use == OPERAND_SHUTDOWN ? ACCESS_op_shutdown
                                           : ACCESS_op_write;
    if (file->kind == FILE_REGULAR && use == OPERAND_SEEK)
        call_touch(call, ACCESS_resource_open_file, ACCESS_op_seek)->on.open_file = file->id;
    else if (file->kind == FILE_REGULAR && use != OPERAND_SHUTDOWN)
        use_regular(call, file, use, op);
    else if (file->kind == FILE_CHANNEL && use != OPERAND_SEEK && use != OPERAND_RESIZE)
        call_touch(call, ACCESS_resource_channel, op)->on.channel = file->channel;
    else if (file->kind == FILE_TIMER && use == OPERAND_READ)
        call_touch(call, ACCESS_resource_timer, op)->on.timer =
            (struct access_timer){.kind = ACCESS_timer_kind_fd, .open_file = file->id};
}

static const struct file *use_operand(struct recorder *recorder, struct task *task, uint8_t use,
                                      int32_t fd)
{
    if (fd < 0)
        return NULL;
    const struct file *file = files_get(recorder, task, fd);
    operand_slot(task, ACCESS_op_use, fd, file);
    if (file && use != OPERAND_USE)
        use_data(&task->call, file, use);
    return file;
}

/* Loads and stores cannot be seen, so the mapping itself counts as them. */
static void use_mapped(struct recorder *recorder, struct task *task)
{
    struct call *call = &task->call;
    const struct file *file = use_operand(recorder, task, OPERAND_USE, call_int(call, A4));
    if (!file || file->kind != FILE_REGULAR)
        return;
    bool writes = (call_int(call, A2) & PROT_WRITE) && (call_int(call, A3) & MAP_SHARED);
    call_extra(call, ACCESS_resource_file_contents, writes ? ACCESS_op_write : ACCESS_op_read)
        ->on.file_contents = (struct access_contents){
        file->inode, true, range_from(call_argument(call, A5), call_argument(call, A1))};
}

void operands_describe(struct recorder *recorder, struct task *task)
{
    const struct call *call = &task->call;
    const struct operand_rule *operands = call->rule->operands;
    for (size_t i = 0; i < COUNT_OF(call->rule->operands) && operands[i].use; i++)
        use_operand(recorder, task, operands[i].use, call_int(call, operands[i].fd));
    if (call->rule->effect == EFFECT_MMAP && !(call_int(call, A3) & MAP_ANONYMOUS))
        use_mapped(recorder, task);
}

void operands_return(struct task *task)
{
    struct call *call = &task->call;
    for (size_t i = 0; i < call->accesses.count && call->record.result > 0; i++) {
        struct access_touch *touch = &call->accesses.items[i];
        struct access_contents *contents = &touch->on.file_contents;
        if (touch->resource == ACCESS_resource_file_contents && contents->has_range)
            contents->range = range_from(contents->range.start, (uint64_t)call->record.result);
    }
}
