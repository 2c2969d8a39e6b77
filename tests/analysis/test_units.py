"""Units of work and flows."""

import pytest

from generator import channel as fap
from generator.capture import Capture
from generator.channel import client
from generator.messages import Message, message_id
from generator.scenes import connected
from helpers.recording import JOURNAL, capture_of
from helpers.traffic import SYNCPOINT, get, put
from helpers.programs import calls, column, dissect, matching, messages, picked

BROWSE, IF_PERSISTENT, XA_PREPARE = 0x10, 0x1000, 0xA5


def outcomes(capture):
    return [line["outcome"] for line in messages(capture, "-2")]


def lose_a_call(channel):
    channel.tcp.lose(False, 52)
    channel.tcp.lose(True, 52)


def test_each_way_that_a_local_unit_ends():
    endings = [
        ("committed", lambda c: c.call(fap.CMIT)),
        ("committed", lambda c: c.call(fap.DISC)),
        ("backed out", lambda c: c.call(fap.CMIT, reason=2003)),
        ("backed out", lambda c: c.call(fap.BACK)),
        ("backed out", lambda c: c.tcp.reset()),
        ("backed out", lambda c: c.tcp.close()),
        ("in doubt", lambda c: (c.request(fap.CMIT), c.tcp.reset())),
        ("open", lambda c: None),
        ("unknown", lambda c: (lose_a_call(c), c.call(fap.BACK))),
        ("unknown", lambda c: (lose_a_call(c), c.tcp.close())),
        ("unknown", lambda c: (c.request(fap.CMIT), c.tcp.lose(True, 52), c.close(2))),
        ("committed", lambda c: (c.tcp.lose(False, 52), c.reply(fap.CMIT))),
    ]
    capture = Capture()
    for _, end in endings:
        channel = connected(capture, "app", "Q")
        put(channel)
        end(channel)
    assert outcomes(capture) == [outcome for outcome, _ in endings]
    assert picked(messages(capture), "uow", "outcome") == [
        (n + 1, None) for n in range(len(endings))
    ]


def test_what_joins_a_unit():
    channel = connected(Capture(), "app", "PAY.IN")
    put(channel, options=0)
    put(channel, reason=2053)
    get(channel, options=SYNCPOINT | BROWSE)
    get(channel, options=IF_PERSISTENT, Persistence=0)
    joined = get(channel, options=IF_PERSISTENT, Persistence=1), put(channel), put(channel)
    end = channel.call(fap.BACK)
    capture = channel.tcp.capture
    assert outcomes(capture) == [None] * 4 + ["backed out"] * 3
    assert matching(capture, f"ibmmq.chain && ibmmq.uow.ended_in == {end}", "-2") == [*joined]
    assert column(capture, "info")[-2] == "MQBACK: 1 get from PAY.IN, 2 puts to PAY.IN"
    assert calls(capture)[-1]["uow"] == 1


@pytest.mark.parametrize(
    "steps, outcome",
    [
        ([(XA_PREPARE, 0), (fap.XA_COMMIT, 0)], "committed"),
        ([(XA_PREPARE, 3)], "committed"),
        ([(XA_PREPARE, 0), (fap.XA_ROLLBACK, 0)], "backed out"),
        ([(XA_PREPARE, 100)], "backed out"),
        ([(XA_PREPARE, 0)], "in doubt"),
        ([(XA_PREPARE, 0), (fap.XA_COMMIT, -7)], "in doubt"),
    ],
)
def test_an_xa_branch_is_finished_from_another_connection(steps, outcome):
    worker = connected(Capture(), "worker", "Q")
    for number in (1, 2):
        worker.xa(fap.XA_START, b"one")
        put(worker, number)
        worker.xa(fap.XA_END, b"one")
    put(worker, 3)
    worker.call(fap.BACK)
    worker.tcp.reset()
    manager = connected(worker.tcp.capture, "manager")
    for kind, code in steps:
        manager.xa(kind, b"one", code)
    assert outcomes(worker.tcp.capture) == [outcome, outcome, "backed out"]


def test_a_capture_that_starts_inside_a_branch():
    channel = client(Capture())
    put(channel)
    for kind in (fap.XA_END, fap.XA_ROLLBACK):
        channel.xa(kind, b"one")
    channel.call(fap.DISC)
    assert outcomes(channel.tcp.capture) == ["backed out"]


def test_the_units_of_ibms_client():
    told = [note[1] for note in JOURNAL["channels"]["XA"] if note[0] == "ended"]
    assert outcomes(capture_of("XA")) == told == ["committed", "backed out", "in doubt"]
    told = [note[1] for note in JOURNAL["channels"]["EBC"] if note[0] == "ended"]
    assert [*filter(None, outcomes(capture_of("EBC")))] == told


def sender(capture, *numbers, confirmed=True, **md):
    channel = client(capture, shared=False)
    channel.negotiate("A.TO.B")
    for number in numbers:
        (segment,) = channel.transfer(Message(md={"MsgId": message_id(number), **md}), number, "IN")
        channel.tcp.send(False, segment)
    channel.send(fap.STATUS, flags=0x01)
    if confirmed:
        channel.send(fap.STATUS, flags=0x40, from_server=True)
    channel.tcp.close()


def test_batches_and_their_numbers_across_restarts():
    capture = Capture()
    sender(capture, 41, 42)
    sender(capture, 43, 44, confirmed=False)
    sender(capture, 43)
    sender(capture, 2)
    assert outcomes(capture) == ["committed"] * 2 + ["in doubt"] * 2 + ["committed"] * 2
    assert len(matching(capture, "ibmmq.uow.unconfirmed")) == 6
    assert column(capture, "msh.sequencenumber", "ibmmq.expert.sequence_gap") == ["2"]


@pytest.mark.parametrize("ending", [fap.CMIT, fap.BACK])
def test_one_flow_from_the_put_to_the_reply(ending):
    shop = connected(Capture(), "shop", "OUT")
    capture, asks = shop.tcp.capture, {"MsgType": 1, "ReplyToQ": "BACK"}
    other = put(shop, 9, 0)
    request = put(shop, 1, **asks)
    shop.call(fap.CMIT)
    sender(capture, 1, **asks)
    bank = connected(capture, "bank", "IN")
    get(bank, 1, **asks)
    put(bank, 2, MsgType=2, CorrelId=message_id(1))
    bank.call(ending)
    found = dissect(capture, "verb", where="ibmmq.flow == 2 && !ibmmq.response_to", options=["-2"])
    last = "MQCMIT" if ending == fap.CMIT else "MQBACK"
    assert [one.one("verb") for one in found] == [
        "MQPUT",
        "MQCMIT",
        "MESSAGE_DATA",
        "MQGET",
        "MQPUT",
        last,
    ]
    assert matching(capture, "ibmmq.flow == 1") == [other, other + 1]
    assert (request in matching(capture, "ibmmq.reply_in", "-2")) == (ending == fap.CMIT)
