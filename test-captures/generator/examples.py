"""Messages that the bundled captures and the tests share."""

from __future__ import annotations

import random

from . import pcf
from .messages import Header, Message, dh, dlh, ims_segments, jms, message_id, rfh, rfh2, rmh
from .structures import BIG, EBCDIC, LITTLE, Form, Values, fields_of, pack

# Fields that say where things are, or whose values are checked.
STRUCTURAL = {
    "StrucId",
    "Version",
    "StrucLength",
    "Encoding",
    "CodedCharSetId",
    "Format",
    "Flags",
    "NameValueCCSID",
    "MsgFlags",
    "Report",
    "Persistence",
    "MsgType",
    "BackoutCount",
    "PutMsgRecFields",
    "RecsPresent",
    "Authenticator",
    "Password",
    "LinkType",
}
HEADER_KINDS = [
    "MQXQH",
    "MQDLH",
    "MQMDE",
    "MQDH",
    "MQRFH",
    "MQRFH2",
    "MQRMH",
    "MQWIH",
    "MQEPH",
    "MQCIH",
    "MQIIH",
    "MQSAPH",
]
GZIP = bytes.fromhex("1f8b0800000000000003cb48cdc9c9070086a6103605000000")
STAMP = {"PutDate": "20240115", "PutTime": "10295912", "PutApplName": "orders"}


def random_values(name: str, rng: random.Random, **given: object) -> Values:
    """A distinct value for each field that may have any."""
    values: Values = {}
    for field in fields_of(name, given):
        size = field.sizes[0]
        if field.name in STRUCTURAL or (
            field.name.endswith(("Offset", "Length")) and name != "MQMD"
        ):
            continue
        if field.kind == "c":
            values[field.name] = "".join(rng.choices("ABCXYZ019._", k=rng.randint(1, size)))
        elif field.kind == "b":
            values[field.name] = bytes(rng.randrange(256) for _ in range(size))
        elif field.kind != "v":
            values[field.name] = rng.randint(1, 2**40 if field.kind == "q" else 1999)
    return {**values, **given}


def random_header(name: str, form: Form, rng: random.Random) -> Header:
    number = rng.randrange(1000)
    special = {
        "MQDH": dh([f"Q.{number}", "Q.B"], 8, [{"Feedback": 1}, {"Feedback": 2}], form),
        "MQRFH": rfh(f"Key {number}", form),
        "MQRFH2": rfh2(f"<app><n>{number}</n></app>", form=form, ccsid=rng.choice([1208, 1200])),
        "MQRMH": rmh(form, DestName=f"/to/{number}", SrcName="/from"),
        "MQEPH": Header(name, form, tail=pcf.encode([pcf.Parameter(3, 3, number)], form)),
        "MQCIH": Header(name, form, {"Version": rng.choice([1, 2])}),
    }
    header = special.get(name, Header(name, form))
    header.values = random_values(name, rng, **header.values)
    return header


def every_header(form: Form) -> list[Message]:
    rng = random.Random(1)
    messages = [Message([random_header(name, form, rng)], form=form) for name in HEADER_KINDS]
    trigger = pack("MQTM", form, random_values("MQTM", rng))
    return [
        *messages,
        Message(body=trigger, format="MQTRIG", form=form),
        Message(body=pack("MQTMC2", form, random_values("MQTMC2", rng)), form=form),
        Message([random_header(name, form, rng) for name in HEADER_KINDS], form=form),
    ]


def with_properties() -> list[Message]:
    return [
        jms("paid", "PAYMENTS", "<orderId dt='i4'>42</orderId><amount dt='i8'>2500</amount>"),
        Message(
            [
                rfh2(
                    "<app content='properties'><g><x dt='r8'>1.5E2</x></g></app>",
                    "<usr><city>Zürich</city><none xsi:nil='true'></none></usr>",
                    form=LITTLE,
                    ccsid=1200,
                ),
                rfh2("<usr><city>Bern &amp; Basel</city></usr>", form=EBCDIC),
            ]
        ),
        Message(
            [
                rfh2(
                    "<psc><Command>Publish</Command><Topic>prices/tea</Topic></psc>",
                    "<mq><p sr='required'>1</p></mq>",
                )
            ]
        ),
        Message([rfh('MQPSCommand Publish Note "a ""big"" deal"')]),
    ]


