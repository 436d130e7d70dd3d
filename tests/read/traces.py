"""Builds traces byte by byte, with none of tsdlc's code, and runs the commands on them."""
import os
import re
import struct
import subprocess
import sys
import uuid as uuids
from pathlib import Path

TSDLC = os.environ["TSDLC"]
UUID = "5d1a70c2-0b7e-4c55-9a43-2f6e8d90b1c7"
MAGIC = struct.pack("<I", 0xC1FC1FC1)
HEADER_BYTES = 80

PRELUDE = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
"""


def metadata(uuid=UUID, clock="freq = 1000000000;", env="", events=None, context=""):
    """A layout like LTTng's: magic, ids, times, sizes and counters, and two forms of event header."""
    events = events or 'event { name = "tick"; id = 0; fields := struct { u32 n; string s; }; };'
    uuid_line = f'uuid = "{uuid}";' if uuid else ""
    return f"""{PRELUDE}
trace {{ major = 1; minor = 8; byte_order = le; {uuid_line}
    packet.header := struct {{ u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id; }}; }};
env {{ {env} }};
clock {{ name = c; absolute = true; {clock} }};
typealias integer {{ size = 32; map = clock.c.value; }} := t32;
typealias integer {{ size = 64; map = clock.c.value; }} := t64;
stream {{
    packet.context := struct {{ t64 timestamp_begin; t64 timestamp_end; u64 content_size;
        u64 packet_size; u64 packet_seq_num; u64 events_discarded; {context} }};
    event.header := struct {{
        enum : u8 {{ compact = 0 ... 254, extended = 255 }} id;
        variant <id> {{ struct {{ t32 timestamp; }} compact;
                        struct {{ u32 id; t64 timestamp; }} extended; }} v; }};
}};
{events}
"""


def header(time, event_id=0, extended=False):
    if extended:
        return struct.pack("<BIQ", 255, event_id, time)
    return struct.pack("<BI", event_id, time & 0xFFFFFFFF)


def tick(time, n, text=b"x", extended=False):
    return header(time, 0, extended) + struct.pack("<I", n) + text + b"\0"


def packet(events, begin, end, number=0, lost=0, instance=0, size=None, uuid=UUID, context=b""):
    content = HEADER_BYTES + len(context) + len(events)
    size = size or content
    return (MAGIC + uuids.UUID(uuid or UUID).bytes
            + struct.pack("<IQ6Q", 0, instance, begin, end, content * 8, size * 8, number, lost)
            + context + events).ljust(size, b"\0")


def packets(count, each=10, first=0, instance=0, size=None, number=0):
    """Event n is at time 1000 + 10 n and takes 11 bytes."""
    made = []
    for i in range(count):
        numbers = range(first + i * each, first + (i + 1) * each)
        made.append(packet(b"".join(tick(1000 + 10 * n, n) for n in numbers), 1000 + 10 * numbers[0],
                           1000 + 10 * numbers[-1], number + i, instance=instance, size=size))
    return made


def write(folder, text, **streams):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "metadata").write_text(text)
    for name, data in streams.items():
        Path(folder, name).write_bytes(data if isinstance(data, bytes) else b"".join(data))
    return folder


def bare(fields, *streams, stream="", order="le", types=""):
    """A trace of one event class with no packet header, in the folder t."""
    text = (f"{PRELUDE} trace {{ major = 1; minor = 8; byte_order = {order}; }}; {types}"
            f"stream {{ {stream} }}; event {{ name = e; fields := struct {{ {fields} }}; }};")
    return write("t", text, **{f"s{i}": data for i, data in enumerate(streams)})


def run(*command, status=0, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, timeout=120,
                          encoding="latin-1", **options)
    assert done.returncode == status, f"exit {done.returncode}: {command}\n{done.stderr[-2000:]}"
    return done


def tsdlc(*arguments, **options):
    return run(TSDLC, *arguments, **options)


def numbers(done):
    return [int(n) for n in re.findall(r"\bn = (\d+)", done if isinstance(done, str) else done.stdout)]


def equal(got, expected):
    if got != expected and isinstance(got, str):
        got, expected = got.splitlines(), expected.splitlines()
    if got != expected and isinstance(got, list):
        at = next((i for i, pair in enumerate(zip(got, expected)) if pair[0] != pair[1]),
                  min(len(got), len(expected)))
        raise AssertionError(f"at {at}:\ngot      {got[at:at + 3]}\nexpected {expected[at:at + 3]}")
    assert got == expected, f"got {got!r}, expected {expected!r}"


def holds(text, *parts):
    for part in parts:
        assert part in text, f"{part!r} is not in {text[:2000]!r}"


def main(scenarios):
    scenarios[sys.argv[1]]()
