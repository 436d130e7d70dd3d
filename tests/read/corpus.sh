# shellcheck shell=bash
# The public corpus through `check` and `print`. tests/frontend holds its metadata to their causes.

# What the first error of a failing stream case must say.
cause_of() {
    case $1 in
    content-size-* | less-than-1-byte-*) echo "is not a positive number of whole bytes" ;;
    event-empty) echo "has a length of 0" ;;
    out-of-bound-packet-header | out-of-bound-struct) echo "header or context, array 'uuid' runs past" ;;
    out-of-bound-alignment-* | out-of-bound-empty-*) echo "padding runs past the end of the packet" ;;
    *-len-of-sequence) echo "integer 'len' runs past the end of the packet" ;;
    invalid-*-field-class) echo "but is a struct" ;;
    *-sequence-*) echo "sequence 'blah' of length" ;;
    cross-packet-* | out-of-bound-*) echo "runs past the end of the packet" ;;
    variant-*) echo "has no option for the value" ;;
    invalid-packet-size) echo "the packet is cut short" ;;
    valid-events-then-*) echo "no event with id 255" ;;
    *) echo "metadata:" ;;
    esac
}

test_all_181_conformance_cases() {
    need_corpus
    local count=0 folder
    for folder in "$CTF_CORPUS"/conformance/*/pass/*; do
        expect_exit 0 "$TSDLC" check "$folder"
        count=$((count + 1))
    done
    for folder in "$CTF_CORPUS"/conformance/*/fail/*; do
        expect_exit 1 "$TSDLC" check "$folder"
        grep -m1 ': error: ' stderr >first
        if [[ $folder == */stream/fail/* ]]; then expect_text first "$(cause_of "${folder##*/}")"; fi
        count=$((count + 1))
    done
    expect_equal "$count" 181
}

test_failing_traces_are_refused() {
    need_corpus
    for folder in "$CTF_CORPUS"/traces/fail/*; do
        expect_exit 1 "$TSDLC" print "$folder"
        expect_text stderr "$(cause_of "${folder##*/}")"
    done
}

test_text_and_losses_equal_babeltrace() {
    need_corpus
    need babeltrace2
    for folder in "$CTF_CORPUS"/{traces/{succeed,packet-seq-num},conformance/stream/pass}/*; do
        case ${folder##*/} in
        meta-ctx-sequence | integer-large-size | lttng-modules-* | variant-missing-enum-*) continue ;;
        esac
        babeltrace2 "$folder" >expected 2>warnings
        expect_exit 0 "$TSDLC" print "$folder"
        cmp stdout expected
        expect_equal "$(sed -n /^WARNING/p stderr)" "$(sed -n /^WARNING/p warnings)"
    done
}

test_packets_that_overlap_in_time_are_read_and_recovered() {
    need_corpus
    need babeltrace2
    expect_exit 0 "$TSDLC" print "$CTF_CORPUS/conformance/stream/pass/lttng-modules-trace"
    expect_equal "$(wc -l <stdout)" 39537
    "$TSDLC" recover "$CTF_CORPUS/conformance/stream/pass/lttng-modules-trace" -o mended
    babeltrace2 mended | cmp - stdout
}

test_schemas_and_a_trace_without_events_pass() {
    need_corpus
    expect_exit 0 "$TSDLC" check "$CTF_CORPUS"/schemas/*.tsdl "$CTF_CORPUS/traces/succeed/meta-ctx-sequence"
    expect_text stdout "meta-ctx-sequence: ok, 0 events"
}
