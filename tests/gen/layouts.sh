# shellcheck shell=bash
# Declared layouts, against bytes worked out from the specification.
# shellcheck source=tests/gen/lib.sh
. "$SRCDIR/tests/gen/lib.sh"

# bare ORDER FIELDS: a schema of one event, with no header of any kind.
bare() {
    schema <<<"trace { byte_order = $1; }; stream { }; event { name = e; fields := struct { $2 }; };"
}

# to_stream: runs the statements on standard input with `stream` open and `now` as its clock, and
# leaves what they wrote as the trace in trace/.
to_stream() {
    {
        echo '#include "app_trace.h"
            #include <stdio.h>
            static uint64_t now;
            static uint64_t read_clock(void *context) { (void)context; return now; }
            static bool sink(void *file, const void *bytes, size_t len) { return fwrite(bytes, 1, len, file) == len; }
            static struct app_stream stream;
            static uint8_t buffer[256];
            int main(void) {
                struct tsdlc_stream_options options = {
                    .context = stdout, .clock = read_clock, .sink = sink, .buffer = {buffer, sizeof buffer}};
                app_stream_open(&stream, &options);'
        cat
        echo 'return !app_stream_close(&stream) || app_stream_lost(&stream); }'
    } >write.c
    build write tsdlc write.c gen/app_trace.c
    mkdir -p trace
    cp gen/app.metadata trace/metadata
    ./write >trace/stream
}

expect_bytes() {
    expect_equal "$(od -An -v -tx1 trace/stream | xargs)" "$1"
}

test_bit_fields_fill_bytes_from_opposite_ends() {
    local fields='integer { size = 3; } a; integer { size = 9; signed = true; } b; integer { size = 4; } c;'
    bare le "$fields"
    to_stream <<<'APP_TRACE_TO(&stream, e, 5, -3, 9);'
    expect_bytes 'ed 9f' # 1001 111111101 101
    bare be "$fields"
    to_stream <<<'APP_TRACE_TO(&stream, e, 5, -3, 9);'
    expect_bytes 'bf d9' # 101 111111101 1001
}

test_a_gnu_bit_field_moves_to_the_next_unit() {
    bare le 'uint16_t a:12; uint16_t b:5; uint16_t :3; uint16_t c:8;'
    to_stream <<<'APP_TRACE_TO(&stream, e, 0xabc, 0x15, 0x7e);'
    expect_bytes 'bc 0a 15 7e'
    read_with trace <<<'assert(NEXT() == 1 && event.as.e.a == 0xabc && event.as.e.b == 0x15 && event.as.e.c == 0x7e);'
}

test_half_and_quadruple_floats_and_wide_integers() {
    bare be 'floating_point { exp_dig = 5; mant_dig = 11; } half;
        floating_point { exp_dig = 15; mant_dig = 113; } quad; integer { size = 72; } wide;'
    to_stream <<<'APP_TRACE_TO(&stream, e, -2.5f, 1.5, "\1\2\3\4\5\6\7\10\11");'
    expect_bytes 'c1 00 3f ff 80 00 00 00 00 00 00 00 00 00 00 00 00 00 01 02 03 04 05 06 07 08 09'
    read_with trace <<<'assert(NEXT() == 1 && event.as.e.half == -2.5f && event.as.e.quad == 1.5 && event.as.e.wide[8] == 9);'
}

test_padding_follows_the_option_that_a_variant_holds() {
    bare le 'enum : uint8_t { small, large } tag;
        variant <tag> { uint8_t small; integer { size = 16; align = 32; } large; } v; uint16_t m[2][2];'
    to_stream <<'END'
const uint16_t m[2][2] = {{1, 2}, {3, 4}};
APP_TRACE_TO(&stream, e, APP_e_tag_small, &(union app_e_v){.small = 7}, m);
APP_TRACE_TO(&stream, e, APP_e_tag_large, &(union app_e_v){.large = 0x1234}, m);
END
    expect_bytes '00 07 01 00 02 00 03 00 04 00 01 00 34 12 01 00 02 00 03 00 04 00'
}

# takes_room FIELDS VALUES BYTES: the fields hold no data, and lie between n = 2 and z = 9.
takes_room() {
    bare le "enum : uint8_t { zero, one, two } n; $1 uint8_t z;"
    compiles_cleanly gen/app_{trace,reader}.c
    to_stream <<<"APP_TRACE_TO(&stream, e, 2, $2, 9);"
    expect_bytes "02 $3 09"
    "$TSDLC" print trace | expect_text - 'z = 9 }'
    read_with trace <<<'assert(NEXT() == 1 && event.as.e.z == 9 && NEXT() == 0);'
}

test_elements_without_data_still_take_their_room() {
    local aligned='variant gap <n> { struct { } zero, one; struct { } align(32) two; }'
    local large
    large=$(printf 'struct { } m%d; ' {1..70})
    takes_room "$aligned v[3];" '(union app_gap[3]){0}' '00 00 00'
    takes_room "$aligned v[n][2];" '(union app_gap[4]){0}' '00 00 00'
    takes_room "struct gaps { $aligned v; $large } v[2][n];" '(struct app_gaps[4]){0}' '00 00 00'
    takes_room 'struct gap { uint8_t :8; } v;' NULL '00'
    takes_room 'struct gap { uint8_t :8; } v[n];' '(struct app_gap[2]){0}' '00 00'
    takes_room "struct gap { uint8_t :8; $large } v[2][n];" '(struct app_gap[4]){0}' '00 00 00 00'
}

test_the_header_is_compact_whenever_the_id_and_the_gap_allow() {
    schema <<'END'
trace { byte_order = le; };
stream {
    event.header := struct {
        enum : integer { size = 5; } { compact = 0 ... 30, extended = 31 } id;
        variant <id> {
            struct { integer { size = 11; } timestamp; } compact;
            struct { uint8_t id; uint64_t timestamp; } extended;
        } v;
    } align(8);
};
event { name = low; id = 2; };
event { name = high; id = 31; };
END
    to_stream <<'END'
now = 2047; APP_TRACE_TO(&stream, low);
now = 4094; APP_TRACE_TO(&stream, low);
now = 6142; APP_TRACE_TO(&stream, low);
APP_TRACE_TO(&stream, high);
END
    expect_bytes 'e2 ff c2 ff 1f 02 fe 17 00 00 00 00 00 00 1f 1f fe 17 00 00 00 00 00 00'
    expect_equal "$(babeltrace2 --clock-cycles trace | cut -c 18-21 | xargs)" '2047 4094 6142 6142'
}

test_lengths_and_tags_come_from_every_outer_scope() {
    schema <<'END'
trace { byte_order = le; packet.header := struct { uint32_t magic; uint8_t version; }; };
env { width = 2; };
stream {
    packet.context := struct { uint16_t packet_size; uint8_t lanes; string site; };
    event.header := struct { enum : uint8_t { e } id; uint8_t hops; };
    event.context := struct { uint8_t depth; uint32_t vtid; };
};
event {
    name = e;
    context := struct { uint8_t count; };
    fields := struct {
        uint8_t a[env.width]; uint8_t b[stream.packet.context.lanes]; uint8_t c[hops];
        uint8_t d[stream.event.context.depth]; uint8_t f[count];
        variant <stream.event.header.id> { uint8_t e; } v;
    };
};
END
    to_stream <<'END'
static const struct app_packet_fields fields = {.version = 9, .lanes = 1, .site = "x"};
options.packet_fields = &fields;
options.tid = 0x77;
app_stream_open(&stream, &options);
APP_TRACE_TO(&stream, e, 3, 0, 1, "ab", "c", "def", NULL, "g", &(union app_e_v){'h'});
END
    expect_bytes 'c1 1f fc c1 09 d0 00 01 78 00 00 03 00 77 00 00 00 01 61 62 63 64 65 66 67 68'
    read_with trace <<'END'
assert(NEXT() == 1 && event.tid == 0x77 && event.context.hops == 3 && event.context_of.e.count == 1);
assert(memcmp(event.as.e.c, "def", 3) == 0 && event.as.e.b[0] == 'c' && event.as.e.f[0] == 'g' && event.as.e.v.e == 'h');
const struct app_packet *packet = app_reader_packet(reader, &error);
assert(packet->version == 9 && packet->lanes == 1 && strcmp(packet->site, "x") == 0);
END
}

test_an_event_of_two_streams_is_one_kind() {
    schema <<'END'
trace { byte_order = le; packet.header := struct { uint8_t stream_id; }; };
stream { id = 3; event.header := struct { uint8_t id; }; };
stream { id = 8; event.header := struct { uint16_t id; }; };
event { name = both; stream_id = 3; id = 1; fields := struct { uint8_t x; }; };
event { name = both; stream_id = 8; id = 2; fields := struct { uint8_t x; }; };
event { name = first_only; stream_id = 3; id = 2; };
END
    to_stream <<'END'
struct app_stream other;
options.stream_id = 4;
if (app_stream_open(&other, &options))
    return 1;
options.stream_id = 8;
app_stream_open(&other, &options);
APP_TRACE_TO(&other, first_only);
if (app_stream_lost(&other) != 1)
    return 1;
app_stream_open(&stream, &options);
APP_TRACE_TO(&stream, both, 0x55);
END
    expect_bytes '08 02 00 55'
    read_with trace <<<'assert(NEXT() == 1 && event.kind == APP_EVENT_both && event.as.both.x == 0x55);'
}

test_a_field_that_moves_the_clock_does_not_falsify_later_times() {
    schema <<'END'
trace { byte_order = le; };
clock { name = c; };
typealias integer { size = 64; map = clock.c.value; } := whole;
stream {
    packet.context := struct { whole timestamp_begin; uint16_t packet_size; };
    event.header := struct { integer { size = 8; map = clock.c.value; } timestamp; };
};
event { name = e; fields := struct { whole deadline; }; };
END
    to_stream <<<'for (now = 1000; now < 1003; now++) APP_TRACE_TO(&stream, e, 5);'
    read_with trace <<<'for (int64_t time = 1000; time < 1003; time++) assert(NEXT() == 1 && event.time_ns == time);'
}
