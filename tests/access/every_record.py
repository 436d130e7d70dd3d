"""Prints a trace, in Hermit's spelling, with every kind of record, identity and operation."""
import json

TOP = 2**64 - 1
TEXT = 'q"b\\ \b\f\n\r\t\x01\x1f\x7f/é😀'
FILES = {"creator": -(2**31), "generation": TOP}
OPEN = {"creator": 2**31 - 1, "sequence": 2**63 + 1}
RANGE = {"start": 2**53 + 1, "end": TOP}
FUTEXES = [{"Private": {"mm": FILES, "address": TOP}}] + [
    {"Shared": {"object": home, "offset": 8}}
    for home in ({"Anonymous": {"origin": FILES, "sequence": 3}},
                 {"File": {"device": 4, "inode": TOP}}, {"OpenFile": {"id": OPEN}})]
RESOURCES = {
    "fd": ([{"slot": {"files": FILES, "fd": 3}, "open_file": held} for held in (OPEN, None)],
           ["use", "close", {"open": {}}, {"open": {"path": TEXT}}, {"open": {"path": ""}},
            {"dup": {"source": -1}}]),
    "open_file": ([{"open_file": OPEN}], "read write seek".split()),
    "file_contents": ([{"inode": TOP, "range": span} for span in (RANGE, None)], ["read", "write"]),
    "channel": ([{"open_file": OPEN, "id": name, "channel": kind}
                 for name in (None, {"pair": OPEN}, {"inode": 7})
                 for kind in "pipe fifo stream_socket datagram_socket seqpacket_socket socket eventfd".split()],
                "write read shutdown close".split()),
    "futex": ([{"futex": futex} for futex in FUTEXES],
              "wait wake requeue_target modify_wake lock unlock".split()),
    "memory": ([{"mm": FILES, "range": RANGE}],
               "map unmap protect advise brk syscall_read syscall_write".split()),
    "timer": ([{"timer": timer} for timer in ({"posix": {"process": 3, "id": 1}},
                                              {"interval": {"process": 3, "which": 2}},
                                              {"fd": {"open_file": OPEN}})],
              "create set get delete read".split()),
    "lifetime": ([{"target": {task: 4}} for task in ("thread", "process", "process_group")],
                 ["create", "exit", "exec", "wait", {"signal": {"signo": 9}}]),
}
records = []


def call(result=0, **rest):
    pre = 2 * len(records)
    records.append({"kind": "syscall", "pre": pre, "post": None if result is None else pre + 1,
                    "tid": 3, "pid": 3, "nth": len(records) + 1, "sysno": "read",
                    "args": [TOP, TOP - 99, 2**53 + 1, 0, 1, 2], "result": result, **rest})


for resource, (identities, ops) in RESOURCES.items():
    call(accesses=[{"resource": resource, **each, "op": op} for each in identities for op in ops])
call(-(2**63), returned={"len": 65537, "digest": TOP, "truncated": True})
call(2**63 - 1, returned={"len": 1, "digest": 0, "truncated": False}, out_bytes="00ff7a")
call(out_bytes="")
call(None, tsdlc={"accesses": [{"resource": "entry", "path": TEXT, "op": op}
                               for op in ("read", "write", "create", "remove")],
                  "program": {"cwd": "/", "argv": [TEXT, ""]}})
for disposition, addr, sender in (("handler", None, None), ("ignored", TOP, {"pid": 3, "tid": None}),
                                  ("default", 0, {"pid": 3, "tid": 4}), ("unknown", None, None)):
    records.append({"kind": "signal", "event": 50, "tid": 4, "signo": 11, "code": -6, "addr": addr,
                    "sender": sender, "observed_disposition": disposition})
for edge, sync in [("futex_wake", {"futex": futex}) for futex in FUTEXES] + [
        ("futex_requeue", {"futex": FUTEXES[0]}), ("exit_join", {"futex": FUTEXES[0]}),
        ("create", {"thread": 4}), ("child_exit", {"process": 5}), ("signal", {"signal": 6})]:
    records.append({"kind": "edge", "edge": edge, "from": {"tid": 3, "event": 1},
                    "to": {"tid": 4, "event": 51}, "object": sync})
hit = {"kind": "watch_hit", "after": 52, "tid": 4, "slot": 255, "addr": TOP, "ip": 1}
records += [hit, {**hit, "stack": [{"ip": 1}, {"ip": 2, "function": TEXT, "file": "", "line": 2**32 - 1}]}]
for record in [{"kind": "header", "format": "hermit-access-trace", "version": 2, "from": 0}, *records,
               {"kind": "end", "events": 60, "records": len(records)}]:
    print(json.dumps(record, separators=(",", ":"), ensure_ascii=False))
