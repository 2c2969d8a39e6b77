"""Compresses the segments of calls and asynchronous messages."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from itertools import groupby

from .channel import Channel

RLE, ZLIB, LZ4 = 1, 2, 16
HEADERS, DATA, HAS_CSH = 1, 2, 4


def run_length(data: bytes) -> bytes:
    packed = b""
    for value, run in groupby(data):
        count = len(list(run))
        while count >= 4 and value != 0xAB:
            packed += bytes([0xAB, value, min(count, 255)])
            count -= min(count, 255)
        packed += (b"\xAB\xAB" if value == 0xAB else bytes([value])) * count
    return packed


def lz4_literals(data: bytes) -> bytes:
    """An LZ4 block that has no matches."""
    more = len(data) - 15
    lengths = b"\xFF" * (more // 255) + bytes([more % 255]) if more >= 0 else b""
    return bytes([min(len(data), 15) << 4]) + lengths + data


@dataclass
class Compressor:
    """zlib at level 0 gives the same bytes with every library."""

    channel: Channel
    technique: int
    level: int = 0
    history: dict[str, bytes] = field(default_factory=dict)

    def data(self, data: bytes) -> bytes:
        if self.technique == RLE:
            return run_length(data)
        return zlib.compress(data, self.level) if self.technique == ZLIB else lz4_literals(data)

    def against_previous(self, key: str, structure: bytes) -> bytes:
        previous = self.history.get(key, b"").ljust(len(structure), b"\0")
        self.history[key] = structure
        return structure[:8] + bytes(a ^ b for a, b in zip(structure[8:], previous[8:]))

    def first(
        self,
        kind: int,
        prefix: bytes,
        headers: bytes,
        data: bytes,
        flags: int = 0x30,
        packed_headers: bool = False,
        request_id: int = 0,
    ) -> bytes:
        headers = run_length(headers) if packed_headers else headers
        end = 28 + len(prefix) + 4 + len(headers)
        body = prefix + end.to_bytes(2, "big") + bytes([0, self.technique]) + headers
        return self.channel.segment(
            kind,
            body + (self.data(data) if data else b""),
            flags,
            HAS_CSH | DATA * bool(data) | HEADERS * packed_headers,
            request_id,
        )
