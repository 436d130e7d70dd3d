# shellcheck shell=bash
# A case for each worked example of the specification, with bytes derived by hand. `ee` is padding.

PREAMBLE='/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32;
typealias floating_point { exp_dig = 8; mant_dig = 24; byte_order = be; align = 32; } := f32;'
TRACE='major = 1; minor = 8; byte_order = le;'
CLOCKED="trace { $TRACE packet.header := struct { u32 magic; u8 stream_id; }; };
clock { name = c; freq = 100; offset_s = 60; };
typealias integer { size = 16; map = clock.c.value; } := ticks;"
MAGIC='c1 1f fc c1'

# stream NAME HEX...
stream() {
    mkdir -p trace
    printf '%b' "$(sed -E 's/ *([0-9a-f]{2})/\\x\1/g' <<<"${*:2}")" >"trace/$1"
}

# prints TSDL LINE...: so does Babeltrace, unless ONLY_OURS is set.
prints() {
    echo "$PREAMBLE $1" >trace/metadata
    expect_exit 0 "$TSDLC" print --clock-seconds --no-delta trace
    expect_equal "$(cat stdout)" "$(printf '%s\n' "${@:2}")"
    if [[ -z ${ONLY_OURS:-} ]] && command -v babeltrace2 >/dev/null; then
        babeltrace2 --clock-seconds --no-delta trace | diff - stdout
    fi
}

# payload FIELDS HEX VALUES
payload() {
    stream data "$2"
    prints "trace { $TRACE }; event { name = e; fields := struct { $1 }; };" "e: { $3 }"
}

test_integers() {
    payload 'u16 v;' '34 a2' 'v = 41524'
    payload 'integer { size = 32; signed = true; byte_order = be; } v;' 'ff fe 79 60' 'v = -100000'
    # -1000 in 13 bits is 1 1100 0001 1000, and 5 in 3 bits is 101.
    payload 'integer { size = 13; signed = true; byte_order = be; } v;
        integer { size = 3; byte_order = be; } w;' 'e0 c5' 'v = -1000, w = 5'
    payload 'integer { size = 13; signed = true; } v; integer { size = 3; } w;' '18 bc' \
        'v = -1000, w = 5'
}

test_bit_fields_do_not_straddle_their_unit() {
    ONLY_OURS=1 payload 'u16 a:10; u16 b:7; u16 c:9;' '01 fe c5 01' 'a = 513, b = 69, c = 3'
}

test_floats() {
    payload 'f32 v;' 'c1 48 00 00' 'v = -12.5'
    payload 'floating_point { exp_dig = 8; mant_dig = 24; } v;' '00 00 48 c1' 'v = -12.5'
}

test_enumerations() {
    payload 'enum : u8 { ASH, ELM, OAK } v;' '01' 'v = ( "ELM" : container = 1 )'
    payload 'enum : u16 { ASH, ELM = 300, "RED OAK" } v;' '2d 01' 'v = ( "RED OAK" : container = 301 )'
    payload 'enum : u8 { ASH = 3 ... 40, ELM } v, w;' '20 29' \
        'v = ( "ASH" : container = 32 ), w = ( "ELM" : container = 41 )'
}

test_structs_and_their_alignment() {
    payload 'u16 a; integer { size = 8; signed = true; } b; integer { size = 16; byte_order = be; } c;' \
        '01 02 fb 01 02' 'a = 513, b = -5, c = 258'
    payload 'u8 a; f32 b; u8 c; integer { size = 8; align = 16; } d;' \
        '07 ee ee ee 3f c0 00 00 08 ee 09' 'a = 7, b = 1.5, c = 8, d = 9'
    payload 'u8 a; struct { u8 a; u16 b; } b; f32 c;' '01 02 03 00 40 20 00 00' \
        'a = 1, b = { a = 2, b = 3 }, c = 2.5'
    payload 'u8 a; struct { u8 x; integer { size = 8; align = 32; } y; } s; u8 b;' \
        '01 ee ee ee 02 ee ee ee 03 04' 'a = 1, s = { x = 2, y = 3 }, b = 4'
    payload 'struct { integer { size = 8; align = 32; } y; u8 x; } s; u8 a;' '03 02 01' \
        's = { y = 3, x = 2 }, a = 1'
    payload 'u8 a; struct { u8 x; } align(64) s; u8 b;' '01 ee ee ee ee ee ee ee 02 03' \
        'a = 1, s = { x = 2 }, b = 3'
}

