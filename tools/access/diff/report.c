#include "tools/access/diff/diff.h"
#include "tools/access/store/codec.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    COMMAND_HALF_BYTES = 100
};

static const char *const run_keys[] = {"a", "b"};
static const char *const rank_keys[] = {"result", "indirect", "order", "output", "routine", NULL};
static const char *const rank_phrases[] = {
    "a result differs", "what follows differs", "only the order differs",
    "the output is in another order", "routine synchronisation"};

/* For a resource with no path. */
static const char *identity(struct tsdlc_arena *arena, const struct resource *resource)
{
    static const char *const tasks[] = {"thread", "process", "process group"};
    const struct resource_key *key = &resource->key;
    bool is_inode =
        key->resource == ACCESS_resource_file_contents ||
        (key->resource == ACCESS_resource_channel && key->form == ACCESS_channel_id_inode);
    if (is_inode)
        return tsdlc_arena_format(arena, "inode %" PRIu64, key->first);
    switch (key->resource) {
    case ACCESS_resource_fd:
        return tsdlc_arena_format(arena, "%d in the table of task %d", (int)key->second, key->task);
    case ACCESS_resource_futex:
        return tsdlc_arena_format(arena, "at %#" PRIx64, key->third);
    case ACCESS_resource_memory:
        return tsdlc_arena_format(arena, "of task %d", key->task);
    case ACCESS_resource_lifetime:
        return tsdlc_arena_format(arena, "of %s %d", tasks[key->form], key->task);
    default:
        return tsdlc_arena_format(arena, "%" PRIu64 " of task %d", key->first, key->task);
    }
}

static const struct resource *resource_of(const struct diff *diff, const struct pair *pair)
{
    return &diff->runs[pair->run].resources.items[pair->resource];
}

static const char *resource_name(struct tsdlc_arena *arena, const struct diff *diff,
                                 const struct pair *pair)
{
    const char *path = run_text(&diff->runs[pair->run], resource_of(diff, pair)->name);
    return path ? path : identity(arena, resource_of(diff, pair));
}

/* The call that an exit, an exec or a signal cut off has no access of its own to the lifetime. */
static const char *op_name(const struct diff *diff, const struct pair *pair, unsigned side)
{
    bool is_ended = pair->ops[side] == ACCESS_op_use &&
                    resource_of(diff, pair)->key.resource == ACCESS_resource_lifetime;
    return is_ended ? "ended" : access_op_names[pair->ops[side]];
}

static const char *subject_of(const struct run *run, const struct step *step)
{
    return run_text(run, step_subject(run, step));
}

static void count_ranks(const struct diff *diff, uint64_t *counts)
{
    memset(counts, 0, RANK_COUNT * sizeof *counts);
    for (size_t i = 0; i < diff->pairs.list.count; i++)
        counts[diff->pairs.list.items[i].rank]++;
}

/* A trace's text must not steer the terminal. */
static void print_bytes(const char *text, size_t len_bytes)
{
    for (size_t i = 0; i < len_bytes; i++)
        printf((uint8_t)text[i] < ' ' || text[i] == 0x7f ? "\\x%02x" : "%c", (uint8_t)text[i]);
}

static void print_text(const char *before, const char *text)
{
    fputs(before, stdout);
    print_bytes(text, strlen(text));
}

/* A long command loses its middle, between words. */
static void print_command(const char *command)
{
    size_t len_bytes = strlen(command);
    const char *head_end = NULL, *tail = NULL;
    if (len_bytes > 2 * COMMAND_HALF_BYTES) {
        head_end = memrchr(command, ' ', COMMAND_HALF_BYTES);
        tail = strchr(command + len_bytes - COMMAND_HALF_BYTES, ' ');
    }
    print_bytes(command, head_end && tail ? (size_t)(head_end - command) : len_bytes);
    if (head_end && tail)
        print_text(" ...", tail);
}

static void print_actor(const struct run *run, const struct step *step)
{
    if (step->command != NONE)
        print_command(run_text(run, step->command));
    else
        printf("thread %d of process %d", run->threads.items[step->thread].tid,
               step_process(run, step)->tid);
}

static void print_call(const struct run *run, const struct step *step)
{
    print_text("", run_text(run, step->name));
    if (step->is_signal || step->is_exit)
        printf(" %" PRId64, step->result);
    else if (step->post == NEVER)
        fputs(step->is_exec ? "" : " (no return)", stdout);
    else if (step_failed(step))
        printf(" failed: %s", strerror((int)-step->result));
    else
        printf(" = %" PRId64, step->result);
    fputs(" [", stdout);
    if (step->command != NONE) /* threads and subshells share their command */
        printf("tid %d, ", run->threads.items[step->thread].tid);
    if (step->waits && step->post != NEVER)
        printf("events %" PRIu64 " to %" PRIu64 "]", step->pre, step->post);
    else
        printf("event %" PRIu64 "]", step->pre);
}

