"""Random field types. Each knows its TSDL, draws values, and spells a value as a C initializer,
as C checks on what a reader returned, and as Babeltrace prints it."""

import math
import struct


class Scalar:
    def c_value(self, value):
        return self.literal(value)

    def checks(self, place, value):
        return [f"{place} == {self.literal(value)}"]


class Integer(Scalar):
    def __init__(self, size, align=None, signed=False, order=None, base=10, least=0, greatest=None):
        self.size, self.align, self.signed, self.order = size, align, signed, order
        self.base, self.least, self.greatest = base, least, greatest
        self.c_type = f"{'' if signed else 'u'}int{max(8, 1 << (size - 1).bit_length())}_t"

    def tsdl(self):
        extra = f" align = {self.align};" if self.align else ""
        extra += f" byte_order = {self.order};" if self.order else ""
        return f"integer {{ size = {self.size}; signed = {int(self.signed)}; base = {self.base};{extra} }}"

    def bounds(self):
        low = -(1 << self.size - 1) if self.signed else 0
        return low, low + (1 << self.size) - 1

    def draw(self, rng, _values):
        low, high = self.bounds()
        if self.greatest is not None:
            return rng.randint(self.least, min(self.greatest, high))
        return rng.choice([low, high, 0] + [rng.randint(low, high)] * 5)

    def literal(self, value):
        if value < 0:
            return f"({value + 1} - 1)"
        return str(value) if self.signed or value < 1 << 31 else f"{value}u"

    def shown(self, value):
        return f"0x{value:X}" if self.base == 16 else str(value)


class BitField(Integer):
    """GNU C's `unit name:size`."""

    def __init__(self, size, unit, signed):
        super().__init__(size, signed=signed)
        self.unit = Integer(unit, signed=signed)

    def tsdl(self):
        return self.unit.tsdl()


class Enum(Integer):
    def __init__(self, rng, container, count):
        super().__init__(container.size, container.align, container.signed, container.order)
        low, high = self.bounds()
        low, high = max(low, -(1 << 62)), min(high, 1 << 62)
        starts = sorted({rng.randint(low, high) for _ in range(count)})
        ends = [start - 1 for start in starts[1:]] + [high]
        self.labels = [(f"L{i}", start, rng.choice([start, start, end]))
                       for i, (start, end) in enumerate(zip(starts, ends))]

    def tsdl(self):
        labels = ", ".join(f"{name} = {low} ... {high}" for name, low, high in self.labels)
        return f"enum : {super().tsdl()} {{ {labels} }}"

    def draw(self, rng, _values):
        _, low, high = rng.choice(self.labels)
        return rng.choice([low, high])

    def label(self, value):
        return next(name for name, low, high in self.labels if low <= value <= high)

    def shown(self, value):
        return f'( "{self.label(value)}" : container = {value} )'


class Wide:
    c_type = "const uint8_t *"

    def __init__(self, size, align, order):
        self.size, self.align, self.order = size, align, order

    def tsdl(self):
        return f"integer {{ size = {self.size}; align = {self.align}; byte_order = {self.order}; }}"

    def draw(self, rng, _values):
        count = (self.size + 7) // 8
        return rng.getrandbits(self.size).to_bytes(count, "big" if self.order == "be" else "little")

    def c_value(self, value):
        return f"(const uint8_t[]){{{', '.join(map(str, value))}}}"

    def checks(self, place, value):
        return [f"memcmp({place}, ({self.c_value(value)}), {len(value)}) == 0"]


class Float(Scalar):
    def __init__(self, exp_dig, mant_dig, align, order):
        self.exp_dig, self.mant_dig, self.align, self.order = exp_dig, mant_dig, align, order
        self.c_type = "float" if exp_dig <= 8 and mant_dig <= 24 else "double"

    def tsdl(self):
        return (f"floating_point {{ exp_dig = {self.exp_dig}; mant_dig = {self.mant_dig};"
                f" align = {self.align}; byte_order = {self.order}; }}")

    def draw(self, rng, _values):
        """A value that the field and a double both hold exactly; some are subnormal."""
        digits, bias = min(self.mant_dig, 53), (1 << min(self.exp_dig, 11) - 1) - 1
        exponent = rng.choice([1 - bias, bias, 0, 1, rng.randint(1 - bias, bias)])
        return rng.choice([1, -1]) * math.ldexp(rng.getrandbits(digits), exponent - digits + 1)

    def literal(self, value):
        assert self.c_type == "double" or struct.unpack("f", struct.pack("f", value))[0] == value
        return value.hex() + ("f" if self.c_type == "float" else "")

    def shown(self, value):
        return f"{value:g}"


