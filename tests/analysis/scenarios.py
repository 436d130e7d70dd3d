"""The formats, --where, stats and spans on traces built byte by byte, read by Python's parsers."""
import csv
import io
import json
import math
import random
import re
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "read"))
from traces import bare, equal, header, holds, main, metadata, packet, packets, subprocess, tsdlc, write, TSDLC

csv.field_size_limit(1 << 30)
random.seed(1)
TYPES = """typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := f64;
typealias integer { size = 64; signed = true; } := i64;"""


def output(*arguments):
    return subprocess.run([TSDLC, *arguments], stdout=subprocess.PIPE, check=True).stdout.decode()


def parse(text, **options):
    return json.loads(text, parse_constant=lambda name: equal(name, "valid JSON"), **options)


def jsonl(*arguments, **options):
    return [parse(line, **options) for line in output("print", "--format=jsonl", *arguments).split("\n")[:-1]]


def table(*arguments):
    return list(csv.DictReader(io.StringIO(output("print", "--format=csv", *arguments), newline=""), strict=True))


def chrome(*arguments):
    return [e for e in parse(output("print", "--format=chrome", *arguments))["traceEvents"] if e["ph"] != "M"]


def floats():
    values = [struct.unpack("<d", random.randbytes(8))[0] for _ in range(40000)]
    values += [round(random.random() * 10 ** random.randint(-5, 17), random.randint(0, 9)) for _ in range(20000)]
    for x in [2.0 ** n for n in range(-1074, 1024)] + [float(f"1e{n}") for n in range(-323, 309)]:
        values += [x, math.nextafter(x, 0), math.nextafter(x, math.inf)]
    values = [n * 5e-324 for n in range(99)] + [-0.0] + [x for x in values if math.isfinite(x)]
    trace = bare("f64 x;", struct.pack(f"<{len(values) + 3}d", *values, math.nan, math.inf, -math.inf), types=TYPES)
    shortest = [re.sub(r"e\+?(-?)0*", r"e\1", repr(x)) for x in values]
    equal([e["fields"]["x"] for e in jsonl(trace, parse_float=str)], shortest + ["NaN", "Infinity", "-Infinity"])
    equal([row["x"] for row in table(trace)], shortest + ["NaN", "Infinity", "'-Infinity"])


def strings():
    pieces = [bytes([b]) for b in range(1, 256)] + [c.encode() for c in ["é", "€", "😀", "＝", "plain text"]] * 30
    texts = [b"".join(random.choices(pieces, k=random.randrange(6))) for _ in range(20000)]
    texts += [b"=1+1", b" @x", b"'", b"".join(random.choices(pieces, k=99999))]
    trace = bare("string s; struct { string s; } inner;", b"".join((t + b"\0") * 2 for t in texts))
    decoded = [t.decode(errors="replace") for t in texts]
    fields = [{"s": s, "inner": {"s": s}} for s in decoded]
    equal([e["fields"] for e in jsonl(trace)], fields)
    equal([e["args"] for e in chrome(trace)], fields)
    rows = table(trace)
    equal([{"s": r["s"].removeprefix("'"), "inner": parse(r["inner"])} for r in rows], fields)
    equal([r["s"] for r in rows if r["s"].lstrip(" ").startswith(tuple("=+-@\t\r＝"))], [])


def compounds():
    trace = bare("u64 _event; i64 low; enum : u8 { a, b } k; variant <k> { u8 a; u16 b[2]; } v;"
                 "integer { size = 72; } wide; struct {} many[1152921504606846976];",
                 struct.pack("<QqB2H", 2**64 - 1, -2**63, 1, 7, 8) + b"\xff" * 9, types=TYPES)
    fields = jsonl(trace)[0]["fields"]
    equal(fields.pop("many")[-1], "...")
    equal(fields, {"event": 2**64 - 1, "low": -2**63, "k": {"value": 1, "labels": ["b"]},
                   "v": {"b": [7, 8]}, "wide": "0x" + "F" * 18})
    row = table(trace)[0]
    equal([row[c] for c in ("event", "fields.event", "k", "k:label", "v")],
          ["e", str(2**64 - 1), "1", "b", '{"b":[7,8]}'])
    for where, count in [("k == 'b'", 1), ("k != 'b'", 0), ("low < event", 1), ("v.a >= 0", 0),
                         (f"event == {2**64 - 2}", 0), ("event > -1 and low < -0.5", 1)]:
        equal(len(jsonl(trace, "--where", where)), count)
    row = table(bare("".join(f"u8 f{i};" for i in range(1002)), bytes(1001) + b"\5"))[0]
    equal(parse(row["other"]), {"f1000": 0, "f1001": 5})


