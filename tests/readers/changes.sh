# shellcheck shell=bash
# Readers of one version of a schema, on traces of another.
# shellcheck source=tests/gen/lib.sh
. "$SRCDIR/tests/gen/lib.sh"

# written FIELDS CALLS, then `reading FIELDS`: the event e in two versions.
written() {
    schema <<<"event { name = e; fields := struct { $1 }; };"
    trace <<<"$2"
}

reading() {
    schema <<<"event { name = e; fields := struct { $1 }; };"
    {
        echo '#define E event.as.e'
        echo '#define FAULT(text) (NEXT() < 0 && error.code == TSDLC_ERROR_MISMATCH && strstr(error.message, text))'
        cat
        echo 'assert(NEXT() == 0);'
    } | read_with trace
}

test_events_and_fields_are_bound_by_name() {
    schema <<'END'
trace { byte_order = be; packet.header := struct { uint32_t magic; }; };
event { name = gone; id = 7; fields := struct { uint8_t secret; }; };
event { name = kept; id = 300; fields := struct {
    string path; uint8_t dropped; int16_t level; float load; struct { uint8_t x; } at; uint16_t ports[2]; }; };
END
    trace <<<'APP_TRACE(gone, 42); APP_TRACE(kept, "/a", 1, -2, 0.5f, &(struct app_kept_at){3}, (uint16_t[]){80, 443});'
    schema <<'END'
event { name = added; };
event { name = kept; fields := struct {
    int64_t level; uint32_t size; double load; string path; string peer; struct { string unit; uint32_t x; } at;
    uint16_t ports[2]; string tags[2]; }; };
END
    read_with trace <<'END'
assert(NEXT() == 1 && event.kind == APP_UNKNOWN_EVENT && strcmp(event.name, "gone") == 0);
assert(!APP_HAS(&event, kept, level));
struct tsdlc_value secret = tsdlc_value_find(tsdlc_reader_part(app_reader_source(reader), TSDLC_PAYLOAD), "secret");
assert(tsdlc_value_unsigned(secret) == 42);
memset(&event, 0x55, sizeof event);
assert(NEXT() == 1 && event.kind == APP_EVENT_kept && event.tid != 0);
const struct app_fields_of_kept *kept = &event.as.kept;
assert(kept->level == -2 && kept->load == 0.5 && strcmp(kept->path, "/a") == 0 && kept->at.x == 3 && kept->ports[1] == 443);
assert(kept->size == 0 && !kept->peer[0] && !kept->at.unit[0] && !kept->tags[1][0]);
assert(APP_HAS(&event, kept, level) && !APP_HAS(&event, kept, size) && !APP_HAS(&event, kept, peer));
assert(app_reader_has(reader, "at.x") && !app_reader_has(reader, "at.unit") && app_reader_has(reader, "pid"));
END
}

test_a_value_that_cannot_fit_names_its_field_and_reading_goes_on() {
    written 'struct { int32_t n; } in; double f; uint64_t big;' '
        APP_TRACE(e, &(struct app_e_in){256}, 0, 0); APP_TRACE(e, &(struct app_e_in){-1}, 0, 0);
        APP_TRACE(e, &(struct app_e_in){0}, 0.1, 0); APP_TRACE(e, &(struct app_e_in){0}, 0, UINT64_MAX);
        APP_TRACE(e, &(struct app_e_in){255}, 0.25, UINT64_C(1) << 63);'
    reading 'struct { uint8_t n; } in; float f; double big;' <<'END'
assert(FAULT("field 'in.n' holds 256, which the reader's 8-bit unsigned integer cannot hold"));
assert(FAULT("field 'in.n' holds -1"));
assert(FAULT("field 'f' holds 0.1"));
assert(FAULT("field 'big' holds 18446744073709551615"));
assert(NEXT() == 1 && E.in.n == 255 && E.f == 0.25f && E.big == 0x1p63);
END
}

test_another_kind_of_value_is_an_error() {
    written 'string s;' 'APP_TRACE(e, "1");'
    reading 'uint8_t s;' <<<"assert(FAULT(\"field 's' is text in the trace, but a number in the reader\"));"
}

test_integers_widen_past_64_bits_and_narrow_again() {
    written 'int8_t a; integer { size = 72; signed = true; } b;' '
        APP_TRACE(e, -2, "\375\377\377\377\377\377\377\377\377"); APP_TRACE(e, 0, "\0\0\0\0\0\0\0\0\1");'
    reading 'integer { size = 68; signed = true; byte_order = be; } a; int16_t b;' <<'END'
assert(NEXT() == 1 && memcmp(E.a, "\17\377\377\377\377\377\377\377\376", 9) == 0 && E.b == -3);
assert(FAULT("field 'b' holds a number of over 64 bits"));
END
}

test_an_array_always_has_the_length_that_the_reader_sees() {
    written 'uint8_t count; uint8_t n; uint16_t items[count];' '
        APP_TRACE(e, 2, 2, (uint16_t[]){4, 5}); APP_TRACE(e, 1, 9, (uint16_t[]){4});'
    reading 'uint8_t n; uint32_t items[n];' <<'END'
assert(NEXT() == 1 && E.items[1] == 5);
assert(FAULT("field 'items' has 1 elements in the trace, but 9 in the reader"));
END
    reading 'uint8_t renamed; uint16_t items[renamed]; uint8_t n; uint64_t added[n];' <<'END'
assert(NEXT() == 1 && E.renamed == 2 && E.items[1] == 5);
assert(NEXT() == 1 && E.renamed == 1 && E.added[8] == 0);
END
}

