"""Why a call was refused, why a get found nothing, and what a small buffer lost."""

import pytest

from generator import channel as fap
from generator.capture import Capture
from generator.messages import Message, message_id
from generator.scenes import connected
from helpers.programs import column, overview, picked
from helpers.traffic import SECOND, put

SYNCPOINT, NO_SYNCPOINT, BROWSE_FIRST, BROWSE_NEXT = 0x2, 0x4, 0x10, 0x20
REQUEST, OTHER = message_id(1), b"ORDER-4711-OF-MONDAY".ljust(24, b"\0")


def refuse_get(channel, reason, hobj=2, options=0):
    channel.get(hobj, options=options)
    channel.reply(fap.GET, channel.get_structures({}) + bytes(4), hobj, reason)


def refuse_put(channel, reason, hobj=2, **pmo):
    channel.put(Message(body="x" * 70), hobj, **pmo)
    channel.put_reply(Message(body="x" * 70), hobj, reason)


REFUSALS = {
    "MQGMO_BROWSE_FIRST and MQGMO_BROWSE_NEXT": lambda channel: refuse_get(
        channel, 2046, options=BROWSE_FIRST | BROWSE_NEXT
    ),
    "MQPMO_SYNCPOINT and MQPMO_NO_SYNCPOINT": lambda channel: refuse_put(
        channel, 2046, Options=SYNCPOINT | NO_SYNCPOINT
    ),
    "lacked MQOO_BROWSE": lambda channel: refuse_get(channel, 2036, options=BROWSE_FIRST),
    "Handle 2 was closed": lambda channel: (channel.close(2), refuse_get(channel, 2019)),
    "has returned handle 8": lambda channel: refuse_put(channel, 2019, 8),
    "called MQDISC": lambda channel: (channel.call(fap.DISC), refuse_put(channel, 2018)),
    "has 70 bytes": lambda channel: refuse_put(channel, 2030),
    "lower-case": lambda channel: channel.open("orders", 0, reason=2085),
    "NUL": lambda channel: channel.open("ORD\0ERS", 0, reason=2085),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_the_packet_and_the_report_name_the_cause(words):
    capture = Capture()
    REFUSALS[words](connected(capture, "app", "Q"))
    (cause,) = column(capture, "cause", where="ibmmq.cause")
    assert words in cause and picked(overview(capture)["failures"], "cause") == [(cause,)]


def test_no_cause_is_named_that_the_capture_does_not_prove():
    capture = Capture()
    channel = connected(capture, "app", "Q")
    refuse_get(channel, 2046, options=BROWSE_FIRST)
    refuse_put(channel, 2039)
    refuse_put(channel, 2019)
    channel.open("ORDERS", 0, reason=2085)
    assert picked(overview(capture)["failures"], "cause") == [(None,)] * 4


def exchange(waited_for, replied, queue="REPLIES", options=NO_SYNCPOINT, **md):
    """A request, a reply with some CorrelId, and a get that waits for some CorrelId in vain."""
    capture = Capture()
    shop, bank = connected(capture, "shop", "IN", "REPLIES"), connected(capture, "bank", queue)
    put(shop, 1, NO_SYNCPOINT, MsgType=1, ReplyToQ="REPLIES", CorrelId=OTHER)
    if replied:
        put(bank, 2, options, MsgType=2, CorrelId=replied, **md)
    capture.time += 2 * SECOND
    asked = shop.get_structures(
        {"CorrelId": waited_for}, MatchOptions=2, Options=1, WaitInterval=1000
    )
    shop.request(fap.GET, asked + bytes(4), 4)
    capture.time += SECOND
    shop.reply(fap.GET, asked + bytes(4), 4, 2033)
    return [row["text"] for row in overview(capture)["findings"] if row["kind"] == "near_miss"]


MISSES = {
    "bank must copy the request's MsgId": (REQUEST, OTHER),
    "bank must copy the request's CorrelId": (OTHER, REQUEST),
    "hex text": (REQUEST, REQUEST[:12].hex().encode()),
    "cut short": (OTHER, OTHER[:12].ljust(24, b"\0")),
    "padded": (OTHER, OTHER.replace(b"\0", b" ")),
    "ASCII and EBCDIC": (OTHER, OTHER.decode().encode("cp500")),
    "bank must commit": (REQUEST, REQUEST, "REPLIES", SYNCPOINT),
    "ELSEWHERE at QM1 got the put": (REQUEST, REQUEST, "ELSEWHERE"),
}


@pytest.mark.parametrize("words", MISSES)
def test_a_near_miss_says_what_to_change(words):
    (text,) = exchange(*MISSES[words])
    assert words in text


def test_a_reply_that_has_expired():
    (text,) = exchange(REQUEST, REQUEST, Expiry=5)
    assert "bank must give the message a longer Expiry" in text


@pytest.mark.parametrize("replied", [None, message_id(7), b"ORDER-4712-OF-MONDAY".ljust(24, b"\0")])
def test_a_reply_to_someone_else_is_no_near_miss(replied):
    assert exchange(REQUEST, replied) == exchange(OTHER, replied) == []


@pytest.mark.parametrize("is_cleared", [False, True])
def test_a_loop_that_keeps_the_msgid(is_cleared):
    capture = Capture()
    channel = connected(capture, "app", "Q")
    channel.get()
    channel.got(Message(md={"MsgId": REQUEST}))
    asked = channel.get_structures({} if is_cleared else {"MsgId": REQUEST}, MatchOptions=3)
    channel.call(fap.GET, asked + bytes(4), 2, 2033)
    found = overview(capture)["findings"]
    assert ["must clear MsgId" in row["text"] for row in found] == [True] * (not is_cleared)


@pytest.mark.parametrize("reason, is_retried", [(2080, False), (2080, True), (2079, False)])
def test_a_buffer_that_is_too_small_warns_unless_the_get_is_repeated(reason, is_retried):
    capture, message = Capture(), Message(body="x" * 900, md={"MsgId": REQUEST})
    channel = connected(capture, "app", "Q")
    channel.get(buffer=100)
    channel.got(message, reason=reason, buffer=100)
    if is_retried:
        channel.get()
        channel.got(message)
    channel.call(fap.DISC)
    warnings = overview(capture)["warnings"]
    assert [row["kind"] for row in warnings] == ["truncated"] * (not is_retried)
    assert all("100" in row["text"] and "900" in row["text"] for row in warnings)
