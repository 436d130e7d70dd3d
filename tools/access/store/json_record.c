/* Each function here both reads and writes its type: see codec.h. Keys are in Hermit's order. */
#include "tools/access/store/json_record.h"

#include <inttypes.h>
#include <string.h>

#define NAMES(...)        \
    {                     \
        __VA_ARGS__, NULL \
    }

static void owner(struct codec *codec, const char *key, struct access_owner *value)
{
    codec_object(codec, key);
    codec_i32(codec, "creator", &value->creator);
    codec_u64(codec, "generation", &value->generation);
    codec_end(codec);
}

static void open_file(struct codec *codec, const char *key, struct access_open_file *value)
{
    codec_object(codec, key);
    codec_i32(codec, "creator", &value->creator);
    codec_u64(codec, "sequence", &value->sequence);
    codec_end(codec);
}

static void range(struct codec *codec, struct access_range *value)
{
    codec_object(codec, "range");
    codec_u64(codec, "start", &value->start);
    codec_u64(codec, "end", &value->end);
    codec_end(codec);
}

static void shared_object(struct codec *codec, struct access_futex *value)
{
    static const char *const homes[] = NAMES("Anonymous", "File", "OpenFile");
    uint8_t tag = (uint8_t)(value->home - ACCESS_home_anonymous);
    codec_object(codec, codec_variant(codec, "object", &tag, homes));
    if (codec->tree)
        value->home = (uint8_t)(tag + ACCESS_home_anonymous);
    if (value->home == ACCESS_home_anonymous) {
        owner(codec, "origin", &value->in.anonymous.origin);
        codec_u64(codec, "sequence", &value->in.anonymous.sequence);
    } else if (value->home == ACCESS_home_file) {
        codec_u64(codec, "device", &value->in.file.device);
        codec_u64(codec, "inode", &value->in.file.inode);
    } else {
        open_file(codec, "id", &value->in.open_file);
    }
    codec_end(codec);
    codec_end(codec);
}

static void futex(struct codec *codec, struct access_futex *value)
{
    static const char *const kinds[] = NAMES("Private", "Shared");
    uint8_t is_shared = value->home != ACCESS_home_mm;
    codec_object(codec, codec_variant(codec, "futex", &is_shared, kinds));
    if (is_shared)
        shared_object(codec, value);
    else
        owner(codec, "mm", &value->in.mm);
    codec_u64(codec, is_shared ? "offset" : "address", &value->offset);
    codec_end(codec);
    codec_end(codec);
}

static void descriptor(struct codec *codec, struct access_descriptor *value)
{
    if (codec->tree)
        value->path = "";
    codec_object(codec, "slot");
    owner(codec, "files", &value->files);
    codec_i32(codec, "fd", &value->fd);
    codec_end(codec);
    if (codec_nullable(codec, "open_file", &value->has_open_file))
        open_file(codec, "open_file", &value->open_file);
}

static void channel(struct codec *codec, struct access_channel *value)
{
    static const char *const ids[] = NAMES("pair", "inode");
    open_file(codec, "open_file", &value->open_file);
    if (codec_nullable(codec, "id", &value->has_id)) {
        const char *key = codec_variant(codec, "id", &value->id, ids);
        if (value->id == ACCESS_channel_id_pair)
            open_file(codec, key, &value->pair);
        else
            codec_u64(codec, key, &value->inode);
        codec_end(codec);
    }
    codec_name(codec, "channel", &value->kind, access_channel_names);
}

static void timer(struct codec *codec, struct access_timer *value)
{
    static const char *const kinds[] = NAMES("posix", "interval", "fd");
    codec_object(codec, codec_variant(codec, "timer", &value->kind, kinds));
    if (value->kind == ACCESS_timer_kind_fd) {
        open_file(codec, "open_file", &value->open_file);
    } else {
        codec_i32(codec, "process", &value->process);
        codec_i32(codec, value->kind == ACCESS_timer_kind_posix ? "id" : "which", &value->id);
    }
    codec_end(codec);
    codec_end(codec);
}

static void lifetime(struct codec *codec, struct access_lifetime *value)
{
    static const char *const tasks[] = NAMES("thread", "process", "process_group");
    codec_i32(codec, codec_variant(codec, "target", &value->task, tasks), &value->id);
    codec_end(codec);
}

static bool has_operand(uint8_t op)
{
    return op == ACCESS_op_open || op == ACCESS_op_dup || op == ACCESS_op_signal;
}

