# shellcheck shell=bash
# The library, used as its manual says.
# shellcheck source=tests/read/lib.sh
. "$SRCDIR/tests/read/lib.sh"

test_the_api_from_cpp() {
    local compiler=g++ flags
    [[ $CC != *clang* ]] || compiler=clang++
    need "$compiler"
    package_flags tsdlc-read
    # shellcheck disable=SC2086 # CFLAGS holds words
    "$compiler" $CFLAGS $LDFLAGS -std=c++17 "${STRICT[@]}" "$SRCDIR/tests/read/api.cpp" "${flags[@]}" -o api
    scenario api write_trace
    expect_exit 0 ./api
    expect_equal "$(cat stdout stderr)" ""
}

test_the_manuals_example() {
    awk '/^```/ && inside { exit } inside { print } /^```c$/ { inside = 1 }' \
        "$SRCDIR/docs/reading-api.md" >example.c
    build example tsdlc-read example.c
    scenario api write_trace
    expect_exit 1 ./example t load
    expect_equal "$(cat stdout)" "7000000010 rich tid 99: 0.75"
    expect_text stderr "no event with id 77"
}
