# shellcheck shell=bash
# Building and installing tsdlc itself.
# shellcheck source=tests/packaging/lib.sh
. "$SRCDIR/tests/packaging/lib.sh"

# Unpacks a release of these sources as ./release.
unpack_release() {
    [[ -e $SRCDIR/.git || -d $SRCDIR/prebuilt ]] || skip "this is no checkout and no release"
    make -s -C "$OUTDIR/.." dist distdir="$PWD/packing" ARCHIVE="$PWD/release.tar.gz"
    mkdir release
    tar -C release --strip-components=1 -xzf release.tar.gz
}

# path_without PROGRAM...: prints a PATH that has all but these.
path_without() {
    mkdir bin
    tr : '\n' <<<"$PATH" | while read -r folder; do
        [[ ! -d $folder ]] || find "$folder/" -maxdepth 1 -xtype f -exec cp -snt bin {} +
    done
    (cd bin && rm -f "$@")
    echo "$PWD/bin"
}

test_staged_install_and_uninstall() {
    local prefix="$PWD/my tools" stage="$PWD/o'stage dir" file
    (umask 077 && make_under "$prefix" install DESTDIR="$stage")
    make_under "$prefix" install DESTDIR="$stage"
    [[ ! -e $prefix ]]
    for file in bin/tsdlc include/tsdlc/trace.h lib/libtsdlc{,-read,-snippet}.{a,so} \
        lib/pkgconfig/tsdlc{,-read,-snippet}.pc lib/cmake/tsdlc/tsdlcConfig.cmake \
        share/{tsdlc/tsdlc.mk,man/man1/tsdlc.1,bash-completion/completions/tsdlc}; do
        [[ -s $stage$prefix/$file ]] || fail "$file is not installed"
    done
    expect_equal "$(find "$stage" ! -perm -o+r)" ''
    expect_exit 1 grep -rlF -e "$stage" -e @VERSION@ "$stage"

    touch "$stage$prefix/include/tsdlc/mine.h"
    make_under "$prefix" uninstall DESTDIR="$stage"
    expect_equal "$(find "$stage" -mindepth 1 \( ! -type d -o -name '*tsdlc*' \) -printf '%f ')" \
        'tsdlc mine.h '
}

test_a_prefix_that_cannot_be_written_down_is_refused() {
    expect_exit 2 make_under "$PWD/a#b" install
    expect_text stderr 'cannot install to a path that holds #'
    [[ ! -e 'a#b' ]]
}

test_only_a_folder_unknown_to_the_loader_gets_an_rpath() {
    make_under /usr install DESTDIR="$PWD/stage"
    make_under /usr/libexec/x install DESTDIR="$PWD/stage"
    expect_no_text stage/usr/lib/pkgconfig/tsdlc.pc rpath
    expect_text stage/usr/libexec/x/lib/pkgconfig/tsdlc.pc rpath
}

test_configure_names_all_that_is_missing() {
    local name
    mkdir -p source/tools broken
    cp "$SRCDIR"/{configure,Makefile.in} source
    touch source/tools/main.c
    for name in uthash jansson; do echo '#error' >"broken/$name.h"; done
    echo broken >broken/libyajl.so
    echo broken >broken/libyajl.a
    PATH=$(path_without bison flex m4) \
        expect_exit 1 source/configure CPPFLAGS=-Ibroken LDFLAGS=-Lbroken
    for name in bison flex m4 uthash-dev libjansson-dev libyajl-dev; do
        expect_text stderr "(Debian: $name)"
    done
}

test_a_release_builds_in_its_tree_without_generators() {
    unpack_release
    expect_exit 1 grep -rlF -e "$SRCDIR/" -e "$OUTDIR" release/prebuilt
    mkdir -p no-cunit/CUnit
    echo '#error' >no-cunit/CUnit/CUnit.h
    PATH=$(path_without bison flex m4 autoconf git)
    cd release || exit
    ./configure -q --prefix="$OLDPWD/prefix" CFLAGS=-O0 CPPFLAGS=-I../no-cunit
    make -s out/obj/grammar/parser.o # alone, where no other job makes its header by chance
    make -s -j8 install
    make -q
    rm out/src/tools/*/*_trace.h
    make -s -j8
    ls out/src/tools/*/*_trace.h
    expect_exit 2 make check
    expect_text stderr 'the tests need CUnit'

    echo >>grammar/tsdl.y
    expect_exit 2 make
    grep -q 'bison.*not found' stderr
    cd ..
    rm -r release
    use_prefix "$PWD/prefix"
    expect_first_example
}

test_a_clone_installs_and_passes_distcheck() {
    need git bison flex m4
    [[ -e $SRCDIR/.git ]] || skip "this is no checkout"
    git clone -q "file://$SRCDIR" 'my clone'
    mkdir 'my clone/build'
    cd 'my clone/build' || exit
    ../configure -q --prefix="$OLDPWD/prefix" CFLAGS=-O0
    make -s -j8 install
    make -q
    make -s -j8 distcheck DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0 TESTS=tests/cli/
    expect_equal "$(git status --porcelain)" ''
    cd ../..
    rm -rf 'my clone'
    use_prefix "$PWD/prefix"
    expect_first_example
}

# The "other machine" has this one's libraries, but its programs start only through the loader.
test_a_cross_build_runs_none_of_its_own_programs() {
    local loader
    need gcc readelf
    loader=$(readelf -l "$TOOL" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    [[ $loader ]] || skip "this build is static"
    unpack_release
    mkdir build
    cd build || exit
    ../release/configure -q --host=other-linux-gnu --prefix="$OLDPWD/prefix" CFLAGS=-O0 \
        CC='gcc -Wl,--dynamic-linker=/no/such/loader'
    make -s -j8 install
    make -q
    cd ..
    expect_exit 127 prefix/bin/tsdlc --version
    expect_equal "$("$loader" prefix/bin/tsdlc --version)" "$("$TOOL" --version)"
    cmp prefix/share/man/man1/tsdlc.1 "$OUTDIR/man/tsdlc.1"
}

test_configure_is_made_from_configure_ac() {
    need autoconf
    grep -qF "GNU Autoconf $(autoconf --version | sed '1!d; s/.* //')" "$SRCDIR/configure" ||
        skip "configure is from another version of autoconf"
    cp "$SRCDIR/configure.ac" .
    autoconf
    cmp configure "$SRCDIR/configure"
}
