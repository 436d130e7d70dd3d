"""generate.py SEED: writes a random case into the working directory.

    rnd.tsdl     the schema              write.inc  a trace call for each event
    other.tsdl   a later version of it   read.inc   checks of each event that a reader returns
    expected     what Babeltrace prints, unless the schema has what Babeltrace refuses
"""

import random
import sys

from field_types import (Array, BitField, Enum, Float, Integer, Reference, String, Struct, Text,
                         Variant, Wide)

TIME = "map = clock.ticks.value;"
HEADERS = [
    f"struct {{ integer {{ size = 8; }} id; integer {{ size = 64; {TIME} }} timestamp; }}",
    f"struct {{ integer {{ size = 13; {TIME} }} timestamp; integer {{ size = 6; }} id; }}",
    f"struct {{ integer {{ size = 16; }} id; integer {{ size = 16; {TIME} }} timestamp; }} align(64)",
    f"""struct {{
        enum : integer {{ size = 5; }} {{ compact = 0 ... 30, extended = 31 }} id;
        variant <id> {{
            struct {{ integer {{ size = 27; {TIME} }} timestamp; }} compact;
            struct {{ integer {{ size = 32; }} id; integer {{ size = 64; align = 64; {TIME} }} timestamp; }} extended;
        }} v;
    }} align(8)""",
]


class Maker:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.order = self.rng.choice(["le", "be"])
        # Besides what it refuses, Babeltrace 2.0 takes no path as a tag, prints an earlier value
        # for an empty string and 0x0 for a hexadecimal integer of 61 to 63 bits, and aborts if an
        # event's context holds a sequence or a variant.
        self.is_beyond_babeltrace = seed % 3 == 0
        self.shortest_text = 0 if self.is_beyond_babeltrace else 1
        self.has_bit_fields = self.rng.random() < 0.75
        self.refers_within_scope = True
        self.count = 0

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def place(self, size):
        """An alignment and a byte order. Fields that can share a byte must have one order."""
        align = self.rng.choice([1, 1, 1, 2, 4] * self.has_bit_fields + [8, 8, 8, 16, 32, 64, 256])
        is_free = align >= 8 and size % 8 == 0
        return align, self.rng.choice(["le", "be"]) if is_free else self.order

    def integer(self, **options):
        size = self.rng.choice([8, 16, 32, 64, 24] + [self.rng.randint(1, 64)] * 5 * self.has_bit_fields)
        align, order = self.place(size)
        signed = "greatest" not in options and self.rng.random() < 0.4
        return Integer(size, align, signed, order, 10 if signed or 60 < size < 64 else self.rng.choice([10, 10, 16]), **options)

    def scalar(self):
        choice = self.rng.random()
        if choice < 0.1 and self.is_beyond_babeltrace:
            size = self.rng.choice([72, 128, 256] + [65, 131] * self.has_bit_fields)
            return Wide(size, *self.place(size))
        if choice < 0.3:
            odd = [(5, 11), (8, 8), (15, 113), (15, 65), (4, 4)] + [(6, 7), (9, 30)] * self.has_bit_fields
            shape = self.rng.choice([(8, 24), (11, 53)] + odd * self.is_beyond_babeltrace)
            return Float(*shape, *self.place(sum(shape)))
        return self.integer()

    def length(self, visible, least=0):
        lengths = [each for each in visible if each.target.greatest and each.target.least >= least]
        return self.rng.choice(lengths) if lengths and self.rng.random() < 0.7 else self.rng.randint(least, 3)

    def kind(self, visible, depth):
        choice = self.rng.random() * (1 if depth < 4 else 0.55)
        tags = [each for each in visible if isinstance(each.target, Enum)
                and (self.is_beyond_babeltrace or "." not in each.path)]
        if choice < 0.42:
            return self.scalar()
        if choice < 0.5:
            return String(self.shortest_text)
        if choice < 0.55:
            return Text(self.shortest_text, self.length(visible, self.shortest_text))
        if choice < 0.75:
            return Array(self.kind(visible, depth + 1), self.length(visible))
        if choice < 0.88 and tags:
            tag = self.rng.choice(tags)
            return Variant(self.name("v"), tag,
                           {label: self.kind(visible, depth + 1) for label, _, _ in tag.target.labels})
        return self.struct(visible, depth + 1)

    def member(self, visible, depth):
        choice = self.rng.random()
        if choice < 0.13:
            return self.integer(least=self.rng.choice([0, 0, 1]), greatest=3)
        if choice < 0.25:
            return Enum(self.rng, self.integer(), self.rng.randint(1, 3))
        if choice < 0.35 and self.is_beyond_babeltrace and self.has_bit_fields:
            return self.bit_field(1)
        return self.kind(visible, depth)

    def bit_field(self, least_size):
        unit = self.rng.choice([8, 16, 32, 64])
        size = least_size if self.rng.random() < 0.2 else self.rng.randint(1, unit)
        return BitField(size, unit, self.rng.random() < 0.5)

    def struct(self, visible, depth):
        # A large one is a function of its own in generated code.
        count = 70 if depth and self.rng.random() < 0.03 else self.rng.randint(0, 7 - depth)
        visible, fields = list(visible), []
        for _ in range(count):
            name, kind = self.name("f"), self.member(visible, depth if count < 70 else 4)
            fields.append((name, kind))
            visible += references(name, kind) if self.refers_within_scope else []
        filler_count = self.rng.choice([0, 0, 1, 2]) if self.is_beyond_babeltrace and self.has_bit_fields else 0
        fillers = [(self.rng.randint(0, count), self.bit_field(0)) for _ in range(filler_count)]
        return Struct(self.name("s"), fields, self.rng.choice([None, None, None, 8, 32, 128]), fillers)


