"""Answers the calls of one conversation."""

import itertools
import threading
from dataclasses import dataclass, field

from generator import channel as fap
from generator.messages import message_id
from generator.structures import pack, padded

from .queues import PUT_REFUSALS, REFUSALS, SYNCPOINT, Stored, UnitOfWork, text_of, unpack
from .wire import number, size_of

ASYNC_RESPONSE, ACCEPT_TRUNCATED, WAIT, TOPIC = 0x10000, 0x40, 0x01, 8
CALLS = "conn disc open close get put put1 set inq cmit back spi stat sub subrq".split()
OD_SIZES = (168, 200, 336, 400)
INTEGERS = {31: 1000, 32: 3, 15: 5000, 13: 4194304, 20: 1}
TEXTS = {
    2015: ("QM1", 48),
    2032: ("QM1_2024", 48),
    2006: ("DLQ", 48),
    2013: ("A made-up queue", 64),
}
SPI_VERBS = [(1, 2, 2, 2), (2, 1, 3, 1), (3, 2, 2, 3), (4, 1, 1, 1), (5, 1, 1, 1), (6, 1, 1, 1)]
SPI_VERBS += [(7, 1, 1, 1), (8, 1, 1, 1), (0, 0, 0, 0), (0, 0, 0, 0), (11, 1, 1, 1), (12, 1, 2, 2)]


@dataclass
class Handle:
    queues: list
    topic: str = ""
    selection: dict = field(default_factory=dict)
    md_version: int = 2
    request: tuple = ()  # the REQUEST_MSGS that is open, and its options
    index: bytes = bytes(2)  # of that selection
    delivered: int = 0


