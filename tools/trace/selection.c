#include "tools/trace/selection.h"

#include "runtime/read/reader.h"
#include "tools/trace/analysis/where.h"
#include "tools/trace/buffer.h"

#include <stdlib.h>
#include <time.h>

enum {
    MAX_TRIES = 10,
    RETRY_NS = 200000000
};

void append_word(const char ***words, size_t *count, const char *word)
{
    *words = must_resize(*words, (*count + 1) * sizeof **words);
    (*words)[(*count)++] = word;
}

bool selection_take_option(struct selection *selection, int option)
{
    switch (option) {
    case OPTION_METADATA:
        selection->metadata_path = optarg;
        break;
    case OPTION_THREADS:
        selection->thread_count = cli_count_argument("--threads", optarg);
        break;
    case OPTION_BEGIN:
        selection->begin = optarg;
        break;
    case OPTION_END:
        selection->end = optarg;
        break;
    case OPTION_EVENT:
        append_word(&selection->globs, &selection->glob_count, optarg);
        break;
    case OPTION_WHERE:
        append_word(&selection->expressions, &selection->expression_count, optarg);
        break;
    case OPTION_CLOCK_SECONDS:
        selection->clock.has_seconds = true;
        break;
    case OPTION_CLOCK_CYCLES:
        selection->clock.has_cycles = true;
        break;
    case OPTION_CLOCK_DATE:
        selection->clock.has_date = true;
        break;
    case OPTION_CLOCK_GMT:
        selection->clock.is_gmt = true;
        break;
    default:
        return false;
    }
    return true;
}

static void check_time(const struct selection *selection, const char *option, const char *text)
{
    int64_t time_ns;
    uint64_t cycles;
    if (!text || (selection->clock.has_cycles && parse_cycles(text, &cycles)) ||
        parse_time(text, selection->clock.is_gmt, 0, &time_ns))
        return;
    cli_usage_error("%s takes HH:MM[:SS[.FRACTION]], with or without a YYYY-MM-DD before it, or "
                    "seconds since the epoch; not '%s'",
                    option, text);
}

void selection_take_paths(struct selection *selection, int argc, char **argv)
{
    if (optind == argc)
        cli_usage_error("a trace is needed");
    selection->paths = (const char *const *)argv + optind;
    selection->path_count = (size_t)(argc - optind);
    check_time(selection, "--begin", selection->begin);
    check_time(selection, "--end", selection->end);
    if (selection->expression_count) {
        struct trace_filter *where =
            filter_by_fields(selection->expressions, selection->expression_count);
        if (!where)
            exit(CLI_USAGE);
        selection_add_filter(selection, where);
    }
    if (selection->glob_count)
        selection_add_filter(selection, filter_by_name(selection->globs, selection->glob_count));
}

void selection_add_filter(struct selection *selection, struct trace_filter *filter)
{
    filter->next = selection->filters;
    selection->filters = filter;
}

bool selection_may_accept(const struct selection *selection, uint32_t event_index)
{
    const struct trace_filter *filter = selection->filters;
    while (filter && (!filter->may_accept || filter->may_accept[event_index]))
        filter = filter->next;
    return !filter;
}

int report_error(const struct tsdlc_error *error)
{
    if (error->code != TSDLC_ERROR_METADATA)
        return cli_error("%s", error->message);
    fprintf(stderr, "%s\n", error->message);
    return CLI_BAD_INPUT;
}

static void report_warning(void *context, const char *text)
{
    (void)context;
    fprintf(stderr, "%s\n", text);
}

/* The first stream that has a clock, or NULL; and the path of one that has none, or NULL. */
static const struct tsdlc_stream_layout *find_clock(const struct tsdlc_catalog *catalog,
                                                    const char **untimed_path)
{
    const struct tsdlc_stream_layout *timed = NULL;
    for (uint32_t i = catalog->stream_count; i--;) {
        const struct tsdlc_stream_layout *layout = catalog->streams[i].extents->layout;
        if (layout && layout->freq_hz)
            timed = layout;
        else if (layout)
            *untimed_path = catalog->streams[i].info.path;
    }
    return timed;
}

