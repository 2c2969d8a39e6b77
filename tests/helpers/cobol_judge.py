"""Random copybooks, and the records that a program compiled by GnuCOBOL writes for them."""

import itertools
import re
import subprocess
from dataclasses import dataclass, field
from decimal import Decimal

EDITED = {
    "-ZZ,ZZ9.99": (5, 2, True),
    "+9(4).9": (4, 1, True),
    "ZZZ9-": (4, 0, True),
    "$$$,$$9.99CR": (5, 2, True),
    "***,**9.99DB": (6, 2, True),
    "----,--9": (6, 0, True),
    "++++9.999": (4, 3, True),
    "99/99/99": (6, 0, False),
    "ZZZZ.ZZ": (4, 2, False),
    "99B99099": (6, 0, False),
}


@dataclass
class Item:
    name: str
    clauses: str = ""
    draw: object = None  # makes a value
    occurs: int = 0
    count: int = 0  # with DEPENDING ON
    members: list = field(default_factory=list)
    conditions: str = ""


def number(rng, digits, scale, signed):
    value = rng.randrange(10 ** rng.randint(0, digits))
    return Decimal(f"{-value if signed and rng.random() < 0.5 else value}e{-scale}")


def numeric_picture(rng, most):
    digits, signed = rng.randint(1, most), rng.random() < 0.6
    scale = rng.choice([0, 0, rng.randint(0, digits), -2, digits + 2])
    if most > 18 and digits > 30:
        scale = min(max(scale, 0), digits)
    if scale < 0:
        body = f"9({digits})PP"
    elif scale > digits:
        body = f"PP9({digits})"
    else:
        body = f"9({digits - scale})" * (digits > scale) + ("V" + "9" * min(scale, 1)) * (scale > 0)
        body += f"9({scale - 1})" * (scale > 1)
    return "S" * signed + body, lambda: number(rng, digits, scale, signed)


def elementary(rng, name, may_sync):
    kind = rng.choice(["text", "zoned", "zoned", "packed", "packed", "binary", "edited", "float"])
    if kind == "text":
        size = rng.randint(1, 12)
        return Item(name, f"PIC X({size})", lambda: "".join(rng.choices("ABC xyz09", k=size)))
    if kind == "edited":
        picture = rng.choice([*EDITED])
        whole, scale, signed = EDITED[picture]
        return Item(name, f"PIC {picture}", lambda: number(rng, whole + scale, scale, signed))
    sync = " SYNC" * (may_sync and rng.random() < 0.5)
    if kind == "float":
        usage = rng.choice(["COMP-1", "COMP-2"])
        return Item(name, usage + sync, lambda: Decimal(rng.randint(-999, 999)) / 8)
    picture, draw = numeric_picture(rng, 16 if kind == "binary" else 31)
    # GnuCOBOL aligns 8 bytes on 8, and IBM's compiler on 4.
    digits = sum(int(count or 1) for count in re.findall(r"9(?:\((\d+)\))?", picture))
    sync *= digits <= 9
    usage = {
        "packed": rng.choice(["COMP-3", "USAGE IS PACKED-DECIMAL"]),
        "binary": rng.choice(["COMP", "BINARY", "COMP-4"]) + sync,
        "zoned": rng.choice(["", "LEADING", "SIGN LEADING SEPARATE", "TRAILING SEPARATE"])
        * picture.startswith("S"),
    }[kind]
    # Compilers disagree on whether P counts towards the size of a packed or binary item.
    if "P" in picture and kind != "zoned":
        return elementary(rng, name, may_sync)
    return Item(name, f"PIC {picture} {usage}", draw)


def members(rng, names, depth, may_sync, may_redefine):
    items = []
    for _ in range(rng.randint(1, 4)):
        occurs = rng.choice([0, 0, 0, 2, 3])
        if depth < 3 and rng.random() < 0.3:
            # GnuCOBOL puts the slack of a table elsewhere than IBM does.
            inner = members(rng, names, depth + 1, may_sync and not occurs, may_redefine)
            items.append(Item(next(names), occurs=occurs, members=inner))
            continue
        items.append(elementary(rng, next(names), may_sync))
        items[-1].occurs = occurs
        if may_redefine and not occurs and rng.random() < 0.15:
            items.append(Item(next(names), f"REDEFINES {items[-1].name} PIC X"))
        if rng.random() < 0.15:
            items.append(Item("FILLER", f"PIC X({rng.randint(1, 3)})"))
    return items


def random_record(rng, prefix):
    names = (f"{prefix}-F{number}" for number in itertools.count())
    # GnuCOBOL 3.1 miscounts SYNC and REDEFINES in the length of a record that varies.
    varies = rng.random() < 0.4
    items = members(rng, names, 1, not varies, not varies)
    if varies:
        count, counter = rng.randint(0, 4), next(names)
        usage = rng.choice(["", "COMP", "COMP-3"])
        items.insert(0, Item(counter, f"PIC 9(3) {usage}", lambda: Decimal(count)))
        table = Item(next(names), f"OCCURS 0 TO 4 DEPENDING ON {counter}", None, 4, count)
        table.members = members(rng, names, 2, False, False)
        items += [table, elementary(rng, next(names), False)]
    return Item(f"{prefix}-REC", members=items)


def entries(item, level=1):
    occurs = f"OCCURS {item.occurs}" * (item.occurs and "OCCURS" not in item.clauses)
    yield f"{level:02} {item.name} {item.clauses} {occurs}".strip() + "."
    for member in item.members:
        yield from entries(member, level + 4)


def fill(item, moves, subscripts=()):
    """Returns the value that the item gets, and appends the statements that give it."""
    if item.members:
        values = {member.name: fill_all(member, moves, subscripts) for member in item.members}
        return {name: value for name, value in values.items() if value is not None}
    if item.draw is None:
        return None
    value = item.draw()
    literal = f"'{value}'" if isinstance(value, str) else f"{value:f}"
    place = f"({' '.join(map(str, subscripts))})" * bool(subscripts)
    moves.append(f"MOVE {literal} TO {item.name}{place}")
    return value.rstrip() if isinstance(value, str) else value


def fill_all(item, moves, subscripts):
    if not item.occurs:
        return fill(item, moves, subscripts)
    count = item.count if "DEPENDING" in item.clauses else item.occurs
    return [fill(item, moves, (*subscripts, index + 1)) for index in range(count)]


def run_program(records, folder, *options):
    """Yields the values and the bytes of each record. Its copybook is NAME.cpy."""
    data, steps, expected = [], [], []
    for record in records:
        (folder / f"{record.name}.cpy").write_text("\n".join(entries(record)) + "\n")
        data.append(f"COPY '{record.name}.cpy'.")
        expected.append(fill(record, steps))
        steps += [f"MOVE FUNCTION BYTE-LENGTH({record.name}) TO N", f"DISPLAY N {record.name}"]
    head = ["IDENTIFICATION DIVISION.", "PROGRAM-ID. J.", "DATA DIVISION."]
    head += ["WORKING-STORAGE SECTION.", "01 N PIC 9(6)."]
    (folder / "j.cob").write_text("\n".join([*head, *data, "PROCEDURE DIVISION.", *steps, ".\n"]))
    compiler = ["cobc", "-x", "-free", "-std=ibm", "-fodoslide", "-w", *options, "j.cob"]
    subprocess.run(compiler, cwd=folder, check=True)
    output = subprocess.check_output(folder / "j")
    for values in expected:
        end = 6 + int(output[:6])
        yield values, output[6:end]
        output = output[end + 1 :]