static void operation(struct codec *codec, struct access_touch *value)
{
    bool is_object = codec->tree ? codec_is_object(codec, "op") : has_operand(value->op);
    if (is_object)
        codec_variant(codec, "op", &value->op, access_op_names);
    else
        codec_name(codec, "op", &value->op, access_op_names);
    const char *name = access_op_names[value->op], *place = is_object ? NULL : "op";
    if (!access_op_is_valid(value->resource, value->op))
        codec_fault(codec, place, "is \"%s\", which resource \"%s\" does not have", name,
                    access_resource_names[value->resource]);
    if (is_object != has_operand(value->op))
        codec_fault(codec, place, "must be written as %s for \"%s\"",
                    is_object ? "a string" : "an object", name);
    if (!is_object)
        return;
    codec_object(codec, name);
    if (value->op == ACCESS_op_dup)
        codec_i32(codec, "source", &value->on.fd.source);
    else if (value->op == ACCESS_op_signal)
        codec_i32(codec, "signo", &value->on.lifetime.signo);
    else if (codec_optional(codec, "path", &value->on.fd.has_path))
        codec_text(codec, "path", &value->on.fd.path);
    codec_end(codec);
    codec_end(codec);
}

static void touch(struct codec *codec, void *item)
{
    struct access_touch *value = item;
    codec_object(codec, NULL);
    codec_name(codec, "resource", &value->resource, access_resource_names);
    switch (value->resource) {
    case ACCESS_resource_fd:
        descriptor(codec, &value->on.fd);
        break;
    case ACCESS_resource_open_file:
        open_file(codec, "open_file", &value->on.open_file);
        break;
    case ACCESS_resource_file_contents:
        codec_u64(codec, "inode", &value->on.file_contents.inode);
        if (codec_nullable(codec, "range", &value->on.file_contents.has_range))
            range(codec, &value->on.file_contents.range);
        break;
    case ACCESS_resource_channel:
        channel(codec, &value->on.channel);
        break;
    case ACCESS_resource_futex:
        futex(codec, &value->on.futex);
        break;
    case ACCESS_resource_memory:
        owner(codec, "mm", &value->on.memory.mm);
        range(codec, &value->on.memory.range);
        break;
    case ACCESS_resource_timer:
        timer(codec, &value->on.timer);
        break;
    case ACCESS_resource_lifetime:
        lifetime(codec, &value->on.lifetime);
        break;
    default:
        codec_text(codec, "path", &value->on.entry.path);
    }
    operation(codec, value);
    codec_end(codec);
}

static void hermit_touch(struct codec *codec, void *item)
{
    touch(codec, item);
    if (((struct access_touch *)item)->resource == ACCESS_resource_entry)
        codec_fault(codec, NULL, "has the resource \"entry\", which belongs under 'tsdlc'");
}

static void argument(struct codec *codec, void *item)
{
    codec_text(codec, NULL, &((struct access_argument *)item)->text);
}

static void syscall_additions(struct codec *codec, struct access_syscall *value)
{
    if (!codec_optional(codec, "tsdlc", &(uint8_t){value->extra_count || value->has_program}))
        return;
    codec_object(codec, "tsdlc");
    value->extras = codec_list(codec, "accesses", value->extras, &value->extra_count,
                               sizeof *value->extras, touch);
    if (codec_optional(codec, "program", &value->has_program)) {
        struct access_program *program = &value->program;
        codec_object(codec, "program");
        codec_text(codec, "cwd", &program->cwd);
        program->argv = codec_list(codec, "argv", program->argv, &program->argc,
                                   sizeof *program->argv, argument);
        codec_end(codec);
    }
    codec_end(codec);
}

static void one_register(struct codec *codec, void *item)
{
    codec_u64(codec, NULL, item);
}

static void registers(struct codec *codec, struct access_syscall *value)
{
    uint32_t count = codec->tree ? 0 : ACCESS_ARG_COUNT;
    value->args = codec_list(codec, "args", value->args, &count, sizeof *value->args, one_register);
    if (count != ACCESS_ARG_COUNT)
        codec_fault(codec, "args", "must have exactly 6 numbers, not %" PRIu32, count);
}

static void system_call(struct codec *codec, struct access_syscall *value)
{
    codec_u64(codec, "pre", &value->pre);
    if (codec_nullable(codec, "post", &value->has_post))
        codec_u64(codec, "post", &value->post);
    codec_i32(codec, "tid", &value->tid);
    codec_i32(codec, "pid", &value->pid);
    codec_u64(codec, "nth", &value->nth);
    codec_text(codec, "sysno", &value->sysno);
    registers(codec, value);
    if (codec_nullable(codec, "result", &value->has_result))
        codec_i64(codec, "result", &value->result);
    value->accesses = codec_list(codec, "accesses", value->accesses, &value->access_count,
                                 sizeof *value->accesses, hermit_touch);
    if (codec_optional(codec, "returned", &value->has_returned)) {
        codec_object(codec, "returned");
        codec_u64(codec, "len", &value->returned.len);
        codec_u64(codec, "digest", &value->returned.digest);
        codec_bool(codec, "truncated", &value->returned.truncated);
        codec_end(codec);
    }
    if (codec_optional(codec, "out_bytes", &value->has_out_bytes))
        codec_hex(codec, "out_bytes", &value->out_bytes, &value->out_len);
    syscall_additions(codec, value);
}

