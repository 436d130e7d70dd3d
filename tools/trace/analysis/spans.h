/* What `spans` gathers, for its two reports. */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_SPANS_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_SPANS_H

#include "tools/trace/analysis/durations.h"
#include "tools/trace/analysis/marks.h"
#include "tools/trace/analysis/report.h"

/* A span to be listed. It owns its texts and its parts. */
struct kept_span {
    const struct span_thread *thread, *end_thread;
    int64_t begin_ns, end_ns;
    uint64_t duration_ns, children_ns, serial;
    char *fields, *end_fields; /* the second is NULL if it has no news */
    struct span_part *parts;   /* longest first */
    uint32_t part_count;
};

struct kept_spans {
    struct kept_span *items;
    size_t count;
};

struct span_summary {
    const struct span_kind *kind;
    bool is_wanted;
    struct durations durations;
    uint64_t own_ns;
    uint64_t counts[SPAN_LONE_END + 1]; /* by fate */
    struct kept_spans slowest; /* a heap with the quickest on top; in the end, slowest first */
    struct kept_spans open;
};

struct span_report {
    struct mark_source source; /* first, so that it leads to its report */
    struct selection selection;
    uint64_t top_count, fault_count;
    size_t glob_count;
    bool has_histograms;
    struct tsdlc_arena arena;
    struct span_summary **summaries; /* of the wanted kinds; in the end, longest total first */
    size_t summary_count;
    struct losses losses;
};

void print_spans_text(const struct span_report *report);
void print_spans_json(const struct span_report *report);

#endif
