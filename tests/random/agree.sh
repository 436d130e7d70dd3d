# shellcheck shell=bash
# Holds the generated writer, the generated reader, the interpreter and Babeltrace to the values of
# random schemas. `make check-random` tries many more seeds.

try_seed() {
    mkdir -p "$1/trace" && cd "$1" || exit
    echo "seed $1"
    python3 -B "$SRCDIR/tests/random/generate.py" "$1"
    expect_exit 0 "$TSDLC" gen rnd.tsdl -o gen --freestanding
    cp gen/rnd.metadata trace/metadata
    build write tsdlc -I. -DDIRT=0xff "$SRCDIR/tests/random/write.c" gen/rnd_trace.c
    ./write >trace/stream
    build write_clean tsdlc -I. -DDIRT=0 -O0 "$SRCDIR/tests/random/write.c" gen/rnd_trace.c
    ./write_clean | cmp - trace/stream

    build read tsdlc-read -I. -DIS_BY_NAME=0 "$SRCDIR/tests/random/read.c" gen/rnd_reader.c
    ./read trace
    expect_exit 0 "$TSDLC" gen other.tsdl -o gen --prefix rnd
    build read_by_name tsdlc-read -I. -DIS_BY_NAME=1 -O0 "$SRCDIR/tests/random/read.c" gen/rnd_reader.c
    ./read_by_name trace

    "$TSDLC" check trace
    if [[ -s expected ]]; then
        "$TSDLC" print --clock-cycles --no-delta trace | diff expected -
        babeltrace2 --clock-cycles --no-delta trace | diff expected -
    fi
    cd .. && rm -r "$1"
}

try_seeds() {
    local seed
    need python3 babeltrace2
    for ((seed = ${FIRST_SEED:-0} + $1; seed < ${FIRST_SEED:-0} + ${SEEDS:-12}; seed += 2)); do
        try_seed "$seed"
    done
}

test_even_seeds() {
    try_seeds 0
}

test_odd_seeds() {
    try_seeds 1
}
