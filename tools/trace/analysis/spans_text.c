#include "tools/trace/analysis/spans.h"

#include <inttypes.h>
#include <stdio.h>

/* The arguments of %.*s: a kind's name with its escapes and without its quotes. */
#define NAME_OF(kind) (int)strlen((kind)->quoted_name) - 2, (kind)->quoted_name + 1

static void print_row(const struct span_summary *summary)
{
    const struct durations *durations = &summary->durations;
    const uint64_t figures[] = {durations_percentile(durations, 50),
                                durations_percentile(durations, 99), durations->max_ns,
                                durations->total_ns, summary->own_ns};
    printf("%10" PRIu64, durations->count);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        printf(" %9s", durations->count ? duration_word(figures[i]).text : "-");
    printf("  %.*s\n", NAME_OF(summary->kind));
}

static void print_histogram(const struct span_summary *summary)
{
    static const char bar[] = "########################################";
    const uint64_t *counts = summary->durations.row_counts;
    uint64_t most = 0;
    for (unsigned row = 0; row < DURATION_ROWS; row++)
        most = counts[row] > most ? counts[row] : most;
    if (!most)
        return;
    printf("\n%.*s:\n", NAME_OF(summary->kind));
    bool has_gap = false, has_any = false;
    for (unsigned row = 0; row < DURATION_ROWS; row++) {
        if (counts[row])
            printf("%s  %9s .. %-9s %10" PRIu64 " %.*s\n", has_gap ? "            ..\n" : "",
                   duration_word(row_start_ns(row)).text,
                   duration_word(row ? row_start_ns(row) * 2 - 1 : 0).text, counts[row],
                   (int)((counts[row] * (sizeof bar - 1) + most - 1) / most), bar);
        has_gap = has_any && !counts[row];
        has_any |= counts[row] > 0;
    }
}

static void print_thread(const char *preposition, const struct span_thread *thread)
{
    printf(" %s %s %" PRIu64, preposition, thread->traced_tid ? "thread" : "stream", thread->tid);
    if (thread->quoted_name)
        printf(" %s", thread->quoted_name);
}

static void print_kept(const struct span_report *report, const struct kept_span *span)
{
    /* A time of day alone would be ambiguous in a long trace. */
    struct clock_style clock = report->selection.clock;
    clock.has_date |=
        time_between(report->selection.first_ns, span->end_ns) / NS_PER_S >= 11 * 3600;
    printf("  %s%s", span->end_thread ? "" : "at least ", duration_word(span->duration_ns).text);
    print_thread("on", span->thread);
    if (span->end_thread && span->end_thread != span->thread)
        print_thread("to", span->end_thread);
    if (*span->fields)
        printf(": {%s}", span->fields);
    if (span->end_fields)
        printf(", at its end {%s}", span->end_fields);
    printf("\n    %s--begin %s --end %s\n", clock.is_gmt ? "--clock-gmt " : "",
           time_word(clock, span->begin_ns).text, time_word(clock, span->end_ns).text);
    if (span->end_thread)
        printf("    own %s, children %s\n",
               duration_word(span->duration_ns - span->children_ns).text,
               duration_word(span->children_ns).text);
    for (const struct span_part *part = span->parts; part < span->parts + span->part_count; part++)
        printf("    %9s %5.1f%%  %.*s (%" PRIu64 ")\n", duration_word(part->own_ns).text,
               span->duration_ns ? 100 * (double)part->own_ns / (double)span->duration_ns : 0,
               NAME_OF(part->kind), part->count);
}

static void print_list(const struct span_report *report, const char *title,
                       const struct span_kind *kind, struct kept_spans spans, uint64_t total)
{
    if (spans.count)
        printf("\n%.*s, %s (%zu of %" PRIu64 "):\n", NAME_OF(kind), title, spans.count, total);
    for (size_t i = 0; i < spans.count; i++)
        print_kept(report, &spans.items[i]);
}

static void print_unpaired(const struct span_summary *summary)
{
    static const char *const fates[] = {[SPAN_CUT] = "left out, as events were lost during them",
                                        [SPAN_DROPPED] = "given up, as too many were open at once",
                                        [SPAN_LONE_END] = "ended with no begin"};
    for (int fate = SPAN_CUT; fate <= SPAN_LONE_END; fate++)
        if (fates[fate] && summary->counts[fate])
            printf("\n%.*s: %" PRIu64 " %s%s\n", NAME_OF(summary->kind), summary->counts[fate],
                   fates[fate],
                   fate == SPAN_LONE_END && summary->counts[SPAN_OPEN]
                       ? "; --key FIELD pairs spans across threads"
                       : "");
}

void print_spans_text(const struct span_report *report)
{
    printf("%10s %9s %9s %9s %9s %9s  span\n", "count", "p50", "p99", "max", "total", "own");
    for (size_t i = 0; i < report->summary_count; i++)
        print_row(report->summaries[i]);
    for (size_t i = 0; i < report->summary_count; i++) {
        const struct span_summary *summary = report->summaries[i];
        if (report->has_histograms)
            print_histogram(summary);
        print_list(report, "slowest", summary->kind, summary->slowest, summary->durations.count);
        print_list(report, "still open", summary->kind, summary->open, summary->counts[SPAN_OPEN]);
        print_unpaired(summary);
    }
    print_losses(&report->losses, report->fault_count, false);
}
