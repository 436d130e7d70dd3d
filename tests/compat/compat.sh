# shellcheck shell=bash
# tsdlc compat: a line for each change, its verdict, and the exit status.

# changes OLD NEW LINE...: two schemas as text, and every line but the summary.
changes() {
    local status=0 expected
    echo "$1" >old.tsdl
    echo "$2" >new.tsdl
    expected=$(printf '%s\n' "${@:3}")
    [[ $expected != *'[breaks'* ]] || status=1
    expect_exit $status "$TSDLC" compat old.tsdl new.tsdl
    expect_equal "$(head -n -1 stdout)" "$expected"
}

event() {
    echo "event { name = e; fields := struct { $1 }; };"
}

# fields OLD NEW LINE...: two payloads; each LINE starts after `event "e" fields`.
fields() {
    local lines=("${@:3}")
    changes "$(event "$1")" "$(event "$2")" "${lines[@]/#/event \"e\" fields}"
}

WIDENED='an old reader reports a value that it cannot hold [compatible]'
UNFIT='some old values no longer fit [breaks readers and call sites]'

test_spelling_is_no_change() {
    changes "$(event 'uint8_t n; uint8_t a[n]; int _b;')" \
        "typedef uint8_t byte; $(event 'byte n; byte a[event.fields.n]; int32_t b;')"
    expect_equal "$(cat stdout)" 'changes: 0, breaking readers: 0, breaking call sites: 0'
}

test_events() {
    changes 'event { name = a; };' 'event { name = "b\n"; }; event { name = a; loglevel = 2; };' \
        'event "a": id changed from 0 to 1 [compatible]' \
        'event "a": loglevel changed [compatible]' \
        'event "b\012": added [compatible]'
    changes 'event { name = a; }; event { name = b; };' 'event { name = a; };' \
        'event "b": removed [breaks call sites]'
    expect_text stdout 'changes: 1, breaking readers: 0, breaking call sites: 1'
}

test_arguments_go_by_position() {
    fields 'int a;' 'int a, b;' '.b: added [breaks call sites]'
    fields 'int a, b;' 'int b;' '.a: removed [breaks call sites]'
    fields 'int a, b;' 'int b, a;' ': fields reordered [breaks call sites]'
    fields 'struct { int x; } s;' 'struct { int x, y; } s;' '.s.y: added [breaks call sites]'
}

test_numbers() {
    fields 'uint16_t a, b;' 'uint32_t a; int32_t b;' ".a: widened from uint16 to uint32; $WIDENED" \
        ".b: widened from uint16 to int32; $WIDENED"
    fields 'long a; int b; unsigned c;' 'int a; uint64_t b; int c;' \
        ".a: narrowed from int64 to int32; $UNFIT" ".b: changed from int32 to uint64; $UNFIT" \
        ".c: changed from uint32 to int32; $UNFIT"
    fields 'float a;' 'double a;' \
        ".a: widened from float32 (8-bit exponent) to float64 (11-bit exponent); $WIDENED"
    fields 'int a; float b;' 'double a; long b;' \
        '.a: changed from int32 to float64 (11-bit exponent) [breaks readers]' \
        '.b: changed from float32 (8-bit exponent) to int64 [breaks readers and call sites]'
    fields 'uint16_t a;' 'integer { size = 16; byte_order = be; base = 16; align = 1; } a;' \
        '.a: byte order changed [compatible]' '.a: alignment changed [compatible]' \
        '.a: base or encoding changed [compatible]' ': alignment changed [compatible]'
}

test_another_kind_breaks_both() {
    fields 'int a; string b; uint64_t c;' 'string a; struct { } b; integer { size = 128; } c;' \
        '.a: changed from int32 to string [breaks readers and call sites]' \
        '.b: changed from string to struct [breaks readers and call sites]' \
        '.c: changed from uint64 to uint128 [breaks readers and call sites]'
}

