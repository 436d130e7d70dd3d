"""--begin, --end, --event, --metadata, --threads and --follow."""
import random
import signal
import time
from traces import *


def seconds(ns):
    return f"{ns // 10**9}.{ns % 10**9:09}"


def random_stream(rng, instance, count):
    """Gives packets of many sizes, empty ones too, and the times of their events."""
    now, made, times = rng.randrange(50), [], []
    for number in range(count):
        begin, events = now, b""
        for _ in range(rng.choice([0, 1, 3, 20])):
            now += rng.choice([0, 0, 3, 10])
            events += tick(now, len(times) * 4 + instance, b"y" * rng.randrange(30))
            times.append(now)
        made.append(packet(events, begin, now, number, number // 50, instance))
    return made, times


def ranges():
    rng = random.Random(4)
    (one, one_times), (two, two_times) = random_stream(rng, 0, 3000), random_stream(rng, 1, 3000)
    write("t", metadata(), one=one, **{f"two_{i}": two[i:i + 500] for i in range(0, 3000, 500)})
    events = sorted([(t, 0, n * 4) for n, t in enumerate(one_times)]
                    + [(t, 1, n * 4 + 1) for n, t in enumerate(two_times)])
    losses = tsdlc("print", "t", "--clock-seconds").stderr.splitlines()
    for begin in [0, events[-1][0], 10**7, *(rng.randrange(events[-1][0]) for _ in range(60))]:
        end = begin + rng.choice([0, 10, 3000])
        done = tsdlc("print", "t", "--clock-seconds", "--begin", seconds(begin), "--end", seconds(end))
        equal(numbers(done), [n for t, _, n in events if begin <= t <= end])
        spans = [(line, *map(int, re.findall(r"\[0\.(\d+)\]", line))) for line in losses]
        equal(sorted(done.stderr.splitlines()),
              sorted(line for line, low, high in spans if low <= end and high >= begin))


def forms_of_time():
    # The second event is just after midnight in the zone, on 2021-03-01.
    start, hour = 1614549600, 3600 * 10**9
    write("t", metadata(clock=f"offset_s = {start};"),
          s=packet(b"".join(tick(n * hour + 5, n, extended=True) for n in range(4)), 0, 4 * hour))
    zone = {**os.environ, "TZ": "CET-1"}
    for options in ([], ["--clock-gmt"], ["--clock-date"], ["--clock-seconds"], ["--clock-cycles"]):
        for n, line in enumerate(tsdlc("print", "t", *options, env=zone).stdout.splitlines()):
            shown = line[:line.index("]") + 1]
            for text in (shown, shown[1:-1]):
                equal(numbers(tsdlc("print", "t", *options, "--begin", text, "--end", text, env=zone)), [n])
    for text in ("0:30", "00:00:00.1", "2021-03-01T00:30", f"{start + 4000}"):
        equal(numbers(tsdlc("print", "t", "--begin", text, env=zone)), [2, 3])
    equal(numbers(tsdlc("print", "t", "--end", "2021-03-01", env=zone)), [0])
    for text in ("", "noon", "25:00", "2021-02-30", "1.", "1.0000000001", "9" * 30):
        holds(tsdlc("print", "t", "--begin", text, status=2).stderr, "--begin takes")
    holds(tsdlc("print", "t", "--begin", "2", "--end", "1", status=2).stderr, "later than")


def range_needs_times():
    holds(tsdlc("print", bare("u8 n;", b"\1"), "--begin", "1", status=1).stderr, "have none")


def short_clocks():
    """Times that rest on all the earlier events cannot be searched, and must still be right."""
    stream = ("packet.context := struct { u16 packet_size; u8 timestamp_begin; };"
              "event.header := struct { u8 timestamp; };")
    data = b"".join(struct.pack("<HB", 8 * 33, p * 1000 % 256)
                    + b"".join(struct.pack("<BH", n * 100 % 256, n % 65536) for n in range(p * 10, p * 10 + 10))
                    for p in range(30000))
    bare("u16 n;", data, stream=stream)
    equal(numbers(tsdlc("print", "t", "--begin", seconds(50000), "--end", seconds(50100))), [500, 501])
    last = tsdlc("print", "t", "--threads", 3, "--clock-cycles").stdout.splitlines()[-1]
    holds(last, f"[{299999 * 100:020}]")


def names():
    events = "".join(f'event {{ name = "{name}"; id = {i}; fields := struct {{ u8 n; }}; }};'
                     for i, name in enumerate(["net:rx", "net:tx", "disk[0]"]))
    write("t", metadata(events=events),
          s=packet(b"".join(header(10 * n, n % 3) + bytes([n]) for n in range(6)), 0, 60))
    equal(numbers(tsdlc("print", "t", "--event", "net:*")), [0, 1, 3, 4])
    done = tsdlc("print", "t", "--event", "*rx", "--event", "disk[0]")
    equal(numbers(done), [0, 2, 3, 5])
    holds(done.stdout.splitlines()[1], "(+0.000000020)")
    holds(tsdlc("print", "t", "--event", "rx").stderr, "no event whose name matches 'rx'")


def threads():
    rng = random.Random(5)
    for count in (1, 3):
        streams = {f"s{i}": random_stream(rng, i, 9000 // count)[0] for i in range(count)}
        streams["s0"][2000] = b"junk"
        (now,) = struct.unpack_from("<Q", streams["s0"][2500], 32)
        streams["s0"][2500] = packet(tick(now, 0, b"z" * 3_000_000), now, now, 2500, 50)
        folder = write(f"t{count}", metadata(), **streams)
        one = tsdlc("print", folder, "--threads", 1, status=1)
        many = tsdlc("print", folder, "--threads", 5, status=1)
        equal(many.stdout, one.stdout)
        equal(many.stderr, one.stderr)
        assert len(numbers(one)) > 40000
        checked = tsdlc("check", folder, "--threads", 5, status=1)
        holds(checked.stdout, f"1 fault, {len(numbers(one))} whole events")
        equal(sorted(checked.stderr.replace("check", "print").splitlines()), sorted(one.stderr.splitlines()))
        times = [int(t) for t in re.findall(r"^\[00:00:00\.(\d+)\]", one.stdout, re.M)]
        deltas = [int(t) for t in re.findall(r"^\S+ \(\+0\.(\d+)\)", one.stdout, re.M)]
        equal(deltas, [later - earlier for earlier, later in zip(times, times[1:])])


def raw_captures():
    Path("app.tsdl").write_text(metadata())
    one, two = packets(6), packets(6, first=100, instance=1)
    Path("uart").write_bytes(b"".join(a + b for a, b in zip(one, two))[50:])
    done = tsdlc("print", "--metadata", "app.tsdl", "uart", status=1)
    equal(numbers(done), [*range(10, 60), *range(100, 160)])
    holds(done.stderr, "skipped bytes 0 to 139")

    rng = random.Random(6)
    junk = lambda: rng.randbytes(300) + MAGIC + rng.randbytes(99)
    Path("ram").write_bytes(junk() + one[4] + one[5] + junk() + one[1] + one[3] + one[2] + junk())
    done = tsdlc("print", "--metadata", "app.tsdl", "ram", status=1)
    equal(numbers(done), list(range(10, 60)))
    equal(done.stderr.count("skipped"), 3)
    tsdlc("recover", "--metadata", "app.tsdl", "ram", "-o", "out")
    equal(run("babeltrace2", "out").stdout, done.stdout)


def bare_streams():
    Path("os.tsdl").write_text("trace { byte_order = le; };"
                               "stream { event.header := struct { uint32_t timestamp; uint8_t id; }; };"
                               "event { name = idle; id = 7; fields := struct { uint8_t n; }; };")
    os.mkdir("cores")
    for core in range(2):
        Path(f"cores/{core}").write_bytes(b"".join(struct.pack("<IBB", n, 7, n) for n in range(core, 6, 2)))
    equal(numbers(tsdlc("print", "--metadata", "os.tsdl", "cores/1")), [1, 3, 5])
    equal(numbers(tsdlc("print", "--metadata", "os.tsdl", "cores")), list(range(6)))
    holds(tsdlc("print", "cores/1", status=1).stderr, "needs its metadata")
    holds(tsdlc("print", "cores", status=1).stderr, "holds no trace")
    holds(tsdlc("print", "missing", status=1).stderr, "No such file")


def closed_pipe():
    write("t", metadata(), s=packets(2000))
    for options in ([], ["--follow"]):
        process = subprocess.Popen([TSDLC, "print", "t", *options], stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        process.stdout.readline()
        process.stdout.close()
        equal((process.wait(60), process.stderr.read()), (0, b""))
    with open("/dev/full", "wb") as full:
        done = subprocess.run([TSDLC, "print", "t"], stdout=full, stderr=subprocess.PIPE, text=True)
    equal(done.returncode, 1)
    holds(done.stderr, "No space left")


def follow():
    def append(path, data):
        with open(path, "ab") as file:
            file.write(data)

    def await_events(count):
        for _ in range(3000):
            if len(numbers(Path("out").read_text())) >= count:
                return
            time.sleep(0.02)

    made = packets(3)
    with open("out", "w") as out:
        process = subprocess.Popen([TSDLC, "print", "--follow", "all"], stdout=out,
                                   stderr=subprocess.PIPE, text=True)
    try:
        os.mkdir("all")
        os.rename(write("new", metadata(), s=made[0] + made[1][:30]), "all/t")
        await_events(10)
        append("all/t/s", made[1][30:HEADER_BYTES + 27])
        await_events(12)
        append("all/t/s", made[1][HEADER_BYTES + 27:])
        await_events(20)
        append("all/t/s_next", made[2])
        await_events(30)
        os.remove("all/t/s")
        append("all/t/metadata", b"event { name = later; ")
        time.sleep(0.3)
        append("all/t/metadata", b"id = 1; };")
        append("all/t/other", packets(1, first=30, instance=1)[0])
        await_events(40)
        os.rename(write("new", metadata(uuid=None), s=packets(1, first=40)), "all/u")
        await_events(50)
    finally:
        process.send_signal(signal.SIGINT)
    equal((process.wait(60), process.stderr.read()), (0, ""))
    equal(numbers(Path("out").read_text()), list(range(50)))
    equal(Path("out").read_text().count("(+0.000000010)"), 49)
    equal(numbers(tsdlc("print", "--follow", "all", "--end", "0.000001215")), [20, 21])


main(globals())
