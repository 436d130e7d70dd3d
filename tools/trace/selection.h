/* Which events a command is to see: the options that all commands on traces share. */
#ifndef TSDLC_TOOLS_TRACE_SELECTION_H
#define TSDLC_TOOLS_TRACE_SELECTION_H

#include "tools/cli/command.h"
#include "tools/trace/filter.h"
#include "tools/trace/times.h"

/* A command numbers its own long options from SELECTION_OPTION_END on. */
enum {
    OPTION_METADATA = 256,
    OPTION_THREADS,
    OPTION_BEGIN,
    OPTION_END,
    OPTION_EVENT,
    OPTION_WHERE,
    OPTION_CLOCK_SECONDS,
    OPTION_CLOCK_CYCLES,
    OPTION_CLOCK_DATE,
    OPTION_CLOCK_GMT,
    SELECTION_OPTION_END
};

/* clang-format off */
#define SOURCE_OPTIONS                                        \
    {"metadata", required_argument, NULL, OPTION_METADATA},   \
    {"threads", required_argument, NULL, OPTION_THREADS}
#define RANGE_OPTIONS                                         \
    {"begin", required_argument, NULL, OPTION_BEGIN},         \
    {"end", required_argument, NULL, OPTION_END},             \
    {"event", required_argument, NULL, OPTION_EVENT},         \
    {"where", required_argument, NULL, OPTION_WHERE}
#define CLOCK_OPTIONS                                         \
    {"clock-seconds", no_argument, NULL, OPTION_CLOCK_SECONDS}, \
    {"clock-cycles", no_argument, NULL, OPTION_CLOCK_CYCLES}, \
    {"clock-date", no_argument, NULL, OPTION_CLOCK_DATE},     \
    {"clock-gmt", no_argument, NULL, OPTION_CLOCK_GMT}
/* clang-format on */

#define SOURCE_HELP                                                                        \
    "  --metadata FILE   read bare streams or raw captures with this metadata or schema\n" \
    "  --threads N       use N threads (default: one for each core)\n"
#define RANGE_HELP                                                                       \
    "  --begin TIME      leave out events before TIME: HH:MM[:SS[.FRACTION]], with or\n" \
    "                    without a YYYY-MM-DD before it, or seconds since the epoch\n"   \
    "  --end TIME        leave out events after TIME\n"                                  \
    "  --event GLOB      only events whose name matches; may be given several times\n"   \
    "  --where EXPR      only events for which EXPR holds: 'id == 77 and not path ~ \"/a*\"'\n"
#define KEY_HELP \
    "  --key FIELD       pair spans by this field, across threads; may be given several times\n"
#define CLOCK_HELP                                                    \
    "  --clock-seconds   show times as seconds since the epoch\n"     \
    "  --clock-cycles    show and take times as the clock's cycles\n" \
    "  --clock-date      show the date too\n"                         \
    "  --clock-gmt       show and take times in UTC, not in the local time zone\n"

/* Zeroed, it selects everything. */
struct selection {
    const char *const *paths;
    size_t path_count;
    const char *metadata_path;
    uint64_t thread_count;
    const char *begin, *end;
    const char **globs;
    size_t glob_count;
    const char **expressions;
    size_t expression_count;
    struct clock_style clock;
    bool is_growing;
    bool wants_first;             /* until first_ns is known */
    struct trace_filter *filters; /* which it owns */

    /* Worked out by selection_open. */
    bool has_opened, has_range;
    int64_t begin_ns, end_ns, first_ns;
    uint32_t fault_count; /* of traces and files that could not be opened */
};

/* False if the option, with its optarg, is not one of those above. */
bool selection_take_option(struct selection *selection, int option);

/* Takes the operands, once the options are done. A usage error if there are none. */
void selection_take_paths(struct selection *selection, int argc, char **argv);

void selection_add_filter(struct selection *selection, struct trace_filter *filter);

/* False if the filters, once prepared, accept no event of the class with that index. */
bool selection_may_accept(const struct selection *selection, uint32_t event_index);

/* Adds to a list that selection_free or its other owner frees. */
void append_word(const char ***words, size_t *count, const char *word);

/* A reader at --begin that stops at --end, with the filters prepared. NULL after an error message.
 */
struct tsdlc_reader *selection_open(struct selection *selection);

void selection_free(struct selection *selection);

/* Prints a library's error on stderr, and gives CLI_BAD_INPUT. */
int report_error(const struct tsdlc_error *error);

#endif
