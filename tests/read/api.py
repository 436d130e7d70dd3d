"""The trace that api.cpp reads."""
from traces import *


def write_trace():
    events = """
        event { name = rich; id = 0; loglevel = 4; fields := struct {
            integer { size = 16; signed = true; } n; floating_point { exp_dig = 11; mant_dig = 53; } load;
            u8 count; string names[count]; enum : u8 { idle, busy } state;
            variant <state> { u8 idle; struct { u32 job; } busy; } detail; }; };
        event { name = own_thread; id = 1; context := struct { u32 vtid; }; };
        event { name = plain; id = 2; };"""
    tid = struct.pack("<I", 99)
    rich = header(10) + struct.pack("<hdB", -5, 0.75, 2) + b"one\0two\0" + struct.pack("<BI", 1, 42)
    write("t", metadata(clock="offset_s = 7;", env='hostname = "box";', events=events, context="u32 tid;"),
          s=[packet(rich + header(20, 1) + struct.pack("<I", 123) + header(30, 77), 0, 40, context=tid),
             packet(header(50, 1) + struct.pack("<I", 124) + header(55, 2), 45, 60, 1, 3, context=tid)])


main(globals())
