#!/usr/bin/env python3
"""Writes fields/charsets.def. It reads what tests/ibm_client/java/CharacterSets.java prints,
with each version of the client in turn: only 9.4 has the sets of the Macintosh.

Each set is a converter of ICU, and the codes that IBM's Java client writes for other characters
than ICU reads. Needs uconv, from icu-devtools."""

import subprocess
import sys
import unicodedata

Written = dict[bytes, str]

INVALID = "\ufffd"
SHIFTS = b"\x0e\x0f"
BYTES = [bytes([value]) for value in range(1, 256) if value not in SHIFTS]
LONGEST_RUN = 64

UNICODE = {
    "UTF8, NULL": [1208],
    'UTF16, "UTF-16BE"': [1200, 13488, 17584],
    'UTF16, "UTF-16BE", .order = MQ_ALWAYS_BIG': [1201],
    'UTF16, "UTF-16BE", .order = MQ_ALWAYS_LITTLE': [1202],
    'UTF32, "UTF-32BE"': [1232],
}
# The converter of each of Java's sets, where it is not that of the first CCSID.
CONVERTERS = {932: "ibm-942", 936: "windows-936", 943: "ibm-943_P130-1999", 1392: "gb18030"}
# For a set that ICU lacks, the most similar one that it has.
STAND_INS = {833: "ibm-933", 948: "US-ASCII", 1046: "ibm-1089", 1166: "ibm-1154", 1381: "ibm-1386"}
STAND_INS |= dict.fromkeys((1275, 1284, 1285), "macintosh")
STAND_INS |= {1280: "x-mac-greek", 1281: "x-mac-turkish", 1282: "x-mac-ce", 1283: "x-mac-cyrillic"}
# The client names these, but needs IBM's own Java to write them.
NOT_WRITTEN = {
    'ASCII, "ibm-720"': [720],
    'ASCII, "ibm-867"': [867],
    'EBCDIC, "ibm-1153"': [1153],
    'ASCII_MIXED, "ibm-954"': [954, 9146, 13242],
    'ASCII_MIXED, "ibm-33722"': [5050, 33722],
    'ASCII_MIXED, "ibm-1363"': [1363],
    'ASCII_MIXED, "ibm-1386"': [1386],
    'ASCII_MIXED, "ISO-2022-JP"': [2022],
    'ASCII_MIXED, "ISCII,version=0"': [806],
    'EBCDIC_MIXED, "ibm-1371"': [1371],
    'EBCDIC_MIXED, "ibm-1388"': [1388, 5484],
    'EBCDIC_MIXED, "ibm-1390"': [1390],
    'EBCDIC_MIXED, "ibm-1399"': [1399],
    'EBCDIC_MIXED, "ibm-1390", .starts_shifted = true': [300, 4396, 8492, 12588, 16684],
    'EBCDIC_MIXED, "ibm-933", .starts_shifted = true': [834, 9026],
    'EBCDIC, "ibm-939"': [1027],
}
# Where 924, which neither has, differs from 1047.
LATIN_9 = {
    bytes([code]): to for code, to in zip(bytes.fromhex("4a6a9d9fb0b7b8b9babbbe"), "ÝŠž€¢ŒœŸ¬šŽ")
}


def decode_each(converter: str, codes: list[bytes]) -> Written:
    """What ICU makes of each code; U+FFFD for an invalid one."""
    done = subprocess.run(
        ["uconv", "-f", converter, "-t", "utf-8", "--from-callback", "escape-c"],
        input=b"".join(code + b"\0" for code in codes),
        capture_output=True,
        check=True,
    )
    pieces = done.stdout.decode().split("\0")[:-1]
    return {
        code: one if len(one) == 1 else INVALID for code, one in zip(codes, pieces, strict=True)
    }


def escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if unicodedata.category(character)[0] in "CMZ" and character != " ":
        return f"\\{ord(character):03o}" if character < "\xa0" else f"\\u{ord(character):04X}"
    is_right_to_left = unicodedata.bidirectional(character) in ("R", "AL", "AN")
    return f"\\u{ord(character):04X}" if is_right_to_left else character


def corrections(wanted: Written, found: Written) -> str:
    """Codes that follow each other share a row."""
    runs: list[tuple[int, str]] = []
    differences = {
        int.from_bytes(code.strip(SHIFTS) if len(code) > 1 else code, "big"): character
        for code, character in wanted.items()
        if character != found.get(code, character)
    }
    for number, character in sorted(differences.items()):
        if runs and runs[-1][0] + len(runs[-1][1]) == number and len(runs[-1][1]) < LONGEST_RUN:
            runs[-1] = runs[-1][0], runs[-1][1] + character
        else:
            runs.append((number, character))
    rows = [f'\n    RUN(0x{first:02X}, u"{"".join(map(escaped, text))}")' for first, text in runs]
    return f", CORRECTIONS({','.join(rows)})" if rows else ""


def definition(ccsid: int, written: Written) -> str:
    converter = (CONVERTERS | STAND_INS).get(ccsid, f"ibm-{ccsid}")
    is_mixed, is_ebcdic = max(map(len, written)) > 1, written.get(b"\x40") == " "
    found = decode_each(converter, [*written] if is_mixed else BYTES)
    if ccsid in STAND_INS and not is_mixed:
        written = {code: INVALID for code in BYTES if code >= b" "} | written
    if is_ebcdic:
        # The plugin reads both of EBCDIC's line ends as a line feed.
        written = {code: one for code, one in written.items() if code not in (b"\x15", b"\x25")}
    elif not is_mixed:
        # ICU fills the holes of the Windows sets with controls, where the client has nothing.
        written = {
            code: INVALID for code in BYTES if code >= b"\x80" and "\x80" <= found[code] < "\xa0"
        } | written
    family = ("EBCDIC" if is_ebcdic else "ASCII") + "_MIXED" * is_mixed
    return f'{family}, "{converter}"{corrections(written, found)}'


def sets_of_client() -> dict[str, list[int]]:
    sets: dict[str, list[int]] = {}
    named: dict[str, list[int]] = {}
    for line in sys.stdin:
        ccsid, name, *repertoire = line.split()
        if repertoire and not name.startswith("UTF-"):
            codes = map(bytes.fromhex, repertoire[1].split(","))
            written = dict(zip(codes, bytes.fromhex(repertoire[0]).decode()))
            named[name] = sets.setdefault(definition(int(ccsid), written), [])
        named.get(name, []).append(int(ccsid))
    return sets


def main() -> None:
    sets = {**UNICODE, **sets_of_client(), **NOT_WRITTEN}
    sets[f'EBCDIC, "ibm-1047"{corrections(LATIN_9, decode_each("ibm-1047", BYTES))}'] = [924]
    print("/* Written by scripts/character_tables.py, which says where the rows come from. */")
    for made, ccsids in sets.items():
        print(f"CODE_PAGE(CCSIDS({', '.join(map(str, dict.fromkeys(ccsids)))}), MQ_FAMILY_{made})")


if __name__ == "__main__":
    main()
