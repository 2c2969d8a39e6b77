"""Text that is not what its label says, and ordinary text, which must never warn."""

import random
import re
import subprocess

import pytest

from generator.capture import Capture
from generator.channel import puts
from generator.messages import Message, dlh, message_id, rfh2
from generator.scenes import connected
from generator.structures import EBCDIC, Form
from helpers.programs import ROOT, column, dissect, matching, messages, mq2pcap, overview

TEXT, GERMAN = "ORDER 4711 for Miller and Sons", "Grüße aus Zürich, für Müller"
WARNING = "ibmmq.expert.mislabelled"
GARBLED = {
    "is EBCDIC": (819, TEXT.encode("cp037"), TEXT),
    "is ASCII": (500, TEXT.encode(), TEXT),
    "10 bytes of ASCII": (37, b"0123456789" + TEXT.encode("cp037"), "0123456789" + TEXT),
    "30 bytes of EBCDIC": (1208, TEXT.encode("cp037") + b"tail 12345", TEXT + "tail 12345"),
    "EBCDIC that was taken": (1208, TEXT.encode("cp037").decode("latin-1").encode(), TEXT),
    "UTF-8 that was taken": (1208, GERMAN.encode().decode("latin-1").encode(), GERMAN),
    "is little-endian UTF-16": (1200, TEXT.encode("utf-16-le"), TEXT),
    "is big-endian UTF-16": (1208, TEXT.encode("utf-16-be"), TEXT),
    "writeUTF": (1208, len(TEXT).to_bytes(2, "big") + TEXT.encode(), TEXT),
    "substitution characters at offset 5": (1208, "Name \ufffd\ufffd\ufffd!".encode(), None),
    "substitution characters at offset 2": (37, b"\xc1\xc2\x3f\x3f\x3f\xc3", None),
}
PROSE = [
    TEXT,
    GERMAN,
    "Où est l'été? À côté, déjà payé: 12,50",
    "SÃO PAULO, AÇÃO E CORAÇÃO; não há razão",
    "Příliš žluťoučký kůň úpěl ďábelské ódy",
    "Съешь же ещё этих мягких французских булок",
    "ПЛАТЕЖНОЕ ПОРУЧЕНИЕ 17 ОТ ИВАНОВА",
    "Ξεσκεπάζω την ψυχοφθόρα βδελυγμία",
    "דג סקרן שט בים מאוכזב ולפתע מצא חברה",
    "نص حكيم له سر قاطع وذو شأن عظيم",
    "เป็นมนุษย์สุดประเสริฐเลิศคุณค่า",
    "注文番号４７１１を受け付けました。カタカナ",
    "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦ ﾜｶﾖﾀﾚｿ",
    "订单已经收到，一切正常，请稍后查询结果",
    "주문이 접수되었습니다 감사합니다",
    "Pijamalı hasta yağız şoföre çabucak güvendi",
    '<a b="1">@home; 100% [x]</a>',
]


def labelled(ccsid, body, **md):
    return Message(body=body, form=Form(False, ccsid), md=md)


@pytest.mark.parametrize("words", GARBLED)
def test_the_warning_says_what_the_text_really_is(words):
    ccsid, body, reading = GARBLED[words]
    capture = puts([labelled(ccsid, body)])
    (frame,) = dissect(capture, "experts", "body.reading", where=WARNING)
    assert words in str(frame["experts"]) and frame["body.reading"] == [reading] * bool(reading)
    assert "mislabelled" in [row["kind"] for row in overview(capture)["warnings"]]


def test_the_text_stays_what_the_application_sees():
    body = GERMAN.encode().decode("latin-1")
    assert column(puts([labelled(1208, body.encode())]), "body.text") == [body]


def iconv(data, source, target):
    """What cannot be converted is left out."""
    command = ["iconv", "-c", "-f", source, "-t", target]
    return subprocess.run(command, input=data, capture_output=True).stdout


