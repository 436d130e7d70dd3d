/* Stores one stream of generated code as a trace directory, with times that the caller gives.
 *
 *     struct tsdlc_stream_options options;
 *     cli_trace_writer_open(&writer, directory, P_metadata(), &options);
 *     P_stream_open(&stream, &options);
 *     writer.time = ...; P_TRACE_TO(&stream, ...);      times must not go backwards
 *     cli_trace_writer_close(&writer, P_stream_close(&stream) && !P_stream_lost(&stream));
 *
 * Failures are reported on stderr. */
#ifndef TSDLC_TOOLS_CLI_TRACE_WRITER_H
#define TSDLC_TOOLS_CLI_TRACE_WRITER_H

#include "tools/cli/output_file.h"
#include "tsdlc/core.h"

struct cli_trace_writer {
    uint64_t time; /* of the events that follow, in cycles of the schema's clock */
    struct cli_output metadata, stream;
    struct tsdlc_buffer buffer;
};

/* Fills `options`. The writer must not move until it is closed. */
bool cli_trace_writer_open(struct cli_trace_writer *writer, const char *directory,
                           const char *metadata, struct tsdlc_stream_options *options);

/* The files `metadata` and `stream` appear now, if `is_whole` and all could be written. */
bool cli_trace_writer_close(struct cli_trace_writer *writer, bool is_whole);

#endif
