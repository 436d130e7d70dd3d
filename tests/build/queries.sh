# shellcheck shell=bash disable=SC2016
# Queries, and the hooks and callbacks that they ask for.
# shellcheck source=tests/build/common.sh
. "$SRCDIR/tests/build/common.sh"

# A callback that logs the hook and the roles of each index.
log_indexes() {
    script log-index <<'END'
cd "$(jq -r .dataDir "$1")" && echo $(jq -r .hook "$1") $(jq -r '.snippets[] | split("-")[0]' "$1") >>"$OLDPWD/log"
END
    query "\"callbacks\": [\"./log-index\"]${1:+, $1}"
}

test_all_levels_are_merged_in_order() {
    query '"callbacks": ["echo project"], "options": ["trace"]'
    query '"callbacks": ["echo generated"], "hooks": ["postBuild"]' "$ROOT/query/generated/query-0.json"
    query '"callbacks": ["echo user"], "options": ["captureOutput"]' user-config/instrumentation/v1/query/u.json
    echo 'not a query' >"$ROOT/query/notes.txt"
    expect_exit 0 tsdlc instrument --role build -- tsdlc instrument -- true
    expect_equal "$(cut -d' ' -f1 stdout | xargs)" 'project generated user'
    expect_equal "$(jq -c '[.[].args.stdout | values]' "$DATA"/trace/*)" '[""]'
}

test_user_level_is_found_as_cmake_finds_it() {
    query '"callbacks": ["echo xdg"]' xdg/cmake/instrumentation/v1/query/q.json
    query '"callbacks": ["echo home"]' home/.config/cmake/instrumentation/v1/query/q.json
    export HOME=$PWD/home XDG_CONFIG_HOME=$PWD/xdg
    [[ $(tsdlc collect) == /* ]]
    unset CMAKE_CONFIG_DIR
    [[ $(tsdlc collect) == xdg\ * ]]
    unset XDG_CONFIG_HOME
    [[ $(tsdlc collect) == home\ * ]]
}

test_unknown_version_is_skipped() {
    mkdir -p "$ROOT/query"
    local version
    for version in 2 '{"major": 2}' '{"major": 1, "minor": 9}'; do
        echo "{\"version\": $version, \"callbacks\": [\"false\"], \"future\": 1}" >"$ROOT/query/q.json"
        expect_exit 0 tsdlc collect
        expect_equal "$(<stderr)" ''
    done
    for version in '{"major": 1}' '{"major": 1, "minor": 0}' '{"major": 1, "minor": 1}'; do
        echo "{\"version\": $version, \"callbacks\": [\"false\"]}" >"$ROOT/query/q.json"
        expect_exit 1 tsdlc collect
    done
}

test_query_as_an_editor_saves_it() {
    mkdir -p "$ROOT/query"
    printf '\xef\xbb\xbf\r\n{\r\n\t"version": 1,\r\n\r\n\t"options": ["captureOutput"]\r\n}' >"$ROOT/query/q.json"
    expect_equal "$(record .stdout -- echo hi)" '"hi\n"'
}

test_bad_query_names_its_file_and_key() {
    query '"hooks": ["postBuild"], "callbacks": ["true"]'
    local text message runs=0
    while IFS='|' read -r text message; do
        echo "$text" >"$ROOT/query/bad.json"
        expect_exit 0 tsdlc instrument --role build -- true
        expect_text stderr "$ROOT/query/bad.json$message"
        expect_exit 1 tsdlc collect
        expect_text stderr "$ROOT/query/bad.json$message"
        expect_equal "$(count_files "$DATA")" $((++runs))
    done <<'END'
{}|: key "version" must be
[]|: key "version" must be
{"version": "1"}|: key "version" must be
{"version": 1, "hook": []}|: key "hook" is not one of
{"version": 1, "hooks": ["postbuild"]}|: key "hooks": "postbuild" is not one of manual, postGenerate
{"version": 1, "options": ["fast"]}|: key "options": "fast" is not one of
{"version": 1, "options": "trace"}|: key "options" must be an array of strings
{"version": 1, "callbacks": [1]}|: key "callbacks" must be an array of strings
{"version": 1, "hooks": [], "hooks": []}|:1:35: not JSON in UTF-8: duplicate object key
{"version": 1,}|:1:15: not JSON
END
    rm "$ROOT/query/bad.json"
    mkfifo "$ROOT/query/pipe.json"
    expect_exit 1 tsdlc collect
    expect_text stderr 'pipe.json is not a regular file'
}

test_each_role_fires_its_hooks() {
    log_indexes '"hooks": ["postGenerate", "preBuild", "postBuild", "preCMakeBuild", "postCMakeBuild",
        "postCMakeInstall", "postCTest"]'
    tsdlc instrument --role configure -- true
    tsdlc instrument --role generate -- true
    expect_exit 2 tsdlc instrument --role build -- tsdlc instrument --role link -- sh -c 'exit 2'
    tsdlc instrument --role cmakeBuild -- tsdlc instrument --role build -- true
    tsdlc instrument --role cmakeInstall -- tsdlc instrument --role install -- true
    tsdlc instrument --role ctest -- tsdlc instrument --role test -- true
    diff - log <<END
postGenerate configure generate
preBuild
postBuild build link
preCMakeBuild
postCMakeBuild build cmakeBuild
postCMakeInstall cmakeInstall install
postCTest ctest test
END
}

test_collect_fires_a_hook_by_name() {
    local hook hooks=(postGenerate preBuild postBuild preCMakeBuild postCMakeBuild postCMakeInstall
        postCMakeWorkflow postCTest)
    log_indexes
    tsdlc instrument --role build -- true
    test ! -e log
    tsdlc collect --hook postBuild
    for hook in "${hooks[@]}"; do
        log_indexes "\"hooks\": [\"$hook\"]"
        tsdlc collect --hook "$hook"
    done
    expect_exit 0 tsdlc collect --hook preBuild
    expect_text stderr 'Not indexing'
    tsdlc collect
    expect_equal "$(xargs <log)" "postBuild build ${hooks[*]} manual"
    expect_exit 2 tsdlc collect --hook later
}

test_hook_touches_neither_status_nor_input_of_the_build() {
    query '"hooks": ["preBuild", "postBuild"], "callbacks": ["sh -c \"cat >/dev/null; exit 3\""]'
    expect_exit 0 tsdlc instrument --role build -- cat <<<'for the build'
    expect_equal "$(<stdout)" 'for the build'
    expect_text stderr 'exited with status 3'
    expect_equal "$(count_files "$DATA")" 1
}

test_callback_is_split_into_words_without_a_shell() {
    local tree=$'o "d\' $(d);\n\xff'
    mkdir -p "$tree/$ROOT/query"
    cat >"$tree/$ROOT/query/q.json" <<'END'
{"version": 1, "callbacks": ["printf [%s] a\\ b 'c\\d' \"e 'f\" '' $HOME; >x"]}
END
    expect_exit 0 tsdlc collect --dir "$tree"
    [[ $(<stdout) == "[a b][c\\d][e 'f][][\$HOME;][>x][$PWD/$tree/$DATA/index/index-"*.json] ]] || fail "$(<stdout)"
}
