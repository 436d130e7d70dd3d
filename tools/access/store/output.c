#include "tools/access/store/output.h"

#include "tools/access/store/ctf.h"
#include "tools/cli/command.h"

#include <inttypes.h>

void access_limit_option(struct access_limits *limits, int option)
{
    if (option == 'F')
        limits->from = cli_count_argument("--from", optarg);
    else if (option == 'R')
        limits->max_records = cli_count_argument("--max-records", optarg);
    else if (option == 'B')
        limits->max_bytes = cli_count_argument("--max-bytes", optarg);
}

static bool reaches_cap(const struct access_output *output)
{
    const struct access_limits *limits = &output->limits;
    bool by_count = output->record_count >= limits->max_records;
    if (!by_count && output->size_bytes + output->codec.text.count <= limits->max_bytes)
        return false;
    cli_warning("the trace is capped at %s %" PRIu64 ": it stops after %" PRIu64
                " records, and is incomplete",
                by_count ? "--max-records" : "--max-bytes",
                by_count ? limits->max_records : limits->max_bytes, output->record_count);
    return true;
}

void access_output_write(struct access_output *output, const struct access_record *record)
{
    struct access_record header;
    bool is_counted = record->kind != RECORD_HEADER && record->kind != RECORD_END;
    if (output->is_capped || (is_counted && access_last_event(record) < output->limits.from))
        return;
    if (record->kind == RECORD_HEADER && record->header.from < output->limits.from) {
        header = *record;
        header.header.from = output->limits.from;
        record = &header;
    }
    if (output->lines || output->limits.max_bytes != UINT64_MAX)
        access_json_write(&output->codec, record);
    output->is_capped = is_counted && reaches_cap(output);
    if (output->is_capped)
        return;
    output->record_count += is_counted;
    output->size_bytes += output->codec.text.count;
    if (output->lines)
        fwrite(output->codec.text.items, 1, output->codec.text.count, output->lines);
    else
        access_ctf_write(output->ctf, record);
}

void access_output_free(struct access_output *output)
{
    codec_free(&output->codec);
}
