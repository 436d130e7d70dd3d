#include "tools/build/google_trace.h"

#include "tools/build/lanes.h"

#include <inttypes.h>

static void print_string(FILE *out, const char *text)
{
    json_t *string = json_string_nocheck(text);
    json_dumpf(string, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
}

/* "args" is the snippet's own text, which is known to be JSON: encoding it again would take
 * longer than all the rest. */
void build_print_google_trace(FILE *out, const struct build_steps *steps)
{
    struct tsdlc_arena arena = {0};
    struct build_step **order = build_assign_lanes(&arena, steps, BUILD_LANES_AS_CMAKE);
    fputc('[', out);
    for (size_t i = 0; i < steps->count; i++) {
        const struct build_step *step = order[i];
        fputs(i ? ",\n{\"name\": " : "\n{\"name\": ", out);
        print_string(out, build_step_name(&arena, step));
        fputs(", \"cat\": ", out);
        print_string(out, step->role_name);
        fprintf(out,
                ", \"ph\": \"X\", \"ts\": %" PRId64 ", \"dur\": %" PRId64
                ", \"pid\": 0, \"tid\": %" PRIu32 ", \"args\": ",
                step->start_ms * 1000, step->duration_ms * 1000, step->lane);
        fwrite(step->text, 1, step->text_bytes, out);
        fputc('}', out);
    }
    fputs("]\n", out);
    tsdlc_arena_free(&arena);
}
