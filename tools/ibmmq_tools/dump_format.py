"""Writes messages as dmpmqmsg does."""

from __future__ import annotations

import time
from typing import IO

from .tshark import Record

BYTES_PER_LINE = 25


def banner() -> bytes:
    """The loader takes only a file that starts like this."""
    return f"* DMPMQMSG Version:9.0.0.0 Created:{time.ctime()}\n* Written by pcap2mq\n\n".encode()


def attribute_lines(md: Record, keys: list[Record]) -> bytes:
    """The plugin gives text in hex. Raises ValueError for text that would break its line."""
    lines: dict[str, bytes] = {}
    for key in keys:
        field = key["field"]
        if field not in md or field in lines:
            continue
        value = str(md[field]).upper().encode()
        if key["is_text"]:
            value = bytes.fromhex(md[field]).partition(b"\0")[0]
        if b"\n" in value or b"\r" in value or b"\x1a" in value:
            raise ValueError(f"its {field} has a line end, which the file cannot hold")
        lines[field] = b"A %s %s\n" % (key["key"].encode(), value)
    return b"".join(lines.values())


def write_message(file: IO[bytes], attributes: bytes, data: bytes) -> None:
    """A message without data still has one line for it."""
    digits = data.hex("\n", -BYTES_PER_LINE).upper().replace("\n", "\nX ")
    file.writelines([attributes, b"X ", digits.encode(), b"\n\n"])
