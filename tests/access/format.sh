# shellcheck shell=bash
# Reading and writing Hermit's JSON Lines.

# shellcheck source=tests/access/common
. "$SRCDIR/tests/access/common"

HEADER='{"kind":"header","format":"hermit-access-trace","version":2,"from":0}'
CALL='{"kind":"syscall","pre":0,"post":1,"tid":3,"pid":3,"nth":1,"sysno":"read","args":[0,0,0,0,0,0],"result":0}'
END='{"kind":"end","events":2,"records":1}'

every_record() {
    python3 "$SRCDIR/tests/access/every_record.py" >every.jsonl
}

# expect_refusal MESSAGE LINE...
expect_refusal() {
    printf '%s\n' "${@:2}" >in.jsonl
    expect_exit 1 "$TSDLC" access check in.jsonl
    expect_text stderr "in.jsonl:$1"
}

# with MEMBERS: the call, with more in it.
with() {
    echo "${CALL%\}},$1}"
}

test_round_trips_keep_every_byte() {
    every_record
    expect_whole every.jsonl
    "$TSDLC" access export every.jsonl | cmp - every.jsonl
    "$TSDLC" access export --format ctf -o stored - <every.jsonl
    expect_whole stored
    "$TSDLC" access export stored -o again.jsonl
    cmp again.jsonl every.jsonl
}

test_any_key_order_spacing_and_unknown_keys() {
    every_record
    python3 -c 'import json, sys
def turn(pairs):
    extra = [("later", [{"a": 1.5}])] if len(pairs) > 1 else []
    return dict(reversed([p for p in pairs if p[1] is not None] + extra))
for line in sys.stdin:
    print(json.dumps(json.loads(line, object_pairs_hook=turn)).replace("00ff7a", "00FF7A"))' <every.jsonl >turned.jsonl
    "$TSDLC" access export turned.jsonl | cmp - every.jsonl
}

test_files_as_people_save_them() {
    every_record
    { printf '\xef\xbb\xbf' && sed 's/$/\r\n\r\n/' every.jsonl | head -c -5; } >saved.jsonl
    "$TSDLC" access export saved.jsonl | cmp - every.jsonl
    iconv -t UTF-16 every.jsonl >wide.jsonl
    expect_exit 1 "$TSDLC" access check wide.jsonl
    expect_text stderr 'wide.jsonl:1: error: the line is not UTF-8'
}

test_the_order_of_records() {
    expect_refusal '2: error: missing header' '' "$CALL"
    expect_refusal '3: error: misplaced header' "$HEADER" "$CALL" "$HEADER"
    expect_refusal '4: error: misplaced record' "$HEADER" "$CALL" "$END" "$END"
    expect_refusal '3: error: not JSON' "$HEADER" "$END" 'nonsense'
    expect_refusal '1: error: unsupported format "hermit-access-trace" version 1' "${HEADER/:2/:1}"
    expect_refusal '1: error: unsupported format "other-access-trace"' "${HEADER/hermit/other}"
    expect_refusal '1: error: unsupported: a later release' "${HEADER%\}},\"tsdlc\":{\"version\":2}}"
    expect_refusal '3: error: empty trace' '' ''
}

