"""IBM's Java client is the judge: the plugin must show what the application did and got."""

import pytest

from generator import channel as fap
from generator.capture import Capture
from generator.channel import client
from generator.messages import Message
from generator.structures import Form, pack
from helpers.recording import FOLDER, JOURNAL, KEYS, capture_of
from helpers.programs import picked, run
from helpers.programs import calls, column, counts, dissect, messages, pdml, tshark, unnamed_bytes

READABLE = [name for name in JOURNAL["channels"] if name != "XOR.SOLO"]
FAULTLESS = (
    "ibmmq.undecoded || ibmmq.opaque || _ws.malformed || ibmmq.fault.reason"
    ' || ibmmq.incomplete != "cut"'
    " || ibmmq.expert.suspect || ibmmq.expert.folder || ibmmq.expert.length"
    " || ibmmq.expert.newer_version || ibmmq.expert.invalid_character"
)
# The client gets from these on its own: for its policies, and to feed a listener.
UNTOLD = ("SYSTEM.PROTECTION.POLICY.QUEUE", "LISTEN.Q")
REFUSED_CHANNEL = 2540  # what the client makes of a STATUS


def noted(name, *kinds):
    return [note for note in JOURNAL["channels"][name] if note[0] in kinds]


def like(expected, found):
    """The application writes "?" for what it cannot know."""
    return [wanted if wanted == "?" else value for wanted, value in zip(expected, found)]


def as_noted(line):
    place = "+".join(line.get("destinations", [])) or line["topic"] or line["queue"]
    refused = line["reason"] or 0
    return [
        place,
        line["body"] and line["body"].get("text"),
        str(refused),
        "" if refused else line["msgid"],
    ]


@pytest.mark.parametrize("name", READABLE)
def test_the_messages_are_those_of_the_application(name):
    expected = [note[1:] for note in noted(name, "put", "got")]
    found = [as_noted(line) for line in messages(capture_of(name), "-2", *KEYS)]
    assert noted(name, "error") == [] and len(found) == len(expected)
    assert [like(*pair) for pair in zip(expected, found)] == expected


@pytest.mark.parametrize("name", READABLE)
def test_the_failures_are_those_of_the_application(name):
    expected = [tuple(note[1:]) for note in noted(name, "failed")]
    found = [
        (call["mqi"], str(call["reason"] or REFUSED_CHANNEL))
        for call in calls(capture_of(name), *KEYS)
        if (call["reason"] or call["failed"])
        and call["reason"] not in (2080, 2053)
        and call["queue"] not in UNTOLD
    ]
    assert found == expected


@pytest.mark.parametrize("name", READABLE)
def test_every_byte_is_decoded_and_nothing_is_called_a_fault(name):
    shown = [note[1] for note in noted(name, "shown")]
    reconnecting, clear = "ibmmq.conn.flags.reconnecting", "ibmmq.expert.clear_secret"
    found = counts(capture_of(name), [FAULTLESS, reconnecting, clear, *shown], *KEYS)
    assert found[FAULTLESS] == 0 and [test for test in shown if not found[test]] == []
    assert bool(found[reconnecting]) == (name == "DROP") and bool(found[clear]) == (name == "UID")


@pytest.mark.parametrize(
    "name", [name for name in READABLE if name in ("EBC", "TOKEN", "XA", "DROP")]
)
def test_every_byte_has_a_name(name):
    trees = [tree for tree in pdml(capture_of(name)) if int(tree.get("size")) < 2000]
    assert trees and not any(unnamed_bytes(tree) for tree in trees)


def test_an_ebcdic_queue_manager():
    found = dissect(capture_of("EBC"), "channel", "user", "tsh.strucid", where="ibmmq.api")
    assert {text for one in found for texts in one.values() for text in texts} == {
        "EBC",
        "tester",
        "TSHM",
    }


def test_a_token_is_masked():
    assert len(column(capture_of("TOKEN"), "caut.token")) == 1
    assert "eyJ" not in tshark(capture_of("TOKEN"), "-V")


def test_the_channel_is_named_under_tls():
    assert column(capture_of("TLS.b_A"), "channel", "tls.handshake.type == 1") == ["TLS.b_A"]


def test_a_send_exit_makes_no_fault_and_no_put():
    unread, fault = (
        'ibmmq.incomplete == "unreadable"',
        "ibmmq.fault.reason || (ibmmq.body && !ibmmq.response_to)",
    )
    found = counts(capture_of("XOR.SOLO"), [unread, fault])
    assert noted("XOR.SOLO", "put") and found[unread] > 0


def put_all(rows):
    channel = client(Capture(), shared=False)
    for format_name, encoding, ccsid, data in rows:
        md = {"Format": format_name, "Encoding": int(encoding), "CodedCharSetId": int(ccsid)}
        body = pack("MQMD", channel.form, {**Message().descriptor, **md}) + pack(
            "MQPMO", channel.form
        )
        body += channel.form.integer(len(data) // 2) + bytes.fromhex(data)
        for segment in channel.split(fap.PUT, channel.api(2) + body, 30000):
            channel.tcp.send(False, segment)
    return channel.tcp.capture


@pytest.mark.parametrize("structure", sorted({row[0] for row in JOURNAL["messages"]}))
def test_the_headers_of_ibms_classes(structure):
    rows = [row[1:] for row in JOURNAL["messages"] if row[0] == structure]
    expected = [
        {
            name[1:] if name[0] == "." else f"{structure[2:]}.{name}".lower(): value
            for name, value in zip(row[4::2], row[5::2])
        }
        for row in rows
    ]
    capture = put_all(row[:4] for row in rows)
    found = dissect(capture, *expected[0], "undecoded", options=["-o", "ibmmq.show_secrets:TRUE"])
    assert len(found) == len(expected) == 4 and not any(one["undecoded"] for one in found)
    for wanted, one in zip(expected, found):
        assert like(wanted.values(), (",".join(one[name]) for name in wanted)) == [*wanted.values()]


def test_every_character_of_every_ccsid_that_the_client_writes():
    rows = [
        (ccsid, one)
        for one in JOURNAL["character_sets"].values()
        for ccsid in one["ccsids"]
        if ccsid
    ]
    found = messages(
        put_all(("MQSTR", Form(False, 0).encoding, ccsid, one["data"]) for ccsid, one in rows)
    )
    assert len(found) == len(rows) > 150

    def with_new_lines(text):
        """In a few EBCDIC sets the client keeps 0x15 apart from a line feed."""
        return text.replace("\x85", "\n")

    assert [
        ccsid
        for (ccsid, one), line in zip(rows, found)
        if with_new_lines(line["body"]["text"]) != with_new_lines(one["text"])
    ] == []


@pytest.mark.skipif("TRACED" not in READABLE, reason="only scripts/test-ibm-client records traces")
def test_rotated_traces_give_what_the_capture_gives():
    traces = sorted(FOLDER.glob("client*.trc*"))
    traced, captured = run("mq2pcap", *traces).stdout, capture_of("TRACED")
    keys = ("queue", "msgid", "reason", "outcome", "md", "body")
    assert len(traces) > 1 and len(messages(captured)) > 10
    assert picked(messages(traced, "-2"), *keys) == picked(messages(captured, "-2"), *keys)
    keys = ("mqi", "queue", "options", "reason", "uow", "appl")
    assert picked(calls(traced), *keys) == picked(calls(captured), *keys)
