# shellcheck shell=bash
# Generating in the user's own build, with make, CMake and Meson.
# shellcheck source=tests/packaging/lib.sh
. "$SRCDIR/tests/packaging/lib.sh"

# File times are as coarse as the kernel's tick.
let_time_pass() {
    sleep 0.05
}

# compiled_by COMMAND...: runs it, and prints the C files whose objects it wrote.
compiled_by() {
    touch before
    let_time_pass
    "$@" >log 2>&1 || fail "$(cat log)"
    find . -newer before -name '*.o' -printf '%f\n' -o -newer before -name '*.obj' -printf '%f\n' |
        sed -E 's/(\.c)?\.o(bj)?$//; s/.*(\.\._requests|generated_(\.\._)?)_?//' | sort | xargs
}

# expect_nothing_made_by COMMAND...
expect_nothing_made_by() {
    expect_equal "$(compiled_by "$@")" ''
    expect_no_text log 'tsdlc gen'
    expect_no_text log "/tsdlc' gen"
    expect_no_text log Generating
    expect_no_text log Linking
}

# expect_exact_rebuilds FOLDER COMMAND...: the command builds an example's programs in the folder.
expect_exact_rebuilds() {
    local folder=$1 schema=../requests/app.tsdl name
    shift
    expect_equal "$(compiled_by "$@" | xargs -n1 | grep -c '^\(main\|load\|read\|firmware\)$')" 4
    expect_round_trip "$folder"
    "$folder/firmware"
    expect_nothing_made_by "$@"

    let_time_pass
    echo '/* only a comment */' >>"$schema"
    expect_equal "$(compiled_by "$@")" ''
    expect_nothing_made_by "$@"

    let_time_pass
    echo 'event { name = "added"; };' >>"$schema"
    expect_equal "$(compiled_by "$@")" 'app_reader app_trace main read'
    expect_round_trip "$folder"
    expect_nothing_made_by "$@"

    for name in app_trace.h app_reader.c tsdlc_stream.c; do
        find . -name "$name" -delete -print | sort >deleted
        compiled_by "$@" >/dev/null
        expect_text deleted "$name"
        find . -name "$name" | sort | diff deleted -
        expect_nothing_made_by "$@"
    done

    let_time_pass
    cp "$schema" good.tsdl
    echo 'event {' >>"$schema"
    for _ in first second; do
        if "$@" >log 2>&1; then fail "a bad schema was built"; fi
        grep -q 'app.tsdl:[0-9:]* error: ' log
    done
    cp good.tsdl "$schema"
    expect_equal "$(compiled_by "$@")" ''
}

test_make_rebuilds_exactly() {
    install_here 'my tools'
    enter_example make
    expect_exact_rebuilds . make -j8
    make -q
}

test_cmake_with_make_rebuilds_exactly() {
    need cmake
    install_here 'my tools'
    enter_example cmake
    cmake -B 'the build' -G 'Unix Makefiles'
    expect_exact_rebuilds 'the build' cmake --build 'the build' -j8
}

test_cmake_with_ninja_rebuilds_exactly() {
    need cmake ninja
    install_here 'my tools'
    enter_example cmake
    cmake -B 'the build' -G Ninja
    expect_exact_rebuilds 'the build' cmake --build 'the build' -j8
}

test_meson_rebuilds_exactly() {
    need meson ninja
    install_here 'my tools'
    enter_example meson
    meson setup 'the build'
    expect_exact_rebuilds 'the build' ninja -C 'the build' -j8
}

