/* The sinks that take frames: a descriptor, or the memory in tsdlc_settings. See output.h. */
#ifndef TSDLC_RUNTIME_POSIX_FRAMES_H
#define TSDLC_RUNTIME_POSIX_FRAMES_H

#include "runtime/posix/output.h"

#pragma GCC visibility push(hidden)

bool tsdlc_frames_open(int fd);
void tsdlc_frames_close(void);
void tsdlc_frames_after_fork(void);

/* While this is set, a descriptor that takes nothing for a second has failed. */
void tsdlc_frames_set_impatient(bool is_set);

/* The sink will take no more events, so those that the rings hold are lost. */
bool tsdlc_frames_have_failed(void);

/* The first writes of a trace bring its metadata along. */
bool tsdlc_frames_begin(struct tsdlc_trace *trace, bool is_last);
bool tsdlc_frames_end(struct tsdlc_trace *trace, bool is_whole);
bool tsdlc_frames_write(struct tsdlc_trace *trace, const char *name, uint64_t offset,
                        const uint8_t *bytes, size_t len_bytes);

/* Lets the receiver tell the trace from one whose process died with events in its rings. */
void tsdlc_frames_end_trace(struct tsdlc_trace *trace);

#pragma GCC visibility pop
#endif
