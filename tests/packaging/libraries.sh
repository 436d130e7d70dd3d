# shellcheck shell=bash
# The installed libraries and headers.
# shellcheck source=tests/packaging/lib.sh
. "$SRCDIR/tests/packaging/lib.sh"

# defined_in NM-ARGUMENT...
defined_in() {
    nm -P -g --defined-only "$@" | awk 'NF > 2 { print $1 }' | sort -u
}

# link_with PACKAGES CC-ARGUMENT...: eval undoes the escapes that pkg-config gives to spaces.
link_with() {
    eval "cc -Igen \"\${@:2}\" $(pkg-config --cflags --libs "$1" ${STATIC:+--static})"
}

test_libraries_export_only_their_own_names() {
    install_here prefix
    defined_in prefix/lib/*.a >static
    defined_in -D prefix/lib/*.so >shared
    expect_text static tsdlc_arena_free
    expect_text shared tsdlc_reader_open
    if grep -v '^tsdlc_' static shared; then fail "these lack the prefix"; fi

    # The compiler says what the headers declare.
    (cd prefix/include && printf '#include <%s>\n' tsdlc/*.h) >all.c
    sed 's/.*/typedef __typeof__(&) *is_declared_&;/' shared | cat all.c - |
        cc -Iprefix/include -fsyntax-only -x c -
    need gcc
    gcc -Iprefix/include -fsyntax-only -aux-info declared all.c
    sed -n 's/.* extern [^(]*[ *]\(tsdlc_[a-z0-9_]*\) (.*/\1/p' declared | sort -u >functions
    expect_text functions tsdlc_snippet_begin
    expect_equal "$(comm -23 functions shared)" ''
}

test_all_three_libraries_link_together() {
    local packages='tsdlc tsdlc-read tsdlc-snippet' package
    install_here 'my tools'
    tsdlc gen "$SRCDIR/examples/requests/app.tsdl" -o gen
    for STATIC in '' -static; do
        link_with "$packages" "$SRCDIR"/examples/requests/{main,load}.c gen/app_trace.c $STATIC \
            -Wl,--no-as-needed -o app
        link_with "$packages" "$SRCDIR/examples/requests/read.c" gen/app_reader.c $STATIC \
            -Wl,--no-as-needed,-u,tsdlc_snippet_begin,-u,tsdlc_stop -o read-app
        expect_round_trip .
    done

    # Each package alone names all that any part of its library needs.
    echo 'int main(void) { return 0; }' >empty.c
    for package in $packages; do
        STATIC=yes link_with "$package" empty.c -static -Wl,--fatal-warnings \
            -Wl,--whole-archive "$PREFIX/lib/lib$package.a" -Wl,--no-whole-archive
        STATIC='' link_with "$package" empty.c -Wl,--no-as-needed,--no-allow-shlib-undefined
    done
}

test_each_header_compiles_alone() {
    local header compiler
    need gcc g++ clang clang++
    install_here prefix
    for header in prefix/include/tsdlc/*.h; do
        printf '#include <tsdlc/%s>\n' "${header##*/}" "${header##*/}" >"${header##*/}.c"
    done
    for compiler in gcc clang; do
        "$compiler" -std=c11 "${STRICT[@]}" -Iprefix/include -fsyntax-only ./*.h.c
    done
    for compiler in g++ clang++; do
        "$compiler" -std=c++17 "${STRICT[@]}" -Iprefix/include -fsyntax-only -x c++ \
            {core,trace,read,value,snippet}.h.c
    done
}

test_generated_code_refuses_headers_of_another_abi() {
    local source
    install_here prefix
    tsdlc gen "$SRCDIR/examples/requests/app.tsdl" -o gen
    cc -Iprefix/include -fsyntax-only gen/*.c
    sed -i 's/^#define TSDLC_ABI .*/& + 1/' prefix/include/tsdlc/port.h
    for source in gen/app_{trace,reader}.c; do
        expect_exit 1 cc -Iprefix/include -fsyntax-only "$source"
        expect_text stderr 'generated for another version of the tsdlc runtime'
    done
}

# expect_link_needs_abi LIBRARY SOURCE...: though the linker drops all that is not used.
expect_link_needs_abi() {
    local library=prefix/lib/lib$1.a
    local link=(cc -O2 -ffunction-sections -fdata-sections '-Wl,--gc-sections' -Igen -Iprefix/include)
    "${link[@]}" "${@:2}" "$library" -pthread
    defined_in "$library" | sed -n 's/.*_abi[0-9]*$/& &0/p' >renames
    objcopy --redefine-syms=renames "$library" other.a
    expect_exit 1 "${link[@]}" "${@:2}" other.a -pthread
    grep -q "undefined .*_abi$ABI\\b" stderr
}

test_generated_code_refuses_libraries_of_another_abi() {
    local sources=$SRCDIR/examples/requests
    install_here prefix
    ABI=$(sed -n 's/^#define TSDLC_ABI //p' prefix/include/tsdlc/port.h)
    expect_equal "$(defined_in prefix/lib/*.a | sed -n 's/.*_abi\([0-9]*\)$/\1/p' | sort -u)" "$ABI"
    tsdlc gen "$sources/app.tsdl" -o gen
    tsdlc gen "$sources/board.tsdl" -o gen --freestanding
    expect_link_needs_abi tsdlc "$sources"/{main,load}.c gen/app_trace.c
    expect_link_needs_abi tsdlc "$sources/firmware.c" gen/board_trace.c
    expect_link_needs_abi tsdlc-read "$sources/read.c" gen/app_reader.c
}