def references(path, kind):
    if isinstance(kind, Struct):
        return [each for name, inner in kind.fields for each in references(f"{path}.{name}", inner)]
    return [Reference(path, kind)] if isinstance(kind, Integer) else []


def argument(kind, value):
    text = kind.c_value(value)
    return f"&({kind.c_type}){text}" if isinstance(kind, (Struct, Variant)) else text


def schema(maker, header, common, events, extra_field):
    """`extra_field` changes the layout of every payload, so a reader of it must bind by name."""
    text = f"""/* CTF 1.8 */
trace {{
    major = 1; minor = 8; byte_order = {maker.order};
    packet.header := struct {{ integer {{ size = 32; }} magic; }};
}};
clock {{ name = ticks; }};
stream {{
    packet.context := struct {{
        integer {{ size = 64; {TIME} }} timestamp_begin, timestamp_end;
        integer {{ size = 32; }} packet_size;
        integer {{ size = {27 if maker.has_bit_fields else 32}; }} content_size;
    }};
    event.header := {header};
    {f"event.context := {common.tsdl()};" if common else ""}
}};
"""
    for name, number, context, payload in events:
        text += f"event {{\nname = {name}; id = {number};\n"
        text += f"context := {context.tsdl()};\n" if context else ""
        text += "fields := " + payload.tsdl().replace("{\n", "{\n" + extra_field, 1) + ";\n};\n"
    return text


def write_case(seed):
    maker = Maker(seed)
    rng = maker.rng
    header = rng.choice(HEADERS if maker.has_bit_fields else HEADERS[::2])
    common = maker.struct([], 3) if rng.random() < 0.4 else None
    events = []
    for number in rng.sample(range(60), 10):
        visible = references("stream.event.context", common)
        maker.refers_within_scope = maker.is_beyond_babeltrace
        context = maker.struct(visible * maker.refers_within_scope, 3) if rng.random() < 0.3 else None
        maker.refers_within_scope = True
        visible += references("event.context", context)
        events.append((f"e{number}", number, context, maker.struct(visible, 0)))
    # Past 32 events, the generator lays its code out in another way.
    events += [(f"unused{i}", 60 + i, None, Struct(maker.name("s"), []))
               for i in range(25 if seed % 4 == 0 and "size = 6;" not in header else 0)]

    writes, reads, lines, time = [], [], [], 0
    for name, _, context, payload in events[:10] * 2 + rng.choices(events[:10], k=10):
        time += rng.choice([0, 1, 100, 8191, 8192, 1 << 16, (1 << 27) - 1, 1 << 27, 1 << 40])
        values = {}
        scopes = [(place, scope, scope.draw(rng, values)) for place, scope in
                  [("context", common), (f"context_of.{name}", context), (f"as.{name}", payload)] if scope]
        arguments = [argument(kind, item) for _, scope, value in scopes
                     for (_, kind), item in zip(scope.fields, value)]
        writes.append(f"now = {time}u;\nRND_TRACE_TO(&stream, {', '.join([name] + arguments)});\n")
        reads.append(f"next_event(RND_EVENT_{name}, {time});\n")
        reads += [f"CHECK({check});\n" for place, scope, value in scopes
                  for check in scope.checks(f"event.{place}", value)]
        if not maker.is_beyond_babeltrace:
            lines.append(f"[{time:020}] {name}: " + ", ".join(scope.shown(value) for _, scope, value in scopes) + "\n")

    files = {"rnd.tsdl": schema(maker, header, common, events, ""), "write.inc": "".join(writes),
             "other.tsdl": schema(maker, header, common, events, "string added_later;\n"),
             "read.inc": "".join(reads), "expected": "".join(lines)}
    for name, text in files.items():
        with open(name, "w", encoding="ascii") as file:
            file.write(text)


write_case(int(sys.argv[1]))