# Two freestanding schemas share a folder and its core, and every path has a space.
test_make_fragment_takes_spaces_and_notices_new_options() {
    install_here 'my tools'
    mkdir 'my schemas'
    cp "$SRCDIR"/examples/requests/{app.tsdl,board.tsdl} 'my schemas'
    cat >Makefile <<'END'
include $(shell pkg-config --variable=makefile tsdlc)
$(call tsdlc_generate,one,my\ schemas/app.tsdl,my\ gen,$(OPTIONS))
$(call tsdlc_generate, two, my\ schemas/board.tsdl, my\ gen, --freestanding)
all: $(one_WRITER) $(two_WRITER)
%.o: %.c
	$(CC) $(shell pkg-config --cflags tsdlc) -c '$<' -o '$@'
END
    expect_exit 0 make -j8 OPTIONS=--freestanding
    expect_equal "$(cat stderr)" ''
    expect_text 'my gen/one_trace.h' one_trace_to
    make -q OPTIONS=--freestanding
    expect_equal "$(compiled_by make -j8)" one_trace
    expect_no_text 'my gen/one_trace.h' one_trace_to
    make -q
    expect_equal "$(compiled_by make -j8 OPTIONS=--freestanding)" one_trace

    let_time_pass
    touch "$PREFIX/bin/tsdlc"
    expect_exit 1 make -q OPTIONS=--freestanding
}

