# shellcheck shell=bash
# The metadata of the public corpus: the conformance suite, test traces and real schemas.
# shellcheck source=tests/frontend/lib.sh
. "$SRCDIR/tests/frontend/lib.sh"

# The rule that a failing conformance case is there to break.
rule_of() {
    case $1 in
    *-redefinition | *-duplicate-*) echo duplicate ;;
    array-size-identifier | array-size-type*) echo reference ;;
    *-keyword | *-keywords) echo keyword ;;
    array-size-*) echo array-length ;;
    enum-untyped-* | enum-type-implicit-* | enum-values-floating) echo enum-type ;;
    enum-*) echo enum-value ;;
    *-align-*) echo alignment ;;
    integer-size-missing) echo missing-attribute ;;
    integer-range | lexer-literal-int-* | lexer-unterminated-string) echo literal ;;
    integer-* | event-id-string | lexer-literal-guid-*) echo attribute-value ;;
    lexer-version-*) echo version ;;
    lexer-* | string-concat | event-id-struct | typealias-invalid-type-kind) echo syntax ;;
    lttng-modules-* | *packet*) echo metadata-packet ;;
    metadata-empty-*) echo trace ;;
    metadata-with-null-char) echo character ;;
    repeated-event-id-*) echo event-id ;;
    stream-*) echo stream-id ;;
    struct-*) echo unknown-type ;;
    variant-*) echo variant-tag ;;
    *) echo "no rule is listed for $1" ;;
    esac
}

test_failing_cases_fail_for_their_own_cause() {
    need_corpus
    build_load
    for folder in "$CTF_CORPUS"/conformance/metadata/fail/*; do
        expect_exit 1 ./load metadata model "$folder/metadata"
        grep -m1 ': error: ' stderr >first
        expect_text first "[$(rule_of "${folder##*/}")]"
    done
}

test_valid_metadata_loads_and_prints_back() {
    need_corpus
    build_load
    find "$CTF_CORPUS"/conformance/{metadata/pass,stream} \
        "$CTF_CORPUS"/traces/{succeed,packet-seq-num} -name metadata >files
    (($(wc -l <files) > 100))
    while read -r file; do
        expect_same_reload metadata "$file"
    done <files
}

test_real_schemas_print_as_metadata_that_babeltrace_takes() {
    need_corpus
    need babeltrace2
    build_load
    mkdir trace
    for schema in "$CTF_CORPUS"/schemas/*.tsdl; do
        expect_same_reload schema "$schema"
        cp printed trace/metadata
        expect_exit 0 babeltrace2 trace
    done
}
