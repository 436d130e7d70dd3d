/* Places in TSDL text, and the messages that point at them. */
#ifndef TSDLC_GRAMMAR_DIAGNOSTIC_H
#define TSDLC_GRAMMAR_DIAGNOSTIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tsdlc_source {
    const char *name;
    const char *text;
    size_t len_bytes;
};

/* Line and column are worked out only for a message. `source` is NULL where there is no place,
 * and its `text` is NULL where the place is a whole file. */
struct tsdlc_span {
    const struct tsdlc_source *source;
    uint32_t offset_bytes;
    uint32_t len_bytes;
};

enum tsdlc_severity {
    TSDLC_SEVERITY_NOTE,
    TSDLC_SEVERITY_WARNING,
    TSDLC_SEVERITY_ERROR
};

struct tsdlc_diagnostics {
    /* `text` is `file:line:column: error: cause`, the source line and a caret, each line ended. */
    void (*sink)(void *context, enum tsdlc_severity severity, const char *text);
    void *context;
    uint32_t error_count;
    /* Finding a message's line takes a pass over the text, so only the first few of each severity
     * reach the sink. Each load starts these afresh. */
    uint32_t counts[TSDLC_SEVERITY_ERROR + 1];
    bool is_muted; /* the last error or warning was held back, and so are its notes */
};

void tsdlc_diagnose(struct tsdlc_diagnostics *diagnostics, enum tsdlc_severity severity,
                    struct tsdlc_span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
