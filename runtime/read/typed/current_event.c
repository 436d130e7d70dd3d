/* The current event of a generated reader, where no generated decoder fills all of it. */
#include "runtime/read/fault.h"
#include "runtime/read/typed/conversion.h"

#include <inttypes.h>

static __attribute__((noinline)) bool convert_member(struct tsdlc_whole_reader *whole,
                                                     const struct tsdlc_member_conversion *member,
                                                     uint8_t *to, struct tsdlc_error *error)
{
    struct tsdlc_converter *converter = &whole->converter;
    const struct tsdlc_body *body = whole->reader.body;
    struct tsdlc_value value = {0};
    if (member->conversion->found)
        value = tsdlc_reader_part(whole->reader.source, member->part);
    converter->left_bits = body->end_bits;
    if (tsdlc_convert_member(converter, member,
                             value.shape ? tsdlc_value_member(value, member->source) : value, to))
        return true;
    tsdlc_error_set(error, converter->code, "%s: event '%s' at %" PRId64 " ns: field '%s' %s",
                    body->record.stream->path, body->record.event->name, body->record.time_ns,
                    converter->path, converter->cause);
    return false;
}

/* Converts members for as long as they have shortcuts in one scope, and gives the next. */
static const struct tsdlc_member_conversion *
take_shortcuts(struct tsdlc_reader *source, const struct tsdlc_member_conversion *member,
               const struct tsdlc_member_conversion *end, uint8_t *to)
{
    const enum tsdlc_part part = member->part;
    const struct tsdlc_value scope = tsdlc_reader_part(source, part);
    for (; scope.shape && member < end && member->part == part; member++) {
        uint8_t *place = to + member->offset_bytes;
        if (member->shortcut == TSDLC_SHORTCUT_BITS)
            tsdlc_store_bits(place, member->size_bytes,
                             tsdlc_value_unsigned(tsdlc_value_member(scope, member->source)));
        else if (member->shortcut == TSDLC_SHORTCUT_STRING)
            *(const char **)(void *)place =
                (const char *)scope.packet + tsdlc_value_member(scope, member->source).at_bits / 8;
        else if (member->shortcut == TSDLC_SHORTCUT_ZERO)
            tsdlc_store_bits(place, member->size_bytes, 0);
        else
            break;
    }
    return member;
}

static bool convert_members(struct tsdlc_whole_reader *whole,
                            const struct tsdlc_member_conversion *members, uint32_t count,
                            uint8_t *to, struct tsdlc_error *error)
{
    for (const struct tsdlc_member_conversion *member = members, *next; count; member = next) {
        next = member->shortcut == TSDLC_SHORTCUT_NONE
                   ? member
                   : take_shortcuts(whole->reader.source, member, member + count, to);
        if (next == member && !convert_member(whole, next++, to, error))
            return false;
        count -= (uint32_t)(next - member);
    }
    return true;
}

static const struct tsdlc_event_conversion *
current_conversion(const struct tsdlc_typed_reader *reader)
{
    return reader->bindings[reader->body->record.event->index].conversion;
}

const void *tsdlc_typed_packet(struct tsdlc_typed_reader *reader, struct tsdlc_error *error)
{
    struct tsdlc_whole_reader *whole = (struct tsdlc_whole_reader *)reader;
    if (!reader->body) {
        tsdlc_error_set(error, TSDLC_ERROR_NO_TRACE, "there is no current event");
        return NULL;
    }
    const struct tsdlc_event_conversion *packet = current_conversion(reader)->packet;
    return convert_members(whole, packet->members, packet->member_count, whole->packet, error)
               ? whole->packet
               : NULL;
}

int tsdlc_typed_convert(struct tsdlc_typed_reader *reader, void *event, struct tsdlc_error *error)
{
    struct tsdlc_whole_reader *whole = (struct tsdlc_whole_reader *)reader;
    const struct tsdlc_event_conversion *conversion = current_conversion(reader);
    uint32_t count = conversion->header_count;
    if (!tsdlc_typed_decode(reader, conversion->decoder, event)) {
        count = conversion->member_count;
        if (tsdlc_reader_decode(reader->source, error) < 0) {
            reader->body = NULL;
            return -1;
        }
    }
    if (whole->has_packet_links && !tsdlc_typed_packet(reader, error))
        return -1;
    return convert_members(whole, conversion->members, count, event, error) ? 1 : -1;
}

bool tsdlc_typed_has(const struct tsdlc_typed_reader *reader, const char *path)
{
    struct tsdlc_field_ref field;
    return reader->body && tsdlc_event_find(reader->body->record.event, path, &field);
}
