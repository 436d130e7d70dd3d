/* A row for each event, and a column for each field that any selected event has. Fields that find
 * no column, as there are too many or they appear after the heading, share a last one as JSON. */
#include "support/map.h"
#include "tools/trace/export/row.h"
#include "tools/trace/format.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_COLUMNS = 1000 /* of fields; some spreadsheets end at 1,024 */
};

struct csv_table {
    const struct selection *selection;
    struct tsdlc_arena arena;
    struct tsdlc_map columns; /* from a name to its number */
    uint32_t column_count, packet_column_count;
    bool has_heading, has_other, has_origin[ORIGIN_COUNT];
};

struct csv_worker {
    struct row_writer rows;
    const struct csv_table *table;
    struct buffer *out;
    const struct row_step *by_event[];
};

struct cell {
    enum row_action action;
    enum tsdlc_part part;
    const struct tsdlc_shape *member;
    const char *name;
};

struct cells {
    struct cell *items;
    uint32_t count;
};

static const char *column_name(struct tsdlc_arena *arena, enum tsdlc_part part, const char *name)
{
    const bool is_taken = strcmp(name, "time_ns") == 0 || strcmp(name, "time") == 0 ||
                          strcmp(name, "event") == 0 || strcmp(name, "other") == 0;
    if (part == TSDLC_PAYLOAD && !is_taken)
        return name;
    return tsdlc_arena_format(arena, "%s.%s", part_names[part], name);
}

static void list_cells(struct tsdlc_arena *arena, const struct tsdlc_event_info *event,
                       enum tsdlc_part part, struct cells *cells)
{
    static const enum row_action actions[] = {
        [TSDLC_UNSIGNED] = ROW_UNSIGNED, [TSDLC_SIGNED] = ROW_SIGNED,
        [TSDLC_WIDE] = ROW_JSON,         [TSDLC_FLOAT] = ROW_CSV_FLOAT,
        [TSDLC_TEXT] = ROW_CSV_TEXT,     [TSDLC_ARRAY] = ROW_CSV_JSON,
        [TSDLC_STRUCT] = ROW_CSV_JSON,   [TSDLC_VARIANT] = ROW_CSV_JSON};
    const struct tsdlc_shape *shape = part_names[part] ? event->parts[part] : NULL;
    for (uint32_t i = 0; shape && i < shape->member_count; i++) {
        const struct tsdlc_shape *member = &shape->members[i];
        if (!is_shown(part, member))
            continue;
        const char *name = column_name(arena, part, member->name);
        *TSDLC_APPEND(arena, cells->items, cells->count) =
            (struct cell){actions[member->kind], part, member, name};
        if (member->is_enum && member->kind != TSDLC_WIDE)
            *TSDLC_APPEND(arena, cells->items, cells->count) = (struct cell){
                ROW_CSV_LABELS, part, member, tsdlc_arena_format(arena, "%s:label", name)};
    }
}

static void add_columns(struct csv_table *table, const struct tsdlc_event_info *event,
                        enum tsdlc_part part)
{
    struct tsdlc_arena scratch = {0};
    struct cells cells = {0};
    list_cells(&scratch, event, part, &cells);
    for (uint32_t i = 0; i < cells.count; i++) {
        if (tsdlc_map_get_name(&table->columns, cells.items[i].name))
            continue;
        if (table->column_count == MAX_COLUMNS) {
            table->has_other = true;
            break;
        }
        uint32_t *number = TSDLC_NEW(&table->arena, uint32_t);
        *number = table->column_count++;
        *tsdlc_map_at_name(&table->arena, &table->columns, cells.items[i].name) = number;
        printf(",%s", cells.items[i].name); /* identifiers need no quotes */
    }
    tsdlc_arena_free(&scratch);
}

static void print_heading(struct csv_table *table, const struct tsdlc_reader *reader)
{
    const uint32_t count = tsdlc_reader_event_count(reader);
    fputs(has_clock_option(table->selection->clock) ? "time_ns,time,event" : "time_ns,event",
          stdout);
    for (int origin = 0; origin < ORIGIN_COUNT; origin++) {
        for (uint32_t i = 0; i < count && !table->has_origin[origin]; i++)
            table->has_origin[origin] = has_origin(tsdlc_reader_event(reader, i)->trace, origin);
        if (table->has_origin[origin])
            printf(",trace.%s", origin_names[origin]);
    }
    for (enum tsdlc_part part = TSDLC_PACKET_CONTEXT; part < TSDLC_PART_COUNT; part++) {
        for (uint32_t i = 0; i < count; i++)
            if (selection_may_accept(table->selection, i))
                add_columns(table, tsdlc_reader_event(reader, i), part);
        if (part == TSDLC_PACKET_CONTEXT)
            table->packet_column_count = table->column_count;
    }
    table->has_other |= table->selection->is_growing;
    puts(table->has_other ? ",other" : "");
    fflush(stdout);
    table->has_heading = true;
}

