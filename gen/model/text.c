/* Prints the completed tree as metadata, a line for each declaration. The trace's identity and the
 * clocks are printed from the model, in ranges that a writer can replace. */
#include "gen/model/checker.h"
#include "grammar/print.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    UUID_LINE_BYTES = sizeof "uuid = \"01234567-0123-0123-0123-0123456789ab\";\n"
};

static const char *format_uuid(char line[UUID_LINE_BYTES], const uint8_t uuid[16])
{
    char *end = stpcpy(line, "uuid = \"");
    for (int i = 0; i < 16; i++)
        end += sprintf(end, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", uuid[i]);
    stpcpy(end, "\";\n");
    return line;
}

static void print_clock(struct tsdlc_printer *printer, const struct tsdlc_clock_class *clock)
{
    char line[UUID_LINE_BYTES];
    tsdlc_print_text(printer, "clock {\nname = ");
    tsdlc_print_string(printer, clock->name);
    if (clock->description) {
        tsdlc_print_text(printer, ";\ndescription = ");
        tsdlc_print_string(printer, clock->description);
    }
    tsdlc_print_text(
        printer,
        tsdlc_arena_format(printer->arena,
                           ";\n%sfreq = %" PRIu64 ";\nprecision = %" PRIu64 ";\noffset_s = %" PRId64
                           ";\noffset = %" PRIu64 ";\nabsolute = %s;\n};\n",
                           clock->has_uuid ? format_uuid(line, clock->uuid) : "", clock->freq_hz,
                           clock->precision, clock->offset_s, clock->offset_cycles,
                           clock->is_absolute ? "true" : "false"));
}

static void print_trace(struct tsdlc_printer *printer, const struct tsdlc_checker *checker,
                        struct tsdlc_metadata_text *metadata)
{
    const struct tsdlc_model *model = checker->model;
    char line[UUID_LINE_BYTES];
    tsdlc_print_text(printer, "trace {\nmajor = 1;\nminor = 8;\nbyte_order = ");
    tsdlc_print_text(printer, model->is_big_endian ? "be;\n" : "le;\n");
    metadata->uuid_begin = printer->len_bytes;
    tsdlc_print_text(printer, model->has_uuid ? format_uuid(line, model->uuid) : "");
    metadata->uuid_end = printer->len_bytes;
    tsdlc_print_entries(printer, checker->trace->body);
    tsdlc_print_text(printer, "};\n");
    metadata->clocks_begin = printer->len_bytes;
    for (uint32_t i = 0; i < model->clock_count; i++)
        print_clock(printer, model->clocks[i]);
    metadata->clocks_end = printer->len_bytes;
}

static void print_lines(struct tsdlc_printer *printer, const struct tsdlc_checker *checker,
                        const struct tsdlc_entry *entry, struct tsdlc_metadata_text *metadata)
{
    for (; entry; entry = entry->next) {
        if (entry == checker->trace) {
            print_trace(printer, checker, metadata);
        } else if (!entry->is_left_out) {
            tsdlc_print_entry(printer, entry);
            tsdlc_print_text(printer, "\n");
        }
    }
}

/* Readers take traces with one UUID for parts of one trace, so schemas must not share theirs. This
 * is two FNV-1a hashes, marked as a UUID of version 8, whose contents are the maker's choice. */
static void derive_uuid(const struct tsdlc_printer *printer, uint8_t uuid[16])
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t forward = UINT64_C(0xcbf29ce484222325);
    uint64_t backward = forward;
    for (size_t i = 0; i < printer->len_bytes; i++) {
        forward = (forward ^ (uint8_t)printer->text[i]) * prime;
        backward = (backward ^ (uint8_t)printer->text[printer->len_bytes - 1 - i]) * prime;
    }
    for (int i = 0; i < 8; i++) {
        uuid[i] = (uint8_t)(forward >> 8 * i);
        uuid[8 + i] = (uint8_t)(backward >> 8 * i);
    }
    uuid[6] = (uint8_t)((uuid[6] & 0x0f) | 0x80);
    uuid[8] = (uint8_t)((uuid[8] & 0x3f) | 0x80);
}

struct tsdlc_metadata_text tsdlc_print_metadata(struct tsdlc_checker *checker)
{
    struct tsdlc_metadata_text metadata = {0};
    struct tsdlc_printer printer = {.arena = checker->arena};
    do {
        tsdlc_print_text(&printer, "/* CTF 1.8 */\n");
        print_lines(&printer, checker, checker->supplied, &metadata);
        print_lines(&printer, checker, checker->entries, &metadata);
    } while (tsdlc_print_again(&printer));
    if (checker->has_supplied_trace) {
        char line[UUID_LINE_BYTES];
        derive_uuid(&printer, checker->model->uuid);
        memcpy(printer.text + metadata.uuid_begin, format_uuid(line, checker->model->uuid),
               metadata.uuid_end - metadata.uuid_begin);
    }
    metadata.text = printer.text;
    metadata.len_bytes = printer.len_bytes;
    return metadata;
}
