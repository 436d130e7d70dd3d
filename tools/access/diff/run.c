#include "tools/access/diff/run.h"

#include "tools/access/diff/order.h"
#include "tools/access/store/input.h"

#include <string.h>

uint64_t resource_hash(const struct resource_key *key)
{
    uint64_t head = (uint64_t)key->resource << 48 | (uint64_t)key->form << 32 | (uint32_t)key->task;
    return hash_mix(hash_mix(hash_mix(head, key->first), key->second), key->third);
}

static uint32_t text_of(struct run *run, const char *bytes)
{
    size_t len_bytes = strlen(bytes);
    uint64_t hash = access_digest(DIGEST_SEED, bytes, len_bytes);
    uint32_t *known = index_at(&run->text_index, hash);
    if (*known == NONE) {
        *known = (uint32_t)run->texts.count;
        *LIST_ADD(run->texts) =
            (struct text){tsdlc_arena_text(&run->arena, bytes, len_bytes), hash, false};
    }
    return *known;
}

static uint32_t thread_of(struct run *run, int32_t tid)
{
    uint32_t *known = index_at(&run->thread_index, (uint32_t)tid);
    if (*known == NONE) {
        *known = (uint32_t)run->threads.count;
        *LIST_ADD(run->threads) = (struct thread){.tid = tid,
                                                  .leader = *known,
                                                  .creator = NONE,
                                                  .twin = NONE,
                                                  .command = NONE,
                                                  .program = NONE,
                                                  .cwd = NONE,
                                                  .status = -1};
    }
    return *known;
}

static uint32_t resource_of(struct run *run, const struct resource_key *key)
{
    uint32_t *known = index_at(&run->resource_index, resource_hash(key));
    if (*known == NONE) {
        *known = (uint32_t)run->resources.count;
        *LIST_ADD(run->resources) = (struct resource){*key, NONE, .is_alias = true};
    }
    return *known;
}