class Conversation:
    def __init__(self, wire, queues, settings, lock):
        self.lock, self.waiting_get = lock, None
        self.wire, self.queues, self.settings, self.form = wire, queues, settings, wire.form
        self.handles, self.hobjs, self.unit = {}, itertools.count(2, 2), UnitOfWork()
        self.local_unit, self.async_puts, self.delivered = self.unit, [], 0

    def word(self, data, offset):
        return number(self.form, data, offset)

    def patched(self, data, offset, value):
        return data[:offset] + value + data[offset + len(value) :]

    def reply(self, call, body=b"", hobj=0, reason=0, data=b"", code=None):
        code = (2 if reason else 0) if code is None else code
        length = (44 + len(body) + len(data)).to_bytes(4, "big")
        parts = self.wire.in_parts(data)
        prefixes = [length + self.form.words(code, reason, hobj)] + [b""] * (len(parts) - 1)
        self.wire.send_parts(call, call.kind + fap.REPLY, prefixes, body, parts, call.request_id)

    def answer(self, call):
        hobj, body = self.word(call.body, 12), call.body[16:]
        if call.kind >= fap.XA_START:
            return self.xa(call, body)
        return getattr(self, f"mq{CALLS[call.kind - fap.CONN]}")(call, hobj, body)

    def mqconn(self, call, hobj, body):
        body = self.patched(body[: len(body) // 4 * 4], 0, self.form.text("QM1", 48))
        identity = b"AMQC" + message_id(next(self.queues.numbers))[4:]
        if len(body) > 132:
            body = self.patched(body, 132, identity)
        self.reply(call, body, reason=2035 * ("DENY" in self.settings))

    def string(self, data, owner, charv):
        start = owner + self.word(data, owner + charv + 4)
        return data[start : start + self.word(data, owner + charv + 12)]

    def end_of(self, data, start, fixed, ends):
        return start + (max([fixed, *ends]) + 3) // 4 * 4

    def read_od(self, data, start=0):
        """The handle that an MQOD asks for, the data with a dynamic name, and where it ends."""
        od = unpack("MQOD", self.form, data[start:])
        name, count = text_of(self.form, od["ObjectName"]), od.get("RecsPresent", 0)
        ends = [
            od[key] + count * size
            for key, size in (("ObjectRecOffset", 96), ("ResponseRecOffset", 8))
            if count and od[key]
        ]
        strings = (336, 356) if od["Version"] >= 4 else ()
        ends += [
            self.word(data, start + at + 4) + len(self.string(data, start, at)) for at in strings
        ]
        if "MODEL" in name:
            name = f"AMQ.{next(self.queues.numbers):016X}"
            data = self.patched(data, start + 12, self.form.text(name, 48))
        if od["Version"] >= 3:
            data = self.patched(
                data, start + 240, self.form.text(name, 48) + self.form.text("QM1", 48)
            )
        places = (start + od["ObjectRecOffset"] + 96 * index for index in range(count))
        handle = Handle([text_of(self.form, data[at : at + 48]) for at in places] or [name])
        if od["ObjectType"] == TOPIC:
            handle = Handle([], self.string(data, start, 336).hex())
        return handle, data, self.end_of(data, start, OD_SIZES[od["Version"] - 1], ends)

    def opened(self, call, handle, body):
        reason = REFUSALS.get("".join(handle.queues), 0)
        hobj = -1 if reason else next(self.hobjs)
        self.handles[hobj] = handle
        self.reply(call, body, hobj, reason)

    def mqopen(self, call, hobj, body):
        handle, body, end = self.read_od(body)
        self.opened(
            call, handle, self.patched(body, end + 84, bytes(4)) if len(body) > end + 84 else body
        )

    def mqclose(self, call, hobj, body):
        self.handles.pop(hobj, None)
        self.reply(call, hobj=-1)

    def read_put(self, body, start):
        """The descriptor, the options, and where they end."""
        md, at = unpack("MQMD", self.form, body[start:]), start + size_of(
            "MD", self.form, body, start
        )
        pmo = unpack("MQPMO", self.form, body[at:])
        count, chosen = pmo.get("RecsPresent", 0), pmo.get("PutMsgRecFields", 0)
        record = sum(size for bit, size in enumerate((24, 24, 24, 4, 32)) if chosen >> bit & 1)
        ends = [
            pmo[key] + count * size
            for key, size in (("PutMsgRecOffset", record), ("ResponseRecOffset", 8))
            if count and pmo[key]
        ]
        return (
            md,
            pmo["Options"],
            at,
            self.end_of(body, at, size_of("PMO", self.form, body, at), ends),
        )

    def store(self, handle, message, options):
        reason = PUT_REFUSALS.get("".join(handle.queues), 0)
        queues = self.queues.subscribers[handle.topic] if handle.topic else handle.queues
        if not reason:
            self.queues.put(queues, message, self.unit if options & SYNCPOINT else None)
        if options & ASYNC_RESPONSE:
            self.async_puts.append(("".join(handle.queues[:1]), reason))
        return reason

    def stamped(self, body, start, at, md, handle):
        body = self.patched(body, start, pack("MQMD", self.form, md))
        return self.patched(
            body,
            at + 32,
            self.form.text("".join(handle.queues[:1]), 48) + self.form.text("QM1", 48),
        )

    def mqput(self, call, hobj, body, handle=None, start=0):
        handle = handle or self.handles[hobj]
        md, options, at, end = self.read_put(body, start)
        mph = (
            body[end : end + self.word(body, end + 8)]
            if body[end + 12 : end + 16] == b"ZRFP"
            else b""
        )
        length, md = self.word(body, end + len(mph)), self.queues.stamp(md, options)
        data = body[end + len(mph) + 4 :][:length]
        reason = self.store(handle, Stored(md, data, mph), options)
        if not options & ASYNC_RESPONSE:
            reply = self.stamped(body, start, at, md, handle)[:end] + self.form.integer(length)
            self.reply(call, reply, hobj, reason)

    def mqput1(self, call, hobj, body):
        handle, body, end = self.read_od(body)
        self.mqput(call, hobj, body, handle, end)

    def wait_for_message(self, get, milliseconds):
        def give_up():
            with self.lock:
                if self.waiting_get is get and get[1] in self.handles:
                    self.waiting_get = None
                    self.mqget(*get, may_wait=False)

        self.waiting_get = get
        if milliseconds > 0:
            threading.Timer(milliseconds / 1000, give_up).start()

    def mqget(self, call, hobj, body, may_wait=True):
        md, at = unpack("MQMD", self.form, body), size_of("MD", self.form, body)
        gmo, end = unpack("MQGMO", self.form, body[at:]), at + size_of("GMO", self.form, body, at)
        queue, room, match = (
            self.handles[hobj].queues[0],
            self.word(body, end),
            gmo.get("MatchOptions", 3),
        )
        selection = {name: md[name] for bit, name in ((1, "MsgId"), (2, "CorrelId")) if match & bit}
        message = self.queues.find(queue, selection)
        if message is None and may_wait and gmo["Options"] & WAIT and gmo["WaitInterval"]:
            return self.wait_for_message((call, hobj, body), gmo["WaitInterval"])
        if message is None:
            return self.reply(call, body[:end] + bytes(4), hobj, 2033)
        reason = (
            0 if len(message.data) <= room else 2079 if gmo["Options"] & ACCEPT_TRUNCATED else 2080
        )
        if reason != 2080:
            self.queues.take(queue, message, gmo["Options"], self.unit)
        options = self.patched(body[at:end], 24, self.form.text(queue, 48))
        headers = message.descriptor(self.form, md["Version"]) + options + message.properties
        headers += self.form.integer(len(message.data))
        self.reply(call, headers, hobj, reason, message.data[:room], code=int(bool(reason)))

    def mqinq(self, call, hobj, body):
        selectors = [self.word(body, 12 + 4 * index) for index in range(self.word(body, 0))]
        integers = [{**INTEGERS, 2: self.form.ccsid}.get(one, 0) for one in selectors if one < 2001]
        text = b"".join(
            self.form.text(*TEXTS.get(one, ("", 48))) for one in selectors if one > 2000
        )
        counts = self.form.words(len(selectors), len(integers), min(len(text), self.word(body, 8)))
        self.reply(
            call, counts + self.form.words(*selectors, *integers) + text[: self.word(body, 8)], hobj
        )

    def mqset(self, call, hobj, body):
        self.reply(call, hobj=hobj)

    def mqcmit(self, call, hobj, body):
        self.queues.end(self.local_unit, call.kind != fap.BACK)
        self.reply(call)

    mqback = mqdisc = mqcmit

    def mqstat(self, call, hobj, body):
        failed = [put for put in self.async_puts if put[1]]
        queue, reason = failed[0] if failed else ("", 0)
        counts = self.form.words(
            2 * bool(failed), reason, len(self.async_puts) - len(failed), 0, len(failed), 1
        )
        self.async_puts = []
        self.reply(call, self.patched(body, 12, counts + self.form.text(queue, 48)))

    def subscribe(self, hobj, body, start):
        """The handles of the subscription and of its queue."""
        if hobj not in self.handles:
            hobj = next(self.hobjs)
            self.handles[hobj] = Handle([f"MANAGED.{next(self.queues.numbers)}"])
        self.queues.subscribers[self.string(body, start, 116).hex()] += self.handles[hobj].queues
        return self.form.integer(next(self.hobjs)), hobj

    def mqsub(self, call, hobj, body):
        subscription, hobj = self.subscribe(hobj, body, 8)
        self.reply(call, subscription + body[4:], hobj)

    def mqsubrq(self, call, hobj, body):
        self.reply(call, body[:16] + self.form.integer(1), hobj)

    def mqspi(self, call, hobj, body):
        verb, second = self.word(body, 0), 12 + self.word(body, 20)
        start, given = body[:second], body[second : second + self.word(body, second + 8)]

        def output(content=b"", version=1):
            return start + given[:3] + b"O" + self.form.words(version, 12 + len(content)) + content

        if verb == 12:
            version = self.word(given, 4)
            handle, given, _ = self.read_od(given, 100 if version == 2 else 44)
            given = self.patched(given, 96, bytes(4)) if version == 2 else given
            return self.opened(call, handle, output(given[12:], version))
        if verb == 2:
            return self.spi_put(call, hobj, body, given, output)
        if verb == 7:
            subscription, hobj = self.subscribe(
                hobj, given, given.index(self.form.text("SD  "), 24)
            )
            return self.reply(call, output(subscription + given[16:]), hobj)
        content = {
            1: self.form.integer(12)
            + b"".join(self.form.words(*entry, entry[0] > 0) for entry in SPI_VERBS),
            6: self.form.words(1000, 20) + b"AMQ QM1         RESERVED"[:20] + bytes(4),
            8: given[12:],
        }
        self.reply(call, output(content.get(verb, b"")), hobj)

    def spi_put(self, call, hobj, body, given, output):
        md, options, at, _ = self.read_put(body, 24)
        md, data = self.queues.stamp(md, options), given[(20, 24, 32)[self.word(given, 4) - 1] :]
        reason = self.store(self.handles[hobj], Stored(md, data[: self.word(given, 16)]), options)
        if not options & ASYNC_RESPONSE:
            self.reply(call, self.stamped(output(), 24, at, md, self.handles[hobj]), hobj, reason)

    def xa(self, call, body):
        xid, branches = body[: 6 + sum(body[4:6])], self.queues.branches
        if call.kind == fap.XA_START:
            self.unit = branches.setdefault(xid, UnitOfWork())
        elif call.kind == fap.XA_END:
            self.unit = self.local_unit
        elif call.kind in (fap.XA_COMMIT, fap.XA_ROLLBACK):
            if xid not in branches:
                return self.reply(call, code=-4)
            self.queues.end(branches.pop(xid), call.kind == fap.XA_COMMIT)
        found = self.form.integer(len(branches)) + b"".join(map(padded, branches))
        self.reply(
            call, found if call.kind == 0xA9 else b"", code=len(branches) * (call.kind == 0xA9)
        )

    def request_messages(self, segment):
        body = segment.body
        hobj, flags = self.word(body, 4), self.word(body, 32)
        handle = self.handles[hobj]
        if flags & 0x10:
            names = [
                name for bit, name in ((1, "MsgId"), (2, "CorrelId")) if self.word(body, 60) & bit
            ]
            handle.selection = {name: body[64 + 24 * at :][:24] for at, name in enumerate(names)}
            handle.md_version, handle.index = number(self.form, body, 42, 2), body[40:42]
        handle.request = (segment, self.word(body, 20), flags)
        self.deliver()
        if flags & 0x04:
            handle.request = ()
        if segment.flags & 1:
            self.wire.send(segment, fap.NOTIFICATION, self.form.words(1, hobj, 11, 0))

    def deliver(self):
        get = self.waiting_get
        if get and get[1] in self.handles and self.queues.messages[self.handles[get[1]].queues[0]]:
            self.waiting_get = None
            self.mqget(*get)
        for hobj, handle in [*self.handles.items()]:
            message = handle.request and self.queues.find(handle.queues[0], handle.selection)
            if message:
                (segment, options, flags), handle.request = handle.request, ()
                self.queues.take(handle.queues[0], message, options, self.unit)
                self.send_delivery(segment, hobj, handle, message, flags & 0x20)

    def send_delivery(self, segment, hobj, handle, message, as_mph):
        form, data, parts = self.form, message.data, self.wire.in_parts(message.data)
        handle.delivered, self.delivered = handle.delivered + 1, self.delivered + 1
        properties, name = message.properties * bool(as_mph), form.text(handle.queues[0] + " ")
        header = form.words(0, len(data), len(data)) + bytes(range(16))
        header += form.integer(0x40 * bool(properties), 2) + bytes([len(name)]) + name
        header = padded(header) + message.descriptor(form, handle.md_version) + properties
        prefixes = [
            form.words(1, hobj, handle.delivered, self.delivered, len(part))
            + form.integer(index, 2)
            + handle.index
            for index, part in enumerate(parts)
        ]
        self.wire.send_parts(segment, fap.ASYNC, prefixes, header, parts, 1)
