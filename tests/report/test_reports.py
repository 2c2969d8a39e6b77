"""The -z reports, exported bodies and the profile."""

import base64
import csv
import re
import shutil

from generator import examples
from generator.capture import Capture
from generator.channel import client, puts
from generator.messages import Message, dlh, message_id, rfh2
from helpers.programs import counts, matching
from helpers.programs import CAPTURES, ROOT, column, messages, run, traffic_tree, tshark

TROUBLESHOOTING = CAPTURES / "troubleshooting.pcap"
HOSTILE = '../\x1b[2J\n"\\\x9b\x7f<&\u202e'


def test_response_times_keep_waiting_gets_apart():
    channel = client(Capture())
    for wait, delay in ((0, 0.009), (5000, 3.999), (0, 0.019)):
        channel.get(wait=wait)
        channel.tcp.capture.wait(delay)
        channel.got(Message())
    rows = re.findall(
        r"\d+  (\S+(?: \(waiting\))?) +(\d+) +([\d.]+) +([\d.]+)",
        tshark(channel.tcp.capture, "-q", "-z", "ibmmq,srt"),
    )
    assert rows == [
        ("MQGET", "2", "0.010000", "0.020000"),
        ("MQGET (waiting)", "1", "4.000000", "4.000000"),
    ]


def test_the_traffic_tree():
    channel = client(Capture())
    for queue, message in (
        ("A", Message(body="12345")),
        ("A", Message(body=b"123", format="")),
        ("DLQ", Message([dlh(2053, "A")], "")),
    ):
        channel.put1(message, queue)
    channel.open("B", 0, reason=2085)
    channel.put(Message(md={"Expiry": 0}))
    assert traffic_tree(channel.tcp.capture) == {
        "Messages by queue or topic": {"A": 2, "DLQ": 1, "(unknown)": 1},
        "Data bytes by queue or topic": {"A": 8, "DLQ": 172, "(unknown)": 5},
        "Messages by body format": {"MQSTR": 3, "(none)": 1},
        "Failed calls by reason": {"MQRC_UNKNOWN_OBJECT_NAME (2085)": 1},
        "Dead letters by reason": {"MQRC_Q_FULL (2053)": 1},
        "Faults by reason": {"MQRC_EXPIRY_ERROR (2013)": 1},
    }


