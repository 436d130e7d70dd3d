"""Small traces from which the fuzzer of streams starts."""
from traces import *


def write_traces():
    write("packets", metadata(), s=[*packets(3, 4, size=160), *packets(2, 3, instance=1)])
    layouts = [
        ("u8 n; struct { u8 k; string s[k]; u16 w[n]; } x[n]; struct { } none[n][n];", ""),
        ("enum : u8 { a, b, c = 2 ... 200 } t; variant <t> { u8 a; string b; struct { u32 x; u8 y; }"
         " align(32) c[2]; } v[2];", ""),
        ("integer { size = 3; } a; integer { size = 70; byte_order = be; } b; u16 c:9;"
         "floating_point { exp_dig = 5; mant_dig = 11; align = 1; } f[a];", ""),
        ("u8 x[stream.packet.context.a]; u8 y[stream.event.header.b];",
         "packet.context := struct { u8 packet_size; u8 a; u8 timestamp_begin; u8 timestamp_end; };"
         "event.header := struct { u8 timestamp; u8 b; }; event.context := struct { u8 tid; };")]
    for index, (fields, stream) in enumerate(layouts):
        os.rename(bare(fields, bytes([128, 2, 1, 9, 2, 1, 1, 0] * 20 if stream else [2, 1, 0, 1] * 20),
                       stream=stream), f"layout{index}")


main(globals())
