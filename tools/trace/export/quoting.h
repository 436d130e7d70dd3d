/* Any bytes as a JSON string or a CSV cell. Each stretch that is not UTF-8 becomes U+FFFD. */
#ifndef TSDLC_TOOLS_TRACE_EXPORT_QUOTING_H
#define TSDLC_TOOLS_TRACE_EXPORT_QUOTING_H

#include "tools/trace/buffer.h"

void add_json_text(struct buffer *out, const char *text, size_t len_bytes);

/* Text that a spreadsheet would run, or that begins with an apostrophe, gains an apostrophe. */
void add_csv_text(struct buffer *out, const char *text, size_t len_bytes);

/* Part of a cell, without the quotes around it. */
void add_csv_part(struct buffer *out, const char *text, size_t len_bytes);

static inline void add_json_name(struct buffer *out, const char *name)
{
    add_json_text(out, name, strlen(name));
}

#endif