test_bad_lines_are_named() {
    local cause line
    while IFS='|' read -r cause line; do
        expect_refusal "3: error: $cause" "$HEADER" '' "$line"
    done <<EOF
the line holds only blanks|$(printf ' \t')
the line is not UTF-8|$(with '"a":"'$'\xed\xa0\x80''"')
not JSON|$(with '"a":"\ud800"')
not JSON at column|${CALL%\}},}
text follows the record|$CALL 1
the line ends inside a record|${CALL%\}}
the record must be an object, not an array|[]
'kind' is "other", which is none of: header,|{"kind":"other"}
'nth' is missing|${CALL/\"nth\":1,/}
'nth' is given twice|$(with '"nth":1')
'tid' must be a number, not a string|${CALL/\"tid\":3/\"tid\":\"3\"}
'pre' must be a whole number from 0 to 18446744073709551615, not 1.0|${CALL/\"pre\":0/\"pre\":1.0}
'pre' must be a whole number|${CALL/\"pre\":0/\"pre\":18446744073709551616}
'pre' must be a whole number|${CALL/\"pre\":0/\"pre\":-1}
'tid' must be a whole number from -2147483648 to 2147483647|${CALL/\"tid\":3/\"tid\":2147483648}
'result' must be a whole number|${CALL/\"result\":0/\"result\":9223372036854775808}
'args' must have exactly 6 numbers, not 5|${CALL/0,0,/0,}
'sysno' holds a NUL|${CALL/read/\\u0000}
'accesses' must be an array, not null|$(with '"accesses":null')
'out_bytes' has an odd number|$(with '"out_bytes":"abc"')
'out_bytes' must hold only hex digits|$(with '"out_bytes":"+f"')
'returned.truncated' must be a boolean|$(with '"returned":{"len":1,"digest":1,"truncated":0}')
'accesses.op' is "seek", which resource "file_contents"|$(with '"accesses":[{"resource":"file_contents","inode":1,"op":"seek"}]')
'accesses.op' must be written as a string|$(with '"accesses":[{"resource":"file_contents","inode":1,"op":{"read":null}}]')
'accesses.op' must be written as an object|$(with '"accesses":[{"resource":"lifetime","target":{"thread":1},"op":"signal"}]')
'accesses.target' must have exactly one key, not 2|$(with '"accesses":[{"resource":"lifetime","target":{"thread":1,"process":1},"op":"exit"}]')
'accesses' has the resource "entry"|$(with '"accesses":[{"resource":"entry","path":"/","op":"read"}]')
EOF
}

test_limits_are_refused_at_once() {
    expect_refusal '2: error: the JSON is nested more than 1000' "$HEADER" "$(with "\"a\":$(printf '[%.0s' {1..5000})")"
    expect_exit 1 "$TSDLC" access check /dev/zero
    expect_text stderr ':1: error: the line is longer than 16 MiB'
}

test_broken_promises_are_warnings() {
    local warning line
    while IFS='|' read -r warning line; do
        printf '%s\n' "$HEADER" "$line" "$END" >in.jsonl
        expect_exit 0 "$TSDLC" access check in.jsonl
        expect_text stderr "in.jsonl:2: warning: $warning"
        expect_exit 1 "$TSDLC" access check --strict in.jsonl
    done <<EOF
'post' (0) is not after 'pre' (0)|${CALL/\"post\":1/\"post\":0}
'post' and 'result' must be null together|${CALL/\"post\":1/\"post\":null}
an event here is past the 2 events|${CALL/\"post\":1/\"post\":2}
'nth' is 2, but thread 3's next call is number 1|${CALL/\"nth\":1/\"nth\":2}
'truncated' disagrees|$(with '"returned":{"len":65536,"digest":1,"truncated":true}')
'out_bytes' holds 257 bytes|$(with "\"out_bytes\":\"$(printf %0514d 0)\"")
the edge does not run forward|{"kind":"edge","edge":"create","from":{"tid":3,"event":1},"to":{"tid":4,"event":1},"object":{"thread":4}}
EOF
    printf '%s\n' "${HEADER/:0/:2}" "$CALL" "${END/:1/:5}" >in.jsonl
    expect_exit 0 "$TSDLC" access check in.jsonl
    expect_text stderr "in.jsonl:2: warning: event 1 is before the header's 'from' (2)"
    expect_text stderr 'in.jsonl:3: warning: the end counts 5 records, but there are 1'
}

test_a_cut_trace_is_never_whole() {
    printf '%s\n' "$HEADER" "$CALL" >cut.jsonl
    expect_exit 0 "$TSDLC" access export --format ctf -o stored cut.jsonl
    expect_text stderr 'incomplete trace'
    local trace
    for trace in cut.jsonl stored; do
        expect_exit 0 "$TSDLC" access check $trace
        expect_text stdout INCOMPLETE
        expect_exit 1 "$TSDLC" access check --strict $trace
        expect_exit 1 "$TSDLC" access diff $trace $trace
        expect_text stdout 'Trace B is INCOMPLETE'
    done
    printf %s "${CALL:0:50}" >>cut.jsonl
    echo kept >out.jsonl
    expect_exit 1 "$TSDLC" access export cut.jsonl -o out.jsonl
    expect_text stderr 'cut.jsonl:3: error: the last line is half written'
    expect_equal "$(cat out.jsonl)" kept
}

test_an_export_that_is_interrupted_leaves_nothing() {
    local signal status
    mkdir out
    mkfifo input
    for signal in INT TERM HUP; do
        env --default-signal "$TSDLC" access export input -o out/copy.jsonl &
        exec 3>input
        echo "$HEADER" >&3
        await compgen -G 'out/.tsdlc-*'
        kill -s "$signal" $!
        status=0
        wait $! || status=$?
        exec 3>&-
        expect_equal "$status $(ls -A out)" "$((128 + $(kill -l "$signal"))) "
    done
}

test_windows_and_caps() {
    every_record
    "$TSDLC" access export --from 5 every.jsonl >window.jsonl
    expect_whole window.jsonl
    expect_equal "$(query window.jsonl '.[0].from, .[1].pre, .[-1].events')" $'5\n4\n60'
    local size
    size=$(head -n 3 every.jsonl | wc -c)
    "$TSDLC" access export --max-bytes "$size" every.jsonl | cmp - <(head -n 3 every.jsonl)
    "$TSDLC" access export --max-bytes $((size - 1)) every.jsonl | cmp - <(head -n 2 every.jsonl)
    "$TSDLC" access export --max-records 3 every.jsonl | cmp - <(head -n 4 every.jsonl)
    # The end is not itself checked.
    "$TSDLC" access export --max-bytes "$(head -n -1 every.jsonl | wc -c)" every.jsonl | cmp - every.jsonl
}

test_damaged_traces_never_crash() {
    every_record
    "$TSDLC" access export --format ctf -o stored every.jsonl
    python3 - "$TSDLC" <<'EOF'
import random, shutil, subprocess, sys
random.seed(1)
shutil.copytree("stored", "damaged")
for source, target, trace, alphabet in (("stored/stream", "damaged/stream", "damaged", range(256)),
                                        ("every.jsonl", "damaged.jsonl", "damaged.jsonl", b'0123456789"')):
    for _ in range(60):
        data = bytearray(open(source, "rb").read())
        places = [i for i, byte in enumerate(data) if byte in alphabet]
        for place in random.sample(places, 2):
            data[place] = random.choice(alphabet)
        open(target, "wb").write(data)
        for command in (["export", trace], ["diff", "stored", trace]):
            done = subprocess.run([sys.argv[1], "access", *command], capture_output=True)
            assert done.returncode in (0, 1), done.stderr
            done.stdout.decode()
EOF
}