test_text_is_text_in_any_form_and_always_ends() {
    written 'string a; integer { size = 8; encoding = UTF8; } b[3];' 'APP_TRACE(e, "a", "full");'
    reading 'integer { size = 8; encoding = UTF8; } a[100]; string b;' <<'END'
assert(NEXT() == 1 && strcmp(E.a, "a") == 0 && E.a[99] == 0 && strcmp(E.b, "ful") == 0);
END
}

test_labels_and_options_keep_their_meaning_when_renumbered() {
    written 'enum : uint8_t { number, text, newer, newest } tag;
        variant <tag> { uint8_t number; string text; uint8_t newer; uint8_t newest; } v;' '
        APP_TRACE(e, 0, &(union app_e_v){.number = 7}); APP_TRACE(e, 1, &(union app_e_v){.text = "t"});
        APP_TRACE(e, 2, &(union app_e_v){.newer = 1}); APP_TRACE(e, 3, &(union app_e_v){.newest = 1});'
    reading 'enum : uint8_t { text, number = 2 } tag; variant <tag> { string text; uint32_t number; } v;' <<'END'
assert(NEXT() == 1 && E.tag == APP_e_tag_number && E.v.number == 7);
assert(NEXT() == 1 && strcmp(app_label_e_tag(E.tag), "text") == 0 && strcmp(E.v.text, "t") == 0);
assert(FAULT("holds 'newer', whose number the reader would take for 'number'"));
assert(NEXT() == 1 && E.tag == 3 && !app_label_e_tag(E.tag));
END
}

test_seeking_and_a_damaged_packet() {
    written 'uint32_t n; string s;' 'for (uint32_t n = 0; n < 200000; n++) APP_TRACE(e, n, "some text");'
    reading 'uint32_t n; string s;' <<'END'
int64_t time_ns = 0;
while (NEXT() > 0)
    time_ns = E.n == 150000 ? event.time_ns : time_ns;
app_reader_seek(reader, time_ns);
assert(NEXT() == 1 && event.time_ns == time_ns && E.n <= 150000 && E.n > 149000);
app_reader_seek(reader, INT64_MAX);
END
    printf 'junk' | dd of="$(find trace -type f ! -name metadata ! -name '.*' | head -n 1)" conv=notrunc status=none
    reading 'uint32_t n; string s;' <<'END'
assert(NEXT() < 0 && error.code == TSDLC_ERROR_DAMAGED && NEXT() == 1 && E.n > 0);
for (uint32_t n = E.n + 1; n < 200000; n++)
    assert(NEXT() == 1 && E.n == n);
END
}

test_a_path_without_a_trace_is_an_error() {
    schema <<<'event { name = e; };'
    main_of app_reader.h >read.c <<<'struct tsdlc_error error; assert(!app_reader_open("nowhere", &error)); puts(error.message);'
    build read tsdlc-read read.c gen/app_reader.c
    ./read | expect_text - nowhere
}

test_two_events_of_interest_in_a_trace_of_lttng_ust() {
    local trace=${CTF_CORPUS:-}/traces/succeed/trace-with-index
    need_corpus
    schema <<'END'
event { name = "sample_component:message"; fields := struct { string message; }; };
event { name = "lttng_ust_statedump:end"; };
END
    read_with "$trace" >ours <<'END'
while (NEXT() > 0)
    if (event.kind == APP_EVENT_sample_component_message)
        printf("%" PRId64 " %s\n", event.time_ns, event.as.sample_component_message.message);
END
    babeltrace2 --clock-seconds "$trace" |
        sed -n 's/^.\([0-9]*\).\([0-9]*\).*sample_component:message: .*message = "\(.*\)" }/\1\2 \3/p' | diff - ours
    [[ -s ours ]]
}

test_two_events_of_interest_in_a_trace_of_the_kernel() {
    local trace=${CTF_CORPUS:-}/traces/succeed/lttng-tracefile-rotation
    need_corpus
    schema <<'END'
stream { packet.context := struct { uint8_t cpu_id; }; event.header := struct { uint8_t id; }; };
event { name = sched_switch; fields := struct { string next_comm; int64_t prev_tid; }; };
event { name = sched_wakeup; fields := struct { uint32_t target_cpu; }; };
END
    read_with "$trace" >ours <<'END'
while (NEXT() > 0)
    if (event.kind == APP_EVENT_sched_switch)
        printf("%d %" PRId64 " %s\n", app_reader_packet(reader, &error)->cpu_id, event.as.sched_switch.prev_tid,
               event.as.sched_switch.next_comm);
END
    babeltrace2 "$trace" 2>/dev/null |
        sed -n 's/.*sched_switch: { cpu_id = \([0-9]*\).*prev_tid = \([0-9]*\).*next_comm = "\(.*\)".*/\1 \2 \3/p' | diff - ours
    [[ -s ours ]]
}
