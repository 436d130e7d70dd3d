#include "tools/commands.h"
#include "tools/trace/format.h"

#include <stdlib.h>

enum {
    OPTION_FORMAT = SELECTION_OPTION_END,
    OPTION_FOLLOW,
    OPTION_KEY,
    OPTION_NO_DELTA
};

static const struct trace_format *const formats[] = {&text_format, &jsonl_format, &csv_format,
                                                     &chrome_format};

static const struct trace_format *find_format(const char *name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    cli_usage_error("--format takes text, jsonl, csv or chrome, not '%s'", name);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {SOURCE_OPTIONS,
                                            RANGE_OPTIONS,
                                            CLOCK_OPTIONS,
                                            {"format", required_argument, NULL, OPTION_FORMAT},
                                            {"key", required_argument, NULL, OPTION_KEY},
                                            {"follow", no_argument, NULL, OPTION_FOLLOW},
                                            {"no-delta", no_argument, NULL, OPTION_NO_DELTA},
                                            CLI_HELP_OPTION,
                                            {0}};
    struct selection selection = {0};
    struct format_options format_options = {.has_delta = true, .selection = &selection};
    const struct trace_format *format = &text_format;
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;) {
        if (option == OPTION_FORMAT)
            format = find_format(optarg);
        else if (option == OPTION_KEY)
            append_word(&format_options.keys, &format_options.key_count, optarg);
        else if (option == OPTION_FOLLOW)
            selection.is_growing = true;
        else if (option == OPTION_NO_DELTA)
            format_options.has_delta = false;
        else
            selection_take_option(&selection, option);
    }
    if (format_options.keys && format != &chrome_format)
        cli_usage_error("--key needs --format chrome");
    selection_take_paths(&selection, argc, argv);
    format_options.clock = selection.clock;

    struct scan_job job = {.activity = "reading", .needs_order = true};
    struct scan_result result = {0};
    format->open(&job, &format_options);
    int status = scan_selection(&selection, &job, &result);
    selection_free(&selection);
    format->close(job.context);
    free(format_options.keys);
    return status;
}

const struct cli_command print_command = {
    .name = "print",
    .summary = "show the events of traces, merged in time order",
    .arguments = "[OPTION...] TRACE...",
    .help =
        "Prints every event of the traces in or under each TRACE directory. Losses are reported\n"
        "on stderr. So is each damaged part that is skipped, which makes the exit status 1.\n"
        "\n"
        "  --format text|jsonl|csv|chrome\n"
        "                    text, the default, is what babeltrace2 prints; jsonl and csv\n"
        "                    are for programs, and chrome for Perfetto's viewer\n" KEY_HELP
            RANGE_HELP
        "  --follow          go on printing as the traces grow, until interrupted\n" SOURCE_HELP
            CLOCK_HELP "  --no-delta        leave out the time since the previous event\n",
    .run = run,
};
