# shellcheck shell=bash
# The manual's examples run as they are written, and its links lead somewhere.

# Saves each ```c block under the name in its first line, then runs the ```sh blocks.
run_page() {
    mkdir bin
    ln -s "$TSDLC" bin/tsdlc
    printf '#!/bin/sh\nexec %s "$@"\n' "$CC $CFLAGS $LDFLAGS" >bin/cc
    chmod +x bin/cc
    awk '/^```/ { language = substr($0, 4); file = language == "sh" ? "commands" : ""; next }
         language == "c" && !file { file = $2; sub(/:$/, "", file) }
         file { print >file }' "$SRCDIR/$1"
    PATH=$PWD/bin:$PATH expect_exit 0 bash -e commands
    expect_equal "$(cat stderr)" ''
}

test_the_readme() {
    run_page README.md
    expect_text stdout '{ id = 7, path = "/index.html", load = 0.25, n = 2, body = [ [0] = 104, [1] = 105 ] }'
    babeltrace2 trace 2>&1 | diff - stdout
}

test_the_tutorial() {
    run_page docs/tutorial.md
    expect_text stdout "$(grep -o '{ id = 1, item.*' "$SRCDIR/docs/tutorial.md")"
    expect_text stdout 'total: 19.50'
    "$TSDLC" spans trace --top 1 | expect_text - '{"id":2}'
}

test_every_link_leads_to_a_file_and_every_page_is_listed() {
    local page link
    for page in "$SRCDIR"/*.md "$SRCDIR"/docs/*.md; do
        while read -r link; do
            [[ -e ${page%/*}/$link ]] || fail "$page links to $link"
        done < <(grep -o '](\([^):#]*\)[#)]' "$page" | sed 's/^..//; s/.$//')
        [[ $page != */docs/* ]] || expect_text "$SRCDIR/README.md" "(docs/${page##*/})"
    done
}

test_the_page_of_commands_lists_each() {
    local command
    for command in $("$TSDLC" --help | awk 'listing { print $1 } /^commands:/ { listing = 1 }'); do
        expect_text "$SRCDIR/docs/commands.md" "| \`$command"
    done
}
