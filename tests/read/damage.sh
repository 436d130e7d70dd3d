# shellcheck shell=bash
# Damaged traces give every whole event, say what was skipped, and can be recovered.
# shellcheck source=tests/read/lib.sh
. "$SRCDIR/tests/read/lib.sh"

test_a_stream_cut_short() {
    need babeltrace2
    scenario damage cut_short
}

test_a_stream_padded_with_zeros() {
    need babeltrace2
    scenario damage padded_with_zeros
}

test_a_stream_begun_mid_packet() {
    need babeltrace2
    scenario damage begun_mid_packet
}

test_one_corrupt_packet() {
    need babeltrace2
    scenario damage one_corrupt_packet
}

test_noise_in_one_packet_spares_the_others() {
    scenario damage noise_anywhere
}

test_random_damage_to_a_real_trace() {
    need_corpus
    need babeltrace2
    scenario damage random_damage
}

test_wrong_time_bounds_hide_no_event() {
    scenario damage bounds_are_hints
}

test_time_bounds_in_another_unit_hide_no_event() {
    scenario damage bounds_in_another_unit
}

test_a_time_that_goes_back_gets_a_warning() {
    scenario damage time_goes_back
}

test_real_events_of_zeros_are_kept() {
    scenario damage events_of_zeros
}

test_damage_to_a_stream_without_packets() {
    scenario damage without_packets
}

test_damage_to_packets_without_a_magic_number() {
    scenario damage without_a_magic_number
}

test_compression_and_encryption_are_refused_by_name() {
    scenario damage schemes
}

test_one_bad_trace_does_not_hide_the_others() {
    scenario damage one_bad_trace_among_good
}

test_recover_leaves_nothing_half_written() {
    scenario damage recover_leaves_nothing_half_written
}

test_a_stream_cut_while_it_is_read() {
    ASAN_OPTIONS+=:handle_sigbus=0 scenario damage cut_while_read
}
