# shellcheck shell=bash

test_every_command_has_help_and_refuses_an_unknown_option() {
    local command
    expect_exit 0 "$TSDLC" --help
    for command in $("$TSDLC" --help | awk 'listing { print $1 } /^commands:/ { listing = 1 }'); do
        expect_exit 0 "$TSDLC" "$command" --help
        expect_text stdout "usage: tsdlc $command"
        expect_exit 2 "$TSDLC" "$command" --no-such-option
        expect_text stderr "--no-such-option"
    done
}

test_a_missing_or_unknown_command_is_a_usage_error() {
    expect_exit 2 "$TSDLC"
    expect_exit 2 "$TSDLC" frobnicate
    expect_text stderr "there is no command 'frobnicate'"
}
