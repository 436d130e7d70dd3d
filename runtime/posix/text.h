/* Text, memory and messages without stdio or malloc, which a signal handler may not use. */
#ifndef TSDLC_RUNTIME_POSIX_TEXT_H
#define TSDLC_RUNTIME_POSIX_TEXT_H

#include "tsdlc/port.h"

#pragma GCC visibility push(hidden)

/* Zero is empty. Growing keeps the contents, and may move them. */
struct tsdlc_block {
    void *bytes;
    size_t len_bytes;
};
bool tsdlc_block_reserve(struct tsdlc_block *block, size_t len_bytes);
void tsdlc_block_free(struct tsdlc_block *block);

/* Like snprintf, for %s and %llu alone. Gives the length of what fitted. */
size_t tsdlc_format(char *text, size_t size_bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Writes "tsdlc: ", the message, the text of `error` unless it is 0, and a newline to stderr.
 * Needs a guard. */
void tsdlc_say(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#pragma GCC visibility pop
#endif
