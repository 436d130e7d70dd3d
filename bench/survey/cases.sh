# shellcheck shell=bash
# The survey's inputs. Each case_* function writes, into the working directory:
#     survey.tsdl                 our schema
#     peer_events.inc             the same events for LTTng-UST
#     our_calls.inc, peer_calls.inc    statements that trace event number `i`

# event NAME TSDL-FIELDS PEER-PARAMETERS PEER-FIELDS
event() {
    echo "event { name = $1; fields := struct { $2 }; };" >>survey.tsdl
    echo "LTTNG_UST_TRACEPOINT_EVENT(survey, $1, LTTNG_UST_TP_ARGS($3), LTTNG_UST_TP_FIELDS($4))" >>peer_events.inc
}

# call CONDITION EVENT VALUES [PEER-VALUES]
call() {
    echo "$1 SURVEY_TRACE($2, $3);" >>our_calls.inc
    echo "$1 lttng_ust_tracepoint(survey, $2, ${4:-$3});" >>peer_calls.inc
}

both_sides() {
    echo "$1" | tee -a our_calls.inc >>peer_calls.inc
}

small_event() {
    event "$1" 'uint32_t id; uint64_t size;' 'uint32_t, id, uint64_t, size' \
        'lttng_ust_field_integer(uint32_t, id, id) lttng_ust_field_integer(uint64_t, size, size)'
}

case_small() {
    small_event e
    call '' e 'i, 4096'
}

case_500_events() {
    local n
    both_sides 'switch (i % 500) {'
    for ((n = 0; n < 500; n++)); do
        small_event "e$n"
        call "case $n:" "e$n" "i, $n"
        both_sides 'break;'
    done
    both_sides '}'
}

case_long_strings() {
    event e 'uint32_t id; string text;' 'uint32_t, id, const char *, text' \
        'lttng_ust_field_integer(uint32_t, id, id) lttng_ust_field_string(text, text)'
    call '' e 'i, long_text + i % 512'
}

# LTTng-UST has no variants, so its side has an event for each combination of options.
case_nested_variants() {
    echo 'event { name = e; fields := struct {
        enum : uint8_t { number, pair } outer;
        variant outer <outer> {
            uint64_t number;
            struct { enum : uint8_t { code, text } inner; variant <inner> { uint32_t code; string text; } v; } pair;
        } v; }; };' >survey.tsdl
    echo 'union survey_outer v = {.number = i};
        if (i % 3 == 1) v.pair.inner = 0, v.pair.v.code = i;
        if (i % 3 == 2) v.pair.inner = 1, v.pair.v.text = "refused";
        SURVEY_TRACE(e, i % 3 != 0, &v);' >our_calls.inc
    local tags='lttng_ust_field_integer(uint8_t, outer, 1) lttng_ust_field_integer(uint8_t, inner, 0)'
    cat >peer_events.inc <<END
LTTNG_UST_TRACEPOINT_EVENT(survey, number, LTTNG_UST_TP_ARGS(uint64_t, n), LTTNG_UST_TP_FIELDS(
    lttng_ust_field_integer(uint8_t, outer, 0) lttng_ust_field_integer(uint64_t, n, n)))
LTTNG_UST_TRACEPOINT_EVENT(survey, code, LTTNG_UST_TP_ARGS(uint32_t, n), LTTNG_UST_TP_FIELDS(
    $tags lttng_ust_field_integer(uint32_t, n, n)))
LTTNG_UST_TRACEPOINT_EVENT(survey, text, LTTNG_UST_TP_ARGS(const char *, s), LTTNG_UST_TP_FIELDS(
    $tags lttng_ust_field_string(s, s)))
END
    echo 'if (i % 3 == 0) lttng_ust_tracepoint(survey, number, i);
        if (i % 3 == 1) lttng_ust_tracepoint(survey, code, i);
        if (i % 3 == 2) lttng_ust_tracepoint(survey, text, "refused");' >peer_calls.inc
}

case_big_endian() {
    echo 'trace { byte_order = be; packet.header := struct { uint32_t magic; }; };' >survey.tsdl
    event e 'uint32_t address; uint16_t port; uint32_t words[8];' 'uint32_t, address, uint16_t, port, const uint32_t *, words' \
        'lttng_ust_field_integer_network(uint32_t, address, address) lttng_ust_field_integer_network(uint16_t, port, port)
         lttng_ust_field_array_network(uint32_t, words, words, 8)'
    call '' e 'i, (uint16_t)i, words'
}

case_contexts() {
    echo 'stream {
        packet.context := struct { uint64_t timestamp_begin, timestamp_end, content_size, packet_size, events_discarded; };
        event.header := struct { uint8_t id; uint32_t timestamp; };
        event.context := struct { int32_t vpid, vtid; integer { size = 8; encoding = UTF8; } procname[17]; };
    };' >survey.tsdl
    case_small
}

case_spans() {
    small_event e_begin
    small_event e_end
    echo 'if (i % 2) { SURVEY_SPAN(e, i, 4096); }' >our_calls.inc
    echo 'if (i % 2) { lttng_ust_tracepoint(survey, e_begin, i, 4096); lttng_ust_tracepoint(survey, e_end, i, 4096); }' >peer_calls.inc
}