static uint32_t open_file_of(struct run *run, struct access_open_file file)
{
    struct access_touch cursor = {.resource = ACCESS_resource_open_file, .on.open_file = file};
    return resource_of(run, access_footprint(&cursor).keys);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* One call as it is being loaded. */
struct loading {
    struct run *run;
    const struct access_syscall *call;
    struct step *step;
    uint32_t name; /* of the file that its latest access was to */
};

static void load_descriptor(struct loading *loading, const struct access_descriptor *slot,
                            struct mark *mark)
{
    struct run *run = loading->run;
    loading->step->files =
        hash_mix(loading->step->files, resource_hash(&run->resources.items[mark->resource].key));
    loading->name = NONE;
    if (!slot->has_open_file)
        return;
    mark->file = open_file_of(run, slot->open_file);
    struct resource *file = &run->resources.items[mark->file];
    loading->step->files = hash_mix(loading->step->files, resource_hash(&file->key));
    if (slot->has_path)
        file->name = text_of(run, slot->path);
    if (file->name == NONE && run->is_recorded && slot->open_file.creator == 0)
        file->name = text_of(run, tsdlc_arena_format(&run->arena, "(inherited descriptor %d)",
                                                     (int)slot->open_file.sequence));
    loading->name = file->name;
}

static void load_entry(struct loading *loading, const struct access_touch *touch,
                       struct resource *entry)
{
    struct run *run = loading->run;
    if (entry->name == NONE)
        entry->name = text_of(run, touch->on.entry.path);
    loading->name = entry->name;
    run->texts.items[entry->name].was_removed |= touch->op == ACCESS_op_remove;
    if (loading->step->path != NONE)
        return;
    loading->step->path = entry->name;
    entry->is_directory |= starts_with(loading->call->sysno, "mkdir");
}

static void load_flow(struct loading *loading, const struct access_touch *touch,
                      const struct mark *mark)
{
    const struct access_channel *channel = &touch->on.channel;
    const struct step *step = loading->step;
    bool is_read = touch->op == ACCESS_op_read,
         drains = channel->kind == ACCESS_channel_kind_eventfd;
    if ((!is_read && touch->op != ACCESS_op_write) || step->result <= 0 || step->post == NEVER ||
        !(channel->has_id || drains) || channel->kind == ACCESS_channel_kind_socket)
        return;
    bool is_message = channel->kind == ACCESS_channel_kind_datagram_socket ||
                      channel->kind == ACCESS_channel_kind_seqpacket_socket;
    bool is_duplex = is_message || channel->kind == ACCESS_channel_kind_stream_socket;
    bool is_first_end = channel->open_file.creator == channel->pair.creator &&
                        channel->open_file.sequence == channel->pair.sequence;
    *LIST_ADD(loading->run->flows) = (struct flow){
        .queue = (uint64_t)mark->resource << 1 | (is_duplex && is_first_end != is_read),
        .event = is_read ? step->post : step->pre,
        .amount = is_message ? 1 : (uint64_t)step->result,
        .thread = step->thread,
        .is_read = is_read,
        .drains = drains};
}

static void load_lifetime(struct loading *loading, const struct access_touch *touch,
                          struct mark *mark)
{
    mark->is_fatal = touch->op == ACCESS_op_exit || touch->op == ACCESS_op_exec ||
                     (touch->op == ACCESS_op_signal && touch->on.lifetime.signo);
    if (touch->op != ACCESS_op_exit)
        return;
    struct run *run = loading->run;
    struct step *step = loading->step;
    step->is_exit = true;
    step->result = step->first_argument & 0xff;
    uint32_t leader = run->threads.items[step->thread].leader;
    if (touch->on.lifetime.task == ACCESS_task_process || leader == step->thread)
        run->threads.items[leader].status = (int32_t)step->result;
}

static void load_touch(struct loading *loading, const struct access_touch *touch)
{
    struct run *run = loading->run;
    struct footprint footprint = access_footprint(touch);
    struct mark mark = {resource_of(run, footprint.keys), NONE, NONE, touch->op,
                        footprint.is_exclusive,           false};
    struct resource *resource = &run->resources.items[mark.resource];
    resource->is_alias = false;
    if (footprint.range) {
        mark.range = (uint32_t)run->ranges.count;
        *LIST_ADD(run->ranges) = *footprint.range;
    }
    if (touch->resource == ACCESS_resource_fd) {
        load_descriptor(loading, &touch->on.fd, &mark);
    } else if (touch->resource == ACCESS_resource_entry) {
        load_entry(loading, touch, resource);
    } else if (touch->resource == ACCESS_resource_lifetime) {
        load_lifetime(loading, touch, &mark);
    } else if (touch->resource == ACCESS_resource_file_contents && loading->name != NONE) {
        resource->name = loading->name;
    } else if (touch->resource == ACCESS_resource_channel) {
        resource->channel_kind = touch->on.channel.kind;
        resource->name = resource->name == NONE ? loading->name : resource->name;
        mark.file = open_file_of(run, touch->on.channel.open_file);
        load_flow(loading, touch, &mark);
    }
    *LIST_ADD(run->marks) = mark;
    if (footprint.key_count == 2) {
        mark.resource = resource_of(run, &footprint.keys[1]);
        *LIST_ADD(run->marks) = mark;
    }
}

static void note_nature(struct step *step, const struct access_touch *touch)
{
    bool is_channel = touch->resource == ACCESS_resource_channel;
    bool holds_data = is_channel || touch->resource == ACCESS_resource_file_contents;
    step->is_write |= holds_data && touch->op == ACCESS_op_write;
    step->moves_data |= step->is_write || (holds_data && touch->op == ACCESS_op_read);
    step->waits |= touch->op == ACCESS_op_wait || touch->op == ACCESS_op_lock ||
                   (is_channel && touch->op == ACCESS_op_read);
}

/* As a shell would take it. */
static uint32_t command_of(struct run *run, const struct access_program *program)
{
    size_t most_bytes = 1;
    for (uint32_t i = 0; i < program->argc; i++)
        most_bytes += 4 * strlen(program->argv[i].text) + 3;
    char *line = list_zeroed(most_bytes, 1), *next = line;
    for (uint32_t i = 0; i < program->argc; i++) {
        const char *word = program->argv[i].text;
        const char *quote = !*word || strpbrk(word, " \t\n'\"\\$&|;<>()*?`") ? "'" : "";
        next = stpcpy(stpcpy(next, i ? " " : ""), quote);
        for (; *word; word++)
            next = *word == '\'' ? stpcpy(next, "'\\''") : mempcpy(next, word, 1);
        next = stpcpy(next, quote);
    }
    uint32_t command = text_of(run, line);
    free(line);
    return command;
}

static void load_program(struct run *run, struct step *step, const struct access_program *program)
{
    struct thread *process = &run->threads.items[run->threads.items[step->thread].leader];
    step->is_exec = true;
    step->command = command_of(run, program);
    if (process->command != NONE)
        return;
    process->command = step->command;
    process->cwd = text_of(run, program->cwd);
}

static struct step *add_step(struct run *run, int32_t tid, const char *name, uint64_t pre)
{
    struct step *step = LIST_ADD(run->steps);
    *step = (struct step){.pre = pre,
                          .post = NEVER,
                          .thread = thread_of(run, tid),
                          .name = text_of(run, name),
                          .first_mark = (uint32_t)run->marks.count,
                          .path = NONE,
                          .command = NONE,
                          .twin = NONE};
    return step;
}

static void load_call(struct run *run, const struct access_syscall *call)
{
    struct step *step = add_step(run, call->tid, call->sysno, call->pre);
    struct loading loading = {run, call, step, NONE};
    if (call->pid != call->tid) {
        uint32_t leader = thread_of(run, call->pid);
        run->threads.items[step->thread].leader = leader;
        run->threads.items[leader].has_threads = true;
    }
    step->post = call->has_post ? call->post : NEVER;
    step->nth = call->nth;
    step->result = call->has_result ? call->result : 0;
    step->first_argument = (int32_t)call->args[0];
    step->data = call->has_returned ? hash_mix(call->returned.len, call->returned.digest) : 0;
    for (size_t i = 0; i < ACCESS_ARG_COUNT; i++)
        step->arguments = hash_mix(step->arguments, call->args[i]);
    for (uint32_t i = 0; i < call->access_count; i++) {
        load_touch(&loading, &call->accesses[i]);
        note_nature(step, &call->accesses[i]);
    }
    for (uint32_t i = 0; i < call->extra_count; i++)
        load_touch(&loading, &call->extras[i]);
    step->mark_count = (uint32_t)run->marks.count - step->first_mark;
    struct thread *process = &run->threads.items[run->threads.items[step->thread].leader];
    if (process->program == NONE && starts_with(call->sysno, "execve"))
        process->program = step->path;
    if (call->has_program)
        load_program(run, step, &call->program);
}

static void load_signal(struct run *run, const struct access_signal *signal)
{
    struct step *step = add_step(run, signal->tid, "signal", signal->at);
    step->is_signal = true;
    step->post = signal->at;
    step->result = signal->signo;
}

static void load_edge(struct run *run, const struct access_edge *edge)
{
    struct link link = {edge->from.at, edge->to.at, thread_of(run, edge->from.tid), 0};
    link.to_thread = thread_of(run, edge->to.tid);
    if (link.from >= link.to)
        return;
    *LIST_ADD(run->links) = link;
    if (edge->kind == ACCESS_edge_kind_create) {
        run->threads.items[link.to_thread].creator = link.from_thread;
        run->threads.items[link.to_thread].created_at = link.from;
    }
}

static void load_record(struct run *run, const struct access_record *record)
{
    if (record->kind == RECORD_HEADER) {
        run->from = record->header.from;
        run->is_recorded = record->header.has_recorder;
    } else if (record->kind == RECORD_SYSCALL) {
        load_call(run, &record->syscall);
    } else if (record->kind == RECORD_SIGNAL) {
        load_signal(run, &record->signal);
    } else if (record->kind == RECORD_EDGE) {
        load_edge(run, &record->edge);
    }
    if (record->kind != RECORD_HEADER && record->kind != RECORD_END &&
        access_last_event(record) > run->last_event)
        run->last_event = access_last_event(record);
}

static int by_entry(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return a->pre != b->pre ? COMPARE(a->pre, b->pre) : COMPARE(a->first_mark, b->first_mark);
}

/* A process runs its parent's command until it starts its own. */
static void note_commands(struct run *run)
{
    uint32_t *running = list_zeroed(run->threads.count, sizeof *running);
    memset(running, 0xff, run->threads.count * sizeof *running);
    for (size_t i = 0; i < run->steps.count; i++) {
        struct step *step = &run->steps.items[i];
        uint32_t leader = run->threads.items[step->thread].leader;
        uint32_t creator = run->threads.items[leader].creator;
        if (step->is_exec)
            running[leader] = step->command;
        else if (running[leader] == NONE && creator != NONE)
            running[leader] = running[run->threads.items[creator].leader];
        step->command = running[leader];
    }
    free(running);
}

bool run_load(struct run *run, bool shows_progress)
{
    struct access_input input;
    struct access_record record;
    int status;
    if (!access_input_open(&input, run->path))
        return false;
    input.is_quiet = !shows_progress;
    while ((status = access_input_next(&input, &record)) > 0)
        load_record(run, &record);
    run->is_whole = status == 0 && access_input_is_whole(&input);
    access_input_close(&input);
    index_free(&run->text_index);
    LIST_SORT(run->steps, by_entry);
    note_commands(run);
    order_derive_links(run);
    return status == 0;
}

void run_free(struct run *run)
{
    free(run->steps.items);
    free(run->marks.items);
    free(run->ranges.items);
    free(run->resources.items);
    free(run->threads.items);
    free(run->texts.items);
    free(run->links.items);
    index_free(&run->resource_index);
    index_free(&run->thread_index);
    tsdlc_arena_free(&run->arena);
}

const struct thread *run_root(const struct run *run)
{
    return run->steps.count ? step_process(run, run->steps.items) : NULL;
}
