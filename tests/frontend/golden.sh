# shellcheck shell=bash
# Each schema in errors/ stands beside its messages, and each in models/ beside its model. Those
# named strict-* are read as a trace's metadata. To refresh the expected files, run
#     REFRESH=1 make check TESTS=tests/frontend/golden
# shellcheck source=tests/frontend/lib.sh
. "$SRCDIR/tests/frontend/lib.sh"

CASES=$SRCDIR/tests/frontend

test_messages() {
    build_load
    cp "$CASES"/errors/*.tsdl .
    for schema in *.tsdl; do
        strictness=schema status=0
        [[ $schema != strict-* ]] || strictness=metadata
        ./load "$strictness" model "$schema" >/dev/null 2>messages || status=$?
        expect_golden messages "$CASES/errors/${schema%.tsdl}.txt"
        expect_equal "$schema $status" "$schema $(grep -cm1 ': error: ' messages || true)"
    done
}

test_models() {
    build_load
    for schema in "$CASES"/models/*.tsdl; do
        ./load schema model "$schema" >dump 2>&1
        expect_golden dump "${schema%.tsdl}.txt"
        expect_same_reload schema "$schema"
    done
}

test_metadata_of_events_alone() {
    build_load
    ./load schema text "$CASES/models/events-alone.tsdl" >printed
    expect_golden printed "$CASES/models/events-alone.metadata"
}

test_babeltrace_takes_the_printed_metadata() {
    need babeltrace2
    build_load
    mkdir trace
    for schema in "$CASES"/models/*.tsdl; do
        # Its first line says so where Babeltrace lacks a feature.
        if grep -q '^/\* Not for Babeltrace' "$schema"; then continue; fi
        ./load schema text "$schema" >trace/metadata
        babeltrace2 trace 2>log || fail "$schema: $(grep -m1 ' E ' log)"
    done
}

test_each_rule_has_a_case_and_a_place_in_the_manual() {
    sed -n 's/^ *RULE([A-Z_]*, "\([a-z-]*\)".*/\1/p' "$SRCDIR/grammar/rules.h" >rules
    (($(wc -l <rules) > 20))
    cat "$CASES"/errors/*.txt "$CASES"/files.sh >cases
    while read -r rule; do
        expect_text cases "[$rule]"
        expect_text "$SRCDIR/docs/tsdl.md" "| \`$rule\`"
    done <rules
}
