# shellcheck shell=bash
# The libraries and generated code on other processors: PowerPC is big-endian and has 32 bits.
# shellcheck source=tests/metal/lib.sh
. "$SRCDIR/tests/metal/lib.sh"

# Builds the libraries for $TARGET, and keeps them for the next run.
build_libraries() {
    LIBRARIES=$OUTDIR/cross/$TARGET
    mkdir -p "$LIBRARIES"
    [[ -e $LIBRARIES/Makefile ]] ||
        (cd "$LIBRARIES" && "$SRCDIR/configure" -q --enable-runtime-only --host="$TARGET" CC="$TARGET-gcc" \
            CFLAGS='-O2 -Werror' CPPFLAGS= LDFLAGS=)
    make -s -C "$LIBRARIES" out/lib/libtsdlc.a out/lib/libtsdlc-read.a
}

# cross_build PROGRAM ARGUMENT...
cross_build() {
    "$TARGET-gcc" -std=c11 -O2 -D_GNU_SOURCE "${STRICT[@]}" -I. -Igen -I"$SRCDIR" \
        -I"$SRCDIR/runtime/include" -pthread "${@:2}" "$LIBRARIES"/out/lib/libtsdlc{,-read}.a -o "$1"
}

emulate() {
    "$EMULATOR" -L "/usr/$TARGET" "$@"
}

check_random_case() {
    local random=$SRCDIR/tests/random
    echo "seed $1"
    rm -rf gen own hosted_trace crashed && mkdir own
    random_case "$1"
    cp gen/rnd.metadata own/metadata
    cross_build rnd_trace.o -r -nostdlib gen/rnd_trace.c
    cross_build write -DDIRT=0xff "$random/write.c" rnd_trace.o
    emulate write >own/stream
    build write tsdlc -I. -DDIRT=0 "$random/write.c" gen/rnd_trace.c -O0
    ./write | cmp - own/stream

    cross_build hosted "$HERE/hosted.c" rnd_trace.o
    emulate hosted hosted_trace
    "$TSDLC" print --clock-cycles own | diff - <("$TSDLC" print --clock-cycles hosted_trace)

    cross_build read -DIS_BY_NAME=0 "$random/read.c" gen/rnd_reader.c
    emulate read own
    emulate read hosted_trace
    emulate hosted crashed die
    [[ $(find crashed -name '*.ring') ]] || fail "no ring was left"
    emulate read crashed
    expect_exit 0 "$TSDLC" gen other.tsdl -o gen --prefix rnd
    cross_build read -DIS_BY_NAME=1 -O0 "$random/read.c" gen/rnd_reader.c
    emulate read own
}

check_threads_and_signals() {
    local lanes=$SRCDIR/tests/hosted/lanes.awk
    rm -rf gen
    expect_exit 0 "$TSDLC" gen "$SRCDIR/tests/hosted/app.tsdl" -o gen
    cross_build life "$SRCDIR/tests/hosted/life.c" gen/app_trace.c
    TSDLC_OUTPUT=threads TSDLC_BUFFER=16K emulate life threads 5000
    expect_equal "$("$TSDLC" print threads | awk -f "$lanes")" "$(printf '%s 0 5000 5000\n' 0 1 2 3)"
    TSDLC_OUTPUT=signals emulate life timer_signals 50 >expected
    "$TSDLC" print signals | awk -f "$lanes" | diff expected -
}

check_flight_ring() {
    generate
    cross_build flight "$HERE/flight.c" gen/app_trace.c
    emulate flight dumps
    { echo capture 100 0 && print_capture full.bin; } | check_work -v least=6 -v cycles=40000
}

# check_target TARGET EMULATOR. The seeds give both byte orders, and types that C lacks.
check_target() {
    local seed
    TARGET=$1 EMULATOR=$2
    need "$TARGET-gcc" "$EMULATOR"
    if is_sanitized; then skip "the plain build runs this"; fi
    unset "${!TSDLC_@}"
    build_libraries
    for seed in ${CROSS_SEEDS:-2 3 9}; do check_random_case "$seed"; done
    check_threads_and_signals
    check_flight_ring
}

test_powerpc() {
    check_target powerpc-linux-gnu qemu-ppc
}

test_aarch64() {
    check_target aarch64-linux-gnu qemu-aarch64
}
