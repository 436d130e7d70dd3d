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
        build_alone losses "$HERE/losses.c" "$level"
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
            build_alone write -I. -DDIRT=0xff "$SRCDIR/tests/random/write.c" "$level"
            ./write >"stream$level"
        done
        cmp stream-O0 stream-Os
    done
}

# expect_three_functions COMPILER...: libgcc has the shifts and products that this processor lacks.
# Clang calls memcpy and memset by the names that Arm's ABI gives them.
expect_three_functions() {
    "$@" -mcpu=cortex-m0 -std=c11 "${STRICT[@]}" -Wcast-align -ffreestanding -nostdinc \
        -isystem "$("$1" -print-file-name=include)" -Igen -c gen/*_trace.c gen/tsdlc_*.c
    arm-none-eabi-gcc -mcpu=cortex-m0 -nostdlib -r ./*.o -lgcc -o tracer
    arm-none-eabi-nm -u tracer >undefined
    expect_text undefined memcpy
    expect_equal "$(awk '$1 == "U" && $2 !~ /^(mem(cpy|set)|strlen|__aeabi_mem(cpy|set|clr)[48]?)$/' undefined)" ""
}

test_a_cortex_m0_needs_three_functions_of_the_c_library() {
    local level
    need arm-none-eabi-gcc clang
    random_case 3 --freestanding
    expect_exit 0 "$TSDLC" gen --freestanding "$SRCDIR/tests/hosted/app.tsdl" -o gen
    for level in -O0 -Os -O2; do expect_three_functions arm-none-eabi-gcc "$level"; done
    expect_three_functions clang --target=thumbv6m-none-eabi -Oz
}
