# shellcheck shell=bash
# The manual page and bash completion, which both come from --help.
# shellcheck source=tests/packaging/lib.sh
. "$SRCDIR/tests/packaging/lib.sh"

# commands_under [COMMAND...]: each command below it, such as "access diff", on a line.
commands_under() {
    local name
    for name in $("$TOOL" "$@" --help | sed '1,/^commands:/d' | cut -d' ' -f3); do
        echo "${*:+$* }$name"
        commands_under "$@" "$name"
    done
}

# offers WORD...: what is offered for the last word after `tsdlc`.
offers() {
    COMP_WORDS=(tsdlc "$@")
    COMP_CWORD=$#
    _tsdlc || fail "completion failed" # which turns errexit off, as in an interactive shell
    echo "${COMPREPLY[*]}"
}

test_the_page_holds_every_word_of_every_help() {
    local command variable
    need groff
    install_here 'my tools'
    groff -man -ww -Tascii -P-cbou "$PREFIX/share/man/man1/tsdlc.1" 2>warnings | tr -d ' \n' >page
    expect_equal "$(cat warnings)" ''
    commands_under >commands
    expect_text commands 'access diff'
    while read -ra command; do
        expect_text page "$("$TOOL" "${command[@]}" --help | grep -vx commands: | tr -d ' \n')"
    done <commands
    grep -ohP '"\KTSDLC_[A-Z_]+(?=")' "$SRCDIR"/runtime/posix/*.c >variables
    while read -r variable; do expect_text page "$variable"; done <variables
}

test_completion_offers_every_command_and_option() {
    local command option
    install_here 'my tools'
    # shellcheck source=packaging/completion/tsdlc
    . "$PREFIX/share/bash-completion/completions/tsdlc"
    commands_under >commands
    expect_equal "$(offers '')" "$(grep -v ' ' commands | xargs)"
    expect_equal "$(offers access d)" diff
    expect_equal "$(offers --v)" --version
    expect_equal "$(offers gen app.tsdl --f)" --freestanding
    expect_equal "$(offers gen -o '')" ''
    expect_equal "$(offers access diff --format j)" json
    expect_equal "$(offers access diff --format = '')" 'text json'
    expect_equal "$(offers record -o trace -- tsdl)" tsdlc
    expect_equal "$(offers record -o trace -- ls --o)" ''
    expect_equal "$(offers no-such-command --)" ''

    # Against the options that the commands' own tables hold.
    while read -ra command; do offers "${command[@]}" --; done <commands | tr ' ' '\n' >offered
    grep -rohP '\{"\K[a-z-]+(?=", [a-z]+_argument)' "$SRCDIR/tools" | sort -u >options
    expect_text options depfile
    while read -r option; do
        grep -qx -- "--$option" offered || fail "no --help lists --$option on a line of its own"
    done <options
}
