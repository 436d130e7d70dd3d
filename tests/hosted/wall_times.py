"""wall_times.py COUNT SLACK_NS: see expect_wall_times in lib.sh."""
import re
import sys

count, slack = map(int, sys.argv[1:])
found = re.findall(r"^\[(\d+)\.(\d{9})\].*wall_ns = (\d+)", sys.stdin.read(), re.M)
events = sorted((int(wall), int(seconds + ns)) for seconds, ns, wall in found)
assert len(events) >= count, f"only {len(events)} events"
for (before, time), (after, _) in zip(events, events[1:]):
    assert before - slack <= time <= after + slack, f"{time} is not in {before}..{after}"
