/* The public API, from C++, on the trace that api.py writes. */
#include <tsdlc/advance.h>
#include <tsdlc/read.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool holds, const char *what, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "api.cpp:%d: %s\n", line, what);
    std::exit(1);
}

static tsdlc_error error;
static const tsdlc_record *record;
static const int64_t ORIGIN_NS = 7000000000;

static tsdlc_reader *open_trace(const char *path)
{
    return tsdlc_reader_open(&path, 1, nullptr, &error);
}

static std::string_view text_of(tsdlc_value value)
{
    size_t len_bytes;
    const char *text = tsdlc_value_text(value, &len_bytes);
    return {text, len_bytes};
}

static void check_values(tsdlc_reader *reader)
{
    const tsdlc_value payload = tsdlc_reader_part(reader, TSDLC_PAYLOAD);
    REQUIRE(payload.shape->member_count == 6);
    REQUIRE(tsdlc_value_signed(tsdlc_value_member(payload, 0)) == -5);
    REQUIRE(tsdlc_value_float(tsdlc_value_find(payload, "load")) == 0.75);
    const tsdlc_value names = tsdlc_value_find(payload, "names");
    REQUIRE(names.shape->kind == TSDLC_ARRAY && tsdlc_value_count(names) == 2);
    REQUIRE(text_of(tsdlc_value_element(names, 1)) == "two");
    uint32_t position = 0;
    const tsdlc_value state = tsdlc_value_find(payload, "state");
    REQUIRE(std::string_view(tsdlc_value_label(state, &position)) == "busy");
    REQUIRE(!tsdlc_value_label(state, &position));
    REQUIRE(!tsdlc_value_find(payload, "absent").shape);
    REQUIRE(!tsdlc_reader_part(reader, TSDLC_EVENT_CONTEXT).shape);
}

static void check_fields(tsdlc_reader *reader)
{
    tsdlc_field_ref field;
    REQUIRE(tsdlc_event_find(record->event, "detail.busy.job", &field));
    REQUIRE(tsdlc_value_unsigned(tsdlc_reader_field(reader, &field)) == 42);
    REQUIRE(tsdlc_event_find(record->event, "detail.idle", &field));
    REQUIRE(!tsdlc_reader_field(reader, &field).shape);
    REQUIRE(tsdlc_event_find(record->event, "v.compact.timestamp", &field));
    REQUIRE(tsdlc_value_unsigned(tsdlc_reader_field(reader, &field)) == 10);
    REQUIRE(tsdlc_event_find(record->event, "tid", &field) && field.part == TSDLC_PACKET_CONTEXT);
    REQUIRE(tsdlc_value_unsigned(tsdlc_reader_field(reader, &field)) == 99);
    REQUIRE(!tsdlc_event_find_in(record->event, TSDLC_PAYLOAD, "tid", &field));
}

static void check_events(tsdlc_reader *reader)
{
    std::vector<tsdlc_loss> losses;
    const tsdlc_listener listener = {[](void *all, const tsdlc_loss *loss) {
                                         static_cast<std::vector<tsdlc_loss> *>(all)->push_back(
                                             *loss);
                                     },
                                     nullptr, &losses, nullptr};
    tsdlc_reader_listen(reader, &listener);

    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 1);
    REQUIRE(std::string_view(record->event->name) == "rich" && record->event->loglevel == 4);
    REQUIRE(record->time_ns == ORIGIN_NS + 10 && record->cycles == 10 && record->tid == 99);
    REQUIRE(std::string_view(tsdlc_trace_text(record->event->trace, "hostname")) == "box");
    check_values(reader);
    check_fields(reader);

    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 1);
    REQUIRE(record->tid == 123 && record->size_bits == 72 && losses.empty());
    REQUIRE(tsdlc_reader_next(reader, &record, &error) < 0 && error.code == TSDLC_ERROR_DAMAGED);
    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 1 && record->cycles == 50);
    REQUIRE(losses.size() == 1 && losses[0].count == 3 && losses[0].end_ns == ORIGIN_NS + 60);
    REQUIRE(tsdlc_reader_lost_events(reader) == 3 && tsdlc_reader_lost_packets(reader) == 0);
    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 1 && record->tid == 99);
    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 0);
    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 0);
    const tsdlc_listener deaf = {};
    tsdlc_reader_listen(reader, &deaf);
}

static void check_seeking_and_phases(tsdlc_reader *reader)
{
    tsdlc_reader_seek(reader, ORIGIN_NS + 11);
    REQUIRE(tsdlc_reader_next(reader, &record, &error) == 1 && record->cycles == 20);

    tsdlc_body *body;
    tsdlc_reader_seek(reader, INT64_MIN);
    REQUIRE(tsdlc_reader_advance(reader, &body, &error) == 1 && body->record.cycles == 10);
    REQUIRE(tsdlc_reader_advance(reader, &body, &error) == 1 && body->record.cycles == 20);
    REQUIRE(tsdlc_load_u32le(body->packet + body->at_bits / 8) == 123);
    body->after_bits = body->at_bits + 32;
    REQUIRE(tsdlc_reader_advance(reader, &body, &error) < 0);
    tsdlc_reader_stop_after(reader, ORIGIN_NS + 50);
    REQUIRE(tsdlc_reader_advance(reader, &body, &error) == 1 && body->record.cycles == 50);
    REQUIRE(tsdlc_reader_decode(reader, &error) == 1 && body->record.tid == 124);
    REQUIRE(tsdlc_reader_advance(reader, &body, &error) == 0);
}

int main()
{
    REQUIRE(!open_trace("missing") && error.code == TSDLC_ERROR_SYSTEM);
    tsdlc_reader *reader = open_trace("t");
    REQUIRE(reader && tsdlc_reader_event_count(reader) == 3);
    check_events(reader);
    check_seeking_and_phases(reader);
    tsdlc_reader_close(reader);
}
