/* Writes an access trace in either form, applying the `from` window and the size caps. Sizes are
 * those of the JSON Lines, so that both forms stop at the same record. */
#ifndef TSDLC_TOOLS_ACCESS_STORE_OUTPUT_H
#define TSDLC_TOOLS_ACCESS_STORE_OUTPUT_H

#include "tools/access/store/json_record.h"

#include <stdio.h>

struct access_limits {
    uint64_t from, max_records, max_bytes;
};

/* clang-format off */
#define ACCESS_LIMIT_OPTIONS                       \
    {"from", required_argument, NULL, 'F'},        \
    {"max-records", required_argument, NULL, 'R'}, \
    {"max-bytes", required_argument, NULL, 'B'}
/* clang-format on */

/* Takes one of those options, as cli_next_option gave it. */
void access_limit_option(struct access_limits *limits, int option);

/* Zero it, then set the limits and one destination, which stays the caller's. */
struct access_output {
    struct access_limits limits;
    FILE *lines;
    struct ctf_writer *ctf;
    uint64_t record_count, size_bytes;
    bool is_capped; /* nothing more is written, not even the end */
    struct codec codec;
};

/* A header's `from` is raised to the window's. An end's count is written as given. */
void access_output_write(struct access_output *output, const struct access_record *record);
void access_output_free(struct access_output *output);

#endif