test_arrays() {
    payload 'u8 a[3]; u8 z;' '09 08 07 06' 'a = [ [0] = 9, [1] = 8, [2] = 7 ], z = 6'
    payload 'u8 a[2][1];' '04 05' 'a = [ [0] = [ [0] = 4 ], [1] = [ [0] = 5 ] ]'
    payload 'integer { size = 8; align = 16; } a[2]; u8 z;' '01 ee 02 03' \
        'a = [ [0] = 1, [1] = 2 ], z = 3'
    payload 'struct { u8 x, y; } a[2];' '01 02 03 04' \
        'a = [ [0] = { x = 1, y = 2 }, [1] = { x = 3, y = 4 } ]'
}

test_sequences() {
    payload 'u16 n; u8 between; u8 a[n];' '02 00 63 0a 0b' \
        'n = 2, between = 99, a = [ [0] = 10, [1] = 11 ]'
    payload 'u8 m, n; struct { u8 x; } align(32) a[n][m]; integer { size = 8; align = 64; } z;' \
        '01 02 ee ee 05 ee ee ee 06 ee ee ee ee ee ee ee 07' \
        'm = 1, n = 2, a = [ [0] = [ [0] = { x = 5 } ], [1] = [ [0] = { x = 6 } ] ], z = 7'
}

test_strings() {
    payload 'u8 a; string s; integer { size = 8; align = 32; } z;' '01 6e c3 a9 00 ee ee ee 02' \
        'a = 1, s = "né", z = 2'
    payload 'integer { size = 8; encoding = UTF8; } s[4];' '6f 6b 00 00' 's = "ok"'
}

test_variants() {
    options='enum : u8 { TEXT, WORD, REAL } t;
        variant <t> { string TEXT; integer { size = 16; align = 16; } WORD; f32 REAL; } v;'
    payload "$options" '00 61 00' 't = ( "TEXT" : container = 0 ), v = { "a" }'
    payload "$options" '01 ee 00 01' 't = ( "WORD" : container = 1 ), v = { 256 }'
    payload "$options" '02 ee ee ee 40 80 00 00' 't = ( "REAL" : container = 2 ), v = { 4 }'
    payload 'enum : u8 { a, b } t; u8 n; variant <t> { u8 a; u16 b; } v[n];' '01 02 01 00 02 00' \
        't = ( "b" : container = 1 ), n = 2, v = [ [0] = { 1 }, [1] = { 2 } ]'
}

test_a_typedef_keeps_the_tag_in_its_own_sight() {
    ONLY_OURS=1 payload 'enum : u8 { a, b } t; typedef variant <t> { u8 a; u16 b; } either;
        struct { enum : u8 { a } t; either v; } s;' '01 00 00 02' \
        't = ( "b" : container = 1 ), s = { t = ( "a" : container = 0 ), v = { 512 } }'
}

test_aliases_and_named_types() {
    payload 'typealias u16 := const unsigned short; const unsigned short v;' '05 00' 'v = 5'
    payload 'typealias struct { u8 x; } align(16) := cell; cell a, b;' '01 ee 02' \
        'a = { x = 1 }, b = { x = 2 }'
    stream data '01 09 00 03'
    prints "trace { $TRACE }; enum size : u8 { small, large }; variant number { u8 small; u16 large; };
        struct sized { enum size t; u8 gap; variant number <t> v; };
        event { name = e; fields := struct { struct sized s; }; };" \
        'e: { s = { t = ( "large" : container = 1 ), gap = 9, v = { 768 } } }'
}

test_a_trace_of_one_byte_events() {
    stream data '0a 14'
    prints "trace { $TRACE }; event { name = e; fields := struct { u8 v; }; };" \
        'e: { v = 10 }' 'e: { v = 20 }'
}

