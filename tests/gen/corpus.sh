# shellcheck shell=bash
# Other projects' schemas, unedited.
# shellcheck source=tests/gen/lib.sh
. "$SRCDIR/tests/gen/lib.sh"

# round_trip NAME EVENTS: writes each event once, and reads them back in three ways.
round_trip() {
    need_corpus
    expect_exit 0 "$TSDLC" gen "$CTF_CORPUS/schemas/$1.tsdl" -o gen --prefix app
    is_sanitized || compiles_cleanly gen/*.c
    headers_compile_as_cxx
    {
        echo 'static const uint64_t words[64]; const void *zeros = words; (void)zeros;'
        awk -f "$SRCDIR/tests/gen/call_every_event.awk" gen/app_trace.h
    } | CFLAGS="$CFLAGS -O0" trace
    "$TSDLC" print trace >ours
    expect_equal "$(wc -l <ours)" "$2"
    babeltrace2 trace | diff - ours
    CFLAGS="$CFLAGS -O0" read_with trace <<END
for (unsigned kind = 1; kind <= $2; kind++)
    assert(NEXT() == 1 && event.kind == kind && event.has_time);
assert(NEXT() == 0);
END
}

test_barectf_otf2() { round_trip barectf-otf2 167; }
test_dpdk() { round_trip dpdk 160; }
test_mirage_profile() { round_trip mirage-profile 12; }
test_ocaml_eventlog() { round_trip ocaml-eventlog 5; }
test_perf() { round_trip perf 7; }
test_zephyr() { round_trip zephyr 109; }

# reads_every_event TRACE: with a reader generated from the trace itself.
reads_every_event() {
    local expected
    echo "$1"
    rm -rf gen
    expect_exit 0 "$TSDLC" gen "$1" -o gen --prefix app
    clang -std=c11 "${STRICT[@]}" -I"$SRCDIR/runtime/include" -fsyntax-only gen/app_trace.c
    expected=$("$TSDLC" check "$1" 2>/dev/null | sed 's/.*ok, \([0-9]*\).*/\1/')
    CFLAGS="$CFLAGS -O0" read_with "$1" <<END
int status, count = 0;
while ((status = NEXT()) > 0)
    count += event.kind != APP_UNKNOWN_EVENT && app_reader_packet(reader, &error);
assert(status == 0 && count == $expected);
END
}

test_a_reader_generated_from_each_trace_reads_it() {
    local trace
    need_corpus
    for trace in "$CTF_CORPUS"/traces/succeed/* "$CTF_CORPUS"/conformance/stream/pass/*; do
        reads_every_event "$trace"
    done
}

test_every_valid_conformance_schema_generates_code_that_compiles() {
    local trace
    need_corpus
    for trace in "$CTF_CORPUS"/conformance/metadata/pass/*; do
        echo "$trace"
        expect_exit 0 "$TSDLC" gen "$trace" -o gen --prefix app
        gcc -std=c11 "${STRICT[@]}" -I"$SRCDIR/runtime/include" -fsyntax-only gen/*.c
    done
}
