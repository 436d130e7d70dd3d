# shellcheck shell=bash
# Text and loss warnings are babeltrace2's, on traces made for the purpose.
# shellcheck source=tests/read/lib.sh
. "$SRCDIR/tests/read/lib.sh"

test_equal_times_and_losses_across_streams_and_traces() {
    need babeltrace2
    scenario agree equal_times
}

test_clock_options_frequencies_and_time_zones() {
    need babeltrace2
    scenario agree clock_options
}

test_every_kind_of_value() {
    need babeltrace2
    scenario agree values
}

test_host_process_and_contexts() {
    need babeltrace2
    scenario agree origins_and_contexts
}

test_traces_that_share_a_model_keep_their_clocks() {
    need babeltrace2
    scenario agree twins
}

test_rotated_files_and_overlapping_snapshots_are_one_stream() {
    need babeltrace2
    scenario agree rotated_files
}
