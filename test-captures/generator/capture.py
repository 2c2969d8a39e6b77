"""TCP connections in a pcap file."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

START = 1_705_314_600_000_000  # 2024-01-15 10:30:00 UTC, in microseconds
CLIENT, SERVER = bytes([192, 0, 2, 1]), bytes([192, 0, 2, 2])
LARGEST_PAYLOAD = 65000
FIN, SYN, RESET, PUSH, ACK = 0x01, 0x02, 0x04, 0x08, 0x10


def frames_in(capture: bytes) -> Iterator[bytes]:
    """The captured bytes of each frame of a little-endian pcap file."""
    offset = 24
    while offset < len(capture):
        (length,) = struct.unpack_from("<I", capture, offset + 8)
        yield capture[offset + 16 : offset + 16 + length]
        offset += 16 + length


class Capture:
    """Ethernet frames, a millisecond apart. Kept in memory unless a file is given."""

    def __init__(self, file: BinaryIO | None = None, snap_length: int = 262144) -> None:
        self.memory = io.BytesIO()
        self.file = file or self.memory
        self.snap_length = snap_length
        self.time = START
        self.frames = 0
        self.connections = 0
        self.file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1))

    def add(self, frame: bytes, snap_length: int = 0) -> None:
        kept = frame[: snap_length or self.snap_length]
        self.file.write(struct.pack("<IIII", *divmod(self.time, 10**6), len(kept), len(frame)))
        self.file.write(kept)
        self.frames += 1
        self.time += 1000

    def wait(self, seconds: float) -> None:
        self.time += round(seconds * 10**6)

    def packets(self) -> list[bytes]:
        return [*frames_in(bytes(self))]

    def __bytes__(self) -> bytes:
        return self.memory.getvalue()


class Tcp:
    """One connection. Each method returns the number of the last frame it wrote."""

    def __init__(
        self,
        capture: Capture,
        port: int = 1414,
        client_port: int = 0,
        payload: int = LARGEST_PAYLOAD,
    ) -> None:
        capture.connections += 1
        self.capture = capture
        self.ports = (client_port or 51000 + capture.connections, port)
        self.next = [1000, 5000]
        self.largest_payload = payload
        self.hosts = (CLIENT, SERVER)
        self.ttl = 64
        self.window = 0xFFFF

    def packet(self, from_server: bool, payload: bytes, flags: int = ACK | PUSH) -> int:
        side = int(from_server)
        self.capture.add(
            b"\x02\0\0\0\0\x02\x02\0\0\0\0\x01\x08\0"
            + struct.pack(">BBHIBBH", 0x45, 0, 40 + len(payload), 0x4000, self.ttl, 6, 0)
            + self.hosts[side]
            + self.hosts[1 - side]
            + struct.pack(
                ">HHIIBBHI",
                self.ports[side],
                self.ports[1 - side],
                self.next[side],
                self.next[1 - side] if flags & ACK else 0,
                0x50,
                flags,
                self.window,
                0,
            )
            + payload
        )
        self.lose(from_server, len(payload) + bool(flags & (SYN | FIN)))
        return self.capture.frames

    def handshake(self) -> int:
        self.packet(False, b"", SYN)
        self.packet(True, b"", SYN | ACK)
        return self.packet(False, b"", ACK)

    def close(self) -> int:
        self.packet(False, b"", FIN | ACK)
        return self.packet(True, b"", FIN | ACK)

    def reset(self, from_server: bool = False) -> int:
        return self.packet(from_server, b"", RESET | ACK)

    def lose(self, from_server: bool, length: int) -> None:
        self.next[from_server] = (self.next[from_server] + length) % 2**32

    def send(self, from_server: bool, data: bytes, cuts: Iterable[int] = ()) -> int:
        edges = sorted({0, len(data), *cuts, *range(0, len(data), self.largest_payload)})
        for start, end in zip(edges, edges[1:]):
            self.packet(from_server, data[start:end])
        return self.capture.frames
