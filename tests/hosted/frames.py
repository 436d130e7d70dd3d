"""frames.py VERSION FILE: a trace `made` whose FILE holds "hello", as docs/file-formats.md has it."""
import struct
import sys
import zlib

pieces = [(sys.argv[2].encode(), 0, b"jello"), (sys.argv[2].encode(), 0, b"h"), (b"", 2**64 - 1, b"made")]
for sequence, (name, offset, data) in enumerate(pieces):
    size = 32 + len(name) + len(data)
    rest = struct.pack("<BBHIQQ", int(sys.argv[1]), len(name), size, sequence, 42, offset)
    rest += name + data
    sys.stdout.buffer.write(b"\x89TSD" + struct.pack("<I", zlib.adler32(rest)) + rest)
