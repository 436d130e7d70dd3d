/* Tests that an event must pass to be seen. */
#ifndef TSDLC_TOOLS_TRACE_FILTER_H
#define TSDLC_TOOLS_TRACE_FILTER_H

#include "tsdlc/read.h"

/* A filter is one allocation, with this at its start. */
struct trace_filter {
    /* Fits it to a newly opened reader, before any of that reader's events. If `is_final`, no later
     * reader will bring more event classes. False after an error message. */
    bool (*prepare)(struct trace_filter *filter, const struct tsdlc_reader *reader, bool is_final);
    /* Called on several threads at once. */
    bool (*accepts)(const struct trace_filter *filter, struct tsdlc_reader *reader,
                    const struct tsdlc_record *record);
    /* Frees all that it holds, and itself. */
    void (*release)(struct trace_filter *filter);
    struct trace_filter *next;
    /* By the event's index, whether it can accept any of that class. NULL if it can of all. */
    bool *may_accept;
};

/* Accepts events whose name matches one of the globs, which it borrows. */
struct trace_filter *filter_by_name(const char *const *globs, size_t count);

#endif
