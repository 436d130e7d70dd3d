# shellcheck shell=bash
# Spans in a trace that LTTng-UST wrote, with events of its own.
# shellcheck source=bench/lttng.sh
. "$SRCDIR/bench/lttng.sh"

test_spans_of_lttngs_function_tracing() {
    need lttng-sessiond jq
    pkg-config --exists lttng-ust || skip "LTTng-UST is not installed"
    cat >calls.c <<'END'
#include <pthread.h>
#include <unistd.h>
static void nap(int i) { usleep(i == 7 ? 50000 : 100); }
static void *work(void *unused) { for (int i = 0; i < 20; i++) nap(i); return unused; }
int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    return pthread_join(other, NULL);
}
END
    # Without sanitizers, which must come before any preloaded library.
    $CC -finstrument-functions -pthread calls.c -o calls
    chmod a+rx calls
    lttng_start
    trap lttng_stop EXIT
    LTTNG_CONTEXTS="vpid vtid" lttng_record trace 'lttng_ust_cyg_profile:*' \
        env LD_PRELOAD=liblttng-ust-cyg-profile.so.1 ./calls

    "$TSDLC" spans trace --top 5 --format json >spans.json
    expect_equal "$(jq -c '.spans[] | [.name, .count, .open_count, .lone_ends]' spans.json)" \
        '["lttng_ust_cyg_profile:func",43,0,0]'
    # main, each work, and then the long nap of each thread.
    jq -e '.spans[0].slowest | all(.duration_ns >= 50e6) and ([.[].tid] | unique | length == 2)' spans.json
    expect_equal "$("$TSDLC" print --format chrome trace |
        jq -c '[.traceEvents[] | select(.ph == "X").tid] | group_by(.) | map(length) | sort')" '[21,22]'
}
