# shellcheck shell=bash

# scenario FILE FUNCTION: runs a function of one of the Python files beside this one.
scenario() {
    need python3
    python3 -B "$SRCDIR/tests/read/$1.py" "$2"
}
