"""Messages as dmpmqmsg, amqsbcg, RFHUtil and a trace write them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .messages import Message
from .structures import LITTLE, Field, Form, fields_of, pack, pack_field, with_defaults

KEYS = (
    "VER RPT MST EXP FDB ENC CCS FMT PRI PER MSI COI BOC RTQ RTM USR ACC AIX PAT PAN PTD PTT "
    "AOX GRP MSQ OFF MSF ORL"
).split()


def descriptor_fields(message: Message) -> list[tuple[Field, bytes]]:
    values = with_defaults("MQMD", message.descriptor)
    return [
        (field, pack_field(field, values.get(field.name), LITTLE, False))
        for field in fields_of("MQMD", {})
    ]


def as_text(field: Field, raw: bytes) -> str:
    if field.kind == "i":
        return str(int.from_bytes(raw, "little", signed=True))
    return raw.decode() if field.kind == "c" else raw.hex().upper()


def printable(data: bytes) -> str:
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in data)


def rows(data: bytes, width: int = 16) -> list[tuple[int, bytes]]:
    return [(offset, data[offset : offset + width]) for offset in range(0, len(data), width)]


def qload_data(data: bytes, mode: str) -> list[str]:
    """The modes are qload's: none, a (with text beside), p (strings) and t (lines)."""
    if mode == "t":
        return [f"T {line}" for line in data.decode().splitlines()]
    if mode == "p":
        return [
            'S "' + re.sub('[~"]', r"~\g<0>", text.decode()) + '"' if text else f"X {other.hex()}"
            for text, other in re.findall(rb"([ -~]{1,48})|([^ -~]+)", data)
        ] or ["S "]
    return [
        f"X {row.hex().upper():52}<{printable(row)}>" if mode == "a" else f"X {row.hex().upper()}"
        for _, row in rows(data, 25)
    ] or ["X "]


def qload(messages: Sequence[Message], queue: str = "DLQ", mode: str = "") -> str:
    lines = [
        "* DMPMQMSG Version:9.4.0.0 Created:Mon Jan 15 10:30:00 2024",
        "* Qmgr  = QM1",
        f"* Queue = {queue}",
        "",
    ]
    for message in messages:
        for key, (field, raw) in zip(KEYS, descriptor_fields(message)[1:]):
            lines.append(f"A {key} {raw.hex().upper() if key[2] == 'X' else as_text(field, raw)}")
        lines += [*qload_data(message.data, mode), ""]
    return "\n".join(lines) + "\n"


def amqsbcg_descriptor(message: Message) -> str:
    quoted = ("PutApplType", "MsgSeqNumber", "Offset", "MsgFlags", "OriginalLength")
    second_on_line = ("Version", "MsgType", "Feedback", "CodedCharSetId", "Persistence", "PutTime")
    text = ""
    for field, raw in descriptor_fields(message):
        value = as_text(field, raw)
        if field.kind != "i" or field.name in quoted:
            value = f"X'{value}'" if field.kind == "b" else f"'{value}'"
        text += "" if field.name in second_on_line else "\n"
        text += f"  {field.name:8} : " + "\n   " * (field.name == "AccountingToken") + value
    return text


def amqsbcg(
    messages: Sequence[Message],
    queue: str = "DLQ",
    old: bool = False,
    properties: Sequence[str] = (),
    buffer: int = 65536,
) -> str:
    lines = ["", "AMQSBCG0 - starts here", "*" * 22, " ", f" MQOPEN - '{queue}'", " "]
    for number, message in enumerate(messages, 1):
        data = message.data[:buffer]
        lines += [
            f" MQGET of message number {number}" + ("" if old else ", CompCode:0 Reason:0"),
            "****Message descriptor****",
            amqsbcg_descriptor(message),
            " ",
        ]
        if properties:
            lines += ["****Message properties****", "", *(f"  {line}" for line in properties)]
        lines += [
            "****   Message      ****",
            " ",
            f" length - {len(data)}{'' if old else f' of {len(message.data)}'} bytes",
            " ",
        ]
        lines += [
            f"{offset:08X}:  {row.hex(' ', -2).upper():40}'{printable(row):16}'"
            for offset, row in rows(data) or [(0, b"")]
        ]
    return "\n".join([*lines, " ", " No more messages ", " MQCLOSE", " MQDISC", ""])


def rfhutil(message: Message, form: Form = LITTLE) -> bytes:
    return pack("MQMD", form, message.descriptor) + message.data


def xxd(data: bytes) -> str:
    return "".join(
        f"{offset:08x}: {row.hex(' ', -2):41}{printable(row)}\n" for offset, row in rows(data)
    )


def fdc(data: bytes, address: int = 0x7F3A10002340) -> str:
    """Repeated lines are folded."""
    lines: list[str] = []
    start = 0
    for offset, row in rows(data):
        if offset == 0 or row != data[offset - 16 : offset]:
            start = offset + 16
            lines.append(f"{address + offset:#x}   {row.hex(' ', -4).upper():42}{printable(row)}")
            continue
        del lines[len(lines) - (offset > start) :]
        lines.append(
            f"{address + start:#x} to {address + offset + 15:#x} suppressed, "
            f"{(offset - start) // 16 + 1} lines same as above"
        )
    return "\n".join(lines) + "\n"


def traced_call(
    call: str, blocks: dict[str, bytes], thread: int = 1, windows: bool = False
) -> list[str]:
    lines = [call]
    for label, data in blocks.items():
        lines.append(f"{label}:")
        lines += [
            f"0x{offset:04X} {row.hex(' ').upper():48}: {printable(row)}"
            if windows
            else f"0x{offset:04x}:  {row.hex(' ', -4):37}|{printable(row)}|"
            for offset, row in rows(data)
        ]
    prefix = (
        f"0001A2B3 10:29:59.120004   4321.{thread}   :   "
        if windows
        else f" 10:29:59.120004   4321.{thread}   CONN:1400006   "
    )
    return [prefix + line for line in lines]


def traced_put(
    message: Message, thread: int = 1, windows: bool = False, kept: int = 2**31
) -> list[str]:
    md, options = pack("MQMD", LITTLE, message.descriptor), pack("MQPMO", LITTLE)
    entry = {
        "Hconn": LITTLE.integer(7),
        "Objdesc": pack("MQOD", LITTLE, {"ObjectName": "TRACED"}),
        "Msgdesc": md,
        "Putmsgopts": options,
        "Bufferlength": LITTLE.integer(len(message.data)),
        "Buffer": message.data[:kept],
    }
    return traced_call("MQPUT1 >>", entry, thread, windows) + traced_call(
        "MQPUT1 <<", {"Msgdesc": md, "Putmsgopts": options}, thread, windows
    )
