"""Damaged streams: what is shown, what is said to be skipped, and what `recover` makes of them."""
import hashlib
import random
import resource
import shutil
from traces import *

SIZE = 256  # of a packet, whose 10 events end at byte 190


def digest(folder):
    return [(path, hashlib.sha1(path.read_bytes()).digest()) for path in sorted(Path(folder).iterdir())]


def expect(data, wanted, *messages):
    """A second, sound stream stands beside the damaged one."""
    shutil.rmtree("out", ignore_errors=True)
    write("t", metadata(), s=data, other=packets(1, first=1000, instance=1))
    before = digest("t")
    done = tsdlc("print", "t", status=1)
    equal(numbers(done), [*wanted, *range(1000, 1010)])
    holds(done.stderr, *messages)
    holds(tsdlc("check", "t", status=1).stderr, *messages)
    holds(tsdlc("recover", "t", "-o", "out").stderr, *messages)
    equal(digest("t"), before)
    equal(tsdlc("print", "out").stdout, done.stdout)
    equal(run("babeltrace2", "out").stdout, done.stdout)


def sound():
    return b"".join(packets(4, size=SIZE))


def overwritten(at, data):
    return sound()[:at] + data + sound()[at + len(data):]


def cut_short():
    for length in range(3 * SIZE + 1, 4 * SIZE, 7):
        whole = min(max((length - 3 * SIZE - HEADER_BYTES) // 11, 0), 10)
        expect(sound()[:length], range(30 + whole), "t/s: byte ")
    expect(sound()[:3 * SIZE + 105], range(32),
           "byte 870: the packet is cut short: it has 105 of its 256 bytes; skipped bytes 870 to 872")


def padded_with_zeros():
    expect(sound() + bytes(5000), range(40), "byte 1024: zeros", "skipped bytes 1024 to 6023")
    expect(overwritten(SIZE, bytes(SIZE)), [*range(10), *range(20, 40)], "skipped bytes 256 to 511")
    # The header promises more than was written, and event 33 is torn.
    expect(sound()[:3 * SIZE + HEADER_BYTES + 3 * 11 + 6].ljust(4 * SIZE, b"\0"), range(33),
           "byte 881: the packet's content ends in zeros", "skipped bytes 881 to 957")


def begun_mid_packet():
    for start in (1, 30, 100, 255):
        expect(sound()[start:], range(10, 40), f"skipped bytes 0 to {SIZE - start - 1}")


def one_corrupt_packet():
    others = [*range(10), *range(20, 40)]
    expect(overwritten(SIZE, b"\x55"), others, "magic number is 0xc1fc1f55", "bytes 256 to 511")
    expect(overwritten(SIZE + 5, b"\x55"), others, "UUID", "bytes 256 to 511")
    expect(overwritten(SIZE + 20, b"\x09"), others, "stream_id, 9")
    expect(overwritten(SIZE + 50, b"\x55"), others, "exceeds the packet size")
    expect(overwritten(SIZE + 58, b"\x55"), range(40), "cut short: it has 256 of")
    partly = [*range(14), *range(20, 40)]
    expect(overwritten(SIZE + HEADER_BYTES + 44, b"\x09"), partly, "no event with id 9",
           "skipped bytes 380 to 445")
    expect(overwritten(SIZE + HEADER_BYTES + 47, b"\x77"), partly, "time is out of order")
    expect(overwritten(SIZE + HEADER_BYTES + 45, struct.pack("<I", 1210)), partly, "time is out of order")
    expect(overwritten(SIZE + 37, b"\x55"), others, "time is out of order")
    late = b"".join(packet(tick(2**40 + n, n), 2**40 + n, 2**40 + n, n) for n in range(3))
    done = tsdlc("print", write("u", metadata(), s=late[:91 + 37] + b"\0" + late[91 + 38:]), status=1)
    equal(numbers(done), [0, 2])
    expect(sound()[:SIZE + HEADER_BYTES + 47] + sound()[2 * SIZE:], partly, "cut short")


def noise_anywhere():
    """Whatever a packet is hit by, the other packets' events are all there, in order."""
    rng = random.Random(3)
    for _ in range(150):
        at = rng.randrange(SIZE, 2 * SIZE - 40)
        write("t", metadata(), s=overwritten(at, rng.randbytes(rng.randrange(1, 40))))
        done = subprocess.run([TSDLC, "print", "t"], capture_output=True, encoding="latin-1")
        assert done.returncode in (0, 1), done.stderr
        equal(numbers(done)[:10] + numbers(done)[-20:], [*range(10), *range(20, 40)])


def random_damage():
    """However real streams are damaged, print, check, recover and then Babeltrace agree."""
    source = Path(os.environ["CTF_CORPUS"], "traces/succeed/lttng-tracefile-rotation/kernel")
    streams = {path.name: path.read_bytes() for path in sorted(source.glob("mychan_*"))}
    for seed in range(40):
        rng = random.Random(seed)
        name = rng.choice(list(streams))
        data, count = streams[name], rng.choice([1, 4, 50, 5000])
        at = rng.randrange(len(data))
        middle = rng.choice([rng.randbytes(count), bytes(count), b""])
        write("t", "", **{**streams, name: data[:at] + middle + data[at + count:]})
        shutil.copyfile(source / "metadata", "t/metadata")
        shutil.rmtree("out", ignore_errors=True)
        done = subprocess.run([TSDLC, "print", "t"], capture_output=True, encoding="latin-1")
        print("seed", seed)
        checked = tsdlc("check", "t", status=done.returncode)
        equal(int(re.search(r"(\d+) (whole )?events", checked.stdout)[1]), done.stdout.count("\n"))
        tsdlc("recover", "t", "-o", "out")
        equal(tsdlc("print", "out").stdout, done.stdout)
        equal(run("babeltrace2", "out").stdout.count("\n"), done.stdout.count("\n"))


def bounds_are_hints():
    for begin, end in ((0, 0), (1100, 0), (1100, 1105), (1100, 9999), (1020, 1190)):
        made = packets(4)
        made[1] = made[1][:32] + struct.pack("<QQ", begin, end) + made[1][48:]
        write("t", metadata(), s=made)
        equal(numbers(tsdlc("print", "t")), list(range(40)))
        equal(numbers(tsdlc("print", "t", "--begin", "0.000001150")), list(range(15, 40)))


def bounds_in_another_unit():
    made = [packet(b"".join(tick(1000 + n, n, extended=True) for n in range(3 * i, 3 * i + 3)),
                   2 * i + 1, 2 * i + 2, i) for i in range(4)]
    equal(numbers(tsdlc("print", write("t", metadata(), s=made))), list(range(12)))


def time_goes_back():
    events = b"".join(tick(time, n, extended=True) for n, time in enumerate([10, 20, 15, 14, 30]))
    done = tsdlc("print", write("t", metadata(), s=packet(events, 10, 30)))
    equal(numbers(done), list(range(5)))
    equal(done.stderr, "t/s: byte 118: warning: this event is earlier than the one before it\n")


def events_of_zeros():
    """With a short clock, they may well be real."""
    bare("u8 n; u8 block[100];", b"\7\1" + bytes(100 + 2 * 102), stream="event.header := struct { u8 timestamp; };")
    equal(numbers(tsdlc("print", "t")), [1, 0, 0])


def without_packets():
    stream = "event.header := struct { u8 id; u64 timestamp; };"
    data = b"".join(struct.pack("<BQI", 0, 100 + n, n) for n in range(5))
    done = tsdlc("print", bare("u32 n;", data[:-2], stream=stream), status=1)
    equal(numbers(done), [0, 1, 2, 3])
    holds(done.stderr, "integer 'n' runs past the end", "skipped bytes 52 to 62")
    done = tsdlc("print", bare("u32 n;", data + bytes(130), stream=stream), status=1)
    equal(numbers(done), [0, 1, 2, 3, 4])
    holds(done.stderr, "skipped bytes 65 to 194")


def without_a_magic_number():
    stream = "packet.context := struct { u8 packet_size; u8 content_size; };"
    done = tsdlc("print", bare("u8 n;", b"\x20\x18\1." b"\x21\x18\2." b"\x20\x18\3.", stream=stream),
                 status=1)
    equal(numbers(done), [1, 3])


def schemes():
    context = "u8 compression_scheme; u8 encryption_scheme; u8 checksum_scheme;"
    made = [packet(tick(n, n), n, n, n, context=given) for n, given in
            enumerate([b"\0\0\1", b"\2\0\0", b"\0\1\0", b"\0\0\1"])]
    done = tsdlc("print", write("t", metadata(context=context), s=made), status=1)
    equal(numbers(done), [0, 3])
    holds(done.stderr, "compression_scheme 2, gzip", "encryption_scheme 1")
    equal(done.stderr.count("checksum, which is not verified"), 1)


def one_bad_trace_among_good():
    write("all/bad", "/* CTF 1.8 */ trace {")
    write("all/good", metadata(), s=packets(1))
    os.symlink("..", "all/good/circle")
    done = tsdlc("print", "all", "all/good", status=1)
    equal(numbers(done), list(range(10)))
    holds(done.stderr, "all/bad/metadata:1:")


def recover_leaves_nothing_half_written():
    write("t", metadata(), s=packets(100))
    os.mkdir("parent")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    holds(tsdlc("recover", "t", "-o", "parent/out", status=1, preexec_fn=limit).stderr, "too large")
    equal(os.listdir("parent"), [])
    holds(tsdlc("recover", "t", "-o", "t/new/out", status=1).stderr, "lies in the input")
    equal(sorted(os.listdir("t")), ["metadata", "s"])
    Path("parent/precious").touch()
    holds(tsdlc("recover", "t", "-o", "parent", status=1).stderr, "already exists")
    tsdlc("recover", "t/", "-o", "new/out/")
    equal(digest("new/out")[1][1], digest("t")[1][1])


def cut_under(arguments, pipe):
    """Cuts t/s once the command has begun to fill the pipe, which then holds it up."""
    command = subprocess.Popen([TSDLC, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    first = getattr(command, pipe).read(1)
    os.truncate("t/s", 8192)
    stdout, stderr = command.communicate(timeout=120)
    equal(command.returncode, 1)
    holds(stderr.decode().splitlines()[-1], "/t/s: byte ", "cut to 8192 bytes while it was being read")
    return (first + stdout).decode()


def cut_while_read():
    sound = packets(600, each=1000)
    for threads in (1, 2):
        write("t", metadata(), s=sound)
        text = cut_under(["print", "--threads", str(threads), "t"], "stdout")
        equal(numbers(text), list(range(text.count("\n"))))
        equal(text[-2:], "}\n")
    write("t", metadata(), s=[each + b"junk" for each in packets(5000)])
    cut_under(["recover", "t", "-o", "parent/out"], "stderr")
    equal(os.listdir("parent"), [])


main(globals())