static void print_order(const struct diff *diff, const struct pair *pair, unsigned run)
{
    printf("   in %c: ", 'A' + run);
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned side = pair->first_side[run] ^ turn;
        const struct step *step = diff_step(diff, run, pair->steps[side][run]);
        printf("%s%c ", !turn ? "" : step ? ", then " : "; ", 'X' + side);
        if (step)
            print_call(&diff->runs[run], step);
        else
            fputs("never makes its call", stdout);
    }
    puts(pair->ordering[run] == ORDERING_HAPPENS_BEFORE ? "; happens-before" : "");
}

static void print_pair(const struct diff *diff, const struct pair *pair, size_t number)
{
    static const char *const nouns[] = {"descriptor", "file position", "file",
                                        NULL,         "futex",         "memory",
                                        "timer",      "lifetime",      "directory entry"};
    const struct resource *resource = resource_of(diff, pair);
    const struct run *run = &diff->runs[pair->run];
    const char *noun = nouns[resource->key.resource];
    struct tsdlc_arena arena = {0};
    printf("%zu. %s", number,
           resource->is_jobserver ? "jobserver"
           : noun                 ? noun
                                  : access_channel_names[resource->channel_kind]);
    print_text(" ", resource_name(&arena, diff, pair));
    printf(": %s\n", rank_phrases[pair->rank]);
    for (unsigned side = 0; side < 2; side++) {
        printf("   %c (%s): ", 'X' + side, op_name(diff, pair, side));
        print_actor(run, &run->steps.items[pair->steps[side][pair->run]]);
        putchar('\n');
    }
    print_order(diff, pair, RUN_A);
    print_order(diff, pair, RUN_B);
    putchar('\n');
    tsdlc_arena_free(&arena);
}

static void print_divergence(const struct diff *diff)
{
    const struct step *steps[] = {diff_step(diff, RUN_A, diff->divergence[RUN_A]),
                                  diff_step(diff, RUN_B, diff->divergence[RUN_B])};
    fputs("The runs first diverge", stdout);
    if (diff->split_event != NEVER)
        printf(" at event %" PRIu64, diff->split_event);
    puts(steps[RUN_A] && steps[RUN_B] && steps[RUN_A]->moves_data &&
                 steps[RUN_A]->data != steps[RUN_B]->data
             ? " in the data that a call reads:"
             : ":");
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        printf("   in %c: ", 'A' + run);
        if (!steps[run]) {
            puts("no such call");
            continue;
        }
        print_call(&diff->runs[run], steps[run]);
        if (subject_of(&diff->runs[run], steps[run]))
            print_text(" on ", subject_of(&diff->runs[run], steps[run]));
        fputs("\n         by ", stdout);
        print_actor(&diff->runs[run], steps[run]);
        putchar('\n');
    }
    putchar('\n');
}

static void print_summary(const struct diff *diff, size_t shown)
{
    const char *verdict = rank_verdict(diff);
    uint64_t counts[RANK_COUNT];
    size_t count = diff->pairs.list.count;
    count_ranks(diff, counts);
    if (strcmp(verdict, "output") == 0)
        fputs("No race found, but for the order of the output.", stdout);
    else if (diff_has_race(diff))
        fputs(strcmp(verdict, "found") == 0 ? "Pair 1 is the race."
                                            : "Pair 1 is the likeliest race.",
              stdout);
    else if (strcmp(verdict, "timing") == 0)
        fputs("No race found, but a clock or a timeout differs.", stdout);
    else
        fputs(diff_diverges(diff) ? "No race found."
                                  : "No race found, and the runs do not diverge.",
              stdout);
    if (count)
        printf(" Swapped pairs: %zu (%" PRIu64 " routine)", count, counts[RANK_ROUTINE]);
    puts(shown < count ? "; --top shows more." : count ? "." : "");
    for (unsigned run = 0; run < RUN_COUNT; run++)
        if (!diff->runs[run].is_whole)
            printf("Trace %c is INCOMPLETE: what came after its event %" PRIu64
                   " is not compared.\n",
                   'A' + run, diff->runs[run].last_event);
}