test_text_and_arrays() {
    fields 'char a[8], b[8], c[8]; string d;' 'char a[9]; string b; char c[7], d[99];' \
        '.a: changed from text[8] to text[9] [compatible]' \
        '.b: changed from text[8] to string [compatible]' \
        '.c: changed from text[8] to text[7] [breaks call sites]' \
        '.d: changed from string to text[99] [breaks call sites]'
    fields 'uint8_t n, m; int a[2], b[n];' 'uint8_t n, m; int a[3], b[m];' \
        '.a: changed from array[2] to array[3] [breaks readers and call sites]' \
        '.b: changed from sequence[n] to sequence[m] [breaks readers and call sites]'
    fields 'short a[2];' 'int a[2];' '.a: its elements have another C type [breaks call sites]' \
        ".a: widened from int16 to int32; $WIDENED"
}

test_labels_and_options() {
    fields 'enum { A, B = 5 } t;' 'enum { A, B = 5 ... 6, C } t;' \
        '.t: label "B" has more values [compatible]' '.t: label "C" added [compatible]'
    fields 'enum { A, B } t;' 'enum { B } t;' '.t: label "A" removed [breaks call sites]' \
        '.t: label "B" has other values [breaks readers]'
    fields 'enum { A, B } t;' 'enum { A, B = 4 } t;' '.t: label "B" has other values [compatible]'
    fields 'enum one { A } t;' 'enum two { A } t;' \
        '.t: type renamed from one to two [breaks call sites]'
    fields 'enum { a, b } t; variant <t> { int a; } v;' \
        'enum { a, b } t; variant <t> { string b; int a; } v;' '.v.b: added [compatible]'
}

test_what_the_runtime_fills_is_no_argument() {
    changes 'stream { event.context := struct { int own; }; }; event { name = e; };' \
        'stream { packet.context := struct { int board; };
                  event.context := struct { int tid, own; }; }; event { name = e; };' \
        'stream 0 packet.context.board: added [compatible]' \
        'stream 0 event.context.tid: added [compatible]'
    changes 'stream { }; event { name = e; };' \
        'stream { event.header := struct { uint8_t id, core; }; }; event { name = e; };' \
        'stream 0 event.header.id: added [compatible]' \
        'stream 0 event.header.core: added [breaks call sites]'
    changes 'event { name = e; id = 1; };' 'event { name = e; id = 300; };' \
        'stream 0 event.header.id: changed from uint8 to uint16 [compatible]' \
        'event "e": id changed from 1 to 300 [compatible]'
}

test_settings() {
    changes "trace { }; env { v = 1; }; $(event 'int a;')" \
        "trace { byte_order = be; }; env { v = 2; w = x; }; $(event 'int a;')" \
        'trace byte_order: changed from le to be [compatible]' \
        'env "v": changed from 1 to 2 [compatible]' 'env "w": added [compatible]'
}

test_a_shared_type_is_explained_once() {
    changes "struct p { int x; }; $(event 'struct p a, b;')" \
        "struct p { string x; }; $(event 'struct p a, b;')" \
        'event "e" fields.a.x: changed from int32 to string [breaks readers and call sites]' \
        'event "e" fields.b: changed as event "e" fields.a is [breaks readers and call sites]'
    awk -v shape=doubling -v n=21 -f "$SRCDIR/bench/scaling/schema.awk" >old.tsdl
    sed 's/uint8_t s/string s/' old.tsdl >new.tsdl
    expect_exit 1 "$TSDLC" compat old.tsdl new.tsdl
    expect_text stdout 'changes: 22,'
}

test_bad_input() {
    event 'int a;' >good.tsdl
    event 'nothing a;' >bad.tsdl
    expect_exit 2 "$TSDLC" compat good.tsdl
    expect_exit 1 "$TSDLC" compat missing.tsdl bad.tsdl
    expect_text stderr 'missing.tsdl: error: cannot be read'
    expect_text stderr 'bad.tsdl:1:38: error: unknown type'
    expect_equal "$(cat stdout)" ''
}

test_real_schemas_and_traces_equal_themselves() {
    need_corpus
    for input in "$CTF_CORPUS"/schemas/*.tsdl "$CTF_CORPUS"/conformance/stream/pass/lttng-*; do
        expect_exit 0 "$TSDLC" compat "$input" "$input"
        expect_text stdout 'changes: 0,'
    done
}
