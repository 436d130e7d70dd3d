# shellcheck shell=bash
# What gen writes, refuses and leaves alone.
# shellcheck source=tests/gen/lib.sh
. "$SRCDIR/tests/gen/lib.sh"

SMALL=$'event {\n\tname = a;\n\tfields := struct { uint32_t x; };\n};\n'

# refuses TEXT...: the schema on standard input gets exit 1, with each text in the message.
refuses() {
    local text
    cat >bad.tsdl
    expect_exit 1 "$TSDLC" gen bad.tsdl -o refused
    [[ ! -e refused ]] || fail "a refused schema left output"
    for text; do expect_text stderr "$text"; done
}

test_a_bad_schema_leaves_earlier_output_untouched_and_so_does_the_same_one() {
    local before
    schema <<<"$SMALL"
    expect_equal "$(cd gen && echo *)" 'app.metadata app_reader.c app_reader.h app_trace.c app_trace.h'
    before=$(stat -c '%n %i %y' gen/*)
    echo 'event { name = a; fields := struct { nothing x; }; };' >app.tsdl
    expect_exit 1 "$TSDLC" gen app.tsdl -o gen
    expect_text stderr 'app.tsdl:1:38: error:'
    schema <<<"/* only a comment is new */ $SMALL"
    expect_equal "$(stat -c '%n %i %y' gen/*)" "$before"
}

test_a_write_that_fails_changes_no_file() {
    schema <<<"$SMALL"
    cp -r gen before
    echo "${SMALL/32/64}" >app.tsdl
    # shellcheck disable=SC2016 # expanded by the inner shell
    expect_exit 1 bash -c 'trap "" XFSZ; ulimit -f 4; exec "$0" gen app.tsdl -o gen' "$TSDLC"
    expect_text stderr 'File too large'
    diff -r before gen
    # shellcheck disable=SC2016
    expect_exit $((128 + $(kill -l XFSZ))) bash -c 'ulimit -c 0 -f 4; exec env --default-signal "$0" gen app.tsdl -o gen' "$TSDLC"
    diff -r before gen
}

test_line_ends_a_byte_order_mark_and_the_version_comment_leave_no_trace() {
    local text
    schema <<<"$SMALL"
    mv gen clean
    for text in "${SMALL//$'\n'/$'\r\n'}" $'\xef\xbb\xbf'"$SMALL" $'/* CTF 1.8 */\n\n'"$SMALL" "${SMALL%$'\n'}"; do
        printf %s "$text" | schema
        diff -r clean gen
    done
}

test_the_prefix_comes_from_the_stem_or_the_option() {
    echo "$SMALL" >'3d engine.v2.tsdl'
    "$TSDLC" gen '3d engine.v2.tsdl' -o gen --depfile 'gen/the deps.d'
    compiles_cleanly gen/_3d_engine_v2_{trace,reader}.c
    expect_text 'gen/the deps.d' 'gen/_3d_engine_v2.metadata: 3d\ engine.v2.tsdl'
    "$TSDLC" gen '3d engine.v2.tsdl' --prefix Net
    expect_text Net_trace.h 'define NET_TRACE('
    expect_exit 2 "$TSDLC" gen '3d engine.v2.tsdl' --prefix a-b
    expect_exit 1 "$TSDLC" gen no-such.tsdl
    expect_text stderr 'no-such.tsdl'
}

test_gen_never_replaces_its_own_input() {
    echo "$SMALL" >app.metadata
    expect_exit 1 "$TSDLC" gen app.metadata
    expect_equal "$(cat app.metadata)" "${SMALL%$'\n'}"
}

test_the_text_of_a_schema_stays_text() {
    schema <<'END'
env { note = "*/ \"quoted\" ??/ \\ @p@ %s\n"; };
event {
    name = "*/ #error \"x\" ??/\n@body@ é";
    fields := struct {
        uint8_t dnl, m4_dnl, switch, class, NULL, uint8_t, stdin, EINTR, INT_MAX, stream_, at, _1st, __attribute__;
        enum : uint8_t { "+", "-", "a b", "*/", TRACE } op;
    };
};
event { name = "3d"; fields := struct { struct reader { uint8_t x; } r; struct { } nothing; }; };
event { name = ""; };
END
    compiles_cleanly -include errno.h -include limits.h -include stdio.h gen/*.c
    headers_compile_as_cxx
    trace <<<'APP_TRACE(3d, &(struct app_reader_){4}, NULL); APP_TRACE(_);'
    read_with trace <<<'assert(NEXT() == 1 && event.as._3d.r.x == 4 && NEXT() == 1 && !event.name[0]);'
}

test_names_that_collide_in_c_are_both_shown() {
    refuses "bad.tsdl:2:1: error: the events 'a_b' and 'a.b' would both be 'a_b'" 'bad.tsdl:1:1: note' \
        <<<$'event { name = "a.b"; };\nevent { name = a_b; };'
    refuses "would both be the member 'switch_'" note <<<'event { name = e; fields := struct { uint8_t switch, switch_; }; };'
    refuses "would both be 'struct bad_a_b_c'" note <<'END'
event { name = a_b; fields := struct { struct { uint8_t x; } c; }; };
event { name = a; fields := struct { struct { uint8_t y; } b_c; }; };
END
}

test_layouts_that_a_writer_cannot_obey_are_refused() {
    refuses 'other byte order' <<<'event { name = e; fields := struct {
        integer { size = 4; byte_order = le; } a; integer { size = 4; byte_order = be; } b; }; };'
    refuses 'cannot hold the id 300' <<<'stream { event.header := struct {
        enum : uint16_t { a = 0 ... 9 } id; variant <id> { struct { uint8_t timestamp; } a; } v; }; };
        event { name = a; id = 1; }; event { name = b; id = 300; };'
    refuses '256 MiB' <<<'event { name = e; fields := struct { uint64_t a[40000000]; }; };'
}

test_gen_says_what_other_readers_will_miss() {
    schema <<<'stream { event.header := struct { uint32_t timestamp; }; }; event { name = e; };'
    expect_text stderr 'will not see that events were lost'
    expect_text stderr 'wrong times after a pause of 2^32'
    schema <<<"$SMALL"
    expect_equal "$(cat stderr)" ''
}

test_aliases_that_double_give_code_of_linear_size() {
    local level
    {
        echo 'struct level0 { uint8_t n; uint8_t x[n]; };'
        for level in {1..20}; do echo "struct level$level { struct level$((level - 1)) a, b; };"; done
        echo 'event { name = small; fields := struct { struct level7 all; }; };'
        echo 'event { name = large; fields := struct { struct level20 all; }; };'
    } | schema
    (($(cat gen/* | wc -c) < 200000)) || fail "$(wc -c gen/*)"
    CFLAGS="$CFLAGS -O0" trace <<<'static struct app_level7 all; all.b.b.b.b.b.b.b = (struct app_level0){1, (const uint8_t *)"z"}; APP_TRACE(small, &all);'
    payloads | expect_text - 'b = { n = 1, x = [ [0] = 122 ] } } } } } } } } }'
}

test_types_nested_to_the_limit_compile() {
    local level type='uint8_t' dimensions=
    for level in {1..990}; do type="struct s$level { $type f; }" dimensions+='[1]'; done
    schema <<<"event { name = e; fields := struct { $type f; uint8_t m$dimensions; }; };"
    CFLAGS="$CFLAGS -O0" trace <<<'static const struct app_s990 f; APP_TRACE(e, &f, "\52");'
    CFLAGS="$CFLAGS -O0" read_with trace <<<'assert(NEXT() == 1 && event.as.e.m[0] == 42);'
}

# UPDATE_GOLDEN=1 make check TESTS=tests/gen/files.sh rewrites the expected files.
test_the_functions_of_each_golden_schema() {
    local file
    for file in "$SRCDIR"/tests/gen/golden/*.tsdl; do
        schema <"$file"
        cat gen/app_trace.h gen/app_reader.c | sed -En '/^[^ ].* app_(put_|read_[0-9]).*\)$/,/^}/p' >functions
        [[ -z ${UPDATE_GOLDEN:-} ]] || cp functions "${file%.tsdl}.txt"
        [[ -s functions ]] && diff -u "${file%.tsdl}.txt" functions
    done
}
