/* Ends the traces of writers that have died, as they would have themselves. */
#ifndef TSDLC_TOOLS_TRACE_FINISH_H
#define TSDLC_TOOLS_TRACE_FINISH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Moves what dead writers' rings hold into the stream files, in each folder of `directory`, and
 * counts those folders. Faults, and rings that are still in use, are reported on stderr. */
bool finish_traces(const char *directory, size_t *trace_count);

/* False: see errno. */
bool write_at(int fd, const uint8_t *bytes, uint64_t len_bytes, uint64_t offset);

#endif
