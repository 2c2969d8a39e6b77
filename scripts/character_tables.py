#!/usr/bin/env python3
"""Writes fields/charsets.def. It reads what tests/ibm_client/java/CharacterSets.java prints.

IBM's tables, as ICU has them, are the base. Where IBM's Java client writes a character otherwise,
the client wins. Needs uconv, from icu-devtools."""

import subprocess
import sys
import unicodedata

Written = dict[bytes, str]

INVALID = "\ufffd"
FIRST_TRAIL = 0x40
SHIFTS = b"\x0e\x0f"
UNICODE = {
    "UTF8": [1208],
    "UTF16": [1200, 13488, 17584],
    "UTF16, .order = MQ_ALWAYS_BIG": [1201],
    "UTF16, .order = MQ_ALWAYS_LITTLE": [1202],
    'UTF32, .icu = "UTF-32BE"': [1232],
}

# The converter of each of Java's multibyte sets, where it is not that of the first CCSID.
CONVERTERS = {932: "ibm-942", 936: "windows-936", 943: "ibm-943_P130-1999", 1392: "gb18030"}
NOT_IN_ICU = (948, 1381)

# The client names these, but needs IBM's own Java to write them.
MORE_SINGLE = (720, 867, 1153)
MORE_MULTIBYTE = {
    'ASCII_MIXED, .icu = "ibm-954"': [954, 9146, 13242],
    'ASCII_MIXED, .icu = "ibm-33722"': [5050, 33722],
    'ASCII_MIXED, .icu = "ibm-1363"': [1363],
    'ASCII_MIXED, .icu = "ibm-1386"': [1386],
    'ASCII_MIXED, .icu = "ISO-2022-JP"': [2022],
    'ASCII_MIXED, .icu = "ISCII,version=0"': [806],
    'EBCDIC_MIXED, .icu = "ibm-1371"': [1371],
    'EBCDIC_MIXED, .icu = "ibm-1388"': [1388, 5484],
    'EBCDIC_MIXED, .icu = "ibm-1390"': [1390],
    'EBCDIC_MIXED, .icu = "ibm-1399"': [1399],
    'EBCDIC_MIXED, .icu = "ibm-1390", .starts_shifted = true': [300, 4396, 8492, 12588, 16684],
    'EBCDIC_MIXED, .icu = "ibm-933", .starts_shifted = true': [834, 9026],
}

# Where 924, which is in neither, differs from 1047.
LATIN_9 = dict(zip(bytes.fromhex("4a6a9d9fb0b7b8b9babbbe"), "ÝŠž€¢ŒœŸ¬šŽ"))


def decode_each(converter: str, codes: list[bytes]) -> list[str]:
    """What ICU makes of each code; U+FFFD for an invalid one, or if it lacks the converter."""
    done = subprocess.run(
        ["uconv", "-f", converter, "-t", "utf-8", "--from-callback", "escape-c"],
        input=b"".join(code + b"\0" for code in codes),
        capture_output=True,
    )
    pieces = done.stdout.decode().split("\0")[:-1]
    assert done.returncode or len(pieces) == len(codes), converter
    return [piece if len(piece) == 1 else INVALID for piece in pieces] or [INVALID] * len(codes)


def escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if unicodedata.category(character)[0] in "CMZ" and character != " ":
        return f"\\{ord(character):03o}" if character < "\xa0" else f"\\u{ord(character):04X}"
    is_right_to_left = unicodedata.bidirectional(character) in ("R", "AL", "AN")
    return f"\\u{ord(character):04X}" if is_right_to_left else character


def literal(characters: list[str], width: int = 32) -> str:
    rows = (characters[at : at + width] for at in range(0, len(characters), width))
    return "".join(f'\n    u"{"".join(map(escaped, row))}"' for row in rows)


def single_bytes(converter: str, written: Written) -> list[str]:
    codes = [bytes([value]) for value in range(1, 256)]
    table = ["\0"] + [written.get(*pair) for pair in zip(codes, decode_each(converter, codes))]
    if table[0x40] == " ":
        table[0x15] = table[0x25] = "\n"
    elif written:
        # ICU fills the holes of the Windows sets with controls, where the client has nothing.
        for code in codes[0x7F:0x9F]:
            table[code[0]] = written.get(
                code, INVALID if table[code[0]] < "\xa0" else table[code[0]]
            )
    return [found if found != INVALID or at > 31 else chr(at) for at, found in enumerate(table)]


def single_set(table: list[str]) -> str:
    return f"{'EBCDIC' if table[0x40] == ' ' else 'ASCII'}, .singles ={literal(table)}"


def double_set(written: Written) -> str:
    rows = ""
    for lead in sorted({code[0] for code in written if len(code) == 2}):
        row = [written.get(bytes([lead, trail]), INVALID) for trail in range(FIRST_TRAIL, 256)]
        rows += f"\n    [0x{lead:02X}] ={literal(row, 96)},"
    singles = literal(single_bytes("ascii", written))
    return f"ASCII_MIXED, .singles ={singles},\n    .doubles = DOUBLES({rows})"


def icu_set(converter: str, written: Written) -> str:
    is_ebcdic = written.get(b"\x40") == " "
    written = {**written, b"\x15": "\n"} if is_ebcdic else written
    corrections = "".join(
        f"\n    {{0x{(code.strip(SHIFTS) if len(code) > 1 else code).hex()}, 0x{ord(wanted):04X}}},"
        for (code, wanted), found in zip(written.items(), decode_each(converter, [*written]))
        if found != wanted
    )
    family = "EBCDIC_MIXED" if is_ebcdic else "ASCII_MIXED"
    return f'{family}, .icu = "{converter}", .corrections = CORRECTIONS({corrections} {{0}})'


def read_repertoire(text: str, codes: str) -> Written:
    return dict(zip(map(bytes.fromhex, codes.split(",")), bytes.fromhex(text).decode()))


def definition(ccsid: int, written: Written) -> str:
    if max(map(len, written)) == 1:
        return single_set(single_bytes(f"ibm-{ccsid}", written))
    if ccsid in NOT_IN_ICU:
        return double_set(written)
    return icu_set(CONVERTERS.get(ccsid, f"ibm-{ccsid}"), written)


def sets_of_client() -> dict[str, list[int]]:
    sets: dict[str, list[int]] = {}
    named: dict[str, list[int]] = {}
    for line in sys.stdin:
        ccsid, name, *repertoire = line.split()
        if repertoire and not name.startswith("UTF-"):
            made = definition(int(ccsid), read_repertoire(*repertoire[:2]))
            named[name] = sets.setdefault(made, [])
        named.get(name, []).append(int(ccsid))
    return sets


def main() -> None:
    sets = {**UNICODE, **sets_of_client(), **MORE_MULTIBYTE}
    for ccsid in MORE_SINGLE:
        sets[single_set(single_bytes(f"ibm-{ccsid}", {}))] = [ccsid]
    latin_1 = enumerate(single_bytes("ibm-1047", {}))
    sets[single_set([LATIN_9.get(at, found) for at, found in latin_1])] = [924]
    halves = [bytes([value]) for value in range(0x40, 256)]
    japanese = single_bytes("ibm-37", dict(zip(halves, decode_each("ibm-939", halves))))
    sets[single_set(japanese)] = [1027]
    print("/* Written by scripts/character_tables.py, which says where the tables come from. */")
    for made, ccsids in sets.items():
        print(f"CODE_PAGE(CCSIDS({', '.join(map(str, ccsids))}), MQ_FAMILY_{made})")


if __name__ == "__main__":
    main()
