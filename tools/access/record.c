/* `tsdlc access record`. */
#include "tools/access/commands.h"
#include "tools/access/record/recorder.h"

enum {
    DEFAULT_MAX_BYTES = 1 << 30,
    DEFAULT_LINGER_SECONDS = 2
};

static int list_calls(void)
{
    for (size_t number = 0; number < CALL_NUMBER_LIMIT; number++)
        if (call_rules[number].name)
            puts(call_rules[number].name);
    return CLI_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"output-bytes", no_argument, NULL, 'b'},
                                            {"linger", required_argument, NULL, 'l'},
                                            {"list-calls", no_argument, NULL, 'c'},
                                            ACCESS_LIMIT_OPTIONS,
                                            CLI_HELP_OPTION,
                                            {0}};
    struct recorder recorder = {.output.limits = {0, UINT64_MAX, DEFAULT_MAX_BYTES},
                                .linger_seconds = DEFAULT_LINGER_SECONDS};
    const char *directory = NULL;
    for (int option; (option = cli_next_option(argc, argv, "+o:", options)) != -1;) {
        if (option == 'o')
            directory = optarg;
        else if (option == 'b')
            recorder.wants_output_bytes = true;
        else if (option == 'l')
            recorder.linger_seconds = cli_count_argument("--linger", optarg);
        else if (option == 'c')
            return list_calls();
        else
            access_limit_option(&recorder.output.limits, option);
    }
    if (!directory)
        cli_usage_error("-o DIR is needed");
    if (optind == argc)
        cli_usage_error("a command to run is needed");
    return launch(&recorder, directory, argv + optind);
}

const struct cli_command access_record_command = {
    .name = "record",
    .summary = "run a command, and record what it and its children touch",
    .arguments = "-o DIR [OPTION...] -- COMMAND [ARGUMENT...]",
    .help =
        "Writes the trace to DIR as CTF. The command's output, signals and exit status are as\n"
        "they would be without it. Data is kept only as digests; paths and arguments are kept.\n"
        "\n"
        "  -o, --output DIR   a directory that is new or empty\n"
        "  --output-bytes     keep the first 256 bytes of each write to descriptor 1 or 2\n"
        "  --linger SECONDS   how long to wait for processes that the command leaves (2)\n"
        "  --from EVENT       leave out the records that end before this event\n"
        "  --max-records N    stop recording after N records\n"
        "  --max-bytes N      or when they fill N bytes as JSON Lines (1073741824)\n"
        "  --list-calls       print the names of the system calls that are recorded\n",
    .run = run,
};
