/* What the reports of stats and spans share. */
#ifndef TSDLC_TOOLS_TRACE_ANALYSIS_REPORT_H
#define TSDLC_TOOLS_TRACE_ANALYSIS_REPORT_H

#include "support/arena.h"
#include "tools/trace/scan.h"

#define REPORT_FORMAT_HELP "  --format text|json\n                    text is the default\n"

/* Whether --format asks for JSON; a usage error if it is neither. */
bool is_json_format(const char *name);

struct losses {
    uint64_t events, packets;
    uint64_t uncertain; /* streams that may have lost some before their first packet */
};

/* Counts it, and gives the usual warning. */
void losses_add(struct losses *losses, const struct clock_style *clock,
                const struct tsdlc_loss *loss);
void print_losses(const struct losses *losses, uint64_t fault_count, bool is_json);

/* Short text that lasts as long as the expression that asks for it. */
struct word {
    char text[TIME_BYTES + NUMBER_BYTES];
};

struct word duration_word(uint64_t ns);

/* As --begin and --end take it, with no space. It is never in cycles. */
struct word time_word(struct clock_style clock, int64_t time_ns);

/* As a JSON string. */
const char *quote_json(struct tsdlc_arena *arena, const char *text, size_t len_bytes);

#endif
