# shellcheck shell=bash disable=SC2016
# Our files beside those of CMake 4.4 itself.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"
need clang ninja
CMAKE_BIN=$("$SRCDIR/packaging/install-cmake" --where) || skip 'CMake 4.4 is not installed: see packaging/install-cmake'
PATH=$CMAKE_BIN:$PATH
export CC=clang CFLAGS=-ftime-trace LDFLAGS=

OPTIONS='"options": ["staticSystemInformation", "dynamicSystemInformation", "captureOutput", "compileTrace", "trace"]'

# One project, described to both.
write_project() {
    mkdir project
    echo 'int l(void) { return 0; }' >project/l.c
    echo 'int l(void); int main(void) { return l(); }' >project/m.c
    cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 4.4)
project(demo C)
enable_testing()
cmake_instrumentation(API_VERSION 1 DATA_VERSION 1 CUSTOM_CONTENT numbers JSON "[1]")
add_library(l STATIC l.c)
set_target_properties(l PROPERTIES LABELS x)
add_custom_command(OUTPUT made.h COMMAND sleep 0.5 COMMAND touch made.h)
add_executable(m m.c made.h)
target_link_libraries(m l)
add_test(NAME t COMMAND m)
install(TARGETS m)
END
    cat >project/Makefile <<'END'
.RECIPEPREFIX = >
VPATH = ../project
RUN = tsdlc instrument
m: m.o libl.a
> $(RUN) -- $(CC) $^ -o $@
m.o: m.c made.h
> $(RUN) -- $(CC) $(CFLAGS) -c $< -o $@
l.o: l.c
> $(RUN) --target l --label x -- $(CC) $(CFLAGS) -c $< -o $@
libl.a: l.o
> $(RUN) --target l -- ar rcs $@ $^
made.h:
> $(RUN) --output $@ -- sleep 0.5 && touch $@
install: m
> $(RUN) --role install -- install -D m installed/m
END
}

has_build_snippet() {
    jq -e .duration "$1/$DATA"/build-*.json >/dev/null 2>&1
}

build_with_cmake() {
    cmake -S project -B cmake -G Ninja -DCMAKE_INSTALL_PREFIX="$PWD/installed"
    cmake --build cmake
    cmake --install cmake
    ctest --test-dir cmake
    ninja -C cmake install
    await has_build_snippet cmake
}

build_with_make() {
    local run=(tsdlc instrument --dir ours --role) make=(make -C ours -f ../project/Makefile)
    "${run[@]}" configure --project demo --content 'numbers=[1]' -- true
    "${run[@]}" generate -- true
    "${run[@]}" cmakeBuild -- "${make[@]}"
    "${run[@]}" cmakeInstall -- true
    "${run[@]}" ctest -- tsdlc instrument --test-name t -- ours/m
    "${run[@]}" build -- "${make[@]}" install
}

# compare ARGUMENT...: Debian's jsonschema is for Debian's Python, which PATH may not put first.
compare() {
    local python
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import jsonschema' 2>/dev/null; then
            "$python" "$SRCDIR/tests/build/compare.py" "$@"
            return
        fi
    done
    skip "Python's jsonschema is not installed"
}

# keep_for TREE: a query whose callback copies the data to TREE-data.
keep_for() {
    script keep <<<'cp -r "${2%/*}/../." "$1"'
    query "$OPTIONS, \"callbacks\": [\"$PWD/keep $PWD/$1-data\"]" "$1/$ROOT/query/q.json"
}

test_same_keys_types_and_units_as_cmake() {
    write_project
    keep_for cmake
    keep_for ours
    build_with_cmake
    ctest --collect-instrumentation "$PWD/cmake"
    build_with_make
    tsdlc collect --dir ours
    compare data cmake-data ours-data "$CMAKE_BIN"/../share/cmake-4.4/Help/manual/instrumentation
}

test_same_cdash_shapes_as_ctest() {
    write_project
    export CTEST_USE_INSTRUMENTATION=1
    query "$OPTIONS" user-config/instrumentation/v1/query/q.json
    cat >dashboard.cmake <<END
set(CTEST_SOURCE_DIRECTORY "$PWD/project")
set(CTEST_BINARY_DIRECTORY "$PWD/cmake")
set(CTEST_CMAKE_GENERATOR Ninja)
ctest_start(Experimental)
ctest_configure()
ctest_build()
ctest_test()
END
    ctest -S dashboard.cmake
    build_with_make
    tsdlc collect --dir ours
    compare cdash cmake/Testing/2* "ours/$ROOT"/cdash/*
}

test_collect_indexes_cmakes_snippets_as_cmake_does() {
    write_project
    keep_for cmake
    build_with_cmake
    cp -r "cmake/$DATA" before
    expect_exit 0 tsdlc collect --dir cmake --report
    expect_equal "$(<stderr)" ''
    expect_text stdout 'compile: ../project/m.c'
    expect_equal "$(find "cmake/$DATA" -type f -printf '%P\n' | cut -d/ -f1 | sort | xargs)" 'content trace'
    diff -r before/content cmake-data/content
    mv cmake-data by-us

    rm -r "cmake/${DATA:?}"
    mv before "cmake/$DATA"
    ctest --collect-instrumentation "$PWD/cmake"
    local index='[.version, .hook, .buildDir, .dataDir, (.snippets | sort)]' trace='map(del(.tid)) | sort'
    diff <(jq "$index" cmake-data/index/*) <(jq "$index" by-us/index/*)
    diff <(jq -S "$trace" cmake-data/trace/*) <(jq -S "$trace" by-us/trace/*)
}

test_cmake_indexes_our_snippets() {
    keep_for ours
    tsdlc instrument --dir ours -- true
    ctest --collect-instrumentation "$PWD/ours"
    expect_equal "$(jq -r '.[].name' ours-data/trace/*)" 'custom: true'
}
