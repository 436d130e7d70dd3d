/* Readings of the host and of this process. */
#ifndef TSDLC_RUNTIME_SNIPPET_MEASURE_H
#define TSDLC_RUNTIME_SNIPPET_MEASURE_H

#include <sys/resource.h>
#include <tsdlc/snippet.h>

struct tsdlc_host_sample {
    double memory_used_kib;
    double load_average; /* over a minute; below 0 if it is unknown */
};

struct tsdlc_host_sample tsdlc_snippet_sample_host(void);

/* Adds the times, and keeps the greater peak. */
void tsdlc_snippet_add_rusage(struct tsdlc_snippet_usage *usage, const struct rusage *more);

/* Of this process and the children that it has waited for, since it began. */
struct tsdlc_snippet_usage tsdlc_snippet_own_usage(void);

#endif
