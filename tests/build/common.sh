# shellcheck shell=bash
# What the tests of this folder share. The working directory is the build tree.
export CMAKE_CONFIG_DIR=$PWD/user-config PATH=${TSDLC%/*}:$PATH
unset "${!TSDLC_INSTRUMENT_@}" CTEST_USE_INSTRUMENTATION CTEST_USE_VERBOSE_INSTRUMENTATION
need jq

ROOT=.cmake/instrumentation/v1
DATA=$ROOT/data

# query MEMBERS [FILE]: writes a query with those members after its version.
query() {
    local file=${2:-$ROOT/query/query.json}
    mkdir -p "${file%/*}"
    echo "{\"version\": 1${1:+, $1}}" >"$file"
}

# script NAME: makes a shell script of standard input.
script() {
    { echo '#!/bin/sh' && cat; } >"$1"
    chmod +x "$1"
}

# count_files FOLDER: those directly in it, dot-named ones too.
count_files() {
    if [[ -d $1 ]]; then find "$1" -maxdepth 1 -type f | wc -l; else echo 0; fi
}

# record FILTER ARGUMENT...: runs the launcher in a tree with no snippet, and filters its snippet.
record() {
    rm -f "$DATA"/*.json "$DATA"/tsdlc/*.json
    tsdlc instrument "${@:2}" >recorded-output
    jq -c "$1" "$DATA"/*.json
}

# fake_snippet NAME ROLE START DURATION [MEMBERS]
fake_snippet() {
    mkdir -p "$DATA"
    echo "{\"role\": \"$2\", \"timeStart\": $3, \"duration\": $4, \"result\": 0${5:+, $5}}" >"$DATA/$1.json"
}


is_gone() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}
