#include "tools/access/store/ctf.h"

#include "tools/access/access_reader.h"
#include "tools/access/list.h"
#include "tools/cli/command.h"
#include "tools/cli/trace_writer.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct ctf_reader {
    struct access_reader *generated;
    struct tsdlc_error error;
};

struct ctf_writer {
    struct cli_trace_writer files;
    struct access_stream stream;
    const char *directory;
    bool made_directory;
};

struct ctf_reader *access_ctf_open(const char *directory)
{
    struct ctf_reader *reader = list_zeroed(1, sizeof *reader);
    reader->generated = access_reader_open(directory, &reader->error);
    if (reader->generated)
        return reader;
    cli_error("%s", reader->error.message);
    free(reader);
    return NULL;
}

void access_ctf_close(struct ctf_reader *reader)
{
    access_reader_close(reader->generated);
    free(reader);
}

static bool is_text(const char *text)
{
    for (const char *each = text; *each; each++)
        if ((uint8_t)*each > 127)
            return access_is_utf8(text, strlen(text));
    return true;
}

/* CTF lets an enumeration hold any number, and a string any bytes; JSON has no way to say those. */
static bool is_valid_touch(const struct access_touch *touch)
{
    if (!access_op_is_valid(touch->resource, touch->op))
        return false;
    switch (touch->resource) {
    case ACCESS_resource_fd:
        return is_text(touch->on.fd.path);
    case ACCESS_resource_channel:
        return touch->on.channel.kind <= ACCESS_channel_kind_eventfd &&
               touch->on.channel.id <= ACCESS_channel_id_inode;
    case ACCESS_resource_timer:
        return touch->on.timer.kind <= ACCESS_timer_kind_fd;
    case ACCESS_resource_lifetime:
        return touch->on.lifetime.task <= ACCESS_task_process_group;
    case ACCESS_resource_entry:
        return is_text(touch->on.entry.path);
    default:
        return true;
    }
}

static bool is_valid_call(const struct access_syscall *call)
{
    bool is_valid = is_text(call->sysno) && is_text(call->program.cwd);
    for (uint32_t i = 0; i < call->access_count; i++)
        is_valid &= is_valid_touch(&call->accesses[i]) &&
                    call->accesses[i].resource != ACCESS_resource_entry;
    for (uint32_t i = 0; i < call->extra_count; i++)
        is_valid &= is_valid_touch(&call->extras[i]);
    for (uint32_t i = 0; i < call->program.argc; i++)
        is_valid &= is_text(call->program.argv[i].text);
    return is_valid;
}

static bool is_valid_hit(const struct access_watch_hit *hit)
{
    bool is_valid = true;
    for (uint32_t i = 0; i < hit->depth; i++)
        is_valid &= is_text(hit->stack[i].function) && is_text(hit->stack[i].file);
    return is_valid;
}

static bool take(struct access_record *record, const struct access_event *event)
{
    switch (event->kind) {
    case ACCESS_EVENT_access_header:
        *record = (struct access_record){RECORD_HEADER, .header = event->as.access_header.record};
        return true;
    case ACCESS_EVENT_access_syscall:
        *record =
            (struct access_record){RECORD_SYSCALL, .syscall = event->as.access_syscall.record};
        return is_valid_call(&record->syscall);
    case ACCESS_EVENT_access_signal:
        *record = (struct access_record){RECORD_SIGNAL, .signal = event->as.access_signal.record};
        return record->signal.disposition <= ACCESS_disposition_unknown;
    case ACCESS_EVENT_access_edge:
        *record = (struct access_record){RECORD_EDGE, .edge = event->as.access_edge.record};
        return record->edge.kind <= ACCESS_edge_kind_signal;
    case ACCESS_EVENT_access_watch_hit:
        *record = (struct access_record){RECORD_WATCH_HIT,
                                         .watch_hit = event->as.access_watch_hit.record};
        return is_valid_hit(&record->watch_hit);
    case ACCESS_EVENT_access_end:
        *record = (struct access_record){RECORD_END, .end = event->as.access_end.record};
        return true;
    default:
        return false;
    }
}

int access_ctf_next(struct ctf_reader *reader, struct access_record *record, const char **problem)
{
    struct access_event event;
    int status = access_reader_next(reader->generated, &event, &reader->error);
    *problem = reader->error.message;
    if (status <= 0)
        return status ? -1 : 0;
    *problem = event.kind == ACCESS_UNKNOWN_EVENT
                   ? "this event is no part of an access trace"
                   : "the record is damaged: a field has a value that it cannot have";
    return take(record, &event) ? 1 : -1;
}

/* A failing run may have taken hours to catch, so no trace is ever replaced. */
static bool is_empty(DIR *directory)
{
    const struct dirent *each;
    while ((each = readdir(directory)) &&
           (strcmp(each->d_name, ".") == 0 || strcmp(each->d_name, "..") == 0))
        continue;
    bool has_none = each == NULL;
    closedir(directory);
    return has_none;
}

struct ctf_writer *access_ctf_create(const char *directory)
{
    struct tsdlc_stream_options options;
    DIR *existing = opendir(directory);
    bool is_new = existing == NULL;
    if (!is_new && !is_empty(existing)) {
        cli_error("%s is not empty: remove it, or name another directory", directory);
        return NULL;
    }
    struct ctf_writer *writer = list_zeroed(1, sizeof *writer);
    writer->directory = directory;
    writer->made_directory = is_new;
    if (!cli_trace_writer_open(&writer->files, directory, access_metadata(), &options)) {
        free(writer);
        return NULL;
    }
    access_stream_open(&writer->stream, &options);
    return writer;
}

bool access_ctf_finish(struct ctf_writer *writer, bool keep)
{
    if (keep && (!access_stream_close(&writer->stream) || access_stream_lost(&writer->stream)))
        keep = !cli_error("a record is too large for %s", writer->directory);
    keep = cli_trace_writer_close(&writer->files, keep);
    if (!keep && writer->made_directory)
        rmdir(writer->directory);
    free(writer);
    return keep;
}

static void write_call(struct access_stream *stream, struct access_syscall call)
{
    call.program.cwd = call.has_program ? call.program.cwd : "";
    ACCESS_TRACE_TO(stream, access_syscall, &call);
}

void access_ctf_write(struct ctf_writer *writer, const struct access_record *record)
{
    struct access_stream *stream = &writer->stream;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t time_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    if (time_ns > writer->files.time)
        writer->files.time = time_ns;
    switch (record->kind) {
    case RECORD_HEADER:
        ACCESS_TRACE_TO(stream, access_header, &record->header);
        break;
    case RECORD_SYSCALL:
        write_call(stream, record->syscall);
        break;
    case RECORD_SIGNAL:
        ACCESS_TRACE_TO(stream, access_signal, &record->signal);
        break;
    case RECORD_EDGE:
        ACCESS_TRACE_TO(stream, access_edge, &record->edge);
        break;
    case RECORD_WATCH_HIT:
        ACCESS_TRACE_TO(stream, access_watch_hit, &record->watch_hit);
        break;
    default:
        ACCESS_TRACE_TO(stream, access_end, &record->end);
    }
}
