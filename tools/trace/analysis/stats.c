#include "support/map.h"
#include "tools/commands.h"
#include "tools/trace/analysis/report.h"
#include "tools/trace/export/shortest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct tally {
    uint64_t count, size_bits;
};

/* Classes of one name, in any trace, count together. */
struct named_tally {
    struct tally tally;
    const char *quoted_name;
};

struct stats {
    struct selection selection;
    struct tsdlc_arena arena;
    struct tsdlc_map by_name;
    struct named_tally **events;
    size_t event_count;
    struct tally total;
    int64_t first_ns, last_ns;
    struct losses losses;
    bool has_started;
};

struct stats_worker {
    struct stats *stats;
    const struct tsdlc_reader *reader;
    int64_t first_ns, last_ns;
    struct tally by_event[];
};

static void *start(void *context, struct tsdlc_reader *reader, struct buffer *out)
{
    (void)out;
    const size_t spare_bytes = 128; /* keeps workers off each other's cache lines */
    struct stats_worker *worker = must_allocate(
        1, sizeof *worker + tsdlc_reader_event_count(reader) * sizeof(struct tally) + spare_bytes);
    *worker = (struct stats_worker){context, reader, INT64_MAX, INT64_MIN};
    worker->stats->has_started = true;
    return worker;
}

static void visit(void *state, const struct tsdlc_record *record)
{
    struct stats_worker *worker = state;
    worker->by_event[record->event->index].count++;
    worker->by_event[record->event->index].size_bits += record->size_bits;
    if (record->event->has_time && record->time_ns < worker->first_ns)
        worker->first_ns = record->time_ns;
    if (record->event->has_time && record->time_ns > worker->last_ns)
        worker->last_ns = record->time_ns;
}

static void add_tally(struct tally *sum, struct tally more)
{
    sum->count += more.count;
    sum->size_bits += more.size_bits;
}

static void stop(void *state)
{
    struct stats_worker *worker = state;
    struct stats *stats = worker->stats;
    for (uint32_t i = 0; i < tsdlc_reader_event_count(worker->reader); i++) {
        if (!worker->by_event[i].count)
            continue;
        const char *name = tsdlc_reader_event(worker->reader, i)->name;
        void **known = tsdlc_map_at_name(&stats->arena, &stats->by_name, name);
        if (!*known) {
            struct named_tally *named = *known = TSDLC_NEW(&stats->arena, struct named_tally);
            named->quoted_name = quote_json(&stats->arena, name, strlen(name));
            *TSDLC_APPEND(&stats->arena, stats->events, stats->event_count) = named;
        }
        add_tally(*known, worker->by_event[i]);
        add_tally(&stats->total, worker->by_event[i]);
    }
    stats->first_ns = worker->first_ns < stats->first_ns ? worker->first_ns : stats->first_ns;
    stats->last_ns = worker->last_ns > stats->last_ns ? worker->last_ns : stats->last_ns;
    free(worker);
}

static void hear_loss(void *context, const struct tsdlc_loss *loss)
{
    struct stats *stats = context;
    losses_add(&stats->losses, &stats->selection.clock, loss);
}

static int by_count(const void *left, const void *right)
{
    const struct named_tally *one = *(void *const *)left, *other = *(void *const *)right;
    if (one->tally.count != other->tally.count)
        return one->tally.count < other->tally.count ? 1 : -1;
    return strcmp(one->quoted_name, other->quoted_name);
}

static uint64_t duration_ns(const struct stats *stats)
{
    return (uint64_t)stats->last_ns - (uint64_t)stats->first_ns;
}

static uint64_t bytes_of(struct tally tally)
{
    return (tally.size_bits + 7) / 8;
}

static struct word rate_word(const struct stats *stats, uint64_t amount, bool is_json)
{
    struct word word;
    if (stats->last_ns <= stats->first_ns)
        return is_json ? (struct word){"null"} : (struct word){"-"};
    const double rate = (double)amount * NS_PER_S / (double)duration_ns(stats);
    if (is_json)
        *put_shortest(word.text, rate) = '\0';
    else
        snprintf(word.text, sizeof word.text, rate < 100 ? "%.3g" : "%.0f", rate);
    return word;
}

