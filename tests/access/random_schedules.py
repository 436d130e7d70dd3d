"""Checks `diff` against trying every pair, on random programs under two random schedules."""
import itertools
import json
import random
import subprocess
import sys

from hermit import call, channel, contents, slot, write


def random_access(width):
    start = random.randrange(width)
    span = random.choice([None] + [(start, start + random.choice([0, 1, 2, 9]))] * width)
    return random.choice([
        contents(random.randrange(2), random.choice(["read", "write"]), span),
        contents(2, random.choice(["read"] * 30 + ["write"])),
        slot(random.randrange(3), 1, random.choice(["use"] * 9 + ["close"])),
        channel(7, "write", pair=random.choice([None, 7]))])


def resource(access):
    return json.dumps([access["resource"], access.get("inode"), access.get("slot")])


def conflict(x, y):
    [a], [b] = x["accesses"], y["accesses"]
    ranges = a.get("range"), b.get("range")
    return (x["tid"] != y["tid"] and resource(a) == resource(b)
            and not (a["op"] == b["op"] and a["op"] in ("read", "use"))
            and (None in ranges or all(p["start"] < q["end"] for p, q in (ranges, ranges[::-1]))))


def reschedule(calls):
    """Holds one thread up for a while."""
    tid, start = random.choice(calls)[0]["tid"], random.randrange(len(calls))
    end = start + random.choice([2, 5, 20, 500])
    return calls[:start] + sorted(calls[start:end], key=lambda each: each[0]["tid"] == tid) + calls[end:]


found = 0
for seed in range(150):
    random.seed(seed)
    width = random.choice([5, 3000])
    calls = [call(random.randrange(3, 6), "read", random_access(width)) for _ in range(random.choice([8, 300, 700]))]
    a, b = write("a", calls), {(r["tid"], r["nth"]): r for r in write("b", reschedule(calls))}
    swapped = {frozenset([(x["tid"], x["nth"]), (y["tid"], y["nth"])]): resource(x["accesses"][0])
               for x, y in itertools.combinations(a, 2)
               if b[x["tid"], x["nth"]]["pre"] > b[y["tid"], y["nth"]]["pre"] and conflict(x, y)}
    done = subprocess.run([sys.argv[1], "access", "diff", "--format=json", "--top=0", "a", "b"],
                          capture_output=True)
    assert done.returncode in (0, 1) and not done.stderr, (seed, done.stderr)
    listed = [frozenset((pair[side]["a"]["tid"], pair[side]["a"]["nth"]) for side in "xy")
              for pair in json.loads(done.stdout)["pairs"]]
    assert all(pair in swapped for pair in listed), f"seed {seed}: a pair that did not swap"
    assert {swapped[pair] for pair in listed} == set(swapped.values()), f"seed {seed}: a resource is missed"
    found += len(listed)
assert found > 100, found