static void header(struct codec *codec, struct access_header *value)
{
    codec_text(codec, "format", &value->format);
    codec_u32(codec, "version", &value->version);
    codec_u64(codec, "from", &value->from);
    if (codec_optional(codec, "tsdlc", &value->has_recorder)) {
        codec_object(codec, "tsdlc");
        codec_u32(codec, "version", &value->recorder);
        codec_end(codec);
    }
}

static void delivery(struct codec *codec, struct access_signal *value)
{
    static const char *const dispositions[] = NAMES("handler", "ignored", "default", "unknown");
    codec_u64(codec, "event", &value->at);
    codec_i32(codec, "tid", &value->tid);
    codec_i32(codec, "signo", &value->signo);
    codec_i32(codec, "code", &value->code);
    if (codec_nullable(codec, "addr", &value->has_addr))
        codec_u64(codec, "addr", &value->addr);
    if (codec_nullable(codec, "sender", &value->has_sender)) {
        codec_object(codec, "sender");
        codec_i32(codec, "pid", &value->sender_pid);
        if (codec_nullable(codec, "tid", &value->has_sender_tid))
            codec_i32(codec, "tid", &value->sender_tid);
        codec_end(codec);
    }
    codec_name(codec, "observed_disposition", &value->disposition, dispositions);
}

static void moment(struct codec *codec, const char *key, struct access_moment *value)
{
    codec_object(codec, key);
    codec_i32(codec, "tid", &value->tid);
    codec_u64(codec, "event", &value->at);
    codec_end(codec);
}

static void edge(struct codec *codec, struct access_edge *value)
{
    static const char *const kinds[] =
        NAMES("futex_wake", "futex_requeue", "create", "exit_join", "child_exit", "signal");
    static const char *const objects[] = NAMES("futex", "thread", "process", "signal");
    codec_name(codec, "edge", &value->kind, kinds);
    moment(codec, "from", &value->from);
    moment(codec, "to", &value->to);
    const char *key = codec_variant(codec, "object", &value->sync, objects);
    if (value->sync == ACCESS_sync_futex)
        futex(codec, &value->object.futex);
    else /* the other three are numbers, which share their place in the union */
        codec_i32(codec, key, &value->object.thread);
    codec_end(codec);
}

static void frame(struct codec *codec, void *item)
{
    struct access_frame *value = item;
    codec_object(codec, NULL);
    codec_u64(codec, "ip", &value->ip);
    if (codec_optional(codec, "function", &value->has_function))
        codec_text(codec, "function", &value->function);
    if (codec_optional(codec, "file", &value->has_file))
        codec_text(codec, "file", &value->file);
    if (codec_optional(codec, "line", &value->has_line))
        codec_u32(codec, "line", &value->line);
    codec_end(codec);
}

static void watch_hit(struct codec *codec, struct access_watch_hit *value)
{
    codec_u64(codec, "after", &value->after);
    codec_i32(codec, "tid", &value->tid);
    codec_u8(codec, "slot", &value->slot);
    codec_u64(codec, "addr", &value->addr);
    codec_u64(codec, "ip", &value->ip);
    value->stack =
        codec_list(codec, "stack", value->stack, &value->depth, sizeof *value->stack, frame);
}

static void any_record(struct codec *codec, struct access_record *value)
{
    static const char *const kinds[] =
        NAMES("header", "syscall", "signal", "edge", "watch_hit", "end");
    codec_start(codec);
    codec_object(codec, NULL);
    codec_name(codec, "kind", &value->kind, kinds);
    switch (value->kind) {
    case RECORD_HEADER:
        header(codec, &value->header);
        break;
    case RECORD_SYSCALL:
        system_call(codec, &value->syscall);
        break;
    case RECORD_SIGNAL:
        delivery(codec, &value->signal);
        break;
    case RECORD_EDGE:
        edge(codec, &value->edge);
        break;
    case RECORD_WATCH_HIT:
        watch_hit(codec, &value->watch_hit);
        break;
    default:
        codec_u64(codec, "events", &value->end.events);
        codec_u64(codec, "records", &value->end.records);
    }
    codec_end(codec);
}

void access_json_write(struct codec *codec, const struct access_record *record)
{
    struct access_record copy = *record;
    any_record(codec, &copy);
    *LIST_ADD(codec->text) = '\n';
}

const char *access_json_read(struct codec *codec, struct access_record *record)
{
    if (setjmp(codec->on_fault))
        return codec->problem;
    memset(record, 0, sizeof *record);
    any_record(codec, record);
    return NULL;
}
