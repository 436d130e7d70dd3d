"""What Babeltrace refuses or gets wrong, against bytes worked out from the specification; and input
that is built to be costly."""
import resource
from traces import *


def shows(fields, data, *lines, **options):
    equal(tsdlc("print", bare(fields, data, **options)).stdout, "".join(f"{line}\n" for line in lines))


def half_floats():
    half = "floating_point { exp_dig = 5; mant_dig = 11; byte_order = %s; }"
    shows(f"{half % 'le'} a; {half % 'be'} b; {half % 'le'} c;", bytes.fromhex("003e c500 0100"),
          "e: { a = 1.5, b = -5, c = 5.96046e-08 }")


def bit_fields():
    # b would straddle a unit of 16 bits, and so starts the next.
    shows("u16 a:12; u16 b:5; u16 :3; u8 c;", bytes.fromhex("bc0a 15 07"), "e: { a = 2748, b = 21, c = 7 }")


def wide_integers():
    shows("integer { size = 72; } a; integer { size = 128; byte_order = be; } b;",
          bytes(range(1, 10)) + bytes(15) + b"\x2a", "e: { a = 0x90807060504030201, b = 0x2A }")


def mistakes_of_babeltrace():
    shows("string s; integer { size = 62; base = 16; } h;", b"a\0" + bytes(8) + b"\0\xab" + bytes(7),
          'e: { s = "a", h = 0x0 }', 'e: { s = "", h = 0xAB }')


def two_clocks():
    types = """clock { name = a; freq = 1000; }; clock { name = b; offset_s = 50; };
               typealias integer { size = 8; map = clock.a.value; } := ta;
               typealias integer { size = 8; map = clock.b.value; } := tb;"""
    shows("tb other;", bytes([200, 7, 4, 9]), "[00:00:00.200000000] (+?.?????????) e: { other = 7 }",
          "[00:00:00.260000000] (+0.060000000) e: { other = 9 }",
          stream="event.header := struct { ta timestamp; };", types=types)


def times_before_the_epoch():
    types = "clock { name = a; freq = 10; offset_s = -1; }; typealias integer { size = 8; map = clock.a.value; } := t;"
    shows("", bytes([5, 12]), "[-0.500000000] (+?.?????????) e: { }",
          "[00:00:00.200000000] (+0.700000000) e: { }",
          stream="event.header := struct { t timestamp; };", types=types)


def last_bits_are_padding():
    shows("integer { size = 11; } n;", (5 | 6 << 11).to_bytes(3, "little"), "e: { n = 5 }", "e: { n = 6 }")


def lengths_from_outer_scopes():
    stream = "packet.context := struct { u8 a; }; event.header := struct { u8 timestamp; u8 b; };"
    fields = "u8 x[stream.packet.context.a]; u8 y[stream.event.header.b];"
    done = tsdlc("print", bare(fields, bytes([1, 1, 0, 11, 3, 1, 12, 13]), bytes([2, 2, 1, 21, 22, 23]),
                               stream=stream))
    equal([line.split(" e: ")[1] for line in done.stdout.splitlines()],
          ["{ a = 1 }, { x = [ [0] = 11 ], y = [ ] }",
           "{ a = 2 }, { x = [ [0] = 21, [1] = 22 ], y = [ [0] = 23 ] }",
           "{ a = 1 }, { x = [ [0] = 12 ], y = [ [0] = 13 ] }"])


def packet_count():
    stream = "packet.context := struct { u8 packet_size; u8 stream_packet_count; };"
    done = tsdlc("print", bare("u8 n;", bytes([24, 254, 1, 24, 255, 2, 24, 3, 3]), stream=stream))
    equal(numbers(done), [1, 2, 3])
    equal(re.findall(r"discarded \d+ \w+", done.stderr), ["discarded 3 packets"])


def stale_loss_counts():
    made = [packet(tick(n, n), n, n, n, lost) for n, lost in enumerate([0, 50, 0, 50, 0, 57])]
    done = tsdlc("print", write("t", metadata(), s=made))
    equal(re.findall(r"discarded (\d+)", done.stderr), ["50", "7"])


def losses_beside_unfinished_packets():
    made = [packet(tick(5, 0), 4, 0), packet(tick(9, 1), 8, 0, 1, 2)]
    holds(tsdlc("print", "--clock-seconds", write("t", metadata(), s=made)).stderr,
          "2 events between [0.000000004] and [0.000000008]")


def limit_time():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def huge_lengths():
    for element in ("u8", "u64", "string", "struct { u8 a; string b; }"):
        for length in (2**64 - 1, 2**61, 2**32):
            done = tsdlc("check", bare(f"u64 n; {element} x[n];", struct.pack("<Q", length) + bytes(99)),
                         status=1, preexec_fn=limit_time)
            holds(done.stderr, f"sequence 'x' of length {length} runs past")


def empty_elements():
    for element in ("struct { }", "struct { u8 none[zero]; }"):
        bare(f"u64 n; u8 zero; {element} x[n][n][n];", struct.pack("<QB", 2**64 - 1, 0) * 50)
        holds(tsdlc("check", "t", preexec_fn=limit_time).stdout, "50 events")
        done = tsdlc("print", "t", preexec_fn=limit_time)
        holds(done.stdout, ", ... ]")
        assert len(done.stdout) < 50 * 200_000


def doubling_aliases():
    fields = "u8 zero; typedef struct { u8 none[zero]; } t0;"
    fields += "".join(f"typedef struct {{ t{i} a; t{i} b; }} t{i + 1};" for i in range(21))
    bare(fields + "t21 x;", bytes(20000))
    holds(tsdlc("check", "t", preexec_fn=limit_time).stdout, "20000 events")
    assert len(tsdlc("print", bare(fields + "t21 x;", bytes(50))).stdout) < 50 * 200_000


def huge_event():
    bare("u32 n; u8 x[n];", struct.pack("<I", 257 << 20))
    os.truncate("t/s0", 4 + (257 << 20))
    holds(tsdlc("check", "t", status=1).stderr, "larger than the limit of 256 MiB")


def many_streams():
    write("t", metadata(), **{f"s{i}": packets(1, 2, 2 * i, instance=i) for i in range(10000)})
    few_files = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    equal(numbers(tsdlc("print", "t", preexec_fn=few_files)), list(range(20000)))
    tsdlc("recover", "t", "-o", "out", preexec_fn=few_files)
    holds(tsdlc("check", "out", preexec_fn=few_files).stdout, "20000 events")


main(globals())
