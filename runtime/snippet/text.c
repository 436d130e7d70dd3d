#include "runtime/snippet/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool tsdlc_snippet_fail(struct tsdlc_snippet_error *error, const char *format, ...)
{
    if (error->message[0])
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool tsdlc_snippet_cannot(struct tsdlc_snippet_error *error, const char *verb, const char *object)
{
    return tsdlc_snippet_fail(error, "cannot %s %s: %s", verb, object, strerror(errno));
}

/* The size of the character at `at`, or 0. jansson judges, as it must accept the result. */
static size_t character_bytes(const char *at, size_t left_bytes)
{
    if ((unsigned char)*at < 0x80)
        return 1;
    for (size_t size = 2; size <= 4 && size <= left_bytes; size++) {
        json_t *character = json_stringn(at, size);
        if (character) {
            json_decref(character);
            return size;
        }
    }
    return 0;
}

json_t *tsdlc_snippet_bytes(const char *bytes, size_t len_bytes)
{
    static const char replacement[] = {'\xEF', '\xBF', '\xBD'};
    json_t *string = json_stringn(bytes, len_bytes);
    char *repaired = string ? NULL : malloc(len_bytes * sizeof replacement + 1);
    if (!repaired)
        return string;
    char *end = repaired;
    for (size_t at = 0; at < len_bytes;) {
        size_t size = character_bytes(bytes + at, len_bytes - at);
        end = size ? mempcpy(end, bytes + at, size) : mempcpy(end, replacement, sizeof replacement);
        at += size ? size : 1;
    }
    string = json_stringn(repaired, (size_t)(end - repaired));
    free(repaired);
    return string;
}

json_t *tsdlc_snippet_text(const char *text)
{
    return tsdlc_snippet_bytes(text, strlen(text));
}

json_t *tsdlc_snippet_version(void)
{
    return json_pack("{si si}", "major", 1, "minor", 1);
}
