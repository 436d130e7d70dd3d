#include "tools/trace/analysis/spans.h"

#include "tools/commands.h"
#include "tools/trace/analysis/where.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    OPTION_FORMAT = SELECTION_OPTION_END,
    OPTION_TOP,
    OPTION_KEY,
    OPTION_NO_HISTOGRAM,
    OPEN_LISTED = 20 /* of each kind, unless --top is more */
};

static bool is_named(const struct span_kind *kind, const char *glob)
{
    const char *const names[] = {kind->name, kind->event_names[0], kind->event_names[1]};
    for (size_t i = 0; i < 3; i++)
        if (names[i] && (strcmp(glob, names[i]) == 0 || fnmatch(glob, names[i], 0) == 0))
            return true;
    return false;
}

static struct span_summary *summarise(struct span_report *report, struct span_kind *kind)
{
    struct span_summary *summary = kind->summary = TSDLC_NEW(&report->arena, struct span_summary);
    summary->kind = kind;
    summary->is_wanted = !report->glob_count;
    for (size_t i = 0; i < report->glob_count; i++)
        summary->is_wanted |= is_named(kind, report->selection.globs[i]);
    if (summary->is_wanted)
        *TSDLC_APPEND(&report->arena, report->summaries, report->summary_count) = summary;
    return summary;
}

static char *copy_fields(const struct mark *mark)
{
    return memcpy(must_allocate(mark->fields_bytes + 1U, 1), mark_fields(mark), mark->fields_bytes);
}

static int longer_part_first(const void *left, const void *right)
{
    const struct span_part *one = left, *other = right;
    return (one->own_ns < other->own_ns) - (one->own_ns > other->own_ns);
}

static struct kept_span keep(const struct span *span, const struct mark *end, int64_t end_ns)
{
    const struct mark *begin = &span->begin;
    struct kept_span kept = {begin->thread,
                             end ? end->thread : NULL,
                             begin->time_ns,
                             end_ns,
                             time_between(begin->time_ns, end_ns),
                             span->children_ns,
                             span->serial,
                             copy_fields(begin),
                             end && has_news(begin, end) ? copy_fields(end) : NULL,
                             must_allocate(span->part_count, sizeof *span->parts),
                             span->part_count};
    for (uint32_t i = 0; i < span->part_count; i++)
        kept.parts[i] = span->parts[i];
    qsort(kept.parts, kept.part_count, sizeof *kept.parts, longer_part_first);
    return kept;
}

static void release(struct kept_span *kept)
{
    free(kept->fields);
    free(kept->end_fields);
    free(kept->parts);
}

static int slower_first(const void *left, const void *right)
{
    const struct kept_span *one = left, *other = right;
    if (one->duration_ns != other->duration_ns)
        return one->duration_ns < other->duration_ns ? 1 : -1;
    return (one->serial > other->serial) - (one->serial < other->serial);
}

static void add_slow(struct span_report *report, struct kept_spans *heap, struct kept_span kept)
{
    size_t at = 0;
    if (heap->count < report->top_count) {
        at = heap->count;
        *TSDLC_APPEND(&report->arena, heap->items, heap->count) = kept;
        for (; at && slower_first(&kept, &heap->items[(at - 1) / 2]) > 0; at = (at - 1) / 2)
            heap->items[at] = heap->items[(at - 1) / 2];
    } else {
        release(heap->items);
        for (size_t child; (child = at * 2 + 1) < heap->count; at = child) {
            child += child + 1 < heap->count &&
                     slower_first(&heap->items[child + 1], &heap->items[child]) > 0;
            if (slower_first(&heap->items[child], &kept) < 0)
                break;
            heap->items[at] = heap->items[child];
        }
    }
    heap->items[at] = kept;
}

static void listen(void *context, enum span_fate fate, const struct span *span,
                   const struct mark *end)
{
    struct span_report *report = context;
    struct span_kind *kind = span ? span->begin.kind : end->kind;
    struct span_summary *summary = kind->summary ? kind->summary : summarise(report, kind);
    const uint64_t facts = (span ? span->begin.facts : 0) | (end ? end->facts : 0);
    if (!summary->is_wanted || (report->source.where && !where_holds(report->source.where, facts)))
        return;
    summary->counts[fate]++;
    if (span && fate == SPAN_OPEN &&
        (summary->open.count < OPEN_LISTED || summary->open.count < report->top_count))
        *TSDLC_APPEND(&report->arena, summary->open.items, summary->open.count) =
            keep(span, NULL, report->source.last_ns);
    if (fate != SPAN_ENDED || !span || !end)
        return;
    const uint64_t duration_ns = time_between(span->begin.time_ns, end->time_ns);
    struct kept_spans *slowest = &summary->slowest;
    durations_add(&summary->durations, &report->arena, duration_ns);
    summary->own_ns += duration_ns - span->children_ns;
    if (slowest->count < report->top_count ||
        (slowest->count && duration_ns > slowest->items->duration_ns))
        add_slow(report, slowest, keep(span, end, end->time_ns));
}

static void hear_loss(void *context, const struct tsdlc_loss *loss)
{
    struct span_report *report = context;
    losses_add(&report->losses, &report->selection.clock, loss);
}

