# shellcheck shell=bash
# Lengths in random shared types, against a plain search of the values. SEEDS sets how many.

test_each_length_is_read_from_the_right_field() {
    need python3
    mkdir trace
    for seed in $(seq "${SEEDS:-30}"); do
        python3 "$SRCDIR/tests/frontend/scopes.py" "$seed" trace >expected
        expect_exit 0 "$TSDLC" print trace
        cmp stdout expected || fail "seed $seed"
    done
}