class String:
    c_type = "const char *"

    def __init__(self, shortest):
        self.shortest = shortest

    def tsdl(self):
        return "string"

    def draw(self, rng, _values):
        return "".join(rng.choices("abcXYZ 019_/", k=rng.choice([self.shortest, 1, 3, 7, 12, 20, 40, 70])))

    def c_value(self, value):
        return f'"{value}"'

    def checks(self, place, value):
        return [f'strcmp({place}, "{value}") == 0']

    def shown(self, value):
        return f'"{value}"'


class Reference:
    """A field that a length or a tag names by `path`."""

    def __init__(self, path, target):
        self.path, self.target = path, target

    def __str__(self):
        return self.path


def length_of(length, values):
    return values[length.target] if isinstance(length, Reference) else length


class Text(String):
    def __init__(self, shortest, length):
        super().__init__(shortest)
        self.length = length

    def tsdl(self):
        return "integer { size = 8; encoding = UTF8; }"

    def draw(self, rng, values):
        return super().draw(rng, values)[:length_of(self.length, values)]


class Array:
    def __init__(self, element, length):
        self.element, self.length = element, length

    def tsdl(self):
        return self.element.tsdl()

    def draw(self, rng, values):
        return [self.element.draw(rng, values) for _ in range(length_of(self.length, values))]

    def flat(self, value):
        """The innermost type and its values, as C has nested arrays."""
        element = self.element
        while isinstance(element, Array):
            element, value = element.element, [item for row in value for item in row]
        if isinstance(element, Wide):
            return Integer(8), [byte for item in value for byte in item]
        return element, value

    def c_value(self, value):
        element, items = self.flat(value)
        if not items:
            return "NULL"
        return f"({element.c_type}[]){{{', '.join(element.c_value(item) for item in items)}}}"

    def checks(self, place, value):
        element, items = self.flat(value)
        return [check for i, item in enumerate(items) for check in element.checks(f"{place}[{i}]", item)]

    def shown(self, value):
        return "[" + ",".join(f" [{i}] = {self.element.shown(item)}" for i, item in enumerate(value)) + " ]"


def declaration(name, kind):
    suffix, inner = "", kind
    while isinstance(inner, (Array, Text)):
        suffix += f"[{inner.length}]"
        inner = getattr(inner, "element", None)
    if isinstance(kind, BitField):
        suffix = f":{kind.size}"
    return f"{kind.tsdl()} {name}{suffix};"


def body(fields):
    return "{\n" + "".join(declaration(name, kind) + "\n" for name, kind in fields) + "}"


class Struct:
    def __init__(self, name, fields, align=None, fillers=()):
        """`fillers` are bit fields without a name, each with the place where it goes."""
        self.name, self.fields, self.align, self.fillers = name, fields, align, fillers
        self.c_type = f"struct rnd_{name}"

    def tsdl(self):
        fields = list(self.fields)
        for place, kind in self.fillers:
            fields.insert(place, ("", kind))
        return f"struct {self.name} {body(fields)}" + (f" align({self.align})" if self.align else "")

    def draw(self, rng, values):
        drawn = []
        for _, kind in self.fields:
            values[kind] = kind.draw(rng, values)
            drawn.append(values[kind])
        return drawn

    def c_value(self, value):
        members = (f".{name} = {kind.c_value(item)}" for (name, kind), item in zip(self.fields, value))
        return "{" + (", ".join(members) or "0") + "}"

    def checks(self, place, value):
        return [check for (name, kind), item in zip(self.fields, value)
                for check in kind.checks(f"{place}.{name}", item)]

    def shown(self, value):
        return "{" + ",".join(f" {name} = {kind.shown(item)}"
                              for (name, kind), item in zip(self.fields, value)) + " }"


class Variant:
    def __init__(self, name, tag, options):
        self.name, self.tag, self.options = name, tag, options
        self.c_type = f"union rnd_{name}"

    def tsdl(self):
        return f"variant {self.name} <{self.tag}> {body(self.options.items())}"

    def draw(self, rng, values):
        label = self.tag.target.label(values[self.tag.target])
        return label, self.options[label].draw(rng, values)

    def c_value(self, value):
        return f"{{.{value[0]} = {self.options[value[0]].c_value(value[1])}}}"

    def checks(self, place, value):
        return self.options[value[0]].checks(f"{place}.{value[0]}", value[1])

    def shown(self, value):
        return f"{{ {self.options[value[0]].shown(value[1])} }}"
