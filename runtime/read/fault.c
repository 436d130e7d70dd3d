#include "runtime/read/fault.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void tsdlc_error_set(struct tsdlc_error *error, enum tsdlc_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 2, 3))) static void add(struct tsdlc_error *error, const char *format,
                                                      ...)
{
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

/* The first of a step's fields that does not fit, or NULL if it is padding. */
static const struct tsdlc_node *culprit(const struct tsdlc_failure *failure)
{
    const struct tsdlc_step *step = failure->step;
    if (step->op != TSDLC_OP_RUN)
        return step->node_count ? step->nodes[0] : NULL;
    for (uint32_t i = 0; i < step->node_count; i++) {
        const struct tsdlc_node *node = step->nodes[i];
        const struct tsdlc_type *type = node->type;
        if (node->offset_bits > failure->left_bits)
            break;
        uint64_t size_bits =
            tsdlc_is_scalar(type) ? type->size_bits : tsdlc_block_bits(type->element, type->length);
        if (size_bits > failure->left_bits - node->offset_bits)
            return node;
    }
    return NULL;
}

static void add_field(struct tsdlc_error *error, const struct tsdlc_node *node)
{
    static const char *const kinds[] = {
        [TSDLC_TYPE_INTEGER] = "integer",  [TSDLC_TYPE_FLOAT] = "float",
        [TSDLC_TYPE_STRING] = "string",    [TSDLC_TYPE_STRUCT] = "struct",
        [TSDLC_TYPE_VARIANT] = "variant",  [TSDLC_TYPE_ARRAY] = "array",
        [TSDLC_TYPE_SEQUENCE] = "sequence"};
    if (!node)
        add(error, "alignment padding");
    else if (node->field && node->field->name)
        add(error, "%s '%.200s'", kinds[node->type->kind], node->field->name);
    else
        add(error, "an inner %s", kinds[node->type->kind]);
}

static void add_failure(struct tsdlc_error *error, const struct tsdlc_failure *failure,
                        const char *bound)
{
    switch (failure->mishap) {
    case TSDLC_MISHAP_OVERRUN:
        add_field(error, culprit(failure));
        if (failure->value)
            add(error, " of length %" PRIu64, failure->value);
        add(error, " runs past the end of the %s", bound);
        break;
    case TSDLC_MISHAP_NO_OPTION:
        add_field(error, failure->step->nodes[0]);
        add(error, " has no option for the value %" PRId64 " of its tag '%.200s'",
            (int64_t)failure->value, failure->step->nodes[0]->type->reference);
        break;
    case TSDLC_MISHAP_TOO_MANY_CELLS:
        error->code = TSDLC_ERROR_UNSUPPORTED;
        add(error, "it has more than the limit of %d parts of varying size", TSDLC_MAX_CELLS);
        break;
    case TSDLC_MISHAP_NO_MEMORY:
        error->code = TSDLC_ERROR_SYSTEM;
        add(error, "out of memory");
        break;
    }
}

static void add_scheme(struct tsdlc_error *error, const struct tsdlc_fault *fault)
{
    static const char *const compressions[] = {"bzip2", "gzip", "xz"};
    bool is_compressed = fault->cause == TSDLC_CAUSE_COMPRESSED;
    const char *name = "unknown";
    if (is_compressed && fault->found <= 3)
        name = compressions[fault->found - 1];
    error->code = TSDLC_ERROR_UNSUPPORTED;
    if (is_compressed)
        add(error, "the packet is compressed (compression_scheme %" PRIu64 ", %s)", fault->found,
            name);
    else
        add(error, "the packet is encrypted (encryption_scheme %" PRIu64 ")", fault->found);
    add(error, ", which is not supported");
}

static void add_cause(struct tsdlc_error *error, const struct tsdlc_fault *fault)
{
    const uint64_t found = fault->found, expected = fault->expected;
    switch (fault->cause) {
    case TSDLC_CAUSE_NONE:
        break;
    case TSDLC_CAUSE_HEADER:
        add(error, "in a packet's header or context, ");
        add_failure(error, &fault->failure, "data");
        break;
    case TSDLC_CAUSE_MAGIC:
        add(error, "no packet starts here: the magic number is 0x%08" PRIx64 ", not 0x%" PRIx64,
            found, expected);
        break;
    case TSDLC_CAUSE_UUID:
        add(error, "the packet's UUID is not the metadata's");
        break;
    case TSDLC_CAUSE_STREAM_ID:
        add(error, "the metadata has no stream with the packet's stream_id, %" PRIu64, found);
        break;
    case TSDLC_CAUSE_OTHER_STREAM:
        add(error, "the packet's stream_id is %" PRIu64 " in a file of stream %" PRIu64, found,
            expected);
        break;
    case TSDLC_CAUSE_PACKET_SIZE:
        add(error, "the packet size, %" PRIu64 " bits, is not a positive number of whole bytes",
            found);
        break;
    case TSDLC_CAUSE_CONTENT_TOO_LARGE:
        add(error, "the content size, %" PRIu64 " bits, exceeds the packet size, %" PRIu64, found,
            expected);
        break;
    case TSDLC_CAUSE_CONTENT_TOO_SMALL:
        add(error, "the packet's size, %" PRIu64 " bits, is less than its header's, %" PRIu64,
            found, expected);
        break;
    case TSDLC_CAUSE_COMPRESSED:
    case TSDLC_CAUSE_ENCRYPTED:
        add_scheme(error, fault);
        break;
    case TSDLC_CAUSE_ZEROS:
        add(error, "zeros stand where a packet or an event should");
        break;
    case TSDLC_CAUSE_CUT_SHORT:
        add(error, "the packet is cut short: it has %" PRIu64 " of its %" PRIu64 " bytes", found,
            expected);
        break;
    case TSDLC_CAUSE_ZEROED_END:
        add(error, "the packet's content ends in zeros that are not events");
        break;
    case TSDLC_CAUSE_WILD_TIME:
        add(error, "the event's time is out of order, and the rest of the packet is not sound");
        break;
    case TSDLC_CAUSE_EVENT:
        if (fault->event_name)
            add(error, "in event '%.200s', ", fault->event_name);
        else
            add(error, "in an event's header, ");
        add_failure(error, &fault->failure, "packet");
        break;
    case TSDLC_CAUSE_EVENT_ID:
        add(error, "the stream has no event with id %" PRIu64, found);
        break;
    case TSDLC_CAUSE_EMPTY_EVENT:
        add(error, "event '%.200s' has a length of 0, which CTF forbids", fault->event_name);
        break;
    case TSDLC_CAUSE_HUGE_EVENT:
        error->code = TSDLC_ERROR_UNSUPPORTED;
        add(error, "event '%.200s' is larger than the limit of %d MiB", fault->event_name,
            TSDLC_MAX_EVENT_BYTES >> 20);
        break;
    }
}

void tsdlc_fault_describe(const struct tsdlc_fault *fault, struct tsdlc_error *error)
{
    tsdlc_error_set(error, TSDLC_ERROR_DAMAGED, "%.1024s: byte %" PRIu64 ": ", fault->path,
                    fault->from_bytes);
    add_cause(error, fault);
    if (fault->to_bytes > fault->from_bytes)
        add(error, "; skipped bytes %" PRIu64 " to %" PRIu64, fault->from_bytes,
            fault->to_bytes - 1);
}
