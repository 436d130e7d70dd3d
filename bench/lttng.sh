# shellcheck shell=bash
# A private LTTng session daemon, for benchmarks and tests. It lives in a folder of its own, does no
# kernel tracing, and runs unprivileged, because root's daemon uses system-wide sockets.
#
#     lttng_start; cleanup() { lttng_stop; }
#     lttng_record trace 'app:*' ./app 1000
#
# Under root, commands run as nobody: they must be able to read their own files.

# lttng_run COMMAND...: runs it where it finds our daemon.
lttng_run() {
    "${LTTNG_AS_USER[@]}" "$@"
}

# The client prefers a system-wide daemon if the user is in its group, so it is given none.
lttng_control() {
    lttng_run lttng --no-sessiond --group=tsdlc-no-group "$@" >"$LTTNG_FOLDER/log" 2>&1 || {
        cat "$LTTNG_FOLDER/log" >&2
        return 1
    }
}

lttng_start() {
    local tries
    LTTNG_FOLDER=$(mktemp -d)
    LTTNG_AS_USER=(env "LTTNG_HOME=$LTTNG_FOLDER" LTTNG_UST_ALLOW_BLOCKING=1
        LTTNG_UST_REGISTER_TIMEOUT=-1)
    if ((EUID == 0)); then
        chown nobody "$LTTNG_FOLDER"
        chmod a+rx .
        LTTNG_AS_USER+=(setpriv --reuid=nobody "--regid=$(id -g nobody)" --clear-groups)
    fi
    "${LTTNG_AS_USER[@]}" lttng-sessiond --no-kernel </dev/null >"$LTTNG_FOLDER/daemon.log" 2>&1 &
    LTTNG_DAEMON=$!
    for ((tries = 0; tries < 200; tries++)); do
        lttng_control list 2>/dev/null && return
        sleep 0.05
    done
    echo "lttng-sessiond did not start: $(cat "$LTTNG_FOLDER/daemon.log")" >&2
    lttng_stop
    return 1
}

# Does nothing if no daemon was started.
lttng_stop() {
    [[ -n ${LTTNG_DAEMON:-} ]] || return 0
    kill "$LTTNG_DAEMON" 2>/dev/null || true
    wait "$LTTNG_DAEMON" || true
    rm -rf "$LTTNG_FOLDER"
    LTTNG_DAEMON=
}

# lttng_record DIR EVENTS COMMAND...: traces the events that match the glob into the new folder DIR,
# through a channel that blocks and so loses nothing. The command's output and status are ours.
# LTTNG_CONTEXTS may name context fields to add, such as "vtid procname".
lttng_record() {
    local output=$1 events=$2 context status=0
    shift 2
    lttng_control create private --output="$LTTNG_FOLDER/trace" || return
    lttng_control enable-channel --userspace --blocking-timeout=inf --subbuf-size=1M \
        --num-subbuf=8 blocking || return
    for context in ${LTTNG_CONTEXTS:-}; do
        lttng_control add-context --userspace --channel=blocking --type="$context" || return
    done
    lttng_control enable-event --userspace --channel=blocking "$events" || return
    lttng_control start || return
    lttng_run "$@" || status=$?
    lttng_control destroy || return
    mv "$LTTNG_FOLDER/trace" "$output" || return
    return "$status"
}
