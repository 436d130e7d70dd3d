/* A row is how one event class is written as JSON or CSV: steps of fixed text and then a value,
 * worked out once. To build one, add text to `texts` and steps after it, and call row_finish. */
#ifndef TSDLC_TOOLS_TRACE_EXPORT_ROW_H
#define TSDLC_TOOLS_TRACE_EXPORT_ROW_H

#include "support/arena.h"
#include "tools/trace/export/value_json.h"
#include "tools/trace/times.h"

enum row_action {
    ROW_NOTHING,
    ROW_UNSIGNED,
    ROW_SIGNED,
    ROW_JSON_FLOAT,
    ROW_JSON_TEXT,
    ROW_JSON,
    ROW_CSV_FLOAT,
    ROW_CSV_TEXT,
    ROW_CSV_LABELS,
    ROW_CSV_JSON, /* JSON in a cell */
    ROW_TIME_NS,  /* these two take no shape */
    ROW_CLOCK,    /* the time as the clock's options have it */
    ROW_ENTER,    /* from here on, for row.c alone */
    ROW_PACKET,
    ROW_END
};

enum {
    ROW_PACKET_SLOTS = 64,
    ROW_PACKET_BYTES = 256
};

struct row_step;

/* One thread's. */
struct row_writer {
    struct buffer cell; /* first, so that it leads to its writer */
    struct buffer *cell_out;
    struct tsdlc_reader *reader;
    struct time_writer clock, seconds;
    struct tsdlc_arena arena;
    struct buffer texts, packet_text;
    struct row_step *steps;
    uint32_t step_count, packet_step;
    enum tsdlc_part part;
    struct tsdlc_value entered; /* the scope whose members are being written */
    struct {
        const uint8_t *packet;
        uint32_t len_bytes;
        char text[ROW_PACKET_BYTES];
    } packets[ROW_PACKET_SLOTS];
};

/* What the formats call each scope that holds data; NULL for the headers. */
extern const char *const part_names[TSDLC_PART_COUNT];

/* False for the sizes, times and counters of a packet. */
static inline bool is_shown(enum tsdlc_part part, const struct tsdlc_shape *member)
{
    return part != TSDLC_PACKET_CONTEXT || !member->is_bookkeeping;
}

/* `rows` is zeroed. */
void row_writer_open(struct row_writer *rows, struct tsdlc_reader *reader,
                     struct clock_style clock);
void row_writer_close(struct row_writer *rows);

/* `member` is one of the part's own. */
void row_add(struct row_writer *rows, enum row_action action, enum tsdlc_part part,
             const struct tsdlc_shape *member);

/* The members of a part, as those of a JSON object. */
void row_add_members(struct row_writer *rows, const struct tsdlc_event_info *event,
                     enum tsdlc_part part);

/* What comes between these two is the same for all the events of a packet. */
void row_begin_packet(struct row_writer *rows);
void row_end_packet(struct row_writer *rows);

const struct row_step *row_finish(struct row_writer *rows);

/* `record` is the reader's current one. */
void row_write(struct row_writer *rows, const struct row_step *row,
               const struct tsdlc_record *record, struct buffer *out);

/* A trace's hostname, procname and vpid, which tell merged traces apart. */
enum {
    ORIGIN_COUNT = 3
};
extern const char *const origin_names[ORIGIN_COUNT];

bool has_origin(const struct tsdlc_trace_info *trace, int index);
void add_origin(struct buffer *out, const struct tsdlc_trace_info *trace, int index, bool is_json);

static inline bool has_clock_option(struct clock_style clock)
{
    return clock.has_seconds || clock.has_cycles || clock.has_date || clock.is_gmt;
}

#endif
