# shellcheck shell=bash
# Reading beside a hosted writer.
# shellcheck source=tests/read/lib.sh
. "$SRCDIR/tests/read/lib.sh"

# build_writer [TSDL]: TSDL goes before the writer's schema.
build_writer() {
    { echo "${1:-}" && cat "$SRCDIR/tests/read/live.tsdl"; } >live.tsdl
    "$TSDLC" gen live.tsdl -o gen
    build live tsdlc "$SRCDIR/tests/read/live.c" gen/live_trace.c
}

test_follow_shows_what_is_still_in_the_rings() {
    build_writer
    scenario live follow_rings
}

test_recover_folds_in_the_rings_of_a_killed_writer() {
    need babeltrace2
    build_writer
    scenario live recover_rings
}

test_recover_keeps_side_files() {
    build_writer 'stream { event.header := struct { uint8_t timestamp; }; };'
    scenario live recover_side_files
}

test_progress_shows_on_a_terminal() {
    scenario live progress
}
