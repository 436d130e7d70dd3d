"""Writes a trace whose shared types refer to lengths in every way, and prints its events.

usage: scopes.py SEED FOLDER

Lengths are found here the plain way, by searching the values written so far, which the model's
slots and copies must agree with. Few names are used, so that they hide each other often.
"""
import random
import sys
from pathlib import Path

rng = random.Random(int(sys.argv[1]))
RELATIVE = ["a", "b", "c", "s.c", "t.c"]
PATHS = RELATIVE * 2 + ["stream.event.context." + path for path in RELATIVE]
PATHS += ["event.context.c", "event.context.s.c"]
data = bytearray()
alias_count = 0


def new_alias(aliases, depth):
    global alias_count
    alias_count += 1
    return ("typedef", f"type{alias_count}", new_struct(aliases, depth))


def new_type(aliases, depth):
    """A struct, which always has a number `c`, or the name of one."""
    return rng.choice(aliases) if aliases and rng.random() < 0.6 else new_struct(aliases, depth)


def new_struct(aliases, depth):
    names = ["c"] + rng.sample(["a", "b", "x", "y"] + ["s", "t", "typedef"] * (depth > 0), 3)
    rng.shuffle(names)
    items, uses = [], []
    for name in names:
        if name == "typedef":
            items.append(new_alias(aliases, depth - 1))
            aliases = aliases + [items[-1][1]]
            uses.append(("field", "use", aliases[-1]))
        elif name in "abc":
            items.append(("number", name, None))
        elif name in "st":
            items.append(("field", name, new_type(aliases, depth - 1)))
        else:
            items.append(("sequence", name, rng.choice(PATHS)))
    return items + uses


def spell(items):
    forms = {"number": "u8 {0};", "sequence": "u8 {0}[{1}];", "field": "{1} {0};",
             "typedef": "typedef {1} {0};"}
    return " ".join(forms[kind].format(name, spell_type(part)) for kind, name, part in items)


def spell_type(part):
    return f"struct {{ {spell(part)} }}" if isinstance(part, list) else part


def find(path, frames, scopes):
    for prefix, scope in scopes.items():
        if path.startswith(prefix):
            path, frames = path[len(prefix):], [scope]
    first, *rest = path.split(".")
    value = next(frame[first] for frame in frames + list(scopes.values()) if first in frame)
    return value[rest[0]] if rest else value


def number():
    data.append(rng.randrange(4))
    return data[-1]


def write(struct, aliases, declared_in, used_in, scopes):
    """`declared_in` and `used_in` are the open structs, innermost first."""
    if isinstance(struct, str):
        struct, its_aliases, frames = aliases[struct]
        return write(struct, its_aliases, frames, declared_in + used_in, scopes)
    values = {}
    frames = [values] + declared_in
    for kind, name, part in struct:
        if kind == "typedef":
            aliases = {**aliases, name: (part, aliases, [dict(frame) for frame in frames])}
        elif kind == "field":
            values[name] = write(part, aliases, frames, used_in, scopes)
        elif kind == "number":
            values[name] = number()
        else:
            values[name] = [number() for _ in range(find(part, frames + used_in, scopes))]
    return values


def show(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{name} = {show(part)}" for name, part in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ",".join(f" [{i}] = {part}" for i, part in enumerate(value)) + " ]"
    return str(value)


def main():
    plain = [("number", "c", None)]
    shared, aliases = [("typedef", "plain", plain)], {"plain": (plain, {}, [])}
    for _ in range(4):
        shared.append(new_alias(list(aliases), 2))
        aliases[shared[-1][1]] = (shared[-1][2], dict(aliases), [])
    common = [("number", name, None) for name in "abc"] + [("field", name, "plain") for name in "st"]
    context = plain + [("field", "s", "plain")]
    payloads = list(aliases) + [new_type(list(aliases), 3) for _ in range(4)]

    folder = Path(sys.argv[2])
    (folder / "metadata").write_text(
        "/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };\n"
        f"typealias integer {{ size = 8; }} := u8; {spell(shared)} typedef {spell_type(context)} own;\n"
        f"stream {{ event.header := struct {{ u8 id; }}; event.context := {spell_type(common)}; }};\n"
        + "".join(f"event {{ name = e; id = {i}; context := own; fields := {spell_type(payload)}; }};\n"
                  for i, payload in enumerate(payloads)))
    for event_id in rng.choices(range(len(payloads)), k=20):
        data.append(event_id)
        outer = write(common, aliases, [], [], {})
        inner = write(context, aliases, [], [], {})
        scopes = {"event.context.": inner, "stream.event.context.": outer}
        fields = write(payloads[event_id], aliases, [], [], scopes)
        print(f"e: {show(outer)}, {show(inner)}, {show(fields)}")
    (folder / "data").write_bytes(data)


main()