void report_text(const struct diff *diff, size_t top)
{
    for (size_t i = 0; i < top; i++)
        print_pair(diff, &diff->pairs.list.items[i], i + 1);
    if (diff_diverges(diff))
        print_divergence(diff);
    print_summary(diff, top);
}

static void put_text(struct codec *codec, const char *key, const char *text)
{
    if (codec_nullable(codec, key, &(uint8_t){text != NULL}))
        codec_text(codec, key, &text);
}

static void put_event(struct codec *codec, const char *key, uint64_t event)
{
    if (codec_nullable(codec, key, &(uint8_t){event != NEVER}))
        codec_u64(codec, key, &event);
}

static void put_call(struct codec *codec, const struct diff *diff, unsigned which, uint32_t index)
{
    const struct run *run = &diff->runs[which];
    const struct step *step = diff_step(diff, which, index);
    codec_nullable(codec, run_keys[which], &(uint8_t){step != NULL});
    if (!step)
        return;
    codec_object(codec, run_keys[which]);
    put_text(codec, "command", run_text(run, step->command));
    codec_i32(codec, "pid", &(int32_t){step_process(run, step)->tid});
    codec_i32(codec, "tid", &(int32_t){run->threads.items[step->thread].tid});
    put_event(codec, "nth", step->is_signal ? NEVER : step->nth);
    put_text(codec, "sysno", run_text(run, step->name));
    put_text(codec, "path", subject_of(run, step));
    put_event(codec, "pre", step->pre);
    put_event(codec, "post", step->post);
    if (codec_nullable(codec, "result", &(uint8_t){step->post != NEVER || step->is_exit}))
        codec_i64(codec, "result", &(int64_t){step->result});
    codec_end(codec);
}

static void put_pair(struct codec *codec, const struct diff *diff, const struct pair *pair)
{
    static const char *const side_keys[] = {"x", "y"};
    struct tsdlc_arena arena = {0};
    codec_object(codec, NULL);
    put_text(codec, "rank", rank_keys[pair->rank]);
    put_text(codec, "resource", access_resource_names[resource_of(diff, pair)->key.resource]);
    put_text(codec, "name", resource_name(&arena, diff, pair));
    for (unsigned side = 0; side < 2; side++) {
        codec_object(codec, side_keys[side]);
        put_text(codec, "op", op_name(diff, pair, side));
        put_call(codec, diff, RUN_A, pair->steps[side][RUN_A]);
        put_call(codec, diff, RUN_B, pair->steps[side][RUN_B]);
        codec_end(codec);
    }
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        codec_object(codec, run_keys[run]);
        put_text(codec, "first", side_keys[pair->first_side[run]]);
        if (codec_nullable(codec, "happens_before",
                           &(uint8_t){pair->ordering[run] != ORDERING_UNKNOWN}))
            codec_bool(codec, "happens_before",
                       &(uint8_t){pair->ordering[run] == ORDERING_HAPPENS_BEFORE});
        codec_end(codec);
    }
    codec_end(codec);
    tsdlc_arena_free(&arena);
}

static void flush(struct codec *codec)
{
    fwrite(codec->text.items, 1, codec->text.count, stdout);
    codec->text.count = 0;
}

void report_json(const struct diff *diff, size_t top)
{
    struct codec codec = {0};
    uint64_t counts[RANK_COUNT];
    count_ranks(diff, counts);
    codec_object(&codec, NULL);
    codec_u32(&codec, "version", &(uint32_t){1});
    put_text(&codec, "verdict", rank_verdict(diff));
    codec_object(&codec, "complete");
    for (unsigned run = 0; run < RUN_COUNT; run++)
        codec_bool(&codec, run_keys[run], &(uint8_t){diff->runs[run].is_whole});
    codec_end(&codec);
    codec_object(&codec, "counts");
    for (size_t rank = 0; rank < RANK_COUNT; rank++)
        codec_u64(&codec, rank_keys[rank], &counts[rank]);
    codec_end(&codec);
    codec_array(&codec, "pairs", NULL);
    for (size_t i = 0; i < top; i++) {
        put_pair(&codec, diff, &diff->pairs.list.items[i]);
        flush(&codec);
    }
    codec_end(&codec);
    if (codec_nullable(&codec, "divergence", &(uint8_t){diff_diverges(diff)})) {
        codec_object(&codec, "divergence");
        put_event(&codec, "event", diff->split_event);
        put_call(&codec, diff, RUN_A, diff->divergence[RUN_A]);
        put_call(&codec, diff, RUN_B, diff->divergence[RUN_B]);
        codec_end(&codec);
    }
    codec_end(&codec);
    flush(&codec);
    putchar('\n');
    codec_free(&codec);
}
