#ifndef TSDLC_TOOLS_TRACE_RECOVER_H
#define TSDLC_TOOLS_TRACE_RECOVER_H

/* Writes every whole event of the traces at `in` to the new directory `out`, which appears whole or
 * not at all. `metadata_path` is NULL unless `in` is bare streams. Reports on stderr, and gives the
 * exit status. */
int recover_traces(const char *in, const char *metadata_path, const char *out);

#endif
