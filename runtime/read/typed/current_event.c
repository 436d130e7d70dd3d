/* The current event of a generated reader, where no generated decoder fills all of it. */
#include "runtime/read/fault.h"
#include "runtime/read/typed/conversion.h"

#include <inttypes.h>

static bool convert_members(struct tsdlc_whole_reader *whole,
                            const struct tsdlc_member_conversion *members, uint32_t count, void *to,
                            struct tsdlc_error *error)
{
    struct tsdlc_converter *converter = &whole->converter;
    const struct tsdlc_body *body = whole->reader.body;
    struct tsdlc_value scope = {0};
    enum tsdlc_part part = TSDLC_PART_COUNT;
    converter->left_bits = body->end_bits;
    for (uint32_t i = 0; i < count; i++) {
        const struct tsdlc_member_conversion *member = &members[i];
        struct tsdlc_value value = {0};
        if (member->conversion->found && member->part != part) {
            part = member->part;
            scope = tsdlc_reader_part(whole->reader.source, part);
        }
        if (member->conversion->found && scope.shape)
            value = tsdlc_value_member(scope, member->source);
        /* The commonest case, without a call. */
        if (member->conversion->kind == TSDLC_CONVERT_INTEGER && value.shape &&
            !member->own->slot_count) {
            tsdlc_store_integer((uint8_t *)to + member->offset_bytes,
                                member->conversion->size_bytes, tsdlc_value_unsigned(value));
        } else if (!tsdlc_convert_member(converter, member, value, to)) {
            tsdlc_error_set(error, converter->code,
                            "%s: event '%s' at %" PRId64 " ns: field '%s' %s",
                            body->record.stream->path, body->record.event->name,
                            body->record.time_ns, converter->path, converter->cause);
            return false;
        }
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
