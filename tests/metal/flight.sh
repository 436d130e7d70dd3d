# shellcheck shell=bash
# Flight rings, and reading them from dumps.
# shellcheck source=tests/metal/lib.sh
. "$SRCDIR/tests/metal/lib.sh"

build_flight() {
    generate
    build_alone flight "$HERE/flight.c"
}

test_a_dump_between_any_two_instructions_is_whole() {
    local dump
    if is_sanitized; then skip "sanitized code has too many instructions"; fi
    build_flight
    mkdir dumps
    ./flight step || exit
    for dump in dumps/*; do
        if [[ $dump == *-0 ]] && ! grep -q TSDLCfly "$dump"; then continue; fi
        echo "capture ${dump#*-} 0"
        print_capture "$dump"
    done >all 2>warnings
    check_work -v least=4 -v cycles=40000 <all >counts
    expect_equal "$(cat warnings)" ""
    expect_text all 'capture 20 '
    (($(cut -d ' ' -f 1 counts) < 20)) || fail "the ring has not wrapped"
}

test_a_restart_leaves_nothing_of_the_earlier_run() {
    build_flight
    ./flight dumps
    { echo capture 100 0 && print_capture full.bin; } | check_work -v least=6 -v cycles=40000
    expect_equal "$(print_capture restarted.bin | check_work -v cycles=40000)" "2 0"
    expect_babeltrace_reads full.bin
}

test_the_rings_of_one_dump_are_merged() {
    build_flight
    ./flight dumps
    expect_equal "$(print_capture two.bin | cut -d ' ' -f 6 | xargs)" "0, 0, 1, 1, 2,"
}

test_a_layout_without_packet_sizes_gets_no_ring() {
    echo 'stream { }; event { name = e; fields := struct { uint8_t x; }; };' >app.tsdl
    expect_exit 0 "$TSDLC" gen --freestanding app.tsdl -o gen
    cat >main.c <<'EOF'
#include "app_trace.h"
int main(void)
{
    static char memory[1000];
    static const struct tsdlc_stream_options options;
    return app_flight_open(memory, sizeof memory, 100, &options) != NULL || memory[0] == 'T';
}
EOF
    build_alone main main.c
    ./main
}

# words NUMBER...: 32 bits each, big-endian.
words() {
    printf '%b' "$(printf '%08x' "$@" | sed 's/../\\x&/g')"
}

# stored_ring [VERSION NEWEST OLD_BYTES AT_BITS]: version 1 as docs/bare-metal.md gives it, from a
# big-endian target. A packet is its size in bits and then events, each a byte. The first slot is
# being filled, and its third event is not whole.
stored_ring() {
    cat >app.tsdl <<'EOF'
trace { byte_order = be; };
stream { packet.context := struct { uint8_t packet_size; }; };
event { name = e; fields := struct { uint8_t n; }; };
EOF
    printf 'other memory, TSDLCfly in a string, TSDLCfly'
    words "${1:-1}" $((~(${1:-1} + 96 + 3 + 8) & 0xffffffff)) 96 3 8 "${2:-0}"
    words 0 0 "${4:-24}" 32 8 0 0 0 0 0x00080001 0 0 0 0 0 0
    words 0 0x00050607 "${3:-3}" 0x180102ee 3 0x180304ee
}

# expect_stored STATUS NUMBERS [MESSAGE]
expect_stored() {
    expect_exit "$1" "$TSDLC" print --metadata app.tsdl ram.bin
    expect_equal "$(cut -d ' ' -f 5 stdout | xargs)" "$2"
    if [[ ${3:-} ]]; then expect_text stderr "ram.bin: the flight ring at byte 36 $3"; fi
}

test_version_1_stays_readable() {
    stored_ring >ram.bin
    expect_stored 0 "1 2 3 4 5 6"
}

test_a_damaged_ring_is_reported_and_the_rest_is_read() {
    stored_ring 1 0 5 >ram.bin
    expect_stored 1 "3 4 5 6" "is damaged"
    stored_ring 1 0 3 40 >ram.bin
    expect_stored 1 "1 2 3 4" "is damaged"
    stored_ring 1 3 >ram.bin
    expect_stored 1 "" "is damaged"
    stored_ring 2 >ram.bin
    expect_stored 1 "" "has a version that this release cannot read"
    stored_ring | head -c -1 >ram.bin
    expect_stored 1 "" "goes on past the end of the dump"
}

test_no_changed_byte_of_a_ring_breaks_the_reader() {
    local offset status
    stored_ring >whole.bin
    for ((offset = 44; offset < 156; offset++)); do
        { head -c "$offset" whole.bin && printf '\377' && tail -c +$((offset + 2)) whole.bin; } >ram.bin
        status=0
        "$TSDLC" print --metadata app.tsdl ram.bin >stdout 2>stderr || status=$?
        ((status <= 1)) || fail "exit $status with byte $offset changed: $(cat stderr)"
    done
}
