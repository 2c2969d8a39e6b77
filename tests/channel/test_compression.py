"""Channel compression."""

import pytest

from generator import channel as fap
from generator.capture import Capture
from generator.channel import client
from generator.compression import DATA, LZ4, RLE, ZLIB, Compressor
from generator.messages import Message, message_id
from generator.scenes import connected
from generator.structures import LITTLE, pack
from helpers.programs import TROUBLE, dissect, matching, messages, picked

BODY = bytes([0xAB] * 5 + [0] * 700 + [1, 0xAB, 2] + [7] * 4)


def put(compressor, message, packed_headers=False, kind=fap.PUT, flags=0x30, size=None):
    channel, md, pmo = (
        compressor.channel,
        pack("MQMD", LITTLE, message.descriptor),
        pack("MQPMO", LITTLE),
    )
    if packed_headers:
        md, pmo = compressor.against_previous("md", md), compressor.against_previous("pmo", pmo)
    headers = md + pmo + LITTLE.integer(len(message.data))
    data = message.data[:size] if kind == fap.PUT else b""
    return channel.tcp.send(
        kind != fap.PUT,
        compressor.first(kind, channel.api(2), headers, data, flags, packed_headers),
    )


def bodies(capture):
    found = messages(capture)
    assert picked(found, "md", "body") == picked(messages(capture, "-2"), "md", "body")
    return [(one["md"]["msgid"], one["body"].get("base64") or one["body"]["text"]) for one in found]


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("technique", [RLE, ZLIB, LZ4])
def test_message_data(technique, shared):
    channel = client(Capture(), shared=shared)
    put(Compressor(channel, technique, 9), Message(body=BODY, format=""))
    assert matching(channel.tcp.capture, f"ibmmq.body == {BODY.hex(':')} && !_ws.expert") == [1]


@pytest.mark.parametrize("technique", [RLE, ZLIB, LZ4])
def test_each_segment_is_expanded_before_they_are_joined(technique):
    channel = client(Capture(), shared=False)
    compressor, message = Compressor(channel, technique, 6), Message(body="a" * 500 + "b" * 500)
    put(compressor, message, flags=fap.FIRST, size=500)
    channel.send(fap.PUT, compressor.data(message.data[500:]), fap.LAST, flags2=DATA)
    first, last = channel.delivery(message, size=500)
    channel.tcp.send(
        True, compressor.first(fap.ASYNC, first[:24], first[24:-500], first[-500:], fap.FIRST)
    )
    channel.send(fap.ASYNC, last[:24] + compressor.data(last[24:]), fap.LAST, True, DATA)
    assert [text for _, text in bodies(channel.tcp.capture)] == [message.body] * 2


def test_headers_are_undone_against_those_before_in_both_directions():
    compressor = Compressor(connected(Capture(), "app", "Q"), ZLIB)
    for number, version in enumerate((2, 1, 2), 1):
        message = Message(md={"MsgId": message_id(number), "Version": version})
        put(compressor, message, True)
        put(compressor, message, True, fap.PUT + fap.REPLY)
    capture = compressor.channel.tcp.capture
    assert bodies(capture) == [(message_id(number).hex(), "hello") for number in (1, 2, 3)]
    assert matching(capture, "_ws.expert") == []


def test_what_cannot_be_expanded_is_labelled_and_not_parsed():
    capture = Capture()
    frames = [
        put(Compressor(client(capture), 64), Message()),
        put(Compressor(client(capture), RLE), Message(), True),
    ]
    after_loss = Compressor(connected(capture, "app"), RLE)
    after_loss.channel.tcp.lose(False, 500)
    frames.append(put(after_loss, Message(), True))
    sender = client(capture, shared=False)
    frames.append(sender.send(fap.MESSAGE_DATA, b"MSH " + bytes(99), flags2=DATA))
    damaged = Compressor(client(capture), ZLIB)
    damaged.data = lambda data: b"\x78\x9cnot a stream"
    frames.append(put(damaged, Message()))
    found = dissect(
        capture,
        "frame",
        "body.text",
        "incomplete",
        "info",
        "experts",
        where="ibmmq.expert.not_expanded && ibmmq.compressed",
    )
    assert [int(frame.one("frame")) for frame in found] == frames
    assert not any(any(frame["body.text"]) for frame in found) and "not known" in found[0].one(
        "experts"
    )
    assert all("compressed" in frame["incomplete"] for frame in found)
    assert all("[compressed]" in frame.one("info") for frame in found)
    assert matching(capture, TROUBLE) == []


def test_lz4_with_matches_as_a_block_and_as_a_frame():
    block = b"\x2Fab\x02\x00\x4F\x50ababa"
    frame = bytes.fromhex("04224d18604082") + LITTLE.integer(len(block)) + block + bytes(4)
    capture, message = Capture(), Message(body="ab" * 52 + "a")
    for packed in (block, frame):
        compressor = Compressor(client(capture), LZ4)
        compressor.data = lambda data: packed
        put(compressor, message)
    assert [text for _, text in bodies(capture)] == [message.body] * 2
