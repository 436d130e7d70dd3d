"""Prints the calls between a recorded scene's marks, a line each, with ids numbered as they appear."""
import json
import mmap
import os
import sys

numbers = {}


def number(prefix, value):
    seen = numbers.setdefault(prefix, {})
    return f"{prefix}{seen.setdefault(json.dumps(value), len(seen) + 1)}"


def path(text):
    return text if text.startswith("/dev/") else os.path.relpath(text)


def operands(access):
    kind = access["resource"]
    if kind == "fd":
        held = access["open_file"]
        return [access["slot"]["fd"], held and number("o", held)]
    if kind == "open_file":
        return [number("o", access["open_file"])]
    if kind == "file_contents":
        span = access["range"]
        return [number("i", access["inode"]), span and f"{span['start']}-{span['end']}"]
    if kind == "channel":
        return [access["channel"], access["id"] and number("c", access["id"])]
    if kind == "futex":
        return [*access["futex"], number("w", access["futex"])]
    if kind == "memory":
        size = access["range"]["end"] - access["range"]["start"]
        return [size if access["op"].startswith("syscall") else f"{size / mmap.PAGESIZE:g}p"]
    if kind == "timer":
        return [*access["timer"], number("t", access["timer"])]
    return [path(access["path"])] if kind == "entry" else [*access["target"]]


def describe(access):
    op, words = access["op"], operands(access)
    if isinstance(op, dict):
        [(op, detail)] = op.items()
        words += [path(value) if key == "path" else value for key, value in detail.items()]
    return f"{access['resource']}.{op}({' '.join(str(w) for w in words if w is not None)})"


is_shown = False
for record in map(json.loads, sys.stdin):
    extras = record.get("tsdlc", {}).get("accesses", [])
    if extras and extras[0].get("path") == "/mark":
        is_shown = not is_shown
    elif is_shown and record["kind"] == "syscall":
        words = [describe(access) for access in record.get("accesses", [])]
        words += ["+" + describe(access) for access in extras]
        if "returned" in record:
            words.append("returned({len} {digest})".format(**record["returned"]))
        print(record["sysno"] + ":", *words)