def test_bodies_are_exported_whole_under_safe_names(tmp_path):
    channel = client(Capture())
    channel.put1(Message([rfh2()], "<a/>"), "PAY/IN")
    channel.put1(Message(body=examples.GZIP, format=""), HOSTILE)
    tshark(channel.tcp.capture, "-q", "--export-objects", f"ibmmq,{tmp_path / 'out'}")
    files = {path.name: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert files.pop("1-PAY_IN.xml") == b"<a/>"
    ((name, content),) = files.items()
    assert re.fullmatch(r"2-[\w.]+\.gz", name, re.A) and content == examples.GZIP


def test_the_keys_of_a_json_line():
    (found,) = messages(TROUBLESHOOTING, where=",ibmmq.dlh")
    assert [*found] == [
        "frame",
        "time",
        "verb",
        "queue",
        "topic",
        "qmgr",
        "channel",
        "appl",
        "user",
        "conversation",
        "msgid",
        "correlid",
        "reason",
        "uow",
        "outcome",
        "flow",
        "incomplete",
        "chain",
        "md",
        "headers",
        "properties",
        "parameters",
        "body",
        "faults",
        "message",
        "groupid",
        "msgseqnumber",
    ]
    assert (found["verb"], found["queue"], found["topic"]) == ("MQGET", "DLQ", None)
    assert found["md"]["msgid"] == message_id(42).hex() and found["headers"][0]["reason"] == 2053
    assert found["properties"]["usr.orderId"] == 42
    assert found["body"] == {
        "len": 15,
        "format": "MQSTR",
        "ccsid": 1208,
        "kind": "JSON",
        "text": '{"orderId": 42}',
    }
    manual = (ROOT / "docs" / "ci.md").read_text()
    assert [key for key in [*found, *found["body"]] if f"`{key}`" not in manual] == []


def test_json_is_valid_whatever_a_message_holds():
    every_byte = bytes(range(256))
    folder = b"<app><r dt='r8'>nan</r><x>\xFF\x01</x><x>2</x><\xC0 dt='r4'>1e999</\xC0></app>"
    capture = puts(
        [
            Message(body=every_byte),
            Message(body=every_byte, format=""),
            Message([rfh2(folder)], md={"ReplyToQ": every_byte[200:248]}),
        ]
    )
    found = messages(capture)
    assert [base64.b64decode(one["body"]["base64"]) for one in found[:2]] == [every_byte] * 2
    assert found[2]["properties"] == {"app.r": None, "app.x": ["�\x01", "2"], "app.�": None}


def test_a_wrong_filter_fails_the_json_report():
    done = run("tshark", "-r", TROUBLESHOOTING, "-q", "-z", "ibmmq,messages,no.such", check=False)
    assert done.returncode != 0 and b"no.such" in done.stderr and done.stdout == b""


def test_text_from_a_message_cannot_steer_the_terminal():
    channel = client(Capture())
    channel.put1(Message([dlh(2053, HOSTILE, channel.form)], HOSTILE, "\x1b[2J"), HOSTILE)
    capture = channel.tcp.capture
    output = tshark(capture, "-z", "expert", "-z", "ibmmq,tree", "-z", "ibmmq,messages", "-P")
    assert r"\x1b" in output and not set(output) & set("\x1b\x9b\x7f")
    assert column(capture, "queue") == [HOSTILE] and messages(capture)[0]["queue"] == HOSTILE


def test_the_profile(tmp_path):
    shutil.copytree(ROOT / "profile", tmp_path / "profiles" / "IBM MQ")
    settings = {"env": {"WIRESHARK_CONFIG_DIR": str(tmp_path)}}
    row = tshark(TROUBLESHOOTING, "-C", "IBM MQ", "-Y", "ibmmq.reason == 2085", **settings)
    assert re.search(r"PAYMENST +MQOPEN +MQRC_UNKNOWN_OBJECT_NAME +0.001", row)
    rules = tshark(
        TROUBLESHOOTING,
        "-C",
        "IBM MQ",
        "--color",
        "-T",
        "fields",
        "-e",
        "frame.coloring_rule.name",
        **settings,
    )
    assert set(rules.splitlines()) == {
        "MQ",
        "MQ message",
        "MQ failure",
        "MQ fault",
        "MQ warning",
        "MQ dead letter",
    }
    for button in re.findall(
        r'^"TRUE","[^"]*","([^"]*)"', (ROOT / "profile" / "dfilter_buttons").read_text(), re.M
    ):
        assert tshark(TROUBLESHOOTING, "-2", "-Y", button)


def test_each_graph_of_the_profile_has_something_to_show():
    lines = (ROOT / "profile" / "io_graphs").read_text().splitlines()[1:]
    tests = [" && ".join(filter(None, (row[2], row[6]))) for row in csv.reader(lines)]
    found = [counts(CAPTURES / name, tests) for name in ("connections.pcap", "slow.pcap")]
    assert len(tests) == 6 and all(found[0][test] or found[1][test] for test in tests)


def test_the_tree_lists_every_one_of_many_queues():
    channel = client(Capture())
    for number in range(2100):
        channel.put1(Message(), f"Q{number}")
    listing = tshark(channel.tcp.capture, "-q", "-z", "ibmmq,tree")
    assert len(re.findall(r"^ +Q\d+ ", listing, re.M)) == 2 * 2100
    assert re.search(r"^ More 2 +100 ", listing, re.M)


def test_the_protocol_is_counted_and_found_beside_a_filter_on_one_of_its_fields():
    """The hierarchy needs the protocol's own item, though it does not ask for it."""
    capture = puts([Message(), Message(md={"Priority": 9})])
    assert matching(capture, "ibmmq.md.priority == 9 && ibmmq contains 68:65") == [2]
    hierarchy = tshark(capture, "-q", "-z", "io,phs,ibmmq.md.priority == 9")
    assert re.search(r"ibmmq +frames:1 ", hierarchy)
