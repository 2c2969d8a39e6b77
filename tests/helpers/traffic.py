"""Pieces of traffic."""

from generator import channel as fap
from generator.messages import Message, message_id
from generator.random_traffic import Damage
from generator.scenes import connected

SYNCPOINT = 0x2
SECOND = 10**6
REPAIR = ["-2", "-o", "ibmmq.repair_tcp:TRUE"]
DAMAGE = {
    "none": Damage(),
    "retransmitted": Damage(repeated=0.05, late=0.03),
    "lost": Damage(lost=0.02),
    "cut": Damage(cut=0.03),
    "everything": Damage(lost=0.01, repeated=0.03, late=0.02, cut=0.01),
    "ruined": Damage(lost=0.2, repeated=0.1, late=0.1, cut=0.1),
}


def put(channel, number=1, options=SYNCPOINT, reason=0, hobj=2, **md):
    message = Message(md={"MsgId": message_id(number), **md})
    frame = channel.put(message, hobj, Options=options)
    channel.put_reply(message, hobj, reason)
    return frame


def get(channel, number=1, options=SYNCPOINT, hobj=2, **md):
    channel.get(hobj, options=options)
    return channel.got(Message(md={"MsgId": message_id(number), **md}), hobj)


def polling(capture, sick):
    channel = connected(capture, "app", "Q")
    for _ in range(25):
        channel.get(wait=0 if sick else 100)
        channel.reply(fap.GET, channel.get_structures({}) + bytes(4), 2, 2033)
    return 25
