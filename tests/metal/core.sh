# shellcheck shell=bash
# The core with generated code: what it links, and that it writes the same however it is compiled.
# shellcheck source=tests/metal/lib.sh
. "$SRCDIR/tests/metal/lib.sh"

# Each gap here is too long for an event's 16 bits of time, too.
test_babeltrace_sees_each_loss_and_the_right_times() {
    local level kept told
    need babeltrace2
    generate
    mkdir trace && cp gen/app.metadata trace/metadata
    for level in -Os -O2; do
        build losses tsdlc "$HERE/losses.c" gen/app_trace.c gen/tsdlc_stream.c "$level"
        ./losses >trace/stream 2>lost
        expect_exit 0 babeltrace2 --clock-cycles --no-delta trace
        kept=$(tr -d '[],' <stdout | awk '$1 == $6 * 100000' | wc -l)
        told=$(awk '/Tracer discarded/ { sum += $4 } END { print sum }' stderr)
        expect_equal "$kept kept, $told told, $(cat lost) lost" "210 kept, 91 told, 91 lost"
    done
}

test_small_code_writes_what_fast_code_does() {
    local seed level
    for seed in 2 3 4 9; do
        random_case "$seed" --freestanding
        for level in -O0 -Os; do
            build write tsdlc -I. -DDIRT=0xff "$SRCDIR/tests/random/write.c" gen/rnd_trace.c \
                gen/tsdlc_stream.c "$level"
            ./write >"stream$level"
        done
        cmp stream-O0 stream-Os
    done
}

# libgcc has the shifts and products that this processor lacks.
test_a_cortex_m0_needs_three_functions_of_the_c_library() {
    local level
    need arm-none-eabi-gcc
    random_case 3 --freestanding
    expect_exit 0 "$TSDLC" gen --freestanding "$SRCDIR/tests/hosted/app.tsdl" -o gen
    for level in -O0 -Os -O2; do
        arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -std=c11 "$level" "${STRICT[@]}" -Wcast-align \
            -ffreestanding -nostdlib -nostdinc -isystem "$(arm-none-eabi-gcc -print-file-name=include)" \
            -r gen/*_trace.c gen/tsdlc_*.c -Igen -lgcc -o tracer.o
        arm-none-eabi-nm -u tracer.o >undefined
        expect_text undefined memcpy
        expect_equal "$(awk '$1 == "U" && $2 !~ /^(memcpy|memset|strlen)$/' undefined)" ""
    done
}
