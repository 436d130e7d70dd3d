/* The output of a step, for the captureOutput option. */
#include "runtime/snippet/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEPT_BYTES = 8 << 20
};

static bool append(struct tsdlc_captured_output *output, const void *bytes, size_t len_bytes)
{
    if (len_bytes == 0)
        return true;
    if (output->len_bytes + len_bytes > output->capacity_bytes) {
        size_t capacity_bytes = (output->len_bytes + len_bytes) * 2;
        char *larger = realloc(output->bytes, capacity_bytes);
        if (!larger)
            return false;
        output->bytes = larger;
        output->capacity_bytes = capacity_bytes;
    }
    memcpy(output->bytes + output->len_bytes, bytes, len_bytes);
    output->len_bytes += len_bytes;
    return true;
}

bool tsdlc_snippet_wants_output(const struct tsdlc_snippet *snippet)
{
    return snippet && tsdlc_query_has_option(&snippet->query, TSDLC_QUERY_CAPTURE_OUTPUT) &&
           (tsdlc_snippet_is_step(snippet->role) || snippet->role == TSDLC_SNIPPET_TEST);
}

void tsdlc_snippet_add_output(struct tsdlc_snippet *snippet, int stream, const void *bytes,
                              size_t len_bytes)
{
    if (!tsdlc_snippet_wants_output(snippet))
        return;
    /* The format has both of a test's streams in "stdout". */
    struct tsdlc_captured_output *output =
        &snippet->captured[stream == 2 && snippet->role != TSDLC_SNIPPET_TEST];
    size_t room_bytes = output->dropped_bytes ? 0 : KEPT_BYTES - output->len_bytes;
    size_t kept_bytes = len_bytes < room_bytes ? len_bytes : room_bytes;
    output->dropped_bytes += append(output, bytes, kept_bytes) ? len_bytes - kept_bytes : len_bytes;
}

static json_t *output_text(struct tsdlc_captured_output *output)
{
    if (output->dropped_bytes) {
        char note[64];
        snprintf(note, sizeof note, "\n[%" PRIu64 " more bytes were not kept]\n",
                 output->dropped_bytes);
        if (!append(output, note, strlen(note)))
            return NULL;
    }
    return tsdlc_snippet_bytes(output->bytes ? output->bytes : "", output->len_bytes);
}

void tsdlc_snippet_put_output(struct tsdlc_snippet *snippet)
{
    tsdlc_snippet_put(snippet, "stdout", output_text(&snippet->captured[0]));
    tsdlc_snippet_put(snippet, "stderr", output_text(&snippet->captured[1]));
}
