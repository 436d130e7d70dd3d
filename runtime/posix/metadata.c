/* A trace's metadata: the schema's text, with this run's UUID and clocks in place of its own. */
#include "runtime/posix/clock.h"
#include "runtime/posix/output.h"

#include <string.h>

struct text_out {
    struct tsdlc_trace *trace;
    struct tsdlc_file *file;
    uint64_t offset;
    bool has_failed;
};

static void put(struct text_out *out, const char *text, size_t len)
{
    out->has_failed =
        out->has_failed || !tsdlc_output_write(out->trace, out->file, out->offset, text, len);
    out->offset += len;
}

static void put_uuid(struct text_out *out)
{
    char line[] = "uuid = \"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx\";\n";
    for (int i = 0; i < TSDLC_UUID_BYTES * 2; i++)
        *strchr(line, 'x') = "0123456789abcdef"[out->trace->uuid[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    put(out, line, sizeof line - 1);
}

uint64_t tsdlc_clock_freq_hz(const struct tsdlc_schema_clock *clock)
{
    return clock && clock->freq_hz ? clock->freq_hz : TSDLC_NS_PER_S;
}

/* A declared name may be any string. */
static void put_name(struct text_out *out, const char *name)
{
    for (;; name++) {
        size_t len = strcspn(name, "\"\\\n\r");
        put(out, name, len);
        if (!*(name += len))
            return;
        put(out, *name == '"' ? "\\\"" : *name == '\\' ? "\\\\" : *name == '\n' ? "\\n" : "\\r", 2);
    }
}

static void put_clock(struct text_out *out, const struct tsdlc_schema_clock *clock)
{
    static const char START[] = "clock {\n    name = \"";
    unsigned long long freq_hz = tsdlc_clock_freq_hz(clock), wall_ns = out->trace->origin_wall_ns;
    char rest[192];
    put(out, START, sizeof START - 1);
    put_name(out, clock->name);
    put(out, rest,
        tsdlc_format(rest, sizeof rest,
                     "\";\n    freq = %llu;\n    offset_s = %llu;\n    offset = %llu;\n"
                     "    absolute = true;\n};\n",
                     freq_hz, wall_ns / TSDLC_NS_PER_S,
                     (unsigned long long)tsdlc_clock_cycles(wall_ns % TSDLC_NS_PER_S, freq_hz)));
}

bool tsdlc_write_metadata(struct tsdlc_trace *trace, struct tsdlc_file *file)
{
    const struct tsdlc_schema *schema = trace->schema;
    struct text_out out = {.trace = trace, .file = file};
    uint32_t from = schema->uuid_end;
    put(&out, schema->metadata, schema->uuid_begin);
    put_uuid(&out);
    if (!tsdlc_settings.read_clock && schema->clock_count) {
        put(&out, schema->metadata + from, schema->clocks_begin - from);
        for (uint32_t i = 0; i < schema->clock_count; i++)
            put_clock(&out, &schema->clocks[i]);
        from = schema->clocks_end;
    }
    put(&out, schema->metadata + from, schema->metadata_bytes - from);
    return !out.has_failed;
}
