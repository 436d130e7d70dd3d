/* `tsdlc access export`. */
#include "tools/access/commands.h"
#include "tools/access/store/ctf.h"
#include "tools/access/store/input.h"
#include "tools/access/store/output.h"
#include "tools/cli/output_file.h"

#include <string.h>

static bool copy(struct access_input *input, struct access_output *output)
{
    struct access_record record;
    int status;
    while ((status = access_input_next(input, &record)) > 0) {
        if (record.kind == RECORD_END) /* less those that the window left out */
            record.end.records -= input->record_count - 2 - output->record_count;
        access_output_write(output, &record);
    }
    if (status == 0)
        access_input_is_whole(input);
    access_output_free(output);
    return status == 0;
}

static bool to_ctf(struct access_input *input, struct access_output *output, const char *path)
{
    output->ctf = access_ctf_create(path);
    return output->ctf && access_ctf_finish(output->ctf, copy(input, output));
}

static bool to_lines(struct access_input *input, struct access_output *output, const char *path)
{
    struct cli_output file = {.stream = stdout};
    if (path && !cli_output_open(&file, path))
        return false;
    output->lines = file.stream;
    bool is_copied = copy(input, output);
    if (!path)
        return is_copied;
    if (!is_copied)
        cli_output_discard(&file);
    return is_copied && cli_output_commit(&file);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"format", required_argument, NULL, 'f'},
                                            ACCESS_LIMIT_OPTIONS,
                                            CLI_HELP_OPTION,
                                            {0}};
    struct access_output output = {.limits = {0, UINT64_MAX, UINT64_MAX}};
    const char *path = NULL, *format = "jsonl";
    for (int option; (option = cli_next_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            path = strcmp(optarg, "-") == 0 ? NULL : optarg;
        else if (option == 'f')
            format = optarg;
        else
            access_limit_option(&output.limits, option);
    }
    bool is_ctf = strcmp(format, "ctf") == 0;
    if (!is_ctf && strcmp(format, "jsonl") != 0)
        cli_usage_error("--format takes jsonl or ctf, not '%s'", format);
    if (is_ctf && !path)
        cli_usage_error("--format ctf needs -o DIR");
    if (argc - optind != 1)
        cli_usage_error("one trace is needed");
    struct access_input input;
    if (!access_input_open(&input, argv[optind]))
        return CLI_BAD_INPUT;
    bool is_done = (is_ctf ? to_ctf : to_lines)(&input, &output, path);
    access_input_close(&input);
    return is_done ? CLI_OK : CLI_BAD_INPUT;
}

const struct cli_command access_export_command = {
    .name = "export",
    .summary = "write an access trace as Hermit's JSON Lines, or as CTF",
    .arguments = "TRACE [OPTION...]",
    .help = "Every field is kept. An incomplete trace stays incomplete.\n"
            "\n"
            "  -o, --output PATH   instead of standard output\n"
            "  --format jsonl|ctf  for ctf, PATH is a directory that is new or empty\n"
            "  --from EVENT        leave out the records that end before this event\n"
            "  --max-records N     stop after N records\n"
            "  --max-bytes N       or when they fill N bytes as JSON Lines\n",
    .run = run,
};
