# shellcheck shell=bash

scenario() {
    need python3
    python3 -B "$SRCDIR/tests/analysis/scenarios.py" "$1"
}

test_floats_are_the_shortest_that_round_trip() {
    scenario floats
}

test_any_bytes_give_valid_output_and_no_formula() {
    scenario strings
}

test_compound_and_extreme_values() {
    scenario compounds
}

test_where_agrees_with_python_and_places_its_errors() {
    scenario where
}

test_where_takes_elements_of_arrays_and_sequences() {
    scenario elements
}

test_spans_nest_cross_threads_and_stay_open() {
    scenario nesting
}

test_percentiles_are_within_their_bound() {
    scenario percentiles
}

test_too_many_open_spans_are_a_fault() {
    scenario too_many_open
}

test_losses_and_faults_are_reported() {
    scenario losses_and_faults
}

test_text_keys_pair_and_long_fields_are_abridged() {
    scenario long_fields
}
