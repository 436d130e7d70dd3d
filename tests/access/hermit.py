"""Plays threads' calls in a given order, as Hermit would, and writes the trace."""
import json

FILES = {"creator": 3, "generation": 0}


def opened(sequence):
    return sequence and {"creator": 3, "sequence": sequence}


def slot(fd, sequence, op="use"):
    return {"resource": "fd", "slot": {"files": FILES, "fd": fd}, "open_file": opened(sequence), "op": op}


def contents(inode, op, span=None):
    return {"resource": "file_contents", "inode": inode, "op": op,
            "range": span and {"start": span[0], "end": span[1]}}


def channel(end, op, pair=1, kind="pipe"):
    return {"resource": "channel", "open_file": opened(end), "id": pair and {"pair": opened(pair)},
            "channel": kind, "op": op}


def lifetime(op, **target):
    return {"resource": "lifetime", "target": target, "op": op}


def call(tid, sysno, *accesses, result=0, arg=0, digest=None, lasts=0):
    """With `lasts`, it returns only after that many further calls."""
    record = {"tid": tid, "sysno": sysno, "args": [arg] * 6, "result": result, "accesses": accesses}
    if digest is not None:
        record["returned"] = {"len": 1, "digest": digest, "truncated": False}
    return record, lasts


def write(path, calls):
    records, counts, blocked, event = [], {}, [], 0
    for index, (record, lasts) in enumerate(calls):
        counts[record["tid"]] = counts.get(record["tid"], 0) + 1
        records.append({"kind": "syscall", "pre": event, "post": None, "pid": 3,
                        "nth": counts[record["tid"]], **record})
        event += 1
        if record["result"] is not None:
            blocked.insert(0, (index + lasts, records[-1]))
        for due, each in blocked:
            if due == index:
                each["post"] = event
                event += 1
        blocked = [each for each in blocked if each[0] > index]
    with open(path, "w") as file:
        for record in [{"kind": "header", "format": "hermit-access-trace", "version": 2, "from": 0},
                       *records, {"kind": "end", "events": event, "records": len(records)}]:
            print(json.dumps(record), file=file)
    return records
