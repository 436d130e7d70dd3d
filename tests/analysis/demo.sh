# shellcheck shell=bash

test_demo_agrees_with_babeltrace_verifies_and_blames_the_lock() {
    need babeltrace2 jq
    PATH=${TSDLC%/*}:$PATH "$SRCDIR/examples/worker-pool/demo" >shown 2>errors
    expect_equal "$(cat errors)" ''
    expect_text shown 'queued_begin: { pid = '
    expect_text shown '(no difference)'
    expect_text shown 'all 3608 events are right: 400 jobs found 3874 primes'
    grep -A3 -F 'job, slowest' shown | grep -qF children || fail 'no slowest job is shown'
    "$TSDLC" spans trace --key job --top 1 --format json >spans.json
    jq -e '.spans[] | select(.name == "job").slowest[0]
        | .inside[0].name == "lock_wait" and .inside[0].own_ns > .duration_ns / 2' spans.json
    jq -e '.spans[] | select(.name == "queued")
        | .count == 400 and .slowest[0].tid != .slowest[0].end_tid' spans.json

    sed -i 's/found, job, (double)count/&\/2/' pool.c
    build wrong tsdlc pool.c gen/pool_trace.c
    TSDLC_OUTPUT=other ./wrong
    expect_exit 1 ./verify other
    expect_text stderr 'found, is wrong'
}