# A library's schema is itself generated, in another folder; the installation has been moved.
test_cmake_options_and_imported_targets() {
    local generator
    need cmake ninja
    install_here 'my tools'
    mv "$PREFIX" 'moved tools'
    mkdir -p source/schemas
    cp "$SRCDIR"/examples/requests/* "$SRCDIR/examples/build-timing/phases.c" source
    mv source/app.tsdl 'source/2 café.v1.in'
    cat >source/schemas/CMakeLists.txt <<'END'
add_custom_command(OUTPUT "2 café.v1.tsdl" DEPENDS "../2 café.v1.in" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy "${CMAKE_SOURCE_DIR}/2 café.v1.in" "2 café.v1.tsdl")
tsdlc_generate(events "${CMAKE_CURRENT_BINARY_DIR}/2 café.v1.tsdl" PREFIX app READER STATIC)
END
    cat >source/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(options C)
find_package(tsdlc REQUIRED)
find_package(tsdlc REQUIRED)
add_library(events STATIC)
add_subdirectory(schemas)
add_executable(app main.c load.c)
add_executable(read-app read.c)
target_link_libraries(app events)
target_link_libraries(read-app events)
add_executable(firmware firmware.c)
target_link_libraries(firmware m)
tsdlc_generate(firmware board.tsdl FREESTANDING)
tsdlc_generate(firmware "2 café.v1.in" FREESTANDING)
foreach(library snippet snippet_static)
    add_executable(${library} phases.c)
    target_link_libraries(${library} tsdlc::${library})
endforeach()
END
    for generator in Ninja 'Unix Makefiles'; do
        rm -rf out
        cmake -S source -B out -G "$generator" -DCMAKE_PREFIX_PATH="$PWD/moved tools"
        cmake --build out -j8
        expect_round_trip out
        readelf -d out/app out/read-app out/snippet_static >needed
        expect_no_text needed libtsdlc
        nm out/firmware >symbols
        expect_text symbols _2_caf__v1_stream_open
        expect_nothing_made_by cmake --build out -j8
    done
}

# expect_cmake_error TEXT LINE...: for a project of those lines.
expect_cmake_error() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' "${@:2}" >CMakeLists.txt
    expect_exit 1 cmake -B out
    tr -s ' \n' ' ' <stderr >message
    expect_text message "$1"
}

test_cmake_names_what_is_wrong() {
    local version start='find_package(tsdlc REQUIRED)'$'\n''add_library(x)'
    need cmake
    install_here 'my tools'
    for version in 0.0.9 99 '0.0...<0.1'; do
        expect_cmake_error 'compatible with requested version' 'project(p NONE)' \
            "find_package(tsdlc $version REQUIRED)"
    done
    expect_cmake_error 'add C to the LANGUAGES' 'project(p NONE)' 'find_package(tsdlc 0.0...99)' \
        'add_library(x)' 'tsdlc_generate(x a.tsdl)'
    expect_cmake_error "cannot take 'RAEDER'" 'project(p C)' "$start" 'tsdlc_generate(x a RAEDER)'
    expect_cmake_error "there is no target 'y'" 'project(p C)' "$start" 'tsdlc_generate(y a)'
    expect_cmake_error 'set TSDLC_EXECUTABLE' 'project(p C)' 'set(TSDLC_EXECUTABLE true)' "$start" \
        'tsdlc_generate(x a)'
}

# tool_chosen_with CMAKE-ARGUMENT...
tool_chosen_with() {
    rm -rf out
    cmake -B out -Dtsdlc_DIR="$PREFIX/lib/cmake/tsdlc" "$@" | sed -n 's/^-- tool: //p'
}

test_cmake_chooses_a_tool_that_runs_here() {
    need cmake
    install_here 'my tools'
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(p NONE)
set(CMAKE_FIND_ROOT_PATH /no/such/sysroot)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)
find_package(tsdlc REQUIRED)
get_target_property(tool tsdlc::tool IMPORTED_LOCATION)
message(STATUS "tool: ${tool}")
END
    mkdir host
    cp "$TOOL" host/tsdlc
    PATH=$PWD/host:$PATH
    expect_equal "$(tool_chosen_with)" "$PREFIX/bin/tsdlc"
    expect_equal "$(tool_chosen_with -DTSDLC_EXECUTABLE="$TOOL")" "$TOOL"
    chmod -x "$PREFIX/bin/tsdlc"
    expect_equal "$(tool_chosen_with)" "$PWD/host/tsdlc"
}

test_cxx_example_writes_and_reads() {
    need cmake g++
    install_here 'my tools'
    enter_example cxx
    cmake -B build -DCMAKE_CXX_FLAGS="${STRICT[*]}" -DCMAKE_CXX_EXTENSIONS=OFF
    cmake --build build -j8
    build/words trace pear fig apple >printed
    expect_equal "$(sed 's/in [1-9][0-9]* ns/in N ns/' printed | xargs)" \
        '0 apple 1 fig 2 pear sorted in N ns'
}

test_firmware_needs_only_the_hosts_tool() {
    local generator firmware
    need arm-none-eabi-gcc cmake meson ninja
    install_here 'my tools'
    rm -r "${PREFIX:?}"/include "$PREFIX"/lib/libtsdlc*
    (enter_example make && make -j8 firmware CC=arm-none-eabi-gcc CFLAGS='-Os -mcpu=cortex-m4' \
        LDFLAGS=--specs=nosys.specs)
    for generator in Ninja 'Unix Makefiles'; do
        (enter_example cmake && cmake -B "$generator" -G "$generator" --toolchain cortex-m4.cmake &&
            cmake --build "$generator" -j8)
    done
    (enter_example meson && meson setup build --cross-file cortex-m4.ini && ninja -C build -j8)
    for firmware in make cmake/Ninja 'cmake/Unix Makefiles' meson/build; do
        expect_machine "my project/$firmware/firmware" ARM
    done
}

# The target's libraries are staged in a sysroot, and the tool is the host's, on PATH.
test_cross_builds_for_aarch64() {
    local sysroot=$PWD/sysroot target=aarch64-linux-gnu generator run
    need "$target-gcc" qemu-aarch64 cmake meson ninja
    run=(qemu-aarch64 -L "/usr/$target" -E "LD_LIBRARY_PATH=$sysroot/usr/lib")
    install_here 'my tools'
    mkdir runtime
    ln -s "$SRCDIR" source
    (cd runtime && ../source/configure -q --host="$target" --prefix=/usr --enable-runtime-only \
        CFLAGS=-O0 && make -s -j8 install DESTDIR="$sysroot")
    [[ ! -e $sysroot/usr/bin ]]

    cat >aarch64.cmake <<END
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER $target-gcc)
set(CMAKE_FIND_ROOT_PATH "$sysroot")
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
END
    cat >aarch64.ini <<END
[binaries]
c = '$target-gcc'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$sysroot/usr/lib/pkgconfig'
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    enter_example make
    PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/pkgconfig \
        make -j8 CC="$target-gcc"
    expect_round_trip . "${run[@]}"
    cd ../..
    enter_example cmake
    for generator in Ninja 'Unix Makefiles'; do
        cmake -B "$generator" -G "$generator" --toolchain "$PWD/../../aarch64.cmake"
        cmake --build "$generator" -j8
        expect_round_trip "$generator" "${run[@]}"
    done
    cd ../..
    enter_example meson
    meson setup build --cross-file ../../aarch64.ini -Dpkg_config_path=
    ninja -C build -j8
    expect_round_trip build "${run[@]}"
}
