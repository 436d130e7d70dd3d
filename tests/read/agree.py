"""Seeded traces on which `print` must give what babeltrace2 gives."""
import random
import shutil
from traces import *


def warnings(done):
    return sorted(line for line in done.stderr.splitlines() if line.startswith("WARNING"))


def agree(*arguments, **options):
    ours, theirs = tsdlc("print", *arguments, **options), run("babeltrace2", *arguments, **options)
    equal(ours.stdout, theirs.stdout)
    equal(warnings(ours), warnings(theirs))
    return ours


def random_stream(rng, instance, uuid, first_n):
    time, number, lost, made = rng.randrange(3), 0, rng.choice([0, 0, 0, 4]), []
    for _ in range(rng.randrange(1, 6)):
        begin, events = time, b""
        for _ in range(rng.randrange(5)):
            time += rng.choice([0, 0, 0, 1, 2])
            first_n += 1
            events += tick(time, first_n, extended=rng.random() < 0.2)
        time += rng.choice([0, 0, 1])
        made.append(packet(events, begin, time, number, lost, instance, uuid=uuid))
        number += rng.choice([1, 1, 1, 3])
        lost += rng.choice([0, 0, 1, 7])
        time += rng.choice([0, 1])
    return made


def equal_times():
    for seed in range(int(os.environ.get("SEEDS", 60))):
        rng = random.Random(seed)
        shutil.rmtree("all", ignore_errors=True)
        for index, host in enumerate(rng.sample(["a", "b", "c", None], rng.randrange(1, 4))):
            uuid = str(uuids.UUID(int=rng.getrandbits(128))) if rng.random() < 0.6 else None
            ids = rng.sample(range(20), rng.randrange(1, 4))
            write(f"all/{index}", metadata(uuid, env=f'hostname = "{host}";' if host else ""),
                  **{f"s{k}": random_stream(rng, i, uuid, index * 10000 + k * 100)
                     for k, i in enumerate(ids)})
        print("seed", seed)
        agree(os.path.abspath("all"))


def clock_options():
    rng = random.Random(1)
    for freq in (10**9, 32768, 2_400_000_007, 1):
        time, made = 5, []
        for number in range(30):
            begin, events = time, b""
            for n in range(20):
                time += rng.randrange(min(freq, 2**31) * rng.choice([1, 1, 2]) + 2)
                events += tick(time, n)
            made.append(packet(events, begin, time, number, number // 7))
            time += freq * rng.randrange(3_000_000)
        folder = os.path.abspath(write("t", metadata(
            clock=f"freq = {freq}; offset_s = 1600000000; offset = {freq * 5 // 3};"), s=made))
        for zone in ("UTC", "CET-1CEST,M3.5.0,M10.5.0/3", "<+0545>-5:45"):
            for options in ([], ["--clock-seconds"], ["--clock-cycles"], ["--clock-date"],
                            ["--clock-gmt", "--clock-date"], ["--no-delta"]):
                agree(*options, folder, env={**os.environ, "TZ": zone})


def values():
    rng = random.Random(2)
    sizes = [1, 5, 8, 13, 24, 32, 47, 60, 64]
    integers = "".join(
        f"integer {{ size = {size}; base = {base}; signed = {signed}; byte_order = {order}; align = 8; }}"
        f" i_{size}_{base}_{signed}_{order};"
        for size in sizes for base in (2, 8, 10, 16) for signed in (0, 1) for order in ("le", "be"))
    integer_bytes = sum((size + 7) // 8 for size in sizes) * 16
    fields = integers + """
        enum : integer { size = 8; signed = true; } { Z = 70, LOW = -128 ... 5, "q\\"?" = -9 ... 9, Z = 3 } e;
        floating_point { exp_dig = 8; mant_dig = 24; } f; floating_point { exp_dig = 11; mant_dig = 53; } d;
        struct { u8 a; struct { } none; u16 b[2]; } nested[2]; u8 grid[2][2][2];
        integer { size = 8; encoding = UTF8; } text[4]; string s;
        u8 count; struct { string name; } list[count];
        enum : u8 { one, two } tag; variant <tag> { u8 one; struct { string s; } two; } v;"""
    data = b""
    for n in range(300):
        data += rng.randbytes(integer_bytes + 1 + 4 + 8 + 10 + 8) + b"t" + rng.randbytes(3)
        data += bytes(rng.randrange(1, 256) for _ in range(1 + n % 40)) + b"\0"
        data += bytes([n % 3]) + b"ab\0" * (n % 3) + (b"\1hi\0" if n % 2 else b"\0\7")
    agree(bare(fields, data))


def origins_and_contexts():
    events = """event { name = "a b"; id = 0; loglevel = 3; context := struct { t32 moved; };
                        fields := struct { u8 n; t32 hidden; }; };
                event { name = none; id = 1; }; event { name = empty; id = 2; fields := struct { }; };"""
    data = header(10) + struct.pack("<IBI", 20, 1, 30) + header(35, 1) + header(36, 2)
    for env in ("", 'hostname = "h";', 'procname = "p";', "vpid = 7;", 'hostname = "h"; vpid = 7;',
                'hostname = "h"; procname = "p"; vpid = 7; domain = "ust";'):
        for context, given in (("", b""), ("u8 cpu_id;", b"\3")):
            agree(write("t", metadata(env=env, events=events, context=context),
                        s=packet(data, 1, 40, context=given)))


def twins():
    """Traces whose metadata differs only in identity."""
    for i, freq in enumerate([1000, 1000, 500, 10**9, 1000]):
        uuid = str(uuids.UUID(int=i + 1)) if i != 3 else None
        write(f"all/{i}", metadata(uuid, f"freq = {freq}; offset_s = {9 - i};"),
              s=packet(tick(5, i) + tick(2500, 10 + i), 1, 3000, uuid=uuid))
    equal(len(numbers(agree("all"))), 10)


def rotated_files():
    made = packets(12)
    write("t", metadata(), **{f"s_{i}": made[i] for i in range(12) if i != 5})
    equal(len(warnings(agree(os.path.abspath("t")))), 1)
    write("u/early", metadata(), s=made[:7])
    write("u/late", metadata(), s=made[4:])
    equal(numbers(agree("u")), list(range(120)))


main(globals())
