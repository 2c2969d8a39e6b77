"""Each finding, and the healthy traffic that is nearest to it."""

import json
import random

import pytest

from generator import channel as fap
from generator.capture import Capture, frames_in
from generator.channel import client
from generator.messages import Message, message_id
from generator.scenes import connected
from helpers.recording import FOLDER, KEYS
from helpers.traffic import SECOND, get, polling, put
from helpers.programs import as_file, column, counts, json_lines, matching, run


def connect_per_message(capture, sick):
    for _ in range(12):
        channel = connected(capture, "app", "Q")
        for number in range(1 if sick else 3):
            put(channel, number, 0)
        channel.call(fap.DISC)
    return 12


def open_per_message(capture, sick):
    channel = connected(capture, "app")
    for _ in range(13):
        channel.open("Q", 2)
        for number in range(1 if sick else 2):
            put(channel, number, 0)
        channel.close(2)
    return 12


def poison_message(capture, sick):
    channel = connected(capture, "app", "Q")
    for count in range(8):
        get(channel, 1 if sick else count, BackoutCount=count if sick else 1)
        channel.call(fap.BACK)
    return 7


def uncommitted(capture, sick):
    channel = connected(capture, "app", "Q")
    for number in range(3):
        put(channel, number)
    if not sick:
        channel.call(fap.CMIT)
    channel.tcp.reset()
    return 3


def long_uow(capture, sick):
    channel = connected(capture, "app", "Q")
    put(channel)
    if not sick:
        channel.call(fap.CMIT)
    capture.time += 90 * SECOND
    put(channel)
    channel.call(fap.CMIT)
    return 90


def handle_leak(capture, sick):
    channel = connected(capture, "app")
    for hobj in range(1, 31):
        channel.open("Q", hobj)
        if not sick:
            channel.close(hobj)
    return 30


def unanswered(capture, sick):
    channel = connected(capture, "app", "Q")
    channel.get(wait=0 if sick else 60000)
    capture.time += 30 * SECOND
    channel.tcp.reset()
    return 30


def near_miss(capture, sick):
    put(connected(capture, "server", "Q"), 2, 0, CorrelId=message_id(1))
    if not sick:
        get(connected(capture, "other", "Q"), 2, 0, CorrelId=message_id(1))
    channel = connected(capture, "app", "Q")
    asked = channel.get_structures({"MsgId": message_id(1)}, MatchOptions=3) + bytes(4)
    channel.call(fap.GET, asked, 2, 2033)
    return 1


HABITS = [connect_per_message, open_per_message, polling, poison_message, uncommitted, long_uow]
HABITS += [handle_leak, unanswered, near_miss]


def findings(capture, *options):
    return json_lines(capture, "ibmmq,overview", "-2", *options)[0]["findings"]


@pytest.mark.parametrize("habit", HABITS)
def test_a_finding_is_raised_once_with_its_count(habit):
    capture, kind = Capture(), habit.__name__
    count = habit(capture, True)
    (found,) = findings(capture)
    assert (found["kind"], found["appl"], found["count"]) == (kind, "app", count)
    assert found["queue"] == (None if habit is connect_per_message else "Q")
    assert matching(capture, f"ibmmq.expert.{kind}", "-2") == [found["frame"]]
    only_at_the_end = habit in (uncommitted, unanswered)
    assert matching(capture, f"ibmmq.expert.{kind}") == [found["frame"]] * (not only_at_the_end)
    assert counts(capture, [found["filter"]])[found["filter"]] > 0
    assert findings(capture, "-o", f"ibmmq.threshold_{kind}:{count + 1}") == []


def healthy():
    capture = Capture()
    for habit in HABITS:
        habit(capture, False)
    return capture


def test_healthy_traffic_gets_none():
    assert findings(healthy()) == []


@pytest.mark.parametrize("seed", range(6))
def test_packet_loss_makes_none(seed):
    rng = random.Random(seed)
    data, position, dropping = bytes(healthy()), 24, False
    kept = data[:position]
    for frame in frames_in(data):
        dropping = rng.random() < (0.6 if dropping else 0.05 * (seed + 1))
        kept += b"" if dropping else data[position : position + 16 + len(frame)]
        position += 16 + len(frame)
    assert findings(kept) == []


def test_ibms_client_gets_none():
    done = run("mqreport", "--json", *FOLDER.glob("*.pcap.gz"), *KEYS, check=False)
    reports = [*map(json.loads, done.stdout.splitlines())]
    assert len(reports) >= 8 and [one for report in reports for one in report["findings"]] == []


def test_a_finding_is_a_rule_for_mqcheck():
    capture = Capture()
    uncommitted(capture, True)
    with as_file(capture) as path:
        done = run("mqcheck", path, "--forbid", "ibmmq.expert.uncommitted", check=False)
    assert done.returncode == 1 and b"3 puts to Q" in done.stdout


def test_a_refused_connect_says_how_the_credentials_were_sent():
    capture = Capture()
    for password, token in ((b"hunter2", b""), (b"", b"a.b.c"), (b"", b"")):
        channel = client(capture)
        channel.negotiate()
        channel.send(fap.CAUT, channel.credentials("app", password, token))
        channel.request(fap.CONN, channel.connect_block("app"))
        channel.reply(fap.CONN, channel.connect_block("app"), reason=2035)
    said = [text.split(". ")[1] for text in column(capture, "experts", "ibmmq.reason == 2035")]
    assert said == [
        "The password was sent in an MQCSP",
        "A token was sent in an MQCSP",
        "No password or token was sent",
    ]


def test_a_printable_correlid_and_the_product_version():
    channel = connected(Capture(), "app", "Q")
    for correl_id in (
        b"ORDER-1".ljust(24, b"\0"),
        "ORDER-2".ljust(24).encode("cp500"),
        message_id(1),
    ):
        channel.put(Message(md={"CorrelId": correl_id}))
    assert column(channel.tcp.capture, "message.correltext") == ["ORDER-1", "ORDER-2"]
    versions = column(FOLDER / "XA.pcap.gz", "product.version", "frame.number == 1")
    assert versions in (["10.0.1.0"], ["9.4.5.0"])
