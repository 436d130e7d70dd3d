# shellcheck shell=bash
# examples/cortex-m, on an emulated board.
# shellcheck source=tests/metal/lib.sh
. "$SRCDIR/tests/metal/lib.sh"

make_example() {
    need arm-none-eabi-gcc qemu-system-arm
    expect_exit 0 make -s -f "$EXAMPLE/Makefile" "$@"
}

test_main_and_an_interrupt_are_read_from_the_uart_in_order() {
    local options samples ticks
    for options in OPTIMIZE=-Os OPTIMIZE=-O2 CPU=cortex-m0; do
        make_example -B print-uart "$options"
        expect_exit 0 print_capture uart.bin
        expect_equal "$(cat stderr)" ""
        expect_text stdout 'number = 0,'
        check_work <stdout >counts
        read -r samples ticks <counts
        ((samples > 1000 && ticks == 200)) || fail "$samples samples and $ticks ticks"
    done
    need babeltrace2
    mkdir trace && cp uart.bin trace && cp gen/app.metadata trace/metadata
    babeltrace2 --clock-cycles --no-delta trace | cmp - stdout
}

test_a_capture_may_start_in_the_middle_of_a_packet() {
    make_example uart.bin
    tail -c +1000 uart.bin >late.bin
    expect_exit 1 print_capture late.bin
    print_capture uart.bin | tail -n "$(wc -l <stdout)" | cmp - stdout
    (($(wc -l <stdout) > 1000))
}

# variable_in DUMP NAME
variable_in() {
    local address
    address=$(awk -v name="$2" '$3 == name { print $1 }' symbols)
    od -A n -t u4 --endian=little -j $((0x$address - 0x20000000)) -N 4 "$1"
}

# Writes commands for QEMU's monitor, and waits for each dump.
take_dumps() {
    local taken=0 last=0 samples deadline=$((SECONDS + 300))
    while ((taken < $1 && SECONDS < deadline)); do
        rm -f ram.bin
        printf '%s\n' stop 'pmemsave 0x20000000 16384 "ram.bin"' cont
        until [[ $(stat -c %s ram.bin 2>/dev/null) == 16384 ]] || ((SECONDS > deadline)); do
            sleep 0.005
        done
        samples=$(variable_in ram.bin samples)
        if ((samples > last)); then mv ram.bin "dump.$((taken++))"; fi
        last=$samples
    done
    echo quit
}

test_the_flight_ring_is_read_from_ram_at_any_moment() {
    local dump
    make_example flight.elf
    arm-none-eabi-nm flight.elf >symbols
    take_dumps 100 | expect_exit 0 qemu-system-arm -M mps2-an386 -nodefaults -nic none \
        -display none -icount shift=5,sleep=off -singlestep -kernel flight.elf -monitor stdio
    for dump in dump.{0..99}; do
        echo "capture $(variable_in "$dump" samples) $(variable_in "$dump" ticks)"
        print_capture "$dump"
    done 2>warnings | check_work -v least=50
    expect_equal "$(cat warnings)" ""
    expect_babeltrace_reads dump.99
}
