/* tsdlc_reader_next in its two phases, for generated readers.
 *
 * tsdlc_reader_advance turns packets, merges streams and reads one event's header. It gives the
 * event's class, stream and time, and the place of its body: the stream context, the event context
 * and the payload. The caller then does one of three things.
 *
 *  - It decodes the body itself, from `packet` at `at_bits`, never past `end_bits`, and stores
 * where the body ends in `after_bits`. Lengths and tags that outer scopes supply are in `slots`, by
 * the numbers of the trace's own model. If the body does not decode, it leaves `after_bits` alone
 * and calls tsdlc_reader_decode, which words the fault. A `tid` in the body is the caller's to
 * read.
 *  - It calls tsdlc_reader_decode, after which the record is complete and tsdlc_reader_part and
 *    tsdlc_reader_field give the body's values. It must if tsdlc_event_needs_interpreter.
 *  - Nothing, and the next advance steps over the body.
 *
 * Values of the packet's scopes and of the event's header are there in each case. */
#ifndef TSDLC_ADVANCE_H
#define TSDLC_ADVANCE_H

#include "read.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TSDLC_NOT_DECODED UINT64_MAX

struct tsdlc_body {
    struct tsdlc_record record; /* without size_bits, and with the tid of the outer scopes */
    const uint8_t *packet;      /* at least 64 bytes after end_bits may be read */
    uint64_t at_bits, end_bits;
    uint64_t after_bits; /* TSDLC_NOT_DECODED at first */
    uint64_t *slots;
};

/* Gives what tsdlc_reader_next gives. */
TSDLC_MUST_USE int tsdlc_reader_advance(struct tsdlc_reader *reader, struct tsdlc_body **body,
                                        struct tsdlc_error *error);

/* At most once after an advance. 1, or below 0 for a fault, after which the next advance goes on
 * with the next whole event. */
TSDLC_MUST_USE int tsdlc_reader_decode(struct tsdlc_reader *reader, struct tsdlc_error *error);

/* Whether a field in the body of this class moves the stream's clock. */
bool tsdlc_event_needs_interpreter(const struct tsdlc_event_info *event);

#ifdef __cplusplus
}
#endif

#endif
