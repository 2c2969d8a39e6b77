"""Packs IBM's structures at the offsets of layouts.txt."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Values = dict[str, Any]
CODECS = {37: "cp037", 500: "cp500", 819: "latin-1", 850: "cp850", 1208: "utf-8", 1252: "cp1252"}


@dataclass(frozen=True)
class Form:
    """A byte order and a character set."""

    little: bool
    ccsid: int

    @property
    def encoding(self) -> int:
        return 546 if self.little else 785 if self.ccsid in (37, 500) else 273

    def integer(self, value: int, size: int = 4) -> bytes:
        return (value % (1 << 8 * size)).to_bytes(size, "little" if self.little else "big")

    def words(self, *values: int) -> bytes:
        return b"".join(map(self.integer, values))

    def text(self, value: str, size: int = 0) -> bytes:
        wide = "utf-16-le" if self.little else "utf-16-be"
        codec = wide if self.ccsid in (1200, 13488, 17584) else CODECS[self.ccsid]
        return value.encode(codec).ljust(size, " ".encode(codec)[:1])


LITTLE, BIG, EBCDIC = Form(True, 1208), Form(False, 819), Form(False, 500)
FORMS = {"little": LITTLE, "big": BIG, "ebcdic": EBCDIC}


@dataclass(frozen=True)
class Field:
    """Offsets and sizes are for 32-bit and for 64-bit pointers."""

    name: str
    kind: str
    offsets: tuple[int, int]
    sizes: tuple[int, int]
    since: int


def parse_layout(words: list[str]) -> list[Field]:
    fields, since = [], 1
    for word in words:
        match = re.fullmatch(r"(\w+)@(\d+)(?:/(\d+))?:(\w)(\d*)", word)
        if match is None:
            since = int(word[1:])
            continue
        name, narrow, wide, kind, size = match.groups()
        sizes = {"i": (4, 4), "q": (8, 8), "p": (4, 8), "v": (20, 24)}.get(kind)
        fields.append(
            Field(
                name,
                kind,
                (int(narrow), int(wide or narrow)),
                sizes or (int(size), int(size)),
                since,
            )
        )
    return fields


LAYOUTS = {
    block.split()[0]: parse_layout(block.split()[1:])
    for block in Path(__file__).with_name("layouts.txt").read_text().split("\n\n")[1:]
}
EYE_CATCHERS = {"MQRFH2": "RFH", "MQTMC2": "TMC", "MQSTS": "STAT"}
DEFAULTS: dict[str, Values] = {
    "MQMD": {"Version": 2, "MsgType": 8, "Expiry": -1, "MsgSeqNumber": 1, "OriginalLength": -1},
    "MQMDE": {"Version": 2, "MsgSeqNumber": 1, "OriginalLength": -1},
    "MQRFH2": {"Version": 2, "NameValueCCSID": 1208},
    "MQTMC2": {"Version": "   2"},
    "MQCFH": {"Type": 1, "StrucLength": 36, "Command": 13, "MsgSeqNumber": 1, "Control": 1},
    "MQOD": {"ObjectType": 1},
}


def with_defaults(name: str, values: Values) -> Values:
    return {
        "StrucId": EYE_CATCHERS.get(name, name[2:]),
        "Version": 1,
        **DEFAULTS.get(name, {}),
        **values,
    }


def fields_of(name: str, values: Values) -> list[Field]:
    """Those that the structure's Version has."""
    version = max(int(with_defaults(name, values)["Version"]), 1)
    return [field for field in LAYOUTS[name] if field.since <= version]


def pack_field(field: Field, value: Any, form: Form, wide: bool) -> bytes:
    size = field.sizes[wide]
    if isinstance(value, bytes):
        return value.ljust(size, b"\0")
    if field.kind == "c":
        return form.text(value or "", size)
    if field.kind == "v":
        return pack("MQCHARV", form, value or {}, wide)
    return form.integer(value or 0, size)


def pack(name: str, form: Form, values: Values | None = None, wide: bool = False) -> bytes:
    """A structure's fixed part. Bytes as a value are written as they are."""
    values = with_defaults(name, values or {})
    packed = b""
    for field in fields_of(name, values):
        packed = packed.ljust(field.offsets[wide], b"\0")
        packed += pack_field(field, values.get(field.name), form, wide)
    return packed + bytes(-len(packed) % 8 if wide else 0)


def padded(data: bytes, filler: bytes = b"\0") -> bytes:
    return data + filler * (-len(data) % 4 // len(filler))


def put_records(form: Form, selection: int, records: list[Values]) -> bytes:
    parts = [
        ("MsgId", 24),
        ("CorrelId", 24),
        ("GroupId", 24),
        ("Feedback", 0),
        ("AccountingToken", 32),
    ]
    return b"".join(
        record[name].ljust(size, b"\0") if size else form.integer(record[name])
        for record in records
        for bit, (name, size) in enumerate(parts)
        if selection >> bit & 1
    )


def pack_with_trailer(name: str, form: Form, values: Values, **pieces: bytes | str) -> bytes:
    """A structure, then arrays (named by their offset field) and MQCHARV strings."""
    values, trailer = dict(values), b""
    for field, piece in pieces.items():
        offset = len(pack(name, form, values)) + len(trailer)
        data = piece.encode() if isinstance(piece, str) else piece
        values[field] = (
            {"VSOffset": offset, "VSLength": len(data), "VSCCSID": 1208}
            if isinstance(piece, str)
            else offset
        )
        trailer += padded(data)
    return pack(name, form, values) + trailer
