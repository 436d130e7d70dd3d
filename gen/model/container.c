/* Tells the kinds of metadata file apart, and joins the text of metadata packets. */
#include "gen/model/container.h"

#include "grammar/rules.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Offsets in a packet's header, which starts with the magic number. */
enum {
    UUID_AT = 4,
    CONTENT_SIZE_AT = 24,
    PACKET_SIZE_AT = 28,
    COMPRESSION_AT = 32,
    ENCRYPTION_AT,
    CHECKSUM_SCHEME_AT,
    MAJOR_AT,
    MINOR_AT,
    HEADER_BYTES
};

static bool starts_with(const uint8_t *bytes, size_t len_bytes, const char *prefix)
{
    return len_bytes >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static uint32_t load_u32(const uint8_t *bytes, bool is_big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value = value << 8 | bytes[is_big_endian ? i : 3 - i];
    return value;
}

static const char *scheme_name(const char *const *names, size_t count, uint8_t scheme)
{
    return scheme <= count ? names[scheme - 1] : "unknown";
}

/* What is wrong with the packet, or NULL. */
static const char *check_packet(struct tsdlc_arena *arena, const uint8_t *first,
                                const uint8_t *packet, size_t left_bytes, bool is_big_endian)
{
    static const char *const compressions[] = {"bzip2", "gzip", "xz"};
    static const char *const encryptions[] = {"AES"};
    if (left_bytes < HEADER_BYTES)
        return "is cut short in its header";
    if (memcmp(packet, first, UUID_AT) != 0)
        return "lacks the magic number, in the first packet's byte order";
    if (memcmp(packet + UUID_AT, first + UUID_AT, 16) != 0)
        return "has another UUID than the first packet";
    if (packet[MAJOR_AT] != 1 || packet[MINOR_AT] != 8)
        return tsdlc_arena_format(arena, "must have the version 1.8, but has %d.%d",
                                  packet[MAJOR_AT], packet[MINOR_AT]);
    if (packet[COMPRESSION_AT])
        return tsdlc_arena_format(arena, "has compression_scheme %d (%s), which is not supported",
                                  packet[COMPRESSION_AT],
                                  scheme_name(compressions, 3, packet[COMPRESSION_AT]));
    if (packet[ENCRYPTION_AT])
        return tsdlc_arena_format(arena, "has encryption_scheme %d (%s), which is not supported",
                                  packet[ENCRYPTION_AT],
                                  scheme_name(encryptions, 1, packet[ENCRYPTION_AT]));
    uint32_t content_bits = load_u32(packet + CONTENT_SIZE_AT, is_big_endian);
    uint32_t packet_bits = load_u32(packet + PACKET_SIZE_AT, is_big_endian);
    if (content_bits % 8 || packet_bits % 8 || content_bits / 8 < HEADER_BYTES ||
        content_bits > packet_bits)
        return tsdlc_arena_format(
            arena, "has impossible sizes: content_size %" PRIu32 " and packet_size %" PRIu32,
            content_bits, packet_bits);
    return content_bits / 8 > left_bytes ? "is cut short in its text" : NULL;
}

/* Gives the length of the text, or SIZE_MAX. The last packet may lack its padding. */
static size_t join_packets(struct tsdlc_arena *arena, const struct tsdlc_container *container,
                           const uint8_t *bytes, size_t len_bytes, char *text,
                           struct tsdlc_diagnostics *diagnostics)
{
    size_t text_bytes = 0;
    bool has_checksum = false;
    for (size_t offset = 0; offset < len_bytes;) {
        const uint8_t *packet = bytes + offset;
        const char *problem =
            check_packet(arena, bytes, packet, len_bytes - offset, container->is_big_endian);
        if (problem) {
            tsdlc_report(diagnostics, TSDLC_RULE_METADATA_PACKET, container->file,
                         "the metadata packet at byte %zu %s", offset, problem);
            return SIZE_MAX;
        }
        has_checksum |= packet[CHECKSUM_SCHEME_AT] != 0;
        size_t part_bytes =
            load_u32(packet + CONTENT_SIZE_AT, container->is_big_endian) / 8 - HEADER_BYTES;
        memcpy(text + text_bytes, packet + HEADER_BYTES, part_bytes);
        text_bytes += part_bytes;
        offset += load_u32(packet + PACKET_SIZE_AT, container->is_big_endian) / 8;
    }
    if (has_checksum)
        tsdlc_diagnose(diagnostics, TSDLC_SEVERITY_NOTE, container->file,
                       "the metadata packets have a checksum_scheme; checksums are not verified");
    return text_bytes;
}

/* CTF 2 metadata is a sequence of JSON texts, each after a record separator. */
static bool is_ctf2(const struct tsdlc_container *container, const uint8_t *bytes, size_t len_bytes)
{
    return container->is_packetized ? len_bytes > MAJOR_AT && bytes[MAJOR_AT] == 2
                                    : starts_with(bytes, len_bytes, "\x1e");
}

static bool check_text(const struct tsdlc_source *source, bool needs_version,
                       struct tsdlc_diagnostics *diagnostics)
{
    static const char version[] = "/* CTF 1.8";
    const char *text = source->text;
    size_t len_bytes = strlen(text);
    if (needs_version && (strncmp(text, version, strlen(version)) != 0 ||
                          isdigit((unsigned char)text[strlen(version)])))
        tsdlc_report(diagnostics, TSDLC_RULE_VERSION, (struct tsdlc_span){source, 0, 0},
                     "a trace's metadata must begin with the version comment '/* CTF 1.8 */'");
    else if (len_bytes < source->len_bytes)
        tsdlc_report(diagnostics, TSDLC_RULE_CHARACTER,
                     (struct tsdlc_span){source, (uint32_t)len_bytes, 1},
                     "TSDL is text, but this holds a NUL character");
    else
        return true;
    return false;
}

struct tsdlc_container tsdlc_open_container(struct tsdlc_arena *arena, struct tsdlc_span file,
                                            const uint8_t *bytes, size_t len_bytes,
                                            enum tsdlc_strictness strictness,
                                            struct tsdlc_diagnostics *diagnostics)
{
    struct tsdlc_container container = {.file = file};
    container.is_big_endian = starts_with(bytes, len_bytes, "\x75\xd1\x1d\x57");
    container.is_packetized =
        container.is_big_endian || starts_with(bytes, len_bytes, "\x57\x1d\xd1\x75");
    if (is_ctf2(&container, bytes, len_bytes)) {
        tsdlc_report(diagnostics, TSDLC_RULE_VERSION, file,
                     "this is CTF 2 metadata; only CTF 1.8 is supported");
        return container;
    }
    if (starts_with(bytes, len_bytes, "\xff\xfe") || starts_with(bytes, len_bytes, "\xfe\xff")) {
        tsdlc_report(diagnostics, TSDLC_RULE_CHARACTER, file,
                     "this file is UTF-16; save it as UTF-8");
        return container;
    }

    char *text = TSDLC_NEW_ARRAY(arena, char, len_bytes + 1);
    if (container.is_packetized)
        len_bytes = join_packets(arena, &container, bytes, len_bytes, text, diagnostics);
    else if (len_bytes)
        memcpy(text, bytes, len_bytes);
    if (len_bytes == SIZE_MAX)
        return container;
    size_t mark_bytes = starts_with((const uint8_t *)text, len_bytes, "\xef\xbb\xbf") ? 3 : 0;
    struct tsdlc_source *source = TSDLC_NEW(arena, struct tsdlc_source);
    *source = (struct tsdlc_source){file.source->name, text + mark_bytes, len_bytes - mark_bytes};
    if (check_text(source, strictness == TSDLC_AS_METADATA && !container.is_packetized,
                   diagnostics))
        container.source = source;
    return container;
}