def with_bodies() -> list[Message]:
    def jms_body(domain: str, body: str) -> Message:
        return Message([rfh2(f"<mcd><Msd>{domain}</Msd></mcd>")], body)

    return [
        Message(body='{"iban": "CH93 0076"}', form=EBCDIC),
        Message(body="<order><id>[1]</id></order>", form=Form(False, 1200)),
        jms_body("jms_map", "<map><elt name=\"qty\" dt='i4'>7</elt></map>"),
        jms_body("jms_stream", "<stream><elt>abc</elt><elt dt='boolean'>1</elt></stream>"),
        Message(body=GZIP, format=""),
        Message(body=b"\xAC\xED\x00\x05t\x00\x01a", format=""),
        Message(body=b"PDMQ\x02\x00\x00\x00", format=""),
        Message(
            [Header("MQIIH", EBCDIC)],
            ims_segments(EBCDIC, "IVTNO DISPLAY", "MORE"),
            "MQIMSVS",
            EBCDIC,
        ),
        Message([Header("MQCIH", EBCDIC, {"LinkType": 1})], "PAYPGM  commarea", "", EBCDIC),
    ]


def queue_depth_event(depth: int) -> Message:
    parameters = [pcf.Parameter(pcf.STRING, 2016, "PAYMENTS"), pcf.Parameter(pcf.INTEGER, 3, depth)]
    return pcf.message(parameters, LITTLE, "MQEVENT", Type=7, Command=45, CompCode=1, Reason=2224)


def every_parameter() -> list[pcf.Parameter]:
    return [
        pcf.Parameter(*row)
        for row in [
            (pcf.INTEGER, 20, 1),
            (pcf.STRING, 2016, "APP.IN"),
            (pcf.INTEGERS, 1002, [3, 2016]),
            (pcf.STRINGS, 3011, ["A", "B.LONGER"]),
            (pcf.BYTES, 7013, b"\x01\x02\x03"),
            (pcf.INTEGER_FILTER, 3, 0),
            (pcf.STRING_FILTER, 2013, "test*"),
            (pcf.BYTES_FILTER, 7006, b"\x0F\x01"),
            (pcf.LONG, 748, 2**40),
            (pcf.LONGS, 747, [-1, 2**33]),
            (pcf.GROUP, 8011, [pcf.Parameter(pcf.GROUP, 8005, [pcf.Parameter(pcf.INTEGER, 3, 9)])]),
        ]
    ]


def with_faults() -> list[Message]:
    folder = "<usr><k>v</k></usr>"
    return [
        Message([rfh2(folder, StrucLength=460)]),
        Message([rfh2(folder, form=LITTLE)], md={"Encoding": 273}),
        Message([rfh2("<<jms")]),
        Message(md={"Format": "MQHRF2"}, body="no header here"),
        Message(body=pcf.encode([], BIG), format="MQADMIN"),
        Message(body=pcf.encode([], ParameterCount=2), format="MQADMIN"),
        Message(md={"Expiry": 0}),
    ]


def dead_letters() -> list[Message]:
    order = jms('{"orderId": 42}', "PAYMENTS", "<orderId dt='i4'>42</orderId>")
    return [
        Message(
            [dlh(2053, "PAYMENTS"), *order.headers],
            order.body,
            form=order.form,
            md={"MsgId": message_id(42), **STAMP},
        ),
        Message(
            [dlh(2085, "NO.SUCH.QUEUE", EBCDIC)],
            'It\'s "lost" ~',
            form=EBCDIC,
            md={"MsgId": message_id(43), **STAMP},
        ),
    ]


def publish_exit(form: Form = LITTLE, wide: bool = True, version: int = 2) -> bytes:
    psxp = {
        "Version": version,
        "ExitId": 22,
        "ExitReason": 30,
        "ExitResponse": -1,
        "Hconn": 0x1400006,
        "ExitData": "audit",
        "QMgrName": "QM1",
        "MsgInLength": 77,
    }
    return (
        pack("MQPSXP", form, psxp, wide)
        + pack("MQPBC", form, {"Version": version}, wide)
        + pack("MQSBC", form, {"DestinationQName": "SUB.Q", "SubLevel": 1}, wide)
    )