test_headers_and_a_clock() {
    stream data "$MAGIC 00" '00 96 00 61 00' '00 2c 01 62 00'
    prints "$CLOCKED stream { id = 0; event.header := struct { u8 id; ticks timestamp; }; };
        event { id = 0; name = e; stream_id = 0; fields := struct { string s; }; };" \
        '[61.500000000] e: { s = "a" }' '[63.000000000] e: { s = "b" }'
}

test_a_packet_context() {
    stream data "$MAGIC 00" '98 00 88 00 64 00 c8 00 03' '96 00 07' 'ee ee'
    prints "$CLOCKED stream { id = 0; event.header := struct { ticks timestamp; };
            packet.context := struct {
                u16 packet_size, content_size; ticks timestamp_begin, timestamp_end; u8 cpu_id; }; };
        event { name = e; fields := struct { u8 v; }; };" \
        '[61.500000000] e: { cpu_id = 3 }, { v = 7 }'
}

test_several_streams() {
    stream one "$MAGIC 00" '00 0a 00 01' '01 1e 00 02 00'
    stream two "$MAGIC 01" '00 14 00 01 78 00'
    prints "$CLOCKED struct head { u8 id; ticks timestamp; };
        stream { id = 0; event.header := struct head; }; stream { id = 1; event.header := struct head; };
        event { id = 0; stream_id = 0; name = a; fields := struct { u8 v; }; };
        event { id = 1; stream_id = 0; name = b; fields := struct { u16 v; }; };
        event { id = 0; stream_id = 1; name = c; fields := struct { u8 n; string s[n]; }; };" \
        '[60.100000000] a: { v = 1 }' '[60.200000000] c: { n = 1, s = [ [0] = "x" ] }' \
        '[60.300000000] b: { v = 2 }'
}

test_compact_and_extended_headers() {
    # Id 1 at tick 3; id 40 at tick 2^27 + 100; id 1 at low bits 50, which have wrapped.
    stream data '61 00 00 00' '1f 28 00 00 00 64 00 00 08 00 00 00 00' '41 06 00 00'
    prints "trace { $TRACE }; clock { name = c; freq = 1; };
        stream { event.header := struct {
            enum : integer { size = 5; } { compact = 0 ... 30, extended } id;
            variant <id> {
                struct { integer { size = 27; } timestamp; } compact;
                struct { u32 id; integer { size = 64; } timestamp; } extended;
            } v; } align(8); };
        event { id = 1; name = a; fields := struct { }; };
        event { id = 40; name = b; fields := struct { }; };" \
        '[3.000000000] a: { }' '[134217828.000000000] b: { }' '[268435506.000000000] a: { }'
}

test_an_inner_alias_hides_an_outer_one() {
    stream data '00 01 01' '01 05'
    prints "trace { $TRACE }; typealias u8 := word; stream { event.header := struct { word id; }; };
        event { id = 0; name = a; typealias u16 := word; fields := struct { word v; }; };
        event { id = 1; name = b; fields := struct { word v; }; };" 'a: { v = 257 }' 'b: { v = 5 }'
}

test_static_scopes() {
    payload 'u8 n; struct { u8 m; u8 a[n]; } s; u8 b[s.m];' '01 02 07 08 09' \
        'n = 1, s = { m = 2, a = [ [0] = 7 ] }, b = [ [0] = 8, [1] = 9 ]'
}

test_dynamic_scopes() {
    stream data '01' '02 0a' '0b 0c 0d'
    for paths in 'stream.event.header.h event.context.c' 'h c'; do
        ONLY_OURS=1 prints "trace { $TRACE }; env { one = 1; };
            stream { event.header := struct { u8 h; }; };
            event { name = e; context := struct { u8 c; u8 x[env.one]; };
                fields := struct { u8 y[${paths% *}]; u8 z[${paths#* }]; }; };" \
            'e: { c = 2, x = [ [0] = 10 ] }, { y = [ [0] = 11 ], z = [ [0] = 12, [1] = 13 ] }'
    done
}
