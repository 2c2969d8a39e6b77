"""The record of each call, and what does not count because it did not happen."""

import pytest

from generator import channel as fap
from generator import scenes
from generator.capture import Capture
from generator.channel import client
from generator.messages import Message, message_id, object_records
from generator.scenes import connected
from generator.structures import LITTLE, pack_with_trailer
from helpers.programs import (
    calls,
    column,
    dissect,
    matching,
    messages,
    picked,
    traffic_tree,
    tshark,
)

NEW_IDS, LOGICAL_ORDER = 0xC0, 0x8000
REQUEST = {"MsgType": 1, "ReplyToQ": "REPLIES", "MsgId": message_id(1)}
REPLY = {"MsgType": 2, "MsgId": message_id(2), "CorrelId": message_id(1)}
UNANSWERED = "ibmmq.chain && ibmmq.md.msgtype == 1 && !ibmmq.reply_in"
PASSES = pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])


def test_a_put_learns_its_ids_its_outcome_and_its_queue_from_the_reply():
    channel = client(Capture())
    channel.put(Message(md={"MsgId": b"stale"}), Options=NEW_IDS)
    stamped = {"MsgId": message_id(1), "CorrelId": message_id(2)}
    names = {"ResolvedQName": "FAR.Q", "ResolvedQMgrName": "FAR"}
    channel.reply(fap.PUT, channel.put_structures(stamped, **names) + LITTLE.integer(5), 2)
    channel.put(Message(), 4)
    channel.put_reply(Message(), 4, reason=2053)
    capture, keys = channel.tcp.capture, ("msgid", "correlid", "reason", "queue", "qmgr")
    assert picked(messages(capture, "-2"), *keys) == [
        (message_id(1).hex(), message_id(2).hex(), 0, "FAR.Q", "FAR"),
        (None, "00" * 24, 2053, None, None),
    ]
    assert picked(messages(capture), *keys)[0] == (None,) * 5
    final = f"ibmmq.message.msgid == {message_id(1).hex(':')} && ibmmq.message.reason == 0"
    assert matching(capture, f'{final} && ibmmq.queue == "FAR.Q"', "-2") == [1]


@PASSES
def test_one_line_for_each_call_in_the_order_of_the_requests(passes):
    one, other = (connected(capture, name, "Q") for capture in [Capture()] for name in "ab")
    waiting = one.get(wait=500)
    put = other.put(Message(), Options=0x2042)
    other.tcp.capture.wait(0.25)
    refused = other.put_reply(Message(), reason=2053)
    got = one.got(Message())
    hanging = other.request(fap.CMIT)
    found = calls(one.tcp.capture, *passes)
    assert [call["mqi"] for call in found[:4]] == ["MQCONN", "MQOPEN"] * 2
    assert picked(found[4:], "mqi", "frame", "reply_frame", "duration", "reason_name") == [
        ("MQGET", waiting, got, 0.253, "MQRC_NONE"),
        ("MQPUT", put, refused, 0.251, "MQRC_Q_FULL"),
        ("MQCMIT", hanging, None, None, None),
    ]
    assert picked(found[5:6], "client", "appl", "queue", "reason", "options") == [
        (
            "192.0.2.1:51002",
            "b",
            "Q",
            2053,
            ["MQPMO_SYNCPOINT", "MQPMO_NEW_MSG_ID", "MQPMO_FAIL_IF_QUIESCING"],
        )
    ]
    for test in ("ibmmq.reason == 2053", "ibmmq.pmo.options.syncpoint"):
        assert calls(one.tcp.capture, *passes, where=f",{test}") == found[5:6]


def test_the_call_is_named_as_the_application_made_it_on_each_frame():
    channel = client(Capture())
    scenes.spi_calls(channel)
    channel.request_messages(16)
    for part in channel.framed(fap.ASYNC, channel.delivery(Message(), 16, size=3)):
        channel.tcp.send(True, part)
    named = {
        (frame.one("verb") if frame["verb"] else "REQUEST_MSGS", *frame["mqi"])
        for frame in dissect(channel.tcp.capture, "verb", "mqi", where="ibmmq.mqi")
    }
    assert named == {
        ("SPI_OPEN", "MQOPEN"),
        ("SPI_PUT", "MQPUT"),
        ("SPI_GET", "MQGET"),
        ("SPI_SUBSCRIBE", "MQSUB"),
        ("REQUEST_MSGS", "MQGET"),
        ("ASYNC_MESSAGE", "MQGET"),
    }


@PASSES
def test_gets_on_a_shared_connection(passes):
    channel = connected(Capture(), "app", "Q")
    empty = channel.stop_request(), channel.confirm()
    full = channel.stop_request(), channel.deliver(Message())
    channel.confirm()
    waited = channel.request_messages(2)
    channel.stop_request()
    timed_out = channel.confirm()
    channel.stop_request()
    channel.tcp.lose(True, 600)
    channel.confirm()
    capture = channel.tcp.capture
    assert picked(calls(capture, *passes)[2:5], "frame", "reply_frame", "reason", "inferred") == [
        (*empty, 2033, True),
        (*full, 0, False),
        (waited, timed_out, 2033, True),
    ]
    assert matching(capture, "ibmmq.reason == 2033 && ibmmq.inferred", *passes) == [
        empty[1],
        timed_out,
    ]