static int longer_total_first(const void *left, const void *right)
{
    const struct span_summary *one = *(void *const *)left, *other = *(void *const *)right;
    if (one->durations.total_ns != other->durations.total_ns)
        return one->durations.total_ns < other->durations.total_ns ? 1 : -1;
    return strcmp(one->kind->name, other->kind->name);
}

/* Sorts the report. Figures that may lack their slowest spans are a fault. */
static int finish(struct span_report *report)
{
    int status = CLI_OK;
    if (report->summary_count)
        qsort(report->summaries, report->summary_count, sizeof *report->summaries,
              longer_total_first);
    for (size_t i = 0; i < report->summary_count; i++) {
        struct span_summary *summary = report->summaries[i];
        if (summary->slowest.count)
            qsort(summary->slowest.items, summary->slowest.count, sizeof(struct kept_span),
                  slower_first);
        if (summary->counts[SPAN_DROPPED] && summary->kind->lone_end_count)
            status = cli_error(
                "spans open at once need more than %d MiB, so the figures of %s lack "
                "%" PRIu64 " of them; if they end on other threads, give --key",
                OPEN_SPANS_BYTES >> 20, summary->kind->quoted_name, summary->counts[SPAN_DROPPED]);
    }
    if (!report->summary_count)
        cli_warning("no spans%s: they are events with times, named X_begin and X_end, or X_entry "
                    "or X_enter and X_exit",
                    report->glob_count ? " match --event" : "");
    return status;
}

static void free_report(struct span_report *report)
{
    for (size_t i = 0; i < report->summary_count; i++) {
        struct span_summary *summary = report->summaries[i];
        while (summary->slowest.count)
            release(&summary->slowest.items[--summary->slowest.count]);
        while (summary->open.count)
            release(&summary->open.items[--summary->open.count]);
    }
    selection_free(&report->selection);
    mark_source_free(&report->source);
    tsdlc_arena_free(&report->arena);
}

/* Pairing needs every event, so --event and --where choose among whole spans instead. */
static void take_filters(struct span_report *report, int argc, char **argv)
{
    struct selection *selection = &report->selection;
    report->glob_count = selection->glob_count;
    selection->glob_count = 0;
    selection_take_paths(selection, argc, argv);
    report->source.where = selection->filters;
    selection->filters = NULL;
    if (report->source.where && where_fact_count(report->source.where) > MAX_FACTS)
        cli_usage_error("--where may hold at most %d comparisons here", MAX_FACTS);
    selection->wants_first = true;
    mark_source_open(&report->source, selection);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        SOURCE_OPTIONS,
        RANGE_OPTIONS,
        CLOCK_OPTIONS,
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"top", required_argument, NULL, OPTION_TOP},
        {"key", required_argument, NULL, OPTION_KEY},
        {"no-histogram", no_argument, NULL, OPTION_NO_HISTOGRAM},
        CLI_HELP_OPTION,
        {0}};
    struct span_report report = {.has_histograms = true};
    const char **keys = NULL;
    bool is_json = false;
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;) {
        if (option == OPTION_FORMAT)
            is_json = is_json_format(optarg);
        else if (option == OPTION_TOP)
            report.top_count = cli_count_argument("--top", optarg);
        else if (option == OPTION_KEY)
            append_word(&keys, &report.source.key_count, optarg);
        else if (option == OPTION_NO_HISTOGRAM)
            report.has_histograms = false;
        else
            selection_take_option(&report.selection, option);
    }
    report.source.keys = keys;
    report.source.pairing =
        (struct pairing){.listen = listen, .context = &report, .wants_parts = report.top_count};
    take_filters(&report, argc, argv);
    const struct scan_job job = {.activity = "pairing",
                                 .context = &report,
                                 .needs_order = true,
                                 .max_threads = MARK_THREADS,
                                 .start = marks_start,
                                 .visit = marks_visit,
                                 .deliver = marks_deliver,
                                 .stop = marks_stop,
                                 .on_loss = hear_loss};
    struct scan_result result = {0};
    int status = scan_selection(&report.selection, &job, &result);
    pairing_finish(&report.source.pairing);
    report.fault_count = result.fault_count;
    if (status == CLI_OK || result.fault_count || result.event_count) {
        status |= finish(&report);
        (is_json ? print_spans_json : print_spans_text)(&report);
    }
    free_report(&report);
    free(keys);
    return status;
}

const struct cli_command spans_command = {
    .name = "spans",
    .summary = "show how long spans take, and where the slowest spent their time",
    .arguments = "[OPTION...] TRACE...",
    .help =
        "Pairs X_begin with X_end, and X_entry or X_enter with X_exit, by nesting on each thread.\n"
        "Percentiles are within 0.4%; all else is exact. --event and --where choose whole spans.\n"
        "\n"
        "  --top N           list the N slowest spans of each kind\n" KEY_HELP
        "  --no-histogram    leave out the histograms\n" REPORT_FORMAT_HELP RANGE_HELP SOURCE_HELP
            CLOCK_HELP,
    .run = run,
};
