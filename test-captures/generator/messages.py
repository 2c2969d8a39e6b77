"""Messages: a descriptor, a chain of headers and a body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .structures import BIG, LITTLE, Form, Values, pack, padded, put_records

FORMATS = {
    "MQXQH": "MQXMIT",
    "MQDLH": "MQDEAD",
    "MQMDE": "MQHMDE",
    "MQDH": "MQHDIST",
    "MQRFH": "MQHRF",
    "MQRFH2": "MQHRF2",
    "MQRMH": "MQHREF",
    "MQWIH": "MQHWIH",
    "MQEPH": "MQHEPCF",
    "MQCIH": "MQCICS",
    "MQIIH": "MQIMS",
    "MQSAPH": "MQHSAP",
}
BRIDGES = ("MQCIH", "MQIIH")


@dataclass
class Header:
    """Values override what would be worked out, which is how faults are made."""

    name: str
    form: Form = BIG
    values: Values = field(default_factory=dict)
    tail: bytes = b""

    def all_values(self, following: Values) -> Values:
        length = len(pack(self.name, self.form, self.values)) + len(self.tail)
        if self.name in BRIDGES:
            following = {"Format": following["Format"]}
        return {"StrucLength": length, **following, **self.values}

    def encode(self, following: Values) -> bytes:
        fixed = pack(self.name, self.form, self.all_values(following))
        if self.name == "MQXQH":
            return fixed + pack(
                "MQMD", self.form, {**following, **self.values, "Version": 1, "StrucId": "MD"}
            )
        return fixed + self.tail


def declaration(format_name: str, form: Form) -> Values:
    return {"Format": format_name, "Encoding": form.encoding, "CodedCharSetId": form.ccsid}


@dataclass
class Message:
    """Text as the body is encoded in the body's form."""

    headers: Sequence[Header] = ()
    body: str | bytes = "hello"
    format: str = "MQSTR"
    form: Form = LITTLE
    md: Values = field(default_factory=dict)

    def declarations(self) -> list[Values]:
        """What the descriptor and each header say about the next item."""
        return [
            *(declaration(FORMATS[header.name], header.form) for header in self.headers),
            declaration(self.format, self.form),
        ]

    @property
    def descriptor(self) -> Values:
        return {**self.declarations()[0], **self.md}

    @property
    def data(self) -> bytes:
        body = self.form.text(self.body) if isinstance(self.body, str) else self.body
        return (
            b"".join(
                header.encode(following)
                for header, following in zip(self.headers, self.declarations()[1:])
            )
            + body
        )


def rfh2(*folders: str | bytes, form: Form = BIG, ccsid: int = 1208, **values: object) -> Header:
    text_form = Form(form.little, ccsid)
    encoded = [
        padded(text_form.text(folder), text_form.text(" ")) if isinstance(folder, str) else folder
        for folder in folders
    ]
    return Header(
        "MQRFH2",
        form,
        {"NameValueCCSID": ccsid, **values},
        b"".join(form.integer(len(folder)) + folder for folder in encoded),
    )


def rfh(string: str, form: Form = BIG) -> Header:
    return Header("MQRFH", form, {}, padded(form.text(string), form.text(" ")))


def dlh(reason: int, queue: str, form: Form = BIG) -> Header:
    return Header(
        "MQDLH",
        form,
        {
            "Reason": reason,
            "DestQName": queue,
            "DestQMgrName": "QM1",
            "PutDate": "20240115",
            "PutTime": "10300012",
        },
    )


def object_records(form: Form, queues: Sequence[str]) -> bytes:
    return b"".join(
        pack("MQOR", form, {"ObjectName": queue, "ObjectQMgrName": "QM2"}) for queue in queues
    )


def dh(
    queues: Sequence[str], selection: int = 0, records: Sequence[Values] = (), form: Form = BIG
) -> Header:
    """The put records come first, and a gap follows them, so only the offsets find the arrays."""
    puts = put_records(form, selection, list(records)) + bytes(4)
    return Header(
        "MQDH",
        form,
        {
            "PutMsgRecFields": selection,
            "RecsPresent": len(queues),
            "PutMsgRecOffset": 48 if selection else 0,
            "ObjectRecOffset": 48 + len(puts),
        },
        puts + object_records(form, queues),
    )


def rmh(form: Form = BIG, **strings: str) -> Header:
    values, tail = {}, b""
    for name, text in strings.items():
        values.update({f"{name}Offset": 108 + len(tail), f"{name}Length": len(form.text(text))})
        tail += padded(form.text(text))
    return Header("MQRMH", form, dict(values), tail)


def ims_segments(form: Form, *texts: str) -> bytes:
    return b"".join(form.integer(len(text) + 4, 2) + bytes(2) + form.text(text) for text in texts)


def jms(body: str, queue: str, usr: str = "", **md: object) -> Message:
    """As the JMS client sends text."""
    folders = [
        "<mcd><Msd>jms_text</Msd></mcd>",
        f"<jms><Dst>queue:///{queue}</Dst><Tms>1705314599120</Tms><Dlv>2</Dlv></jms>",
    ]
    form = Form(False, 1208)
    return Message(
        [rfh2(*folders, *([f"<usr>{usr}</usr>"] if usr else []), form=form)],
        body,
        form=form,
        md={"Priority": 4, "Persistence": 1, **md},
    )


def message_id(number: int) -> bytes:
    return b"AMQ QM1         " + number.to_bytes(8, "big")
