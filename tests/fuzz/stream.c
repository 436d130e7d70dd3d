/* Feeds any bytes to the stream decoder: a schema, a NUL, and a stream. Every value is visited, and
 * reading in shares must give the events and faults that reading straight through gives. */
#include "runtime/read/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    VALUES_PER_EVENT = 1000
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len_bytes);

struct memory_file {
    int fd;
    char path[32];
};

static struct memory_file make_file(const uint8_t *bytes, size_t len_bytes)
{
    struct memory_file file = {.fd = memfd_create("input", 0)};
    if (file.fd < 0 || write(file.fd, bytes, len_bytes) != (ssize_t)len_bytes)
        abort();
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

static uint64_t sum_value(struct tsdlc_value value, const struct tsdlc_body *body, int *budget)
{
    uint64_t sum = 0;
    uint32_t position = 0;
    size_t len_bytes;
    if (!value.shape || --*budget < 0)
        return 0;
    if (value.shape->kind <= TSDLC_FLOAT && value.at_bits + value.shape->size_bits > body->end_bits)
        abort();
    switch (value.shape->kind) {
    case TSDLC_UNSIGNED:
    case TSDLC_SIGNED:
        while (tsdlc_value_label(value, &position))
            sum++;
        return sum + tsdlc_value_unsigned(value);
    case TSDLC_WIDE:
        return tsdlc_value_byte(value, (value.shape->size_bits - 1) / 8);
    case TSDLC_FLOAT:
        return tsdlc_double_bits(tsdlc_value_float(value));
    case TSDLC_TEXT:
        tsdlc_value_text(value, &len_bytes);
        if (value.at_bits + len_bytes * 8 > body->end_bits)
            abort();
        return len_bytes;
    case TSDLC_ARRAY:
        for (uint64_t i = tsdlc_value_count(value); i-- && *budget > 0;)
            sum += sum_value(tsdlc_value_element(value, i), body, budget);
        return sum;
    case TSDLC_STRUCT:
        for (uint32_t i = 0; i<value.shape->member_count && * budget> 0; i++)
            sum += sum_value(tsdlc_value_member(value, i), body, budget);
        return sum;
    case TSDLC_VARIANT:
        return sum_value(tsdlc_value_option(value), body, budget);
    }
    return 0;
}

static uint64_t sum_events(struct tsdlc_reader *reader)
{
    const struct tsdlc_record *record;
    struct tsdlc_error error;
    uint64_t sum = 0;
    for (int status; (status = tsdlc_reader_next(reader, &record, &error));) {
        sum +=
            status < 0 ? strlen(error.message) : record->cycles + record->tid + record->size_bits;
        for (int part = 0, budget = VALUES_PER_EVENT; status > 0 && part < TSDLC_PART_COUNT; part++)
            sum += sum_value(tsdlc_reader_part(reader, (enum tsdlc_part)part),
                             &reader->current->body, &budget);
    }
    return sum;
}

static void read_every_way(struct tsdlc_reader *reader, int64_t time_ns)
{
    const uint64_t expected = sum_events(reader);
    struct tsdlc_reader *share = tsdlc_reader_fork(reader);
    for (int needs_order = 0; needs_order < 2; needs_order++) {
        uint64_t sum = 0;
        tsdlc_reader_seek(reader, INT64_MIN);
        while (tsdlc_reader_split(reader, share, needs_order))
            sum += sum_events(share);
        if (sum != expected)
            abort();
    }
    tsdlc_reader_close(share);
    tsdlc_reader_seek(reader, time_ns);
    sum_events(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len_bytes)
{
    const uint8_t *nul = memchr(bytes, 0, len_bytes);
    if (!nul)
        return -1;
    const size_t schema_bytes = (size_t)(nul - bytes);
    const struct memory_file schema = make_file(bytes, schema_bytes);
    const struct memory_file stream = make_file(nul + 1, len_bytes - schema_bytes - 1);
    const char *path = stream.path;
    const struct tsdlc_read_options options = {.metadata_path = schema.path};
    struct tsdlc_error error;
    struct tsdlc_reader *reader = tsdlc_reader_open(&path, 1, &options, &error);
    const bool has_schema = reader != NULL;
    if (has_schema)
        read_every_way(reader, (int64_t)len_bytes);
    tsdlc_reader_close(reader);
    close(schema.fd);
    close(stream.fd);
    /* Text that does not parse is the other target's business. */
    return has_schema ? 0 : -1;
}
