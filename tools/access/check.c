/* `tsdlc access check`. Reading applies the format's rules; this adds, as warnings, the promises
 * that a writer keeps but a reader can do without. */
#include "tools/access/commands.h"
#include "tools/access/store/input.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WARNINGS_SHOWN = 100
};

struct numbered_call {
    int32_t tid;
    uint64_t pre, nth, place;
};

struct checker {
    struct access_input input;
    uint64_t from, warning_count, counts[RECORD_END + 1];
    uint64_t events_used, latest_place; /* one more than the highest event, and where that is */
    LIST_OF(struct numbered_call) calls;
};

#define WARN_AT(checker, place, ...)                                             \
    ((checker)->warning_count++ < WARNINGS_SHOWN                                 \
         ? access_input_report(&(checker)->input, place, "warning", __VA_ARGS__) \
         : (void)0)
#define WARN(checker, ...) WARN_AT(checker, access_input_place(&(checker)->input), __VA_ARGS__)

static void note_event(struct checker *checker, uint64_t event)
{
    if (event >= checker->events_used) {
        checker->events_used = event + (event < UINT64_MAX);
        checker->latest_place = access_input_place(&checker->input);
    }
}

static void check_syscall(struct checker *checker, const struct access_syscall *call)
{
    note_event(checker, call->pre);
    if (call->has_post && call->post <= call->pre)
        WARN(checker, "'post' (%" PRIu64 ") is not after 'pre' (%" PRIu64 ")", call->post,
             call->pre);
    if (call->has_post != call->has_result)
        WARN(checker, "'post' and 'result' must be null together");
    if (call->has_returned && call->returned.truncated != (call->returned.len > DIGEST_CAP_BYTES))
        WARN(checker, "'truncated' disagrees with a 'len' of %" PRIu64, call->returned.len);
    if (call->out_len > OUT_BYTES_CAP)
        WARN(checker, "'out_bytes' holds %" PRIu32 " bytes, over the cap of %d", call->out_len,
             OUT_BYTES_CAP);
    *LIST_ADD(checker->calls) = (struct numbered_call){call->tid, call->pre, call->nth,
                                                       access_input_place(&checker->input)};
}

static void check_end(struct checker *checker, const struct access_end *end)
{
    uint64_t record_count = checker->input.record_count - 2;
    if (end->records != record_count)
        WARN(checker, "the end counts %" PRIu64 " records, but there are %" PRIu64, end->records,
             record_count);
    if (checker->events_used > end->events)
        WARN_AT(checker, checker->latest_place,
                "an event here is past the %" PRIu64 " events that the end counts", end->events);
}

static void check_record(struct checker *checker, const struct access_record *record)
{
    checker->counts[record->kind]++;
    if (record->kind == RECORD_HEADER) {
        checker->from = record->header.from;
        return;
    }
    if (record->kind == RECORD_END) {
        check_end(checker, &record->end);
        return;
    }
    uint64_t last = access_last_event(record);
    if (last < checker->from)
        WARN(checker, "event %" PRIu64 " is before the header's 'from' (%" PRIu64 ")", last,
             checker->from);
    /* A watch hit lies just before the event that it names, which need not exist. */
    note_event(checker, last - (record->kind == RECORD_WATCH_HIT && last > 0));
    if (record->kind == RECORD_SYSCALL)
        check_syscall(checker, &record->syscall);
    if (record->kind == RECORD_EDGE && record->edge.from.at >= last)
        WARN(checker, "the edge does not run forward: from event %" PRIu64 " to %" PRIu64,
             record->edge.from.at, last);
}

static int by_thread_then_entry(const void *left, const void *right)
{
    const struct numbered_call *a = left, *b = right;
    return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->pre, b->pre);
}

static void check_numbering(struct checker *checker)
{
    struct numbered_call *calls = checker->calls.items;
    LIST_SORT(checker->calls, by_thread_then_entry);
    for (size_t i = 0; i < checker->calls.count; i++) {
        bool is_first = i == 0 || calls[i - 1].tid != calls[i].tid;
        uint64_t expected = is_first ? 1 : calls[i - 1].nth + 1;
        /* A window leaves out the start of a thread, and may keep a call that never returned. */
        bool may_skip = checker->from > 0 && (is_first || calls[i - 1].pre < checker->from);
        if (calls[i].nth != expected && !(may_skip && calls[i].nth > expected))
            WARN_AT(checker, calls[i].place,
                    "'nth' is %" PRIu64 ", but thread %" PRId32 "'s next call is number %" PRIu64,
                    calls[i].nth, calls[i].tid, expected);
    }
}

static void summarise(const struct checker *checker)
{
    const uint64_t *counts = checker->counts;
    printf("%s: %s: %" PRIu64 " calls, %" PRIu64 " signals, %" PRIu64 " edges, %" PRIu64
           " watch hits",
           checker->input.path, checker->input.has_end ? "complete" : "INCOMPLETE",
           counts[RECORD_SYSCALL], counts[RECORD_SIGNAL], counts[RECORD_EDGE],
           counts[RECORD_WATCH_HIT]);
    if (checker->from)
        printf(", from event %" PRIu64 " on", checker->from);
    if (checker->warning_count)
        printf("; warnings: %" PRIu64, checker->warning_count);
    putchar('\n');
}

static bool check(const char *path, bool is_strict)
{
    struct checker checker = {0};
    struct access_record record;
    int status;
    if (!access_input_open(&checker.input, path))
        return false;
    while ((status = access_input_next(&checker.input, &record)) > 0)
        check_record(&checker, &record);
    if (status == 0) {
        check_numbering(&checker);
        checker.warning_count += !access_input_is_whole(&checker.input);
    }
    access_input_close(&checker.input);
    if (status == 0)
        summarise(&checker);
    free(checker.calls.items);
    return status == 0 && !(is_strict && checker.warning_count);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"strict", no_argument, NULL, 's'}, CLI_HELP_OPTION, {0}};
    bool is_strict = false, is_valid = true;
    while (cli_next_option(argc, argv, "", options) != -1)
        is_strict = true;
    if (optind == argc)
        cli_usage_error("a trace is needed");
    for (int i = optind; i < argc; i++)
        is_valid &= check(argv[i], is_strict);
    return is_valid ? CLI_OK : CLI_BAD_INPUT;
}

const struct cli_command access_check_command = {
    .name = "check",
    .summary = "validate an access trace, and say whether it is complete",
    .arguments = "[--strict] TRACE...",
    .help = "Reads every record, and exits 1 at the first that breaks the format's rules. A trace\n"
            "that is incomplete, or whose counts and numbers disagree, draws warnings.\n"
            "\n"
            "  --strict  exit 1 on warnings too\n",
    .run = run,
};
