/* Messages, and bytes made fit for JSON. */
#ifndef TSDLC_RUNTIME_SNIPPET_TEXT_H
#define TSDLC_RUNTIME_SNIPPET_TEXT_H

#include <jansson.h>
#include <tsdlc/snippet.h>

/* Sets the message unless it is set already, and gives false. */
bool tsdlc_snippet_fail(struct tsdlc_snippet_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a system call that has set errno. */
bool tsdlc_snippet_cannot(struct tsdlc_snippet_error *error, const char *verb, const char *object);

/* A JSON string in which each byte that is not UTF-8 has become U+FFFD. */
json_t *tsdlc_snippet_bytes(const char *bytes, size_t len_bytes);
json_t *tsdlc_snippet_text(const char *text);

/* The `version` of every file that we write in CMake's format. */
json_t *tsdlc_snippet_version(void);

#endif
