#include "tools/trace/analysis/spans.h"

#include <inttypes.h>
#include <stdio.h>

static void print_ending(const struct kept_span *span)
{
    printf(",\"end_ns\":%" PRId64 ",\"end\":\"%s\",\"end_tid\":%" PRIu64
           ",\"end_fields\":{%s},\"own_ns\":%" PRIu64 ",\"children_ns\":%" PRIu64 ",\"inside\":[",
           span->end_ns, time_word((struct clock_style){.has_seconds = true}, span->end_ns).text,
           span->end_thread->tid, span->end_fields ? span->end_fields : "",
           span->duration_ns - span->children_ns, span->children_ns);
    for (uint32_t i = 0; i < span->part_count; i++)
        printf("%s{\"name\":%s,\"count\":%" PRIu64 ",\"own_ns\":%" PRIu64 "}", i ? "," : "",
               span->parts[i].kind->quoted_name, span->parts[i].count, span->parts[i].own_ns);
    putchar(']');
}

static void print_list(const char *key, struct kept_spans spans)
{
    printf(",\n \"%s\":[", key);
    for (size_t i = 0; i < spans.count; i++) {
        const struct kept_span *span = &spans.items[i];
        printf("%s\n  {\"duration_ns\":%" PRIu64 ",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
               ",\"thread\":%s,\"fields\":{%s},\"begin_ns\":%" PRId64 ",\"begin\":\"%s\"",
               i ? "," : "", span->duration_ns, span->thread->pid, span->thread->tid,
               span->thread->quoted_name ? span->thread->quoted_name : "null", span->fields,
               span->begin_ns,
               time_word((struct clock_style){.has_seconds = true}, span->begin_ns).text);
        if (span->end_thread)
            print_ending(span);
        putchar('}');
    }
    putchar(']');
}

static void print_histogram(const struct durations *durations)
{
    printf(",\n \"histogram\":[");
    for (unsigned row = 0, count = 0; row < DURATION_ROWS; row++)
        if (durations->row_counts[row])
            printf("%s{\"min_ns\":%" PRIu64 ",\"max_ns\":%" PRIu64 ",\"count\":%" PRIu64 "}",
                   count++ ? "," : "", row_start_ns(row), row ? row_start_ns(row) * 2 - 1 : 0,
                   durations->row_counts[row]);
    putchar(']');
}

static void print_summary(const struct span_report *report, const struct span_summary *summary)
{
    const struct durations *durations = &summary->durations;
    printf("{\"name\":%s,\"count\":%" PRIu64, summary->kind->quoted_name, durations->count);
    if (durations->count)
        printf(",\"min_ns\":%" PRIu64 ",\"p50_ns\":%" PRIu64 ",\"p99_ns\":%" PRIu64
               ",\"max_ns\":%" PRIu64,
               durations->min_ns, durations_percentile(durations, 50),
               durations_percentile(durations, 99), durations->max_ns);
    else
        printf(",\"min_ns\":null,\"p50_ns\":null,\"p99_ns\":null,\"max_ns\":null");
    printf(",\"total_ns\":%" PRIu64 ",\"own_ns\":%" PRIu64 ",\"open_count\":%" PRIu64
           ",\"lone_ends\":%" PRIu64 ",\"cut_by_losses\":%" PRIu64 ",\"given_up\":%" PRIu64,
           durations->total_ns, summary->own_ns, summary->counts[SPAN_OPEN],
           summary->counts[SPAN_LONE_END], summary->counts[SPAN_CUT],
           summary->counts[SPAN_DROPPED]);
    if (report->has_histograms)
        print_histogram(durations);
    print_list("slowest", summary->slowest);
    print_list("open", summary->open);
    putchar('}');
}

void print_spans_json(const struct span_report *report)
{
    putchar('{');
    print_losses(&report->losses, report->fault_count, true);
    printf(",\"spans\":[");
    for (size_t i = 0; i < report->summary_count; i++) {
        puts(i ? "," : "");
        print_summary(report, report->summaries[i]);
    }
    puts("\n]}");
}
