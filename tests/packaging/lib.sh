# shellcheck shell=bash
# What the packaging tests share. They build as users do, so sanitizers would add nothing.

is_sanitized && skip "nothing here is for sanitizers"
TOOL=$TSDLC
unset TSDLC PKG_CONFIG_PATH CC CFLAGS CPPFLAGS LDFLAGS DESTDIR TESTS SOURCE_DATE_EPOCH

# make_under PREFIX ARGUMENT...: make in this build, whatever folders it was configured for.
make_under() {
    make -s -C "$OUTDIR/.." prefix="$1" exec_prefix="$1" bindir="$1/bin" libdir="$1/lib" \
        includedir="$1/include" datarootdir="$1/share" datadir="$1/share" mandir="$1/share/man" \
        docdir="$1/share/doc/tsdlc" "${@:2}"
}

use_prefix() {
    export PATH=$1/bin:$PATH PKG_CONFIG_PATH=$1/lib/pkgconfig
}

# install_here FOLDER: installs this build as PREFIX, and uses it.
install_here() {
    PREFIX=$PWD/$1
    make_under "$PREFIX" install
    use_prefix "$PREFIX"
}

# enter_example NAME: in a copy of the examples, whose path has a space.
enter_example() {
    mkdir -p 'my project'
    cp -R "$SRCDIR"/examples/{requests,"$1"} 'my project'
    cd "my project/$1" || exit
}

# expect_round_trip FOLDER [RUNNER...]: the folder's app writes a trace that its read-app reads.
expect_round_trip() {
    rm -rf trace
    TSDLC_OUTPUT=trace "${@:2}" "$1/app"
    expect_equal "$("${@:2}" "$1/read-app" | cut -d' ' -f2 | xargs)" '/ /login /inbox'
    expect_equal "$("$TOOL" print trace | grep -c http:request)" 3
}

# expect_machine FILE NAME
expect_machine() {
    expect_equal "$(readelf -h "$1" | sed -n 's/ *Machine: *//p')" "$2"
}

# The commands that the README starts with, using the tsdlc on PATH.
expect_first_example() {
    mkdir first && cd first || exit
    cp "$SRCDIR"/examples/requests/{app.tsdl,load.h} .
    cat >read.c <<'END'
#include "app_reader.h"
#include <inttypes.h>
#include <stdio.h>
int main(void)
{
struct tsdlc_error error;
struct app_event event;
struct app_reader *reader = app_reader_open("trace", &error);
while (app_reader_next(reader, &event, &error) > 0)
    if (event.kind == APP_EVENT_http_request)
        printf("%" PRId64 " %s\n", event.time_ns, event.as.http_request.path);
app_reader_close(reader);
}
END
    cat "$SRCDIR"/examples/requests/{main,load}.c >main.c
    sh -e >printed <<'END'
tsdlc gen app.tsdl -o gen
cc -Igen main.c gen/app_trace.c $(pkg-config --cflags --libs tsdlc)
TSDLC_OUTPUT=trace ./a.out
tsdlc print trace
cc -Igen read.c gen/app_reader.c $(pkg-config --cflags --libs tsdlc-read) -o read-app
END
    expect_text printed '{ id = 1, path = "/login", load = 0.25, n = 4, body = [ [0] = 1, [1] = 2,'
    mv a.out app
    expect_round_trip .
    cd ..
}
