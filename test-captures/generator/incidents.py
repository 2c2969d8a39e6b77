"""Connections that fail, and applications that are slow, with times that are known."""

from __future__ import annotations

import struct
from collections.abc import Callable

from . import channel as fap
from .capture import ACK, PUSH, SERVER, SYN, Capture, Tcp, frames_in
from .channel import Channel
from .messages import Message, message_id

SYNCPOINT = 0x2


class Path(Tcp):
    """A connection on which a change of speaker takes the round trip from the capture to it."""

    def __init__(
        self, capture: Capture, host: int = 10, trips: tuple[float, float] = (0.0002, 0.0002)
    ) -> None:
        super().__init__(capture, client_port=40000 + 100 * host + capture.connections % 100)
        self.hosts = (bytes([198, 51, 100, host]), SERVER)
        self.trips = trips
        self.speaker = False

    def packet(self, from_server: bool, payload: bytes, flags: int = ACK | PUSH) -> int:
        self.capture.wait(self.trips[from_server] * (from_server != self.speaker))
        self.speaker = from_server
        frame = super().packet(from_server, payload, flags)
        self.capture.time -= 990
        return frame


def started(tcp: Tcp, application: str, *queues: str) -> Channel:
    """The queues get the handles 2, 4 and so on."""
    channel = Channel(tcp)
    tcp.handshake()
    channel.negotiate()
    channel.connect(application)
    for index, queue in enumerate(queues):
        channel.open(queue, 2 + 2 * index)
    return channel


def finish(channel: Channel) -> int:
    channel.call(fap.DISC)
    return channel.tcp.close()


def put_next(channel: Channel, options: int = 0, reason: int = 0) -> None:
    tcp = channel.tcp
    message = Message(md={"MsgId": message_id(tcp.ports[0] * 10000 + tcp.next[0] % 9973)})
    channel.put(message, Options=options)
    channel.put_reply(message, reason=reason)


def commit(channel: Channel, seconds: float = 0) -> None:
    channel.request(fap.CMIT)
    channel.tcp.capture.wait(seconds)
    channel.reply(fap.CMIT)


def client_hello(server_name: str, cipher: int = 0xC02F) -> bytes:
    def counted(data: bytes, size: int = 2) -> bytes:
        return len(data).to_bytes(size, "big") + data

    name = b"\0\0" + counted(counted(b"\0" + counted(server_name.encode())))
    hello = b"\3\3" + bytes(33) + counted(struct.pack(">H", cipher)) + b"\1\0" + counted(name)
    return b"\x16\3\3" + counted(b"\1" + counted(hello, 3))


def refuse_channel(tcp: Tcp, name: str, code: int) -> int:
    channel = Channel(tcp, id=0)
    tcp.handshake()
    channel.send(fap.ID, channel.initial_data(name), 0x31)
    frame = channel.send(fap.STATUS, channel.form.words(8, code), 0x0A, from_server=True)
    tcp.close()
    return frame


def pause_and_put(capture: Capture, seconds: float, survives: bool) -> None:
    channel = started(Path(capture, 14), "till", "SALES")
    put_next(channel)
    capture.wait(seconds)
    if survives:
        put_next(channel)
        finish(channel)
    else:
        channel.put(Message())
        channel.tcp.ttl = 250
        channel.tcp.reset(True)


def merged(*scenes: Callable[[Capture], object]) -> Capture:
    """Scenes that all start at the same moment."""
    whole = Capture()
    records: list[tuple[int, int, bytes]] = []
    for scene in scenes:
        part = Capture()
        part.connections = whole.connections
        scene(part)
        whole.connections, data, offset = part.connections, bytes(part), 24
        for frame in frames_in(data):
            seconds, microseconds = struct.unpack_from("<II", data, offset)
            records.append((seconds * 10**6 + microseconds, len(records), frame))
            offset += 16 + len(frame)
    for whole.time, _, frame in sorted(records):
        whole.add(frame)
    return whole


def failing_connections() -> Capture:
    capture = Capture()
    closed = Path(capture, 11)
    closed.ports = (closed.ports[0], 1414)
    closed.packet(False, b"", SYN)
    closed.reset(True)
    capture.wait(20)
    refuse_channel(Path(capture, 12), "app.svrconn", 1)
    capture.wait(20)
    secure = Path(capture, 13)
    secure.handshake()
    secure.send(False, client_hello("pay2e-svrconn.chl.mq.ibm.com"))
    secure.send(True, b"\x15\3\3\0\2\2\x28")
    secure.close()
    for seconds in (180, 245, 260):
        pause_and_put(capture, seconds, seconds < 200)
    return capture


def worker(
    capture: Capture, name: str, trips: tuple[float, float], own: float = 0, in_qmgr: float = 0
) -> None:
    """Puts and commits 60 messages."""
    channel = started(Path(capture, 20 + len(name), trips), name, "WORK")
    for _ in range(60):
        capture.wait(own)
        put_next(channel, SYNCPOINT)
        commit(channel, in_qmgr)
    finish(channel)


def slow_applications() -> Capture:
    near = (0.0001, 0.0003)
    return merged(
        lambda capture: worker(capture, "remote-batch", (0.0001, 0.04)),
        lambda capture: worker(capture, "billing", near, in_qmgr=0.07),
        lambda capture: worker(capture, "quotes", near, own=0.06),
    )
