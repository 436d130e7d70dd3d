/* The functions of a writer: for each stream class, and for each of its events. */
#ifndef TSDLC_GEN_EMIT_WRITE_STREAM_H
#define TSDLC_GEN_EMIT_WRITE_STREAM_H

#include "gen/emit/c_types.h"
#include "gen/emit/writing.h"

/* With more events than this, copying their common start into each, and their bodies into each
 * file that traces, costs more in compile time and instruction cache than it gains. */
static inline bool is_small_schema(const struct emitter *emitter)
{
    return emitter->model->event_count <= 32;
}

/* A field of the packet that events use as a length or a tag. */
struct packet_source {
    const struct tsdlc_field *field;
    const char *value;
};

struct stream_writer {
    struct emitter *emitter;
    struct parts *parts;
    const struct tsdlc_stream_class *stream;
    const struct tsdlc_stream_plan *plan;
    const char *number; /* in the names of its functions */
    struct header_forms forms;
    /* Then one function writes the header of every event; else each event writes its own. */
    bool has_plain_header;
    struct packet_source *sources;
    uint32_t source_count;
};

/* Adds the fields of the stream's packets that the user gives. */
void add_packet_fields(const struct stream_writer *writer, struct c_struct *fields);

/* Defines the function that starts a packet. */
void write_packet(struct stream_writer *writer, struct text *out);

/* Defines the stream's struct tsdlc_layout, and says what the layout cannot express. */
void write_layout(const struct stream_writer *writer, struct text *out);

/* Defines the functions that start an event. */
void write_event_start(struct stream_writer *writer, struct text *out);

struct event_function {
    const char *head; /* up to the parameters */
    bool gives_result;
};

void write_event(const struct stream_writer *writer, struct text *out,
                 const struct tsdlc_event_class *event, const struct arguments *arguments,
                 struct event_function function);

#endif
