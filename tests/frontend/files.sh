# shellcheck shell=bash
# The forms in which metadata arrives: as editors save it, in packets, and not at all.
# shellcheck source=tests/frontend/lib.sh
. "$SRCDIR/tests/frontend/lib.sh"

# number le|be VALUE: four bytes.
number() {
    local shift shifts=(0 8 16 24)
    [[ $1 == le ]] || shifts=(24 16 8 0)
    for shift in "${shifts[@]}"; do
        printf '%b' "\\x$(printf %02x $(($2 >> shift & 255)))"
    done
}

# packet le|be TEXT [TAIL]: TAIL is the three schemes and the version, as escapes.
packet() {
    local content=$((37 + ${#2}))
    number "$1" 0x75d11d57
    printf '%s' "${UUID:-0123456789abcdef}"
    number "$1" 0
    number "$1" $((content * 8))
    number "$1" $((content * 8 + 24))
    printf '%b%s\0\0\0' "${3:-\\0\\0\\0\\01\\010}" "$2"
}

# refuses FILE TEXT
refuses() {
    expect_exit 1 ./load metadata model "$1"
    expect_text stderr "$2"
}

test_line_ends_spacing_and_comments_leave_no_mark() {
    build_load
    clean=$SRCDIR/tests/frontend/models/events-alone.tsdl
    ./load schema text "$clean" >expected
    sed 's/$/\r/' "$clean" >crlf
    sed 's|$| // note|' "$clean" | tr '\n' '\r' >cr
    { printf '\xef\xbb\xbf' && cat "$clean"; } >bom
    { echo '/* CTF 1.8 */' && sed 's/; /;\n\n\t/g' "$clean"; } >spaced
    printf '%s' "$(cat "$clean")" >unended
    sed 's/ = /\xc2\xa0= /g; s/^/\xef\xbb\xbf/' "$clean" >pasted
    for form in crlf cr bom spaced unended pasted; do
        ./load schema text "$form" | cmp - expected
    done
    ./load schema text <(cat "$clean") | cmp - expected
}

test_places_do_not_depend_on_line_ends() {
    build_load
    for end in '\n' '\r\n' '\r'; do
        printf '%b' "\xef\xbb\xbfevent {$end$end\t/* \xc3\xa9 */ name = ;$end};" >schema
        expect_exit 1 ./load schema model schema
        expect_equal "$(cut -d' ' -f1 stderr | head -n 1)" schema:3:17:
        expect_equal "$(tail -n 2 stderr)" $'\t/* é */ name = ;\n\t               ^'
    done
}

test_packets_join_in_both_byte_orders() {
    build_load
    for order in le be; do
        { packet $order 'trace { major = 1; minor = 8; byte_or' && packet $order '' &&
            packet $order "der = $order; }; event { name = split; };"; } >metadata
        expect_exit 0 ./load metadata model metadata
        expect_equal "$(cat stdout stderr)" "trace $order"$'\nstream 0\nevent 0 "split"'
    done
}

test_a_checksum_scheme_gets_one_note() {
    build_load
    { packet le 'trace { major = 1; minor = 8;' '\0\0\01\01\010' &&
        packet le 'byte_order = le; };' '\0\0\01\01\010'; } >metadata
    expect_exit 0 ./load metadata model metadata
    expect_equal "$(grep -c 'note: .* not verified' stderr)" 1
}

test_bad_packets_are_refused_by_name() {
    build_load
    text='trace { major = 1; minor = 8; byte_order = le; };'
    refuses <(packet le "$text" '\02\0\0\01\010') 'compression_scheme 2 (gzip)'
    refuses <(packet le "$text" '\0\01\0\01\010') 'encryption_scheme 1 (AES)'
    refuses <(packet le "$text" '\0\0\0\01\07') 'but has 1.7 [metadata-packet]'
    refuses <(packet le "$text" '\0\0\0\02\0') 'this is CTF 2 metadata'
    refuses <(packet be "$text") 'its metadata packets are big-endian'
    refuses <(packet le "$text" && packet be '') 'at byte 89 lacks the magic number'
    refuses <(packet le "$text" && UUID=fedcba9876543210 packet le '') 'another UUID'
    packet le "$text" >whole
    refuses <(head -c 20 whole) 'cut short in its header'
    refuses <(head -c 50 whole) 'cut short in its text'
    refuses <(head -c 28 whole && number le 0 && tail -c +33 whole) 'impossible sizes'
}

test_what_is_not_text_is_named() {
    build_load
    refuses missing 'missing: error: cannot be read: No such file or directory [file]'
    refuses . 'Is a directory'
    refuses <(printf '\xff\xfe/\0*\0') 'UTF-16'
    refuses <(printf '/* CTF 1.8 */\n\0') ':2:1: error: TSDL is text, but this holds a NUL'
    refuses <(printf '/* CTF 1.80 */') 'version comment'
}

test_messages_stay_small() {
    build_load
    { printf 'struct s {' && seq -f 'type%.0f x;' 100000 | tr -d '\n' && printf '\033};'; } >schema
    expect_exit 1 ./load schema model schema
    expect_no_text stderr $'\033'
    tr -d '\033' <schema >many
    expect_exit 1 ./load schema model many
    expect_equal "$(grep -c ': error: ' stderr)" 50
    expect_text stderr 'many: note: further errors are not shown'
    (($(wc -L <stderr) < 200))
}