def test_a_heartbeat_is_paired_with_its_answer():
    channel = client(Capture())
    for from_server, flags in ((False, 1), (True, 1), (True, 0), (False, 0), (False, 0)):
        channel.tcp.send(from_server, channel.segment(fap.HEARTBEAT, flags=flags, control=True))
    assert dissect(channel.tcp.capture, "frame", "response_to", where="ibmmq.time") == [
        {"frame": ["3"], "response_to": ["1"]},
        {"frame": ["4"], "response_to": ["2"]},
    ]


def test_a_put_to_a_distribution_list_counts_where_it_was_taken():
    channel, queues = client(Capture()), ["A", "B", "C"]
    records = {"ObjectRecOffset": object_records(LITTLE, queues)}
    od = pack_with_trailer("MQOD", LITTLE, {"Version": 2, "RecsPresent": 3}, **records)
    channel.call(fap.OPEN, od + LITTLE.integer(16), 2)
    channel.put(Message())
    responses = {"ResponseRecOffset": LITTLE.words(0, 0, 2, 2053, 0, 0)}
    pmo = pack_with_trailer("MQPMO", LITTLE, {"Version": 2, "RecsPresent": 3}, **responses)
    channel.reply(fap.PUT, channel.put_structures({})[:364] + pmo + bytes(4), 2, 2136, compcode=1)
    assert column(channel.tcp.capture, "queue", "ibmmq.chain") == queues
    assert traffic_tree(channel.tcp.capture)["Messages by queue or topic"] == {"A": 1, "C": 1}


@PASSES
def test_refused_puts_and_retried_gets_are_no_messages(passes, tmp_path):
    channel = connected(Capture(), "app", "Q")
    for reason in (2053, 0):
        channel.put(Message())
        channel.put_reply(Message(), reason=reason)
    for buffer, reason in ((4, 2080), (4096, 0)):
        channel.get(buffer=buffer)
        got = channel.got(Message(body="too long"), reason=reason, buffer=buffer)
    channel.put(Message())
    capture = channel.tcp.capture
    assert traffic_tree(capture, *passes)["Data bytes by queue or topic"] == {"Q": 5 + 8 + 5}
    assert [found["frame"] for found in messages(capture) if found["verb"] == "MQGET"] == [got]
    tshark(capture, "-q", "--export-objects", f"ibmmq,{tmp_path}", *passes)
    assert [path.name for path in tmp_path.iterdir() if b"too" in path.read_bytes()] == [
        f"{got}-Q.txt"
    ]


def test_a_request_is_answered_on_every_hop_but_not_by_a_refused_put():
    capture = Capture()
    shop, sender, bank = client(capture), client(capture, shared=False), client(capture)
    hops = [
        shop.put(Message(md=REQUEST)),
        sender.tcp.send(False, sender.transfer(Message(md=REQUEST), 1)[0]),
        bank.got(Message(md=REQUEST)),
    ]
    bank.put(Message(md=REPLY))
    bank.put_reply(Message(md=REPLY), reason=2053)
    assert matching(capture, UNANSWERED, "-2") == hops
    assert matching(capture, "ibmmq.reply_to", "-2") == []
    answer = bank.put(Message(md=REPLY))
    assert matching(capture, f"ibmmq.reply_in == {answer}", "-2") == hops


def test_logical_order_keeps_handles_apart_and_forgets_refused_segments():
    channel = connected(Capture(), "app", "A", "B")
    for hobj, text, flags, reason in (
        (2, "A1 ", 2, 0),
        (4, "B1 ", 2, 0),
        (2, "refused ", 2, 2053),
        (2, "refused too", 4, 2053),
        (2, "A2", 4, 0),
        (4, "B2", 4, 0),
    ):
        message = Message(body=text, md={"MsgFlags": flags})
        channel.put(message, hobj, Options=LOGICAL_ORDER)
        channel.put_reply(message, hobj, reason)
    assert column(channel.tcp.capture, "body.text", options=["-2"]) == ["A1 A2", "B1 B2"]


def test_the_reports_agree_on_what_a_failure_is():
    channel = connected(Capture(), "app", "Q")
    channel.get()
    channel.reply(fap.GET, reason=2033)
    channel.xa(fap.XA_PREPARE, b"read only", 3)
    channel.xa(fap.XA_COMMIT, b"lost", -7)
    channel.open("NONE", 0, reason=2085)
    refused = client(channel.tcp.capture)
    refused.send(fap.ID, refused.initial_data("TYPO"), 0x31)
    refused.send(fap.STATUS, LITTLE.words(8, 1), 0x0A, from_server=True)
    capture = channel.tcp.capture
    failed = [call for call in calls(capture) if call["failed"]]
    assert picked(failed, "mqi", "reason_name") == [
        ("XA_COMMIT", "XAER_RMFAIL"),
        ("MQOPEN", "MQRC_UNKNOWN_OBJECT_NAME"),
        ("MQCONN", "No such channel"),
    ]
    counted = traffic_tree(capture)["Failed calls by reason"]
    assert {name.split(" (")[0] for name in counted} == {call["reason_name"] for call in failed}
    assert matching(capture, "ibmmq.expert.call_failed || ibmmq.expert.status") == [
        call["reply_frame"] for call in failed
    ]
