"""Seeded traffic, with a record of what was sent, and the damage that captures suffer."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from . import channel as fap
from .capture import Capture, Tcp
from .channel import Channel
from .compression import DATA, RLE, ZLIB, Compressor
from .messages import Message, jms, message_id
from .structures import EBCDIC, LITTLE

SEGMENT = 4000
HEADERS_SIZE = 54
Step = tuple[bool, bytes]  # a segment, and whether the server sends it


@dataclass
class Sent:
    """A message. Frames count from 0, and are those of the undamaged capture."""

    message: Message
    queue: str
    frames: set[int] = field(default_factory=set)
    span: range = range(0)  # from its first frame to its last, with others between
    other_half: set[int] = field(default_factory=set)  # of its call: the reply, or the request
    is_compressed: bool = False


class Traffic:
    """Conversations that take turns segment by segment, on a few connections."""

    def __init__(self, seed: int, calls: int = 25, secret: str = "") -> None:
        self.rng, self.capture, self.secret = random.Random(seed), Capture(), secret
        self.sent: dict[bytes, Sent] = {}
        self.frames: set[int] = set()  # of the running script's latest segment
        scripts = []
        for kind in ("shared", "plain", "compressed", "sender"):
            tcp = Tcp(self.capture, payload=self.rng.choice([536, 1460]))
            tcp.next = [self.rng.choice([1000, 2**32 - 5000]), self.rng.getrandbits(32)]
            tcp.handshake()
            channel = Channel(tcp, EBCDIC if kind == "plain" else LITTLE, int(kind == "shared"))
            technique = self.rng.choice([RLE, ZLIB]) if kind == "compressed" else 0
            channel.negotiate(technique=technique)
            for number in (1, 3, 5) if kind == "shared" else (0,):
                one = replace(channel, id=number)
                script = (
                    self.sender(one, calls)
                    if kind == "sender"
                    else self.client(one, calls, technique)
                )
                scripts.append((tcp, script))
        self.take_turns(scripts)

    def take_turns(self, scripts: list[tuple[Tcp, Iterator[Step]]]) -> None:
        latest: dict[Iterator[Step], set[int]] = {}
        while scripts:
            tcp, script = turn = self.rng.choice(scripts)
            self.frames = latest.get(script, set())
            step = next(script, None)
            if step is None:
                scripts.remove(turn)
                if all(tcp is not other for other, _ in scripts):
                    tcp.close()
            else:
                latest[script] = {*range(self.capture.frames, tcp.send(*step))}

    def new_message(self, queue: str) -> Sent:
        number = len(self.sent) + 1
        size = self.rng.choice([1, 20, 700, 700, 2000, 2000])
        words = (f"{self.secret}{number}.{self.rng.randrange(10**6)} " for _ in range(size))
        usr = f"<n>{self.secret}{number}</n>"
        message = jms("".join(words), queue, usr, MsgId=message_id(number))
        self.sent[message_id(number)] = Sent(message, queue)
        return self.sent[message_id(number)]

    def send(self, from_server: bool, segments: Sequence[bytes], into: set[int]) -> Iterator[Step]:
        for segment in segments:
            yield from_server, segment
            into |= self.frames

    def note_frames(self, sent: Sent) -> None:
        sent.span = range(min(sent.frames), max(sent.frames) + 1)

    def call(self, channel: Channel, kind: int, body: bytes, hobj: int) -> Iterator[Step]:
        yield False, channel.segment(kind, channel.api(-1 if kind == fap.OPEN else hobj) + body)
        yield True, channel.segment(
            kind + fap.REPLY, channel.api(hobj) + body * (kind != fap.CLOSE)
        )

    def put_segments(self, channel: Channel, sent: Sent, hobj: int, technique: int) -> list[bytes]:
        if not technique:
            return channel.split(
                fap.PUT, channel.api(hobj) + channel.put_body(sent.message), SEGMENT
            )
        compressor, data = Compressor(channel, technique, 6), sent.message.data
        headers = channel.put_body(sent.message)[: -len(data)]
        first, *rest = (data[start : start + SEGMENT] for start in range(0, len(data), SEGMENT))
        sent.is_compressed = True
        flags = fap.FIRST if rest else fap.WHOLE
        return [compressor.first(fap.PUT, channel.api(hobj), headers, first, flags)] + [
            channel.segment(fap.PUT, compressor.data(part), fap.LAST * (part is rest[-1]), DATA)
            for part in rest
        ]

    def put(self, channel: Channel, sent: Sent, hobj: int, technique: int) -> Iterator[Step]:
        yield from self.send(False, self.put_segments(channel, sent, hobj, technique), sent.frames)
        body = channel.api(hobj) + channel.put_structures(sent.message.descriptor) + bytes(4)
        yield from self.send(True, [channel.segment(fap.PUT + fap.REPLY, body)], sent.other_half)

    def get(self, channel: Channel, sent: Sent, hobj: int) -> Iterator[Step]:
        message, form = sent.message, channel.form
        if channel.id:
            request = channel.segment(fap.REQUEST, form.words(1, hobj, 0, 1, -1, 1, 50, 0, 8, 0))
            parts = channel.framed(fap.ASYNC, channel.delivery(message, hobj, size=SEGMENT))
        else:
            api, length = channel.api(hobj), form.integer(len(message.data))
            request = channel.segment(fap.GET, api + channel.get_structures({}) + length)
            reply = api + channel.get_structures(message.descriptor) + length + message.data
            parts = channel.split(fap.GET + fap.REPLY, reply, SEGMENT)
        yield from self.send(False, [request], sent.other_half)
        yield from self.send(True, parts, sent.frames)

    def client(self, channel: Channel, calls: int, technique: int) -> Iterator[Step]:
        yield False, channel.segment(fap.CAUT, channel.credentials("app", self.secret.encode()))
        yield from self.call(channel, fap.CONN, channel.connect_block("app"), 0)
        queues: dict[int, str] = {}
        for number in range(calls):
            hobj = self.rng.choice([2, 4])
            if hobj in queues and self.rng.random() < 0.3:
                yield from self.call(channel, fap.CLOSE, bytes(4), hobj)
                del queues[hobj]
            if hobj not in queues:
                queues[hobj] = f"Q.{channel.tcp.ports[0]}.{channel.id}.{number}"
                yield from self.call(channel, fap.OPEN, channel.open_body(queues[hobj]), hobj)
            sent = self.new_message(queues[hobj])
            if self.rng.random() < 0.6:
                yield from self.put(channel, sent, hobj, technique)
            else:
                yield from self.get(channel, sent, hobj)
            self.note_frames(sent)

    def sender(self, channel: Channel, calls: int) -> Iterator[Step]:
        for number in range(1, calls + 1):
            sent = self.new_message("REMOTE.IN")
            parts = channel.transfer(
                sent.message, number, size=SEGMENT, repeat_header=number % 2 == 0
            )
            yield from self.send(False, parts, sent.frames)
            self.note_frames(sent)


@dataclass
class Damage:
    """The chance of each kind for a packet. A packet may also be cut at any length."""

    lost: float = 0
    repeated: float = 0
    late: float = 0
    cut: float = 0

    def apply(self, traffic: Traffic) -> tuple[Capture, list[int], set[int]]:
        """The capture, which original frame each of its frames is, and those that lack bytes."""
        rng, packets, placed, harmed = traffic.rng, traffic.capture.packets(), [], set()
        for number, packet in enumerate(packets):
            has_data = len(packet) > HEADERS_SIZE
            if has_data and rng.random() < self.lost:
                harmed.add(number)
                continue
            length = 0
            if has_data and rng.random() < self.cut:
                harmed.add(number)
                length = rng.randrange(HEADERS_SIZE + 1, len(packet) + 1)
            delay = (
                rng.uniform(1, 40) if number > 30 and has_data and rng.random() < self.late else 0
            )
            placed.append((number + delay, number, length))
            if rng.random() < self.repeated:
                placed.append((number + delay + rng.uniform(0, 20), number, length))
        capture = Capture()
        for _, number, length in sorted(placed):
            capture.add(packets[number], length)
        return capture, [number for _, number, _ in sorted(placed)], harmed
