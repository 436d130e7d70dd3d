/* The filter of --where. */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_WHERE_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_WHERE_H

#include "tools/trace/filter.h"

enum {
    MAX_FACTS = 64
};

/* Accepts events for which all the expressions hold, which it borrows. NULL after an error message.
 */
struct trace_filter *filter_by_fields(const char *const *expressions, size_t count);

/* To judge several events together, as a span's two, join their facts: a bit for each comparison
 * that is true. There may then be at most MAX_FACTS comparisons. */
uint32_t where_fact_count(const struct trace_filter *filter);
uint64_t where_facts(const struct trace_filter *filter, struct tsdlc_reader *reader,
                     const struct tsdlc_record *record);
bool where_holds(const struct trace_filter *filter, uint64_t facts);

#endif
