/* The expressions of --where, as comparisons that each say which comes next. See docs/formats.md.
 */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_CONDITION_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_CONDITION_H

#include "grammar/diagnostic.h"
#include "support/map.h"

enum scalar_kind {
    SCALAR_NONE,
    SCALAR_INTEGER,
    SCALAR_FLOAT,
    SCALAR_TEXT
};

struct scalar {
    enum scalar_kind kind;
    bool is_negative; /* then `bits` is in two's complement */
    union {
        uint64_t bits;
        double real;
        size_t len_bytes;
    };
    const char *text; /* a constant's ends in NUL */
};

/* How two values stand to each other. */
enum {
    ORDER_LESS = 1,
    ORDER_EQUAL = 2,
    ORDER_GREATER = 4,
    ORDER_NONE = 8 /* NaN */
};

struct operand {
    struct tsdlc_span place;
    struct scalar constant; /* SCALAR_NONE for a field */
    uint32_t name;          /* of a field: an index into `names` */
};

/* Where evaluation ends. */
enum {
    CONDITION_FAILS = -1,
    CONDITION_HOLDS = -2
};

struct comparison {
    struct operand left, right; /* `left` is a field */
    unsigned orders;            /* that make it true; 0 for a glob */
    int32_t next[2];            /* if false, and if true */
};

/* Zero it. Evaluation starts at the first comparison. */
struct condition {
    struct tsdlc_arena arena;
    struct comparison *comparisons;
    const char **names;
    uint32_t comparison_count, name_count;
    struct tsdlc_map name_indexes;
};

/* The condition is that all the expressions hold. False after an error message. */
bool condition_parse(struct condition *condition, const char *const *texts, size_t count);

/* Messages with a place, on stderr. */
extern struct tsdlc_diagnostics condition_diagnostics;

#endif
