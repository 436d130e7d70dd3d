# shellcheck shell=bash
# Large schemas load, and those past a limit are refused, within a cap on memory and processor time
# that quadratic work would break.
# shellcheck source=tests/frontend/lib.sh
. "$SRCDIR/tests/frontend/lib.sh"

# capped STATUS FILE. Sanitizers reserve too much address space for a cap on it.
capped() {
    (
        ulimit -t 20
        is_sanitized || ulimit -v $((${MEMORY_MIB:-1024} << 10))
        expect_exit "$1" ./load schema text "$2"
    )
}

# shaped STATUS SHAPE SIZE
shaped() {
    awk -v shape="$2" -v n="$3" -f "$SRCDIR/bench/scaling/schema.awk" >"$2.tsdl"
    capped "$1" "$2.tsdl"
}

test_large_schemas_load() {
    build_load
    for shape in events stream-classes; do shaped 0 $shape 100000; done
    for shape in fields sequences aliases variant-tags enum-labels; do shaped 0 $shape 200000; done
    shaped 0 identifier-length 20000000
}

test_types_nest_1000_deep_and_no_deeper() {
    build_load
    for shape in nested-{structs,variants,arrays,aliases}; do
        shaped 0 "$shape" 1000
        for depth in 1001 200000; do
            shaped 1 "$shape" $depth
            expect_equal "$(grep -c 'error: .*nested more than 1000 deep \[limit\]' stderr)" 1
        done
    done
    shaped 0 nested-parentheses 1000
    shaped 1 nested-parentheses 200000
    expect_text stderr '[limit]'
}

test_doubling_aliases_are_never_expanded() {
    build_load
    MEMORY_MIB=64 shaped 0 doubling 21
    (($(wc -c <stdout) < 4000))
    MEMORY_MIB=64 shaped 1 doubling 900
    expect_text stderr 'more than 16777216 fields [limit]'
}

test_copies_of_shared_types_are_bounded() {
    build_load
    shaped 0 copies 1000
    shaped 1 copies 30000
    expect_text stderr 'too many copies'
}

test_empty_elements_cost_nothing() {
    build_load
    echo 'event { name = e; fields := struct { struct { } a[0xffffffffffff][0xffffffffffff]; }; };' >schema
    MEMORY_MIB=64 capped 0 schema
}

test_metadata_past_256_mib_is_not_read() {
    build_load
    truncate -s $((256 * 1024 * 1024 + 1)) schema
    MEMORY_MIB=64 capped 1 schema
    expect_text stderr 'at most 256 MiB [limit]'
}

test_want_of_memory_is_an_error() {
    if is_sanitized; then skip "sanitizers allow no cap on memory"; fi
    build_load
    MEMORY_MIB=64 shaped 1 events 100000
    expect_text stderr 'events.tsdl: error: out of memory [limit]'
}