def elements():
    """Event i has i points, whose names vary in length."""
    data = b"".join(bytes([i, 0, 1, 2, 3, 4, 5 * i, i]) + b"".join(b"p" * j + b"\0" + bytes([10 * i + j]) for j in range(i))
                    for i in range(4))
    trace = bare("u8 i; u8 grid[2][3]; u8 n; struct { string name; u8 x; } points[n];", data)
    for text, wanted in [("grid[1][2] == 10", [2]), ("grid[0][1] == i", [1]), ("points[1].x > 0", [2, 3]),
                         ("fields.points[2].x == 32", [3]), ("points[2].name == 'pp'", [3]),
                         ("not points[0].x >= 0", [0]), ("points[4000000000].x == 0", [])]:
        equal([e["fields"]["i"] for e in jsonl(trace, "--where", text)], wanted)
    for name in ["grid[2][0]", "i[0]", "grid[0].x", "grid[0][0]x", f"points[{2**32}].x", f"points[{2**64}].x"]:
        holds(tsdlc("print", trace, "--where", f"{name} == 0", status=1).stderr, f"no event has a field '{name}'")
    for name in ["grid[", "grid[]", "grid[-1]", "grid[i]", "grid[0"]:
        holds(tsdlc("print", trace, "--where", name, status=2).stderr, ":1:5: error: an index is a whole number")


def expression(depth):
    if not depth or random.random() < 0.2:
        sides = random.sample(["n", str(random.choice([random.randrange(50), 7.5, -1]))], 2)
        return f" {random.choice(['==', '!=', '<', '<=', '>', '>='])} ".join(sides)
    return random.choice(["not {}", "({})", "{} and {}", "{} or {}"]).format(expression(depth - 1), expression(depth - 1))


def where():
    trace = write("t", metadata(), s=packets(5))
    for text in (expression(4) for _ in range(100)):
        equal([e["fields"]["n"] for e in jsonl(trace, "--where", text)], [n for n in range(50) if eval(text)])
    equal(len(jsonl(trace, "--where", "s ~ '[w-y]' and event == 'tick'", "--where", "time_ns < 1020")), 2)
    for glob, count in [("x*", 50), ("x", 50), ("*x", 50), ("y*", 0), ("xx*", 0), ("x?", 0), ("", 0)]:
        equal(len(jsonl(trace, "--where", f"s ~ '{glob}'")), count)
    for text, status, message in [("n == 1 and", 2, ":1:11: error: expected a field"),
                                  ("n == 1 or id == 0", 1, ":1:11: error: no event has a field 'id'"),
                                  ("s == x", 1, "text needs quotes"), ("s == 1", 1, "'s' is text"),
                                  ("s == 'x", 2, "no closing quote"), (f"n == {2**64}", 2, "64 bits"),
                                  ("(" * 9999, 2, "100 deep"), ("", 2, ":1:1: error")]:
        holds(tsdlc("print", trace, "--where", text, status=status).stderr, message)


NAMES = ["a_begin", "a_end", "b_entry", "b_exit", "q_begin", "q_end"]


def span_trace(**threads):
    """Each thread is packets, each a list of (time, name, key). An event is lost between packets."""
    events = "".join(f'event {{ name = {name}; id = {i}; fields := struct {{ u32 {"k" if i > 3 else "n"}; }}; }};'
                     for i, name in enumerate(NAMES))
    return write("t", metadata(events=events, context="u32 tid;"), **{
        stream: [packet(b"".join(header(t, NAMES.index(name), True) + struct.pack("<I", key) for t, name, key in part),
                        part[0][0], part[-1][0], i, i, tid, context=struct.pack("<I", tid))
                 for i, part in enumerate(parts)] for tid, (stream, parts) in enumerate(threads.items(), 1)})


def spans(*arguments):
    return {kind["name"]: kind for kind in parse(output("spans", "--format=json", *arguments))["spans"]}


def nesting():
    trace = span_trace(one=[[(100, "a_begin", 1), (110, "q_begin", 9), (120, "b_entry", 2), (125, "b_entry", 3),
                             (130, "b_exit", 3), (150, "b_exit", 2), (200, "a_end", 500), (210, "a_begin", 4)]],
                       two=[[(105, "b_exit", 0), (300, "q_end", 9)]])
    kinds = spans(trace, "--key=k", "--top=5")
    slow = kinds["a"]["slowest"][0]
    equal([slow[k] for k in ("duration_ns", "own_ns", "children_ns", "tid", "fields", "end_fields", "inside")],
          [100, 70, 30, 1, {"n": 1}, {"n": 500}, [{"name": "b", "count": 2, "own_ns": 30}]])
    equal([(s["fields"], s["duration_ns"]) for s in kinds["a"]["open"]], [({"n": 4}, 90)])
    equal([kinds["q"]["max_ns"], kinds["q"]["own_ns"], kinds["b"]["lone_ends"]], [190, 190, 1])
    equal(spans(trace, "--event=a", "--where=n == 1 and n == 500")["a"]["own_ns"], 70)
    holds(output("spans", trace), "--key FIELD", "a, still open")
    pasted = re.search("--begin .*", output("spans", trace, "--event=b", "--top=1"))[0].split()
    equal([e["time_ns"] for e in jsonl(trace, *pasted)], [120, 125, 130, 150])
    holds(tsdlc("spans", trace, "--key=x", status=1).stderr, "no span has a field 'x'")
    equal(sorted((e["ts"], e["ph"], e["name"], e["tid"], e.get("dur")) for e in chrome(trace, "--key=k")),
          [(0, "X", "a", 1, 0.1), (0.005, "i", "b", 2, None), (0.01, "b", "q", 1, None), (0.02, "X", "b", 1, 0.03),
           (0.025, "X", "b", 1, 0.005), (0.11, "B", "a", 1, None), (0.2, "e", "q", 2, None)])