static void resolve_time(const struct selection *selection, const char *text,
                         const struct tsdlc_stream_layout *timed, int64_t first_ns,
                         int64_t *time_ns)
{
    uint64_t cycles;
    if (text && selection->clock.has_cycles && parse_cycles(text, &cycles))
        *time_ns = tsdlc_cycles_to_ns(timed, cycles);
    else if (text)
        parse_time(text, selection->clock.is_gmt, first_ns, time_ns);
}

/* A time of day means nothing until there is a trace to take the day from. */
static bool resolve_range(struct selection *selection, struct tsdlc_reader *reader)
{
    const char *untimed_path = NULL;
    const struct tsdlc_stream_layout *timed = find_clock(reader->catalog, &untimed_path);
    if (untimed_path) {
        cli_error("--begin and --end need times, and the events of %s have none", untimed_path);
        return false;
    }
    if (!timed)
        return true;
    int64_t first_ns = (int64_t)time(NULL) * NS_PER_S;
    tsdlc_reader_peek_time(reader, &first_ns);
    resolve_time(selection, selection->begin, timed, first_ns, &selection->begin_ns);
    resolve_time(selection, selection->end, timed, first_ns, &selection->end_ns);
    if (selection->begin_ns > selection->end_ns) {
        tsdlc_reader_close(reader);
        cli_usage_error("--begin '%s' is later than --end '%s'", selection->begin, selection->end);
    }
    selection->has_range = true;
    return true;
}

static bool prepare(struct selection *selection, struct tsdlc_reader *reader)
{
    if (!selection->has_range) {
        selection->begin_ns = INT64_MIN;
        selection->end_ns = INT64_MAX;
        if ((selection->begin || selection->end) && !resolve_range(selection, reader))
            return false;
    }
    if (selection->wants_first) {
        selection->wants_first = !tsdlc_reader_peek_time(reader, &selection->first_ns);
        tsdlc_reader_seek(reader, INT64_MIN);
    }
    if (selection->has_range)
        tsdlc_reader_seek(reader, selection->begin_ns);
    tsdlc_reader_stop_after(reader, selection->end_ns);
    for (struct trace_filter *filter = selection->filters; filter; filter = filter->next)
        if (!filter->prepare(filter, reader, !selection->is_growing))
            return false;
    return true;
}

/* A writer may be in the middle of its metadata, or removing a file, so a new fault in a growing
 * trace is believed only once it has lasted a while. */
static struct tsdlc_reader *open_reader(struct selection *selection, struct tsdlc_error *error)
{
    for (int tries = 1;; tries++) {
        const struct tsdlc_read_options options = {
            .metadata_path = selection->metadata_path,
            .is_growing = selection->is_growing,
            .listener.on_warning = selection->has_opened ? NULL : report_warning};
        struct tsdlc_reader *reader =
            tsdlc_reader_open(selection->paths, selection->path_count, &options, error);
        const uint32_t fault_count = reader ? reader->catalog->fault_count : UINT32_MAX;
        selection->has_opened = true;
        if (!selection->is_growing || fault_count <= selection->fault_count || tries == MAX_TRIES) {
            selection->fault_count = fault_count;
            return reader;
        }
        tsdlc_reader_close(reader);
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
    }
}

struct tsdlc_reader *selection_open(struct selection *selection)
{
    struct tsdlc_error error;
    struct tsdlc_reader *reader = open_reader(selection, &error);
    if (!reader) {
        report_error(&error);
        return NULL;
    }
    if (prepare(selection, reader))
        return reader;
    tsdlc_reader_close(reader);
    return NULL;
}

void selection_free(struct selection *selection)
{
    while (selection->filters) {
        struct trace_filter *filter = selection->filters;
        selection->filters = filter->next;
        filter->release(filter);
    }
    free(selection->globs);
    free(selection->expressions);
}