def written_in(charset):
    """The texts that the character set can write."""
    back = iconv(iconv("\n".join(PROSE).encode(), "UTF-8", charset), charset, "UTF-8")
    return [text for text in back.decode().split("\n") if text in PROSE]


def pieces(text, rng):
    starts = rng.sample(range(len(text) - 4), 8)
    return [text, *(text[start : start + rng.randint(1, 14)] for start in starts)]


def test_ordinary_text_never_warns_however_short():
    table, rng = (ROOT / "fields" / "charsets.def").read_text(), random.Random(1)
    charsets = {int(ccsid): f"CP{ccsid}" for ccsid in re.findall(r"CCSIDS\((\d+)", table)}
    charsets |= {37: "IBM037", 1208: "UTF-8", 1200: "UTF-16BE", 1202: "UTF-16LE", 1392: "GB18030"}
    charsets |= {954: "EUC-JP", 970: "EUC-KR", 1383: "EUC-CN", 878: "KOI8-R", 923: "LATIN-9"}
    sent = []
    for ccsid, charset in charsets.items():
        texts = [piece for text in written_in(charset) for piece in pieces(text, rng)]
        joined = "".join(f"{text}\0" for text in texts).encode()
        data = iconv(joined, "UTF-8", charset)
        if charset.startswith("UTF-16"):
            sent += [labelled(ccsid, text.encode(charset)) for text in texts]
        else:
            sent += [labelled(ccsid, body) for body in data.split(b"\0") if body]
    assert len({message.form for message in sent}) > 60
    assert dissect(puts(sent), "body.ccsid", "body.text", "experts", where=WARNING) == []


@pytest.mark.parametrize("ccsid, charset", [(1208, "utf-8"), (1200, "utf-16-le")])
def test_a_byte_order_mark_is_shown_and_is_no_warning(ccsid, charset):
    capture = puts([labelled(ccsid, f"\ufeff{TEXT}".encode(charset))])
    assert column(capture, "body.bom") == ["\ufeff".encode(charset).hex()]
    assert matching(capture, WARNING) == []


def test_the_hop_that_did_the_damage_is_named():
    capture = Capture()
    sender, reader = (connected(capture, name, "Q") for name in ("sender", "reader"))
    good = labelled(819, TEXT.encode(), MsgId=message_id(1))
    frame = sender.put(good)
    sender.put_reply(good)
    reader.get()
    reader.got(labelled(819, TEXT.encode("cp037"), MsgId=message_id(1)))
    assert f"still sound in frame {frame}" in str(overview(capture)["warnings"])


def test_a_dead_letter_header_that_is_cut_still_tells_its_reason():
    data = Message([dlh(2053, "PAYMENTS")]).data
    for length in (12, 70):
        capture = mq2pcap(data[:length])
        assert "dead-lettered: MQRC_Q_FULL (2053)" in column(capture, "info")[0]
        assert [row["reason"] for row in overview(capture)["dead_letters"]] == [2053]
        assert len(messages(capture)) == 1


@pytest.mark.parametrize("is_wrong", [False, True])
def test_a_format_in_the_other_character_family(is_wrong):
    data = Message([rfh2("<usr><a>1</a></usr>", form=EBCDIC)], form=EBCDIC).data
    if is_wrong:
        data = data.replace("MQSTR   ".encode("cp500"), b"MQSTR   ")
    said = column(mq2pcap(data), "experts", where="ibmmq.expert.format_family")
    assert ["MQSTR written in ASCII" in text for text in said] == [True] * is_wrong


@pytest.mark.parametrize("order", ["big", "little"])
def test_an_ims_length_in_the_other_byte_order(order):
    body = (20).to_bytes(2, order) + bytes(2) + b"TRANCODE 1234567"
    capture = puts([Message(body=body, format="MQIMSVS", form=Form(False, 819))])
    said = column(capture, "experts", where="ibmmq.expert.ims_segment")
    assert ["other byte order it is 20" in text for text in said] == [True] * (order == "little")
