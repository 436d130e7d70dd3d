# shellcheck shell=bash
# shellcheck source=tests/gen/lib.sh
. "$SRCDIR/tests/gen/lib.sh"

usual_schema() {
    schema <<'END'
event { name = "http:request"; fields := struct { uint32_t id; string path; uint16_t n; uint8_t body[n]; }; };
event { name = linux; };
event { name = errno; fields := struct { uint8_t unix; }; };
event { name = work_begin; fields := struct { uint32_t id; string what; }; };
event { name = work_end; fields := struct { uint32_t id; }; };
END
}

test_a_wrong_call_does_not_compile_even_without_warnings_on() {
    local compiler call flags
    usual_schema
    for compiler in gcc clang; do
        for flags in -O0 -O2 -DAPP_TRACE_DISABLE; do
            compile() {
                main_of app_trace.h <<<"int x = 0; struct app_stream s; $1;" |
                    $compiler $flags -Igen -I"$SRCDIR/runtime/include" -fsyntax-only -x c - 2>messages
            }
            compile 'APP_TRACE(http_request, 1, "/", 0, NULL); APP_TRACE_TO(&s, linux); APP_SPAN(work, 1, "")'
            for call in 'APP_TRACE(http_request, 1, "/", 0)' 'APP_TRACE(http_request, 1, "/", 0, NULL, 0)' \
                'APP_TRACE(http_request, &x, "/", 0, NULL)' 'APP_TRACE(http_request, 1, x, 0, NULL)' \
                'APP_TRACE(http_request, 1, &x, 0, NULL)' 'APP_TRACE(linux, 0)' 'APP_TRACE(no_such_event)' \
                'APP_TRACE_TO(&s, work_end, &x)' 'APP_TRACE_TO(&x, linux)' 'APP_SPAN(work, &x, "")'; do
                if compile "$call"; then fail "$compiler $flags took $call"; fi
            done
        done
    done
}

test_event_names_are_never_expanded_and_calls_are_pedantic() {
    usual_schema
    CFLAGS="$CFLAGS -Dlinux=1 -Dunix=1" trace <<'END'
APP_TRACE(linux);
if (APP_TRACE_ENABLED(linux))
    APP_TRACE(errno, 7);
else
    APP_TRACE(errno, 8);
END
    compiles_cleanly write.c
    expect_equal "$(payloads)" $'linux:\nerrno: { unix = 7 }'
    read_with trace <<'END'
assert(NEXT() == 1 && event.kind == APP_EVENT_linux);
assert(NEXT() == 1 && event.as.errno_.unix_ == 7 && APP_HAS(&event, errno, unix));
END
}

test_an_event_that_is_off_evaluates_nothing() {
    usual_schema
    TSDLC_EVENTS='errno' trace <<'END'
uint32_t count = 0;
APP_TRACE(work_end, ++count);
{ APP_SPAN(work, ++count, ""); }
assert(count == 0 && !APP_TRACE_ENABLED(work_end));
APP_TRACE(errno, (uint8_t)++count);
assert(count == 1);
END
    expect_equal "$(payloads)" 'errno: { unix = 1 }'
}

test_disabling_leaves_no_code_even_unoptimised() {
    local compiler
    usual_schema
    echo '#include "app_trace.h"
        void f(uint32_t id, struct app_stream *s);
        void f(uint32_t id, struct app_stream *s) {
            APP_TRACE(work_end, id); APP_TRACE_TO(s, linux); APP_SPAN(work, id, "x");
            if (APP_TRACE_ENABLED(linux)) APP_TRACE(linux);
        }' >off.c
    for compiler in gcc clang; do
        $compiler -std=c11 "${STRICT[@]}" -DAPP_TRACE_DISABLE -Igen -I"$SRCDIR/runtime/include" -c off.c
        expect_equal "$(nm off.o | awk '{ print $NF }')" f
    done
}

test_a_span_ends_however_its_scope_is_left_with_values_evaluated_once() {
    usual_schema
    trace <<'END'
uint32_t next = 1;
for (int i = 0; i < 2; i++) {
    APP_SPAN(work, next++, "outer"); APP_SPAN(work, 10 * next, "inner");
    if (i == 1)
        break;
}
tsdlc_disable("work_begin");
{ APP_SPAN(work, 5, "unseen"); }
END
    expect_equal "$(payloads | tr -d ' {}' | xargs)" "work_begin:id=1,what=outer work_begin:id=20,what=inner \
work_end:id=20 work_end:id=1 work_begin:id=2,what=outer work_begin:id=30,what=inner work_end:id=30 work_end:id=2"
}

test_values_that_cannot_be_written_drop_the_event_and_are_counted() {
    schema <<'END'
event { name = list; fields := struct { uint8_t n; uint16_t items[n]; }; };
event { name = choice; fields := struct { enum : uint8_t { a, b } tag; variant <tag> { uint8_t a; } v; }; };
event { name = words; fields := struct { string s; integer { size = 8; encoding = UTF8; } t[4]; }; };
END
    trace <<'END'
static const uint16_t items[256] = {5, 6};
const char unended[4] = {'w', 'x', 'y', 'z'};
APP_TRACE(list, 256, items);
APP_TRACE(list, 1, NULL);
APP_TRACE(choice, APP_choice_tag_b, &(union app_choice_v){1});
APP_TRACE(choice, APP_choice_tag_a, NULL);
assert(tsdlc_lost() == 4);
APP_TRACE(list, 0, NULL);
APP_TRACE(list, 2, items);
APP_TRACE(words, NULL, "a");
APP_TRACE(words, "", "too long");
APP_TRACE(words, "", unended);
END
    expect_equal "$(payloads)" 'list: { n = 0, items = [ ] }
list: { n = 2, items = [ [0] = 5, [1] = 6 ] }
words: { s = "(null)", t = "a" }
words: { s = "", t = "too " }
words: { s = "", t = "wxyz" }'
    expect_exit 0 babeltrace2 trace
    expect_text stderr 'discarded 4 events'
    read_with trace <<'END'
while (NEXT() > 0)
    continue;
assert(app_reader_lost(reader) == 4);
END
}
