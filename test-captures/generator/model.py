"""A small queue manager that random programs use. It knows which message is which."""

from __future__ import annotations

import random
from dataclasses import dataclass, field, replace

from . import channel as fap
from .capture import Capture, Tcp
from .channel import Channel
from .incidents import finish, started
from .messages import Message, message_id

SYNCPOINT, NO_SYNCPOINT, NEW_MSG_ID = 0x2, 0x4, 0x40
BROWSE_FIRST, BROWSE_NEXT = 0x10, 0x20
IN_GROUP = 0x8


@dataclass(eq=False)
class Truth:
    """One message. Its fate is one of those of mqreport --find."""

    message: Message
    queue: str
    fate: str = "queued"
    exists: bool = True  # its put took effect
    backouts: int = 0


@dataclass
class Program:
    """One connection, and its unit of work."""

    channel: Channel
    puts: list[Truth] = field(default_factory=list)
    gets: list[Truth] = field(default_factory=list)


class Model:
    """The programs of one case. Its queues, ids and ports are its own."""

    def __init__(self, capture: Capture, seed: int) -> None:
        self.capture, self.seed, self.rng = capture, seed, random.Random(seed)
        self.names = [f"C{seed}.{name}" for name in ("A", "B", "FAR")]
        self.queues: dict[str, list[Truth]] = {name: [] for name in self.names}
        self.all: list[Truth] = []
        self.programs = [self.connect() for _ in range(3)]
        self.sender = Channel(self.tcp(), id=0)
        self.sender.tcp.handshake()
        self.sender.negotiate(f"TO.{seed}")
        self.sequence = 0

    def tcp(self) -> Tcp:
        tcp = Tcp(self.capture, client_port=2000 + self.capture.connections % 60000)
        tcp.hosts = (bytes([10, *self.seed.to_bytes(3, "big")]), tcp.hosts[1])
        return tcp

    def connect(self) -> Program:
        return Program(started(self.tcp(), "app", *self.names))

    def hobj(self, queue: str) -> int:
        return 2 + 2 * self.names.index(queue)

    def new_message(self) -> Message:
        """Few ids and few bodies, so that many messages are alike."""
        md: dict[str, object] = {"Version": 2, "Persistence": 1}
        if self.rng.random() < 0.6:
            md["MsgId"] = f"{self.seed}/{self.rng.randrange(2)}".encode().ljust(24, b"\0")
        if self.rng.random() < 0.2:
            group = f"G{self.seed}".encode().ljust(24, b"\0")
            md |= {"GroupId": group, "MsgSeqNumber": self.rng.randint(1, 2), "MsgFlags": IN_GROUP}
        return Message(body=f"case {self.seed} body {self.rng.randrange(2)}", md=md)

    def put(self, program: Program, message: Message, queue: str, is_in_unit: bool) -> None:
        reason = 2053 * (self.rng.random() < 0.1)
        options = (SYNCPOINT if is_in_unit else NO_SYNCPOINT) | NEW_MSG_ID * (
            "MsgId" not in message.md
        )
        program.channel.put(message, self.hobj(queue), Options=options)
        if "MsgId" not in message.md and not reason:
            message = replace(
                message,
                md={**message.md, "MsgId": message_id(self.seed * 1000 + len(self.all) + 1)},
            )
        resolved = self.names[2] if queue == self.names[1] else queue
        reply = program.channel.put_structures(message.descriptor, ResolvedQName=resolved)
        program.channel.reply(fap.PUT, reply + bytes(4), self.hobj(queue), reason)
        truth = Truth(message, queue, "refused" if reason else "queued", not reason)
        self.all.append(truth)
        if not reason:
            (program.puts if is_in_unit else self.queues[queue]).append(truth)

    def show(self, program: Program, truth: Truth, options: int) -> None:
        program.channel.get(self.hobj(truth.queue), options=options)
        md = {**truth.message.md, "BackoutCount": truth.backouts}
        program.channel.got(replace(truth.message, md=md), self.hobj(truth.queue))

    def get(self, program: Program, queue: str, is_in_unit: bool) -> Truth:
        truth = self.queues[queue].pop(0)
        self.show(program, truth, SYNCPOINT if is_in_unit else NO_SYNCPOINT)
        truth.fate = "delivered"
        if is_in_unit:
            program.gets.append(truth)
        return truth

    def browse(self, program: Program, queue: str) -> None:
        for index, truth in enumerate(self.queues[queue]):
            self.show(program, truth, BROWSE_NEXT if index else BROWSE_FIRST)
            truth.fate = "queued"

    def end_unit(self, program: Program, commits: bool) -> None:
        for truth in program.puts:
            truth.exists = commits
            truth.fate = "queued" if commits else "backed out"
            self.queues[truth.queue] += [truth] * commits
        for truth in [] if commits else reversed(program.gets):
            truth.fate, truth.backouts = "backed out", truth.backouts + 1
            self.queues[truth.queue].insert(0, truth)
        program.puts, program.gets = [], []

    def hop(self) -> None:
        """The second queue is the local definition of the third, which is remote."""
        truth = self.queues[self.names[1]].pop(0)
        self.sequence += 1
        md = {
            **truth.message.md,
            "Version": 1,
            "RemoteQMgrName": "QM1",
            "BackoutCount": truth.backouts,
        }
        truth.queue, truth.fate = self.names[2], "queued"
        for segment in self.sender.transfer(
            replace(truth.message, md=md), self.sequence, truth.queue
        ):
            self.sender.tcp.send(False, segment)
        self.sender.send(fap.STATUS, flags=0x01)
        self.sender.send(fap.STATUS, flags=0x40, from_server=True)
        self.queues[truth.queue].append(truth)

    def step(self) -> None:
        program, is_in_unit = self.rng.choice(self.programs), self.rng.random() < 0.5
        queue = self.rng.choice([name for name in self.names[::2] if self.queues[name]] or [""])
        action = self.rng.choice("put put put get get route browse hop commit back break".split())
        if action == "put" or (not queue and action != "hop"):
            self.put(program, self.new_message(), self.rng.choice(self.names[:2]), is_in_unit)
        elif action in ("get", "route"):
            truth = self.get(program, queue, is_in_unit)
            for target in self.names[:2] * (action == "route"):
                self.put(program, truth.message, target, is_in_unit)
        elif action == "browse":
            self.browse(program, queue)
        elif action == "hop":
            waiting = self.queues[self.names[1]]
            if waiting and "GroupId" not in waiting[0].message.md:
                self.hop()
        elif action == "break":
            program.channel.tcp.reset()
            self.end_unit(program, False)
            program.channel = self.connect().channel
        else:
            program.channel.call(fap.CMIT if action == "commit" else fap.BACK)
            self.end_unit(program, action == "commit")

    def run(self, steps: int) -> list[Truth]:
        for _ in range(steps):
            self.step()
        for program in self.programs:
            finish(program.channel)
            self.end_unit(program, True)
        return self.all