static void build_cells(struct row_writer *rows, const struct cell *const *cells, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const bool is_quoted = cells[i] && cells[i]->action == ROW_CSV_JSON;
        buffer_add_text(&rows->texts, is_quoted ? ",\"" : ",");
        if (cells[i])
            row_add(rows, cells[i]->action, cells[i]->part, cells[i]->member);
        buffer_add(&rows->texts, "\"", is_quoted);
    }
}

static void build_other(struct row_writer *rows, const struct csv_table *table, struct cells cells)
{
    bool has_any = false;
    buffer_add_text(&rows->texts, ",");
    for (uint32_t i = 0; i < cells.count; i++) {
        const struct cell *cell = &cells.items[i];
        if (cell->action == ROW_CSV_LABELS || tsdlc_map_get_name(&table->columns, cell->name))
            continue;
        buffer_add_text(&rows->texts, has_any ? ",\"\"" : "\"{\"\"");
        buffer_add_text(&rows->texts, cell->name);
        buffer_add_text(&rows->texts, "\"\":");
        row_add(rows, ROW_CSV_JSON, cell->part, cell->member);
        has_any = true;
    }
    buffer_add_text(&rows->texts, has_any ? "}\"" : "");
}

static void build_start(struct row_writer *rows, const struct csv_table *table,
                        const struct tsdlc_event_info *event)
{
    if (event->has_time)
        row_add(rows, ROW_TIME_NS, TSDLC_EVENT_HEADER, NULL);
    if (has_clock_option(rows->clock.style)) {
        buffer_add_text(&rows->texts, ",");
        if (event->has_time)
            row_add(rows, ROW_CLOCK, TSDLC_EVENT_HEADER, NULL);
    }
    buffer_add_text(&rows->texts, ",");
    add_csv_text(&rows->texts, event->name, strlen(event->name));
    for (int origin = 0; origin < ORIGIN_COUNT; origin++) {
        if (table->has_origin[origin]) {
            buffer_add_text(&rows->texts, ",");
            add_origin(&rows->texts, event->trace, origin, false);
        }
    }
}

static const struct row_step *build_row(struct row_writer *rows, const struct csv_table *table,
                                        const struct tsdlc_event_info *event)
{
    struct tsdlc_arena scratch = {0};
    struct cells cells = {0};
    const struct cell *by_column[MAX_COLUMNS] = {0};
    for (enum tsdlc_part part = TSDLC_PACKET_CONTEXT; part < TSDLC_PART_COUNT; part++)
        list_cells(&scratch, event, part, &cells);
    for (uint32_t i = 0; i < cells.count; i++) {
        const uint32_t *number = tsdlc_map_get_name(&table->columns, cells.items[i].name);
        if (number)
            by_column[*number] = &cells.items[i];
    }
    build_start(rows, table, event);
    row_begin_packet(rows);
    build_cells(rows, by_column, table->packet_column_count);
    row_end_packet(rows);
    build_cells(rows, by_column + table->packet_column_count,
                table->column_count - table->packet_column_count);
    if (table->has_other)
        build_other(rows, table, cells);
    buffer_add_text(&rows->texts, "\n");
    tsdlc_arena_free(&scratch);
    return row_finish(rows);
}

static void visit(void *state, const struct tsdlc_record *record)
{
    struct csv_worker *worker = state;
    const struct row_step **row = &worker->by_event[record->event->index];
    if (TSDLC_UNLIKELY(!*row))
        *row = build_row(&worker->rows, worker->table, record->event);
    row_write(&worker->rows, *row, record, worker->out);
}

static void *start(void *context, struct tsdlc_reader *reader, struct buffer *out)
{
    struct csv_table *table = context;
    const uint32_t count = tsdlc_reader_event_count(reader);
    if (!table->has_heading && (count || !table->selection->is_growing))
        print_heading(table, reader);
    struct csv_worker *worker = must_allocate(1, sizeof *worker + count * sizeof *worker->by_event);
    row_writer_open(&worker->rows, reader, table->selection->clock);
    worker->table = table;
    worker->out = out;
    return worker;
}

static void stop(void *worker)
{
    row_writer_close(&((struct csv_worker *)worker)->rows);
    free(worker);
}

static void open_csv(struct scan_job *job, const struct format_options *options)
{
    struct csv_table *table = must_allocate(1, sizeof *table);
    table->selection = options->selection;
    job->context = table;
    job->start = start;
    job->visit = visit;
    job->stop = stop;
}

static void close_csv(void *table)
{
    tsdlc_arena_free(&((struct csv_table *)table)->arena);
    free(table);
}

const struct trace_format csv_format = {"csv", open_csv, close_csv};
