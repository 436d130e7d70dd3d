# shellcheck shell=sh
# Two processes write to one pipe, and its reader counts on their order.
{
    sh -c 'sleep "$FIRST_DELAY"; echo heading' write-heading &
    sh -c 'sleep "$SECOND_DELAY"; echo body' write-body &
    wait
} | cat >page
[ "$(head -n 1 page)" = heading ]