static void print_row(const struct stats *stats, struct tally tally, const char *quoted_name)
{
    printf("%12" PRIu64 " %14" PRIu64 " %12s %14s  %.*s\n", tally.count, bytes_of(tally),
           rate_word(stats, tally.count, false).text, rate_word(stats, bytes_of(tally), false).text,
           (int)strlen(quoted_name) - 2, quoted_name + 1);
}

static void print_text(const struct stats *stats, uint64_t fault_count)
{
    printf("%12s %14s %12s %14s  event\n", "count", "bytes", "events/s", "bytes/s");
    for (size_t i = 0; i < stats->event_count; i++)
        print_row(stats, stats->events[i]->tally, stats->events[i]->quoted_name);
    print_row(stats, stats->total, "\"(all)\"");
    if (stats->first_ns <= stats->last_ns)
        printf("\ntime: %s, from %s to %s", duration_word(duration_ns(stats)).text,
               time_word(stats->selection.clock, stats->first_ns).text,
               time_word(stats->selection.clock, stats->last_ns).text);
    print_losses(&stats->losses, fault_count, false);
}

static void print_members(const struct stats *stats, struct tally tally)
{
    printf("\"count\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"events_per_s\":%s,\"bytes_per_s\":%s",
           tally.count, bytes_of(tally), rate_word(stats, tally.count, true).text,
           rate_word(stats, bytes_of(tally), true).text);
}

static void print_json(const struct stats *stats, uint64_t fault_count)
{
    if (stats->first_ns <= stats->last_ns)
        printf("{\"first_ns\":%" PRId64 ",\"last_ns\":%" PRId64 ",\"duration_ns\":%" PRIu64 ",",
               stats->first_ns, stats->last_ns, duration_ns(stats));
    else
        printf("{\"first_ns\":null,\"last_ns\":null,\"duration_ns\":null,");
    print_members(stats, stats->total);
    putchar(',');
    print_losses(&stats->losses, fault_count, true);
    printf(",\"events\":[");
    for (size_t i = 0; i < stats->event_count; i++) {
        printf("%s\n{\"name\":%s,", i ? "," : "", stats->events[i]->quoted_name);
        print_members(stats, stats->events[i]->tally);
        putchar('}');
    }
    puts("\n]}");
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        SOURCE_OPTIONS,  RANGE_OPTIONS,
        CLOCK_OPTIONS,   {"format", required_argument, NULL, SELECTION_OPTION_END},
        CLI_HELP_OPTION, {0}};
    struct stats stats = {.first_ns = INT64_MAX, .last_ns = INT64_MIN};
    bool is_json = false;
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;)
        if (!selection_take_option(&stats.selection, option))
            is_json = is_json_format(optarg);
    selection_take_paths(&stats.selection, argc, argv);
    const struct scan_job job = {.activity = "counting",
                                 .context = &stats,
                                 .start = start,
                                 .visit = visit,
                                 .stop = stop,
                                 .on_loss = hear_loss};
    struct scan_result result = {0};
    const int status = scan_selection(&stats.selection, &job, &result);
    if (stats.event_count)
        qsort(stats.events, stats.event_count, sizeof *stats.events, by_count);
    if (stats.has_started)
        (is_json ? print_json : print_text)(&stats, result.fault_count);
    selection_free(&stats.selection);
    tsdlc_arena_free(&stats.arena);
    return status;
}

const struct cli_command stats_command = {
    .name = "stats",
    .summary = "count the events of traces, with their bytes, rates and losses",
    .arguments = "[OPTION...] TRACE...",
    .help =
        "Counts the events of each name in the traces in or under each TRACE directory. Rates are\n"
        "over the time from the first event counted to the last.\n"
        "\n" REPORT_FORMAT_HELP RANGE_HELP SOURCE_HELP CLOCK_HELP,
    .run = run,
};
