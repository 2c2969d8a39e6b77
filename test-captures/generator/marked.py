"""Traffic with a marker in every place that mqredact must overwrite."""

from __future__ import annotations

from . import administration as admin
from . import channel as fap
from . import pcf
from .capture import Capture, Tcp
from .channel import Channel
from .compression import DATA, LZ4, RLE, ZLIB, Compressor
from .messages import Header, Message, dlh, ims_segments, jms, rfh, rfh2, rmh
from .pcf import Parameter
from .structures import BIG, EBCDIC, LITTLE, Form, pack, pack_with_trailer

MARK = "SEKRET"
WIDE = Form(True, 1200)


def marked_messages(form: Form) -> list[Message]:
    md = {"UserIdentifier": MARK, "ApplIdentityData": MARK, "ReplyToQ": "R\0" + MARK}
    md_bytes = {"AccountingToken": MARK.encode()}
    folder = f"<usr><a>{MARK}</a><b dt='i4' x='{MARK}'>{MARK}</b><g><c>{MARK}</c></g></usr>"
    strings = [Parameter(kind, 2013, MARK) for kind in (pcf.STRING, pcf.STRING_FILTER)]
    strings += [Parameter(pcf.STRINGS, 3011, [MARK]), Parameter(pcf.BYTES, 7013, MARK.encode())]
    number = Parameter(pcf.LONG, 1, int.from_bytes(f"{MARK}00".encode(), "little"))
    traced = admin.traced(jms(MARK, MARK, f"<k>{MARK}</k>"), 1)
    return [
        Message(body=MARK * 40, form=form, md={**md, **md_bytes}),
        Message(body=MARK, form=WIDE),
        Message(body=b"\0\1" + MARK.encode(), format=""),
        Message(body=f'{{"{MARK}": 1}}'),
        Message([rfh2("<mcd><Msd>jms_map</Msd></mcd>")], f"<map><elt name='{MARK}'>1</elt></map>"),
        Message([dlh(2053, "Q", form), rfh2(folder, form=form)], f"<{MARK}>1</{MARK}>"),
        Message([rfh2(folder, form=LITTLE, ccsid=1200)], MARK),
        Message([rfh2(f"<usr><a>x<{MARK}>y</a></usr>", f"<usr/>{MARK}", f"<usr><!--{MARK}-->")]),
        Message([rfh2(f"<usr><a>1</a></usr>\0{MARK}")]),
        Message([rfh2(folder, StrucLength=9999)], f"<a><{MARK}>1</{MARK}></a>"),
        Message([rfh2("<usr></usr>", StrucLength=72)], f"{MARK}<{MARK}>1</{MARK}>"),
        Message([rfh(f'MQPSTopic "{MARK} 1" name a {MARK} b', form)], MARK),
        Message([rmh(form, SrcName=MARK, DestEnv=MARK)], MARK),
        Message([Header("MQCIH", form, {"Authenticator": MARK, "LinkType": 1})], MARK * 3),
        Message(
            [Header("MQIIH", form, {"Authenticator": MARK})],
            ims_segments(form, MARK),
            "MQIMSVS",
            form,
        ),
        Message([Header("MQSAPH", form, {"UserId": MARK, "Password": MARK}, MARK.encode() * 2)]),
        Message(body=MARK * 9, format="MQHRF2"),
        Message(body=MARK * 9, format="MQHOWN"),
        Message(body=MARK * 9, format="MQPCF"),
        Message(
            body=pack("MQTM", form, {"UserData": MARK, "EnvData": MARK}), format="MQTRIG", form=form
        ),
        pcf.message(
            [*strings, Parameter(pcf.STRING, 3014, f"ALTER QL({MARK}) PASSWORD({MARK})")], form
        ),
        pcf.message([number], Type=8),
        admin.trace([admin.call(admin.PUT, 0, more=traced)]),
    ]


def marked_calls(channel: Channel) -> None:
    form = channel.form
    channel.send(
        fap.UID, form.text("UID ") + form.text(MARK, 12) * 2 + form.text(MARK, 64) + bytes(40)
    )
    channel.send(fap.CAUT, channel.credentials(MARK, MARK.encode(), MARK.encode()))
    channel.send(fap.SECURITY, form.integer(6) + MARK.encode())
    channel.connect(user=MARK)
    channel.call(fap.OPEN, channel.open_body("Q", AlternateUserId=MARK), 2)
    channel.call(
        fap.SUB, pack_with_trailer("MQSD", form, {}, SelectionString=MARK, SubUserData=MARK)
    )
    channel.send(fap.XA_OPEN, bytes(4) + form.words(0, 0, 1) + b"\6" + MARK.encode() * 4)
    channel.send(0x7F, MARK.encode() * 4)
    for message in marked_messages(form):
        channel.put(message)
        channel.put_reply(message)


def marked_compressed(channel: Channel, technique: int) -> None:
    """With compressed headers too, which depend on the previous ones."""
    compressor = Compressor(channel, technique, 6)
    channel.negotiate(technique=technique)
    channel.connect()
    for number in range(3):
        message = jms(MARK * 2000, "Q", f"<k>{MARK}</k>", UserIdentifier=MARK, Priority=number)
        plain = channel.put_body(message)[: -len(message.data)]
        headers = compressor.against_previous("md", plain[:364])
        headers += compressor.against_previous("pmo", plain[364:-4]) + plain[-4:]
        first, rest = message.data[:4000], message.data[4000:]
        channel.tcp.send(
            False, compressor.first(fap.PUT, channel.api(2), headers, first, fap.FIRST, True)
        )
        channel.send(fap.PUT, compressor.data(rest), fap.LAST, flags2=DATA)
        channel.put_reply(message)


def add_marked(capture: Capture) -> None:
    for form in (LITTLE, BIG, EBCDIC):
        channel = Channel(Tcp(capture, payload=200), form)
        channel.tcp.handshake()
        channel.negotiate()
        marked_calls(channel)
    for technique in (RLE, ZLIB, LZ4):
        marked_compressed(Channel(Tcp(capture), pads=False), technique)
    Tcp(capture, 80).send(False, f"GET /{MARK} HTTP/1.0\r\n\r\n".encode())
    ethernet, mark = capture.packets()[0][:12], MARK.encode() * 4
    capture.add(ethernet + b"\x08\x06" + mark)
    capture.add(
        ethernet
        + bytes.fromhex("0800 4500003400000000401100 00 c0000201c0000202")
        + bytes(8)
        + mark * 2
    )
