"""The queues of the stand-in, with just enough of MQ's rules for a client to go on."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from generator.messages import message_id
from generator.structures import LAYOUTS, pack

from .wire import number

SYNCPOINT, NEW_MSG_ID, BROWSE = 0x02, 0x40, 0x30
REFUSALS = {"NO.SUCH.Q": 2085}
PUT_REFUSALS = {"FULL.Q": 2053}


def unpack(name, form, data):
    """The fields of a structure, with text and ids as bytes."""
    return {
        field.name: number(form, data, field.offsets[0])
        if field.kind == "i"
        else data[field.offsets[0] : field.offsets[0] + field.sizes[0]]
        for field in LAYOUTS[name]
        if field.since <= number(form, data, 4) and field.name != "StrucId"
    }


def text_of(form, data):
    return data.decode("cp500" if form.ccsid in (37, 500) else "utf-8").rstrip(" \0")


@dataclass
class Stored:
    md: dict
    data: bytes
    properties: bytes = b""  # an MPH, as the client sent it

    def descriptor(self, form, version):
        return pack("MQMD", form, {**self.md, "Version": version})


@dataclass
class UnitOfWork:
    puts: list = field(default_factory=list)
    gets: list = field(default_factory=list)


class Queues:
    def __init__(self):
        self.messages, self.subscribers = defaultdict(list), defaultdict(list)
        self.branches, self.numbers, self.watchers = {}, itertools.count(1), []

    def stamp(self, md, options):
        fresh = options & NEW_MSG_ID or not any(md["MsgId"])
        return {
            **md,
            "MsgId": message_id(next(self.numbers)) if fresh else md["MsgId"],
            "Priority": max(md["Priority"], 0),
            "Persistence": md["Persistence"] % 2,
            "PutDate": "20240115",
            "PutTime": "10300000",
        }

    def add(self, queue, message):
        self.messages[queue].append(message)
        for watcher in [*self.watchers]:
            watcher()

    def put(self, queues, message, unit):
        for queue in queues:
            unit.puts.append((queue, message)) if unit else self.add(queue, message)

    def find(self, queue, selection):
        return next(
            (
                message
                for message in self.messages[queue]
                if all(
                    message.md[name] == wanted for name, wanted in selection.items() if any(wanted)
                )
            ),
            None,
        )

    def take(self, queue, message, options, unit):
        if not options & BROWSE:
            self.messages[queue].remove(message)
            if options & SYNCPOINT:
                unit.gets.append((queue, message))

    def end(self, unit, commit):
        puts, gets, unit.puts, unit.gets = unit.puts, unit.gets, [], []
        for queue, message in puts if commit else []:
            self.add(queue, message)
        for queue, message in [] if commit else reversed(gets):
            message.md = {**message.md, "BackoutCount": message.md["BackoutCount"] + 1}
            self.messages[queue].insert(0, message)
