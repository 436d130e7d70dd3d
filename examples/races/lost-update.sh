# shellcheck shell=sh
# Two processes each add to a counter. If one reads it while the other is between its own read and
# write, an update is lost.
echo 0 >counter
sh -c 'read -r n <counter; sleep "$FIRST_DELAY"; echo $((n + 1)) >counter' add-one &
sh -c 'sleep 0.2; sleep "$SECOND_DELAY"; read -r n <counter; echo $((n + 10)) >counter' add-ten &
wait
[ "$(cat counter)" = 11 ]
