"""Huge and absurd messages end, under a cap on memory, with one expert item."""

import resource

import pytest

from generator import channel as fap
from generator import dumps, pcf
from generator.capture import Capture
from generator.channel import client, puts
from generator.compression import ZLIB, Compressor
from generator.messages import Header, Message, dh, rfh2
from generator.structures import BIG, LITTLE
from helpers.programs import PUBLIC_ONLY
from helpers.programs import SANITIZER, matching, mq2pcap, tshark

ADDRESS_SPACE = 2 * 2**30
MOST_SEGMENTS = 16_384


def capped():
    if not SANITIZER:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def in_segments(message, size=32712):
    channel = client(Capture())
    for segment in channel.split(fap.PUT, channel.api(2) + channel.put_body(message), size):
        channel.tcp.send(False, segment)
    return channel.tcp.capture


def many_headers(count):
    link = rfh2().encode({"Format": "MQHRF2", "Encoding": 273, "CodedCharSetId": 819})
    return Message(body=link * (count - 1) + Message([rfh2()]).data, format="MQHRF2", form=BIG)


def many_properties(count):
    return Message([rfh2("<usr>" + "".join(f"<p{n}>1</p{n}>" for n in range(count)) + "</usr>")])


def many_parameters(count, parameter=LITTLE.words(3, 16, 3, 1), stated=None):
    return Message(
        body=pcf.encode([], ParameterCount=stated or count) + parameter * count, format="MQPCF"
    )


def nested_tags(depth):
    return Message([rfh2("<a>" * depth + "<x>1</x>" + "</a>" * depth)])


TOO_MUCH = {
    "headers": lambda: many_headers(100_000),
    "nested tags": lambda: nested_tags(200_000),
    "properties": lambda: many_properties(300_000),
    "folders": lambda: Message([rfh2(*["<a/>"] * 100_000)]),
    "junk": lambda: Message([rfh2("<a>" + "<>" * 500_000)]),
    "long names": lambda: Message([rfh2(f"<{'a' * 4000}>" + "<b/>" * 100_000)]),
    "nested groups": lambda: many_parameters(200_000, LITTLE.words(20, 16, 8001, 1), 1),
    "parameters": lambda: many_parameters(300_000),
    "list values": lambda: pcf.message([pcf.Parameter(5, 1002, [3] * 1_100_000)]),
    "records": lambda: Message([dh(["Q"] * 30_000)]),
    "IMS segments": lambda: Message(body=b"\4\0\0\0" * 500_000, format="MQIMSVS"),
    "map items": lambda: Message(
        [rfh2("<mcd><Msd>jms_map</Msd></mcd>")], "<map>" + "<e/>" * 300_000
    ),
    "nested map": lambda: Message([rfh2("<mcd><Msd>jms_map</Msd></mcd>")], "<m>" * 200),
    "nested XML": lambda: Message(body="<a>" * 200_000 + "</a>" * 200_000),
    "nested JSON": lambda: Message(body="[" * 200_000 + "]" * 200_000),
    "long JSON": lambda: Message(body="[" + "1," * 1_000_000 + "1]"),
}


def limit_items(capture):
    """-T fields builds the whole tree on Wireshark 4.0, and stock's beside it."""
    output = tshark(
        capture,
        "-T",
        "fields",
        "-e",
        "ibmmq.expert.limit",
        "-e",
        "mq.md.format",
        "-e",
        "_ws.malformed",
        preexec_fn=capped,
    )
    assert "Malformed" not in output
    return [
        value for line in output.splitlines() for value in line.split("\t")[0].split(",") if value
    ]


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit_comes_one_expert_item(name):
    capture = in_segments(TOO_MUCH[name]())
    assert len(limit_items(capture)) == 1
    assert matching(capture, "ibmmq.expert.limit && !ibmmq.fault.reason") == [capture.frames]


def test_what_users_really_bring_is_within_the_limits():
    for message in (
        many_headers(1000),
        many_properties(50_000),
        many_parameters(50_000),
        nested_tags(100),
        Message([Header("MQDH", BIG, dh(["Q"] * 9000).values, dh(["Q"] * 9000).tail)]),
    ):
        assert limit_items(in_segments(message)) == []


def test_a_call_in_too_many_segments():
    capture = in_segments(Message(body=bytes(16 * MOST_SEGMENTS)), 16)
    assert matching(capture, "ibmmq.expert.limit") == [MOST_SEGMENTS + 1]


def test_a_logical_message_in_too_many_segments():
    capture = puts(
        [
            Message(body=b"x", md={"GroupId": b"G", "Offset": offset, "MsgFlags": 2})
            for offset in range(MOST_SEGMENTS + 1)
        ]
    )
    assert matching(capture, "ibmmq.expert.limit") == [MOST_SEGMENTS + 1]


def test_absurd_counts_and_lengths_allocate_nothing():
    channel = client(Capture())
    channel.put(pcf.message([], ParameterCount=2**31 - 1))
    channel.put(Message([Header("MQDH", BIG, {"RecsPresent": 2**31 - 1})]))
    heartbeat = channel.segment(fap.HEARTBEAT)
    channel.tcp.send(False, heartbeat[:4] + b"\xFF" * 4 + heartbeat[8:])
    found = tshark(channel.tcp.capture, "-Y", "ibmmq.expert.length", preexec_fn=capped)
    assert len(found.splitlines()) == 3


def test_a_zlib_bomb():
    channel = client(Capture())
    headers = channel.put_structures(Message().descriptor) + LITTLE.integer(2**28)
    channel.tcp.send(
        False, Compressor(channel, ZLIB, 9).first(fap.PUT, channel.api(2), headers, bytes(2**28))
    )
    assert len(limit_items(channel.tcp.capture)) == 1


def test_many_segments_in_one_frame():
    channel = client(Capture())
    channel.tcp.send(False, channel.segment(fap.HEARTBEAT, control=True) * 2300)
    assert tshark(channel.tcp.capture, "-V").count("StrucId: TSHC") == 2300


@pytest.mark.parametrize("source", ["channel", "file"])
def test_a_message_of_100_mb_is_decoded_whole(source):
    message = Message([rfh2("<usr><k>v</k></usr>")], b"x" * (100 * 2**20 - 63) + b"END")
    capture = in_segments(message) if source == "channel" else mq2pcap(dumps.rfhutil(message))
    output = tshark(
        capture,
        "-Y",
        'ibmmq.body.text contains "xEND"',
        "-T",
        "fields",
        "-e",
        "ibmmq.body.len",
        "-e",
        "ibmmq.property",
        preexec_fn=capped,
    )
    assert output.split() == [str(100 * 2**20 - 60), "usr.k=v"]


def test_many_large_messages_are_held_once(tmp_path):
    with (tmp_path / "large.pcap").open("wb") as file:
        channel = client(Capture(file))
        body = channel.api(2) + channel.put_body(Message(body=b"x" * 4_000_000))
        for segment in channel.split(fap.PUT, body, 32712) * 120:
            channel.tcp.send(False, segment, [20000])
    wanted = "ibmmq.body" if PUBLIC_ONLY else "ibmmq.body && mq.md.structid"
    found = tshark(tmp_path / "large.pcap", "-Y", wanted, preexec_fn=capped)
    assert len(found.splitlines()) == 120
