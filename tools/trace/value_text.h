/* Values as Babeltrace 2 words them. */
#ifndef TSDLC_TOOLS_TRACE_VALUE_TEXT_H
#define TSDLC_TOOLS_TRACE_VALUE_TEXT_H

#include "tools/trace/buffer.h"
#include "tsdlc/read.h"

/* How many members and elements of one scope may be shown. Only values that take no room, of which
 * a few bytes can hold any number, ever use it up. */
static inline uint64_t value_budget(const struct tsdlc_record *record)
{
    return 4096 + 16 * record->size_bits;
}

/* With quotes and escapes. */
void add_quoted(struct buffer *out, const char *text, size_t len_bytes);

/* Counts *budget down, and writes `...` for what is left when that is spent. A struct's bookkeeping
 * is left out. */
void add_value(struct buffer *out, struct tsdlc_value value, uint64_t *budget);

#endif
