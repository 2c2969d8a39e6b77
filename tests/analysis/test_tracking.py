"""Following a message, and joining the segments of a logical one."""

import itertools

import pytest

from generator.capture import Capture
from generator.channel import client, puts
from generator.messages import Header, Message, dlh, jms, message_id
from generator.structures import BIG
from helpers.programs import TROUBLE, column, dissect, matching, messages

REQUEST = {"MsgType": 1, "ReplyToQ": "REPLIES"}


def links(capture, *options):
    names = ("reply_in", "reply_to", "seen_in", "report_in", "report_on")
    return {
        int(frame.pop("frame")[0]): {name: int(frame.one(name)) for name in frame}
        for frame in dissect(
            capture,
            "frame",
            *names,
            options=options,
            where=" || ".join(f"ibmmq.{name}" for name in names),
        )
    }


def test_a_request_is_followed_to_its_reply_across_connections():
    capture = Capture()
    asker, answerer = client(capture), client(capture)
    reply = Message(md={"MsgType": 2, "MsgId": message_id(2), "CorrelId": message_id(1)})
    asked = asker.put(Message(md={**REQUEST, "MsgId": message_id(99)}), Options=0x40)
    asker.put_reply(Message(), MsgId=message_id(1))
    received = answerer.got(Message(md={**REQUEST, "MsgId": message_id(1)}))
    capture.wait(2)
    answered = answerer.put(reply)
    delivered = asker.deliver(reply)
    backward = {
        received: {"seen_in": asked},
        answered: {"reply_to": received},
        delivered: {"reply_to": asked, "seen_in": answered},
    }
    assert links(capture) == backward
    assert links(capture, "-2") == {
        **backward,
        asked: {"reply_in": delivered},
        received: {"reply_in": answered, "seen_in": asked},
    }
    assert [*map(float, column(capture, "roundtrip"))] == [2.001, 2.004]


def test_a_reply_that_passes_the_correlation_id_back():
    capture = puts(
        [
            Message(md={**REQUEST, "MsgId": message_id(1), "CorrelId": b"order 7"}),
            Message(md={"MsgType": 2, "MsgId": message_id(2), "CorrelId": b"order 7"}),
        ]
    )
    assert links(capture) == {2: {"reply_to": 1}}


def test_the_correlation_id_too_may_come_with_the_reply_to_the_put():
    channel = client(Capture())
    channel.put(Message(md={**REQUEST, "Report": 0x40}), Options=0xC0)
    channel.put_reply(Message(), MsgId=message_id(1), CorrelId=message_id(2))
    channel.deliver(Message(md={"MsgType": 2, "MsgId": message_id(3), "CorrelId": message_id(2)}))
    assert links(channel.tcp.capture) == {3: {"reply_to": 1}}


def test_a_message_is_seen_put_sent_on_and_dead_lettered():
    capture, md = Capture(), {"MsgId": message_id(5)}
    client(capture).put(Message(md=md))
    sender = client(capture, shared=False)
    sender.tcp.send(False, sender.transfer(Message(md=md), 1)[0])
    client(capture).got(Message([dlh(2053, "Q")], md=md))
    assert links(capture) == {2: {"seen_in": 1}, 3: {"seen_in": 2}}


def test_a_report_links_to_its_original_and_is_no_reply():
    capture = puts(
        [
            Message(md={**REQUEST, "MsgId": message_id(1), "Report": 0x100}),
            Message(md={"MsgType": 4, "MsgId": message_id(2), "CorrelId": message_id(1)}),
        ]
    )
    assert links(capture, "-2") == {1: {"report_in": 2}, 2: {"report_on": 1}}


def test_messages_without_ids_are_not_linked():
    assert links(puts([Message(md=REQUEST), Message(md={"MsgType": 2}), Message()]), "-2") == {}


def segment(data, offset, last, in_extension=False):
    place = {"GroupId": b"G", "Offset": offset, "MsgFlags": 6 if last else 2}
    if in_extension:
        return Message([Header("MQMDE", BIG, place)], data, md={"Version": 1})
    return Message(body=data, md=place)


@pytest.mark.parametrize("in_extension", [False, True])
def test_segments_are_joined_in_any_order_and_decoded_once(in_extension):
    whole = '{"city": "Zürich"}'.encode()
    pieces = [
        segment(whole[start:end], start, end == 19, in_extension)
        for start, end in ((0, 12), (12, 16), (16, 19))
    ]
    capture = puts([piece for order in itertools.permutations(pieces) for piece in order])
    for options in ([], ["-2"]):
        frames = dissect(capture, "body.kind", "body.text", "/json.key", options=options)
        assert (
            frames
            == [
                {"body.kind": ["segment"]},
                {"body.kind": ["segment"]},
                {"body.kind": ["JSON"], "body.text": [whole.decode()], "/json.key": ["city"]},
            ]
            * 6
        )
    assert matching(capture, "ibmmq.logical.joined_in == 3", "-2") == [1, 2]
    assert matching(capture, TROUBLE) == []


@pytest.mark.parametrize("header_counts", [False, True])
def test_the_first_segment_may_have_headers(header_counts):
    first = jms("first ", "Q", GroupId=b"G", MsgFlags=2)
    offset = len(first.data) if header_counts else 6
    found = messages(puts([first, segment("second", offset, True)]))
    assert (
        found[0]["properties"]["mcd.Msd"] == "jms_text"
        and found[1]["body"]["text"] == "first second"
    )


def test_a_put_in_logical_order_has_no_offsets_yet():
    channel = client(Capture())
    for text, flags in (("one ", 2), ("two ", 2), ("three", 4)):
        channel.put(Message(body=text, md={"MsgFlags": flags}), Options=0x8000)
    assert column(channel.tcp.capture, "body.text") == ["one two three"]


def test_the_hops_of_a_logical_message_are_joined_apart_whatever_their_channels_are_called():
    capture = Capture()
    putter, getter = client(capture), client(capture)
    putter.negotiate("CH1")
    getter.negotiate("CH2")
    for piece in (segment("ab", 0, False), segment("cd", 2, True)):
        putter.put(piece)
        putter.put_reply(piece)
        getter.get()
        getter.got(piece)
    assert column(capture, "body.text") == ["abcd", "abcd"]


def test_a_gap_leaves_the_segments_alone():
    capture = puts([segment("ab", 0, False), segment("ef", 4, True)])
    assert (
        column(capture, "body.kind") == ["segment"] * 2
        and matching(capture, "ibmmq.body.text") == []
    )
