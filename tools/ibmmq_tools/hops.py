"""Tells another sighting of a message from another message."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, field

from .tshark import Record

IDENTITY = ("MsgId", "CorrelId", "MsgType")
DEFAULT_PLACE: Record = {"GroupId": "00" * 24, "MsgSeqNumber": 1, "Offset": 0}
Hop = tuple[object, ...]


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def identity_of(message: Record) -> bytes | None:
    """None if it has no MsgId to be known by."""
    md: Record = {**DEFAULT_PLACE, **message.get("md", {})}
    if not message["has_ids"] or not md.get("MsgId", "").strip("0"):
        return None
    return digest(repr([md.get(key) for key in (*IDENTITY, *DEFAULT_PLACE)]).encode())


@dataclass
class Namesakes:
    """Messages with the same ids, of which there are as many as the busiest hop has seen."""

    written: int = 0
    bodies: set[bytes] = field(default_factory=set)
    seen: Counter[Hop] = field(default_factory=Counter)
    may_come_again: set[tuple[Hop, bytes]] = field(default_factory=set)

    def is_new(self, hop: Hop, body: bytes, is_put: bool, may_come_again: bool) -> bool:
        self.seen[hop] += (hop, body) not in self.may_come_again
        (self.may_come_again.add if may_come_again else self.may_come_again.discard)((hop, body))
        is_new = self.seen[hop] > self.written or (is_put and body not in self.bodies)
        self.written += is_new
        self.bodies.add(body)
        return is_new


class Sightings:
    """An id that was seen once, as most are, is kept in a fraction of the memory."""

    def __init__(self) -> None:
        self.known: dict[bytes, Namesakes | tuple[Hop, bytes, bool, bool]] = {}
        self.hops: dict[Hop, Hop] = {}

    def __contains__(self, identity: bytes | None) -> bool:
        return identity in self.known

    def is_new(self, message: Record, data: bytes) -> bool:
        identity = identity_of(message)
        if identity is None:
            return True
        hop: Hop = (message["is_put"], message["mqi"] is None, message["qmgr"], message["queue"])
        body = digest(data[len(data) - message["body_length"] :])
        sighting = (
            self.hops.setdefault(hop, hop),
            body,
            message["is_put"],
            message["may_come_again"],
        )
        earlier = self.known.setdefault(identity, sighting)
        if earlier is sighting:
            return True
        if isinstance(earlier, tuple):
            first, earlier = earlier, Namesakes()
            self.known[identity] = earlier
            earlier.is_new(*first)
        return earlier.is_new(*sighting)
