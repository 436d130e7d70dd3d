# shellcheck shell=bash

# schema: generates gen/app_* from the schema on standard input.
schema() {
    cat >app.tsdl
    expect_exit 0 "$TSDLC" gen app.tsdl -o gen
}

# main_of INCLUDE: a program whose main has the statements on standard input.
main_of() {
    printf '#include "%s"\n' "$1"
    printf '#include <%s.h>\n' assert errno inttypes stdio string
    printf 'int main(void)\n{\n%s\nreturn 0;\n}\n' "$(cat)"
}

# trace: runs the statements on standard input, tracing into trace/.
trace() {
    main_of app_trace.h >write.c
    build write tsdlc write.c gen/app_trace.c
    rm -rf trace
    TSDLC_OUTPUT=trace ./write
}

# What `tsdlc print` shows of each event's name and last scope.
payloads() {
    "$TSDLC" print --no-delta trace | sed -E 's/^\[[^]]*\] //; s/\{ pid = [^}]*\},? ?//; s/ $//'
}

# read_with TRACE: runs the statements on standard input, with `reader`, `event` and `error`.
read_with() {
    {
        echo '#define NEXT() app_reader_next(reader, &event, &error)'
        echo 'struct tsdlc_error error; struct app_event event;'
        echo "struct app_reader *reader = app_reader_open(\"$1\", &error);"
        echo 'assert(reader);'
        cat
        echo 'app_reader_close(reader);'
    } | main_of app_reader.h >read.c
    build read tsdlc-read read.c gen/app_reader.c
    ./read
}

# compiles_cleanly FILE...: as C with both compilers, at each kind of optimisation.
compiles_cleanly() {
    local command
    for command in "gcc -O2" "gcc -Os" "clang -O0"; do
        $command -std=c11 "${STRICT[@]}" -Wshadow -Igen -I"$SRCDIR/runtime/include" -c "$@"
    done
}

headers_compile_as_cxx() {
    local header
    for header in gen/*.h; do echo "#include \"$header\""; done >headers.cpp
    g++ -std=c++17 "${STRICT[@]}" -I"$SRCDIR/runtime/include" -fsyntax-only headers.cpp
}
