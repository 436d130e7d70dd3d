/* An output format of `print`: a job that leaves text in its workers' buffers. */
#ifndef TSDLC_TOOLS_TRACE_FORMAT_H
#define TSDLC_TOOLS_TRACE_FORMAT_H

#include "tools/trace/scan.h"

struct format_options {
    struct clock_style clock;
    bool has_delta;
    struct selection *selection; /* not yet open, and freed before the format is closed */
    const char **keys;           /* fields that pair spans */
    size_t key_count;
};

struct trace_format {
    const char *name;
    /* Sets the job's context and functions. */
    void (*open)(struct scan_job *job, const struct format_options *options);
    /* After the last event; it may add to stdout through stdio. */
    void (*close)(void *context);
};

extern const struct trace_format text_format, jsonl_format, csv_format, chrome_format;

#endif
