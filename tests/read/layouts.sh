# shellcheck shell=bash
# Layouts that Babeltrace cannot judge, and the limits.
# shellcheck source=tests/read/lib.sh
. "$SRCDIR/tests/read/lib.sh"

test_half_floats() {
    scenario layouts half_floats
}

test_gnu_bit_fields() {
    scenario layouts bit_fields
}

test_wide_integers() {
    scenario layouts wide_integers
}

test_empty_strings_and_hexadecimal_of_62_bits() {
    scenario layouts mistakes_of_babeltrace
}

test_two_clocks_in_a_stream() {
    scenario layouts two_clocks
}

test_times_before_the_epoch() {
    scenario layouts times_before_the_epoch
}

test_last_bits_without_a_content_size_are_padding() {
    scenario layouts last_bits_are_padding
}

test_lengths_from_outer_scopes_of_merged_streams() {
    scenario layouts lengths_from_outer_scopes
}

test_a_gap_in_stream_packet_count_is_a_loss() {
    scenario layouts packet_count
}

test_a_stale_loss_count_is_not_counted_twice() {
    scenario layouts stale_loss_counts
}

test_losses_beside_packets_without_an_end() {
    scenario layouts losses_beside_unfinished_packets
}

test_no_length_is_trusted() {
    scenario layouts huge_lengths
}

test_empty_elements_cost_little() {
    scenario layouts empty_elements
}

test_doubling_aliases_cost_little() {
    scenario layouts doubling_aliases
}

test_an_event_past_the_limit_is_refused() {
    scenario layouts huge_event
}

test_10000_streams_under_1024_open_files() {
    scenario layouts many_streams
}