def percentiles():
    durations, events, now = [int(random.lognormvariate(9, 2)) for _ in range(60000)], [], 1
    for n, duration in enumerate(durations):
        events += [(now, "a_begin", n), (now + duration, "a_end", n)]
        now += duration + 1
    trace = span_trace(one=[events], two=[[(1, "b_entry", 0), (now, "b_exit", 0)]])
    kind = spans(trace, "--top=50", "--threads=3")["a"]
    equal(kind, spans(trace, "--top=50", "--threads=1")["a"])
    equal([round(e["dur"] * 1000) for e in chrome(trace, "--threads=3") if e["name"] == "a"], durations)
    durations.sort()
    equal([s["duration_ns"] for s in kind["slowest"]], durations[:-51:-1])
    equal([kind["max_ns"], kind["total_ns"], sum(row["count"] for row in kind["histogram"])],
          [durations[-1], sum(durations), 60000])
    for percent in 50, 99:
        assert abs(kind[f"p{percent}_ns"] / durations[600 * percent - 1] - 1) <= 1 / 256


def too_many_open():
    trace = span_trace(one=[[(1, "a_begin", 0)] + [(2, "q_begin", n) for n in range(200000)] + [(9, "a_end", 0)]],
                       two=[[(10, "q_end", 0)]])
    done = tsdlc("spans", trace, "--key=k", "--format=json", status=1)
    holds(done.stderr, "more than 24 MiB")
    a, q = parse(done.stdout)["spans"]
    equal([a["max_ns"], q["given_up"] + q["open_count"]], [8, 200000])
    equal(len(chrome(trace)), 200002)


def long_fields():
    events = "".join(f"event {{ name = a_{end}; id = {i}; fields := struct {{ string key; string body; }}; }};"
                     for i, end in enumerate(["begin", "end"]))
    body = b"".join(header(time, i) + key + b"\0" + b"x" * 99999 + b"\0"
                    for time, i, key in [(1, 0, b"A"), (2, 0, b"B"), (4, 1, b"A"), (9, 1, b"B")])
    slowest = spans(write("t", metadata(events=events), s=packet(body, 1, 9)), "--key=key", "--top=2")["a"]["slowest"]
    equal([(s["duration_ns"], s["fields"]) for s in slowest],
          [(7, {"key": "B", "body": "..."}), (3, {"key": "A", "body": "..."})])


def losses_and_faults():
    trace = span_trace(one=[[(0, "a_begin", 1), (10, "a_end", 1), (20, "a_begin", 2)], [(1000, "a_end", 3)]])
    kind = spans(trace)["a"]
    equal([kind["count"], kind["max_ns"], kind["cut_by_losses"]], [1, 10, 1])
    stats = parse(output("stats", "--format=json", trace))
    equal([stats[k] for k in ("count", "bytes", "duration_ns", "lost_events")], [4, 68, 1000, 1])
    equal(stats["events"][0], {"name": "a_begin", "count": 2, "bytes": 34, "events_per_s": 2e6, "bytes_per_s": 34e6})
    holds(output("stats", trace), "lost: 1 events")
    Path("t/junk").write_bytes(b"junk" * 99)
    for command in ["stats"], ["spans"], *(["print", "--format", f] for f in ("jsonl", "csv", "chrome")):
        holds(tsdlc(*command, trace, status=1).stderr, "discarded 1 event", "t/junk")
    parse(tsdlc("print", "--format=chrome", trace, status=1).stdout)
    Path("t/junk").unlink()
    # The rest of the first packet is skipped, from the event with an unknown id on.
    events = header(0, 0, True) + bytes(4) + header(5, 99, True) + bytes(4)
    parts = [(events, 0, 5), (header(1000, 1, True) + bytes(4), 1000, 1000)]
    Path("t/one").write_bytes(b"".join(packet(*part, i, 0, 1, context=bytes(4)) for i, part in enumerate(parts)))
    kind = parse(tsdlc("spans", "--format=json", trace, status=1).stdout)["spans"][0]
    equal([kind["count"], kind["cut_by_losses"]], [0, 1])


main(globals())
