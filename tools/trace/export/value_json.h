/* Values as JSON. See docs/formats.md. */
#ifndef TSDLC_TOOLS_TRACE_EXPORT_VALUE_JSON_H
#define TSDLC_TOOLS_TRACE_EXPORT_VALUE_JSON_H

#include "tools/trace/export/quoting.h"
#include "tools/trace/export/shortest.h"
#include "tools/trace/value_text.h"

#include <math.h>

/* NaN and the infinities are strings. It needs SHORTEST_BYTES. */
static inline char *put_json_float(char *to, double number)
{
    if (TSDLC_LIKELY(isfinite(number)))
        return put_shortest(to, number);
    return stpcpy(to, isnan(number) ? "\"NaN\"" : number < 0 ? "\"-Infinity\"" : "\"Infinity\"");
}

/* Counts *budget down, and writes "..." for what is left when that is spent. */
void add_json(struct buffer *out, struct tsdlc_value value, uint64_t *budget);

#endif
