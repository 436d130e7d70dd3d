# shellcheck shell=bash
# The options that choose what is read, and where the output goes.
# shellcheck source=tests/read/lib.sh
. "$SRCDIR/tests/read/lib.sh"

test_begin_and_end_give_just_the_events_and_losses_between() {
    scenario choose ranges
}

test_begin_and_end_take_every_form_that_print_shows() {
    scenario choose forms_of_time
}

test_a_range_needs_times() {
    scenario choose range_needs_times
}

test_short_clocks_survive_seeking_and_threads() {
    scenario choose short_clocks
}

test_events_by_name() {
    scenario choose names
}

test_threads_change_nothing() {
    scenario choose threads
}

test_raw_captures_of_a_serial_line_and_of_memory() {
    need babeltrace2
    scenario choose raw_captures
}

test_bare_streams_with_a_schema() {
    scenario choose bare_streams
}

test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not() {
    scenario choose closed_pipe
}

test_follow_sees_new_events_files_streams_and_traces() {
    scenario choose follow
}
