"""The segments of a channel, and a client that makes calls with them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .capture import Capture, Tcp
from .messages import Header, Message
from .structures import LITTLE, Form, Values, pack, pack_with_trailer, padded

(
    ID,
    RESYNC,
    RESET,
    MESSAGE_DATA,
    STATUS,
    SECURITY,
    PING,
    UID,
    HEARTBEAT,
    CAUT,
    RENEGOTIATE,
    SOCKET,
    ASYNC,
    REQUEST,
    NOTIFICATION,
) = range(1, 16)
(CONN, DISC, OPEN, CLOSE, GET, PUT, PUT1, SET, INQ, CMIT, BACK, SPI, STAT, SUB, SUBRQ) = range(
    0x81, 0x90
)
XA_START, XA_END, XA_OPEN, XA_CLOSE, XA_PREPARE, XA_COMMIT, XA_ROLLBACK = range(0xA1, 0xA8)
REPLY, FIRST, LAST, WHOLE = 0x10, 0x10, 0x20, 0x30


@dataclass
class Channel:
    """One conversation. An id of 0 stands for an unshared connection."""

    tcp: Tcp
    form: Form = LITTLE
    id: int = 1
    pads: bool = True  # as a shared connection does, unless the segment is compressed

    def segment(
        self,
        kind: int,
        body: bytes = b"",
        flags: int = WHOLE,
        flags2: int = 0,
        request_id: int = 0,
        control: bool = False,
    ) -> bytes:
        shared = self.id and not control
        ids = self.id.to_bytes(4, "big") + request_id.to_bytes(4, "big") if shared else b""
        body = padded(body, b"\xEE") if self.id and self.pads else body
        return (
            self.form.text("TSHC" if control else "TSHM" if shared else "TSH ")
            + (28 + len(ids) + len(body)).to_bytes(4, "big")
            + ids
            + bytes([1 + self.form.little, kind, flags, flags2])
            + bytes(8)
            + self.form.integer(self.form.encoding)
            + self.form.integer(self.form.ccsid, 2)
            + bytes(2)
            + body
        )

    def send(
        self,
        kind: int,
        body: bytes = b"",
        flags: int = WHOLE,
        from_server: bool = False,
        flags2: int = 0,
    ) -> int:
        return self.tcp.send(from_server, self.segment(kind, body, flags, flags2))

    def split(self, kind: int, body: bytes, size: int) -> list[bytes]:
        """A call in segments of so many bytes, a multiple of 4."""
        return [
            self.segment(
                kind,
                body[start : start + size],
                FIRST * (start == 0) | LAST * (start + size >= len(body)),
            )
            for start in range(0, len(body), size)
        ]

    def api(self, hobj: int = 0, reason: int = 0, compcode: int = 2) -> bytes:
        return bytes(4) + self.form.words(compcode if reason else 0, reason, hobj)

    def request(self, kind: int, body: bytes = b"", hobj: int = 0) -> int:
        return self.send(kind, self.api(hobj) + body)

    def reply(
        self, kind: int, body: bytes = b"", hobj: int = 0, reason: int = 0, compcode: int = 2
    ) -> int:
        return self.send(kind + REPLY, self.api(hobj, reason, compcode) + body, from_server=True)

    def call(self, kind: int, body: bytes = b"", hobj: int = 0, reason: int = 0) -> int:
        """A request, and a reply with the same body."""
        self.request(kind, body, hobj)
        return self.reply(kind, body, hobj, reason)

    def initial_data(
        self, name: str, level: int = 17, technique: int = 0, protection: int = 0
    ) -> bytes:
        form = self.form
        body = (
            form.text("ID  ")
            + bytes([level, 0x26, 0, 0, 0, 0])
            + form.integer(50, 2)
            + form.words(32748, 4194304, 999999999)
            + form.text(name, 20)
            + bytes([0x51, 0])
            + form.integer(form.ccsid, 2)
            + form.text("QM1", 48)
            + form.integer(300)
            + form.integer(138, 2)
            + bytes([0, 0, 0, 0xFF, technique])
            + b"\xFF" * 15
            + bytes(2)
            + form.words(0, 10)
            + bytes([1, 0, 0, 0])
            + form.words(4321, 7, 9)
            + form.text("MQMM09040300")
            + form.text("QM1_2024-01-01", 48)
            + form.integer(protection, 2)
            + b"\xFF" * 18
            + bytes(range(12))
        )
        sizes = {2: 44, 3: 48, 7: 102, 8: 128, 9: 160, 12: 208, 255: 240}
        return body[: next(size for newest, size in sizes.items() if level <= newest)]

    def negotiate(self, name: str = "APP.SVRCONN", **values: int) -> int:
        self.send(ID, self.initial_data(name, **values), 0x31)
        return self.send(ID, self.initial_data(name, **values), 0, from_server=True)

    def credentials(self, user: str, password: bytes, token: bytes | None = b"") -> bytes:
        """A token of None gives the short form."""
        lengths = self.form.words(1, len(user), len(password), len(user), len(password))
        lengths += b"" if token is None else self.form.words(len(token), len(token))
        return self.form.text("CAUT") + lengths + self.form.text(user) + password + (token or b"")

    def connect_block(self, application: str, version: int = 4) -> bytes:
        form = self.form
        options = form.text("FCNO") + form.words(version, 1) + bytes(range(128))
        options += bytes({3: 128, 4: 140}.get(version, 0))
        return (
            form.text("QM1", 48)
            + form.text(application, 28)
            + form.integer(28)
            + bytes(32)
            + form.words(3, 0x40)
            + options
            + bytes(24)
            + form.text("", 48)
        )

    def connect(
        self, application: str = "orders", user: str = "app", reason: int = 0, delay: float = 0
    ) -> int:
        self.send(CAUT, self.credentials(user, b""))
        self.request(CONN, self.connect_block(application))
        self.tcp.capture.wait(delay)
        return self.reply(CONN, self.connect_block(application), reason=reason)

    def open_body(self, queue: str, **values: object) -> bytes:
        return (
            pack("MQOD", self.form, {"ObjectName": queue, **values})
            + self.form.integer(0x2011)
            + self.form.text("FOPA")
            + self.form.words(1, 28, 0, 1, 0, -1)
        )

    def open(self, queue: str, hobj: int, resolved: str = "", reason: int = 0) -> int:
        self.request(OPEN, self.open_body(queue), -1)
        return self.reply(OPEN, self.open_body(resolved or queue), hobj, reason)

    def close(self, hobj: int) -> int:
        self.request(CLOSE, self.form.integer(0), hobj)
        return self.reply(CLOSE, hobj=-1)

    def put_structures(self, md: Values, **pmo: object) -> bytes:
        return pack("MQMD", self.form, md) + pack("MQPMO", self.form, pmo)

    def put_body(self, message: Message, **pmo: object) -> bytes:
        data = message.data
        return self.put_structures(message.descriptor, **pmo) + self.form.integer(len(data)) + data

    def put(self, message: Message, hobj: int = 2, **pmo: object) -> int:
        return self.request(PUT, self.put_body(message, **pmo), hobj)

    def put_reply(self, message: Message, hobj: int = 2, reason: int = 0, **md: object) -> int:
        body = self.put_structures({**message.descriptor, **md})
        return self.reply(PUT, body + self.form.integer(len(message.data)), hobj, reason)

    def put1(self, message: Message, queue: str) -> int:
        descriptor = pack("MQOD", self.form, {"ObjectName": queue})
        return self.request(PUT1, descriptor + self.put_body(message), -1)

    def get_structures(self, md: Values, **gmo: object) -> bytes:
        return pack("MQMD", self.form, md) + pack("MQGMO", self.form, {"Version": 2, **gmo})

    def get(
        self, hobj: int = 2, buffer: int = 4096, wait: int = 0, ccsid: int = 0, options: int = 0
    ) -> int:
        body = self.get_structures(
            {"CodedCharSetId": ccsid}, Options=options | (wait != 0), WaitInterval=wait
        )
        return self.request(GET, body + self.form.integer(buffer), hobj)

    def got(self, message: Message, hobj: int = 2, reason: int = 0, buffer: int = 2**31) -> int:
        data = message.data
        body = self.get_structures(message.descriptor) + self.form.integer(len(data))
        return self.reply(GET, body + data[:buffer], hobj, reason, compcode=1)

    def request_messages(self, hobj: int, correl_id: bytes = b"") -> int:
        body = self.form.words(1, hobj, 0, 1, -1, 1, 5000, 0, 0x18 if correl_id else 8, 0)
        if correl_id:
            body += (
                self.form.integer(1, 2)
                + self.form.integer(2, 2)
                + self.form.words(1208, 273, 1, 0, 2)
                + correl_id
            )
        return self.send(REQUEST, body)

    def stop_request(self, hobj: int = 2, options: int = 0) -> int:
        """A get without a wait, or the end of one that has waited."""
        body = self.form.words(1, hobj, 0, 1, -1, options, 0, 0, 0x0E, 0)
        return self.tcp.send(False, self.segment(REQUEST, body, WHOLE | 1, request_id=3))

    def confirm(self, hobj: int = 2) -> int:
        body = self.form.words(1, hobj, 11, 0)
        return self.tcp.send(True, self.segment(NOTIFICATION, body, request_id=3))

    def xa(self, kind: int, branch: bytes, code: int | None = 0, flags: int = 0) -> int:
        """An XA call on a transaction branch. A code of None leaves it without a reply."""
        xid = padded(self.form.integer(1) + bytes([len(branch), 1]) + branch + b"B")
        frame = self.send(kind, bytes(4) + self.form.words(0, flags, 1) + xid)
        if code is None:
            return frame
        return self.send(kind + REPLY, bytes(4) + self.form.words(code, 0, 1), from_server=True)

    def delivery(
        self, message: Message, hobj: int = 2, queue: str = "", size: int = 2**30, length: int = 0
    ) -> list[bytes]:
        """The bodies of an asynchronous message's segments, with so many data bytes in each."""
        form, data = self.form, message.data
        name = form.text(queue + " ") if 0 < len(queue) < 48 else form.text(queue)
        header = padded(
            form.words(0, len(data), length or len(data))
            + bytes(range(16))
            + form.integer(0, 2)
            + bytes([len(name)])
            + name
        )
        header += pack("MQMD", form, message.descriptor)
        parts = [data[start : start + size] for start in range(0, max(len(data), 1), size)]
        return [
            form.words(1, hobj, 1, 1, len(part))
            + form.integer(index, 2)
            + form.integer(1, 2)
            + (b"" if index else header)
            + part
            for index, part in enumerate(parts)
        ]

    def framed(self, kind: int, bodies: Sequence[bytes]) -> list[bytes]:
        return [
            self.segment(kind, body, FIRST * (index == 0) | LAST * (index == len(bodies) - 1))
            for index, body in enumerate(bodies)
        ]

    def deliver(self, message: Message, hobj: int = 2, queue: str = "", length: int = 0) -> int:
        return self.send(
            ASYNC, self.delivery(message, hobj, queue, length=length)[0], from_server=True
        )

    def spi(
        self,
        verb: int,
        letter: str,
        both: bytes = b"",
        one_way: bytes = b"",
        version: int = 1,
        reply: bool = False,
    ) -> bytes:
        blocks = [("U", 1, both), ("O" if reply else "I", version, one_way)]
        return self.form.words(verb, 1, 12) + b"".join(
            self.form.text(f"SP{letter}{role}") + self.form.words(number, 12 + len(body)) + body
            for role, number, body in blocks
        )

    def subscription(self, topic: str) -> bytes:
        return pack_with_trailer(
            "MQSD", self.form, {"Options": 0x22}, ObjectString=topic, SubName="prices"
        )

    def transfer(
        self,
        message: Message,
        sequence: int,
        queue: str = "REMOTE.IN",
        size: int = 2**30,
        repeat_header: bool = True,
    ) -> list[bytes]:
        """The segments of a message between queue managers."""
        xqh = Header(
            "MQXQH", self.form, {"RemoteQName": queue, "RemoteQMgrName": "QM2", **message.md}
        )
        data = xqh.encode(message.descriptor) + message.data
        parts = [data[start : start + size] for start in range(0, len(data), size)]
        return self.framed(
            MESSAGE_DATA,
            [
                (self.form.text("MSH ") + self.form.words(sequence, len(part), index, len(data)))
                * (repeat_header or index == 0)
                + part
                for index, part in enumerate(parts)
            ],
        )


def client(capture: Capture, form: Form = LITTLE, port: int = 1414, shared: bool = True) -> Channel:
    return Channel(Tcp(capture, port), form, int(shared))


def puts(messages: Sequence[Message], form: Form = LITTLE) -> Capture:
    """One MQPUT for each message, and nothing else."""
    channel = client(Capture(), form)
    for message in messages:
        channel.put(message)
    return channel.tcp.capture
