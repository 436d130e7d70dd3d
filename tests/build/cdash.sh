# shellcheck shell=bash
# The XML for CDash, as an XML parser reads it.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"
need xmllint

# xpath PART EXPRESSION
xpath() {
    xmllint --xpath "$2" "$ROOT"/cdash/*/"$1.xml"
}

test_roles_go_to_their_files() {
    query '"options": ["cdashSubmit"], "callbacks": ["true"]'
    printf 123 >libl.a
    tsdlc instrument --role configure -- true
    tsdlc instrument --role build -- tsdlc instrument --role link --target l --label x --output libl.a -- true
    tsdlc instrument --role install -- true
    expect_exit 1 tsdlc instrument --test-name unit -- false
    tsdlc collect
    expect_equal "$(xpath Configure 'count(/Site/Configure/Commands/Configure/NamedMeasurement)')" 4
    expect_equal "$(xpath Build 'concat(//Target/@name, " ", //Target/@type, " ", //Target/Labels/Label, " ",
        //Target/Commands/Link/Outputs/Output[@name = "libl.a"]/@size)')" 'l STATIC_LIBRARY x 3'
    expect_equal "$(xpath Build 'concat(count(/Site/Build/Commands/*), name(/Site/Build/Commands/*))')" 1Install
    expect_equal "$(xpath Test 'concat(//Test/Name, " ", //Test/@Status, " ",
        count(//Results/NamedMeasurement[contains(@name, "Host") or contains(@name, "Load")]))')" 'unit failed 4'
}

# command_sent [VARIABLE=VALUE...]
command_sent() {
    rm -rf "$ROOT/cdash"
    env "$@" tsdlc instrument -- true secret
    env "$@" tsdlc instrument --test-name t -- true secret
    env "$@" tsdlc collect >index
    if [[ -e $ROOT/cdash ]]; then
        echo "$(xpath Build 'string(//Custom/@command)'), $(xpath Test 'string(//FullCommandLine)')"
    fi
}

test_arguments_are_sent_only_when_verbose() {
    expect_equal "$(command_sent CTEST_USE_INSTRUMENTATION=0 CTEST_USE_VERBOSE_INSTRUMENTATION=1)" ''
    expect_equal "$(command_sent CTEST_USE_INSTRUMENTATION=True)" 'true (truncated), true (truncated)'
    expect_equal "$(xpath Build 'count(//Custom/NamedMeasurement)')" 4
    expect_equal "$(command_sent CTEST_USE_INSTRUMENTATION=1 CTEST_USE_VERBOSE_INSTRUMENTATION=ON)" \
        'true secret, true secret'
    query '"options": ["cdashVerbose"]'
    expect_equal "$(command_sent)" 'true secret, true secret'
}

test_odd_text_stays_text() {
    query '"options": ["cdashVerbose", "captureOutput"]'
    local odd=$'<a b="&amp;">]]>\'\t\r\né'
    tsdlc instrument --role link --target "$odd" --label "$odd" --output "$odd" -- printf '\001\0\377\357\277\277'
    tsdlc instrument --test-name "$odd" -- true
    tsdlc collect
    expect_equal "$(xpath Build 'concat(//Target/@name, //Label, //Output/@name)')" "$odd$odd$odd"
    expect_equal "$(xpath Build 'string(//Link/@stdout)')" '����'
    expect_equal "$(xpath Test 'string(//Test/Name)')" "$odd"
}

test_failed_callback_leaves_no_files_to_send_twice() {
    query '"options": ["cdashSubmit"], "callbacks": ["false"]'
    tsdlc instrument -- true
    expect_exit 1 tsdlc collect
    expect_equal "$(find "$ROOT/cdash" -mindepth 1)" ''
}
