"""Segment types, context, pairing, outcomes and secrets."""

from dataclasses import replace

import pytest

from generator import channel as fap
from generator import pcf, scenes
from generator.capture import Capture
from generator.channel import client, puts
from generator.messages import Header, Message
from generator.scenes import connected
from generator.structures import BIG, EBCDIC, FORMS, LITTLE, Form, pack, pack_with_trailer
from helpers.programs import (
    CAPTURES,
    TROUBLE,
    column,
    dissect,
    matching,
    messages,
    pdml,
    tshark,
    unnamed_bytes,
)

SHOW_SECRETS = ["-o", "ibmmq.show_secrets:TRUE"]
EVERY_CALL = [
    'ibmmq.id.channelname == "APP.SVRCONN" && ibmmq.id.maxsegmentlength == 32748 && '
    'ibmmq.id.maxbatchsize == 50 && ibmmq.id.product == "MQMM09040300" && ibmmq.id.traceid == 9',
    'ibmmq.uid.longuserid == "app.user"',
    "ibmmq.reset.sequencenumber == 1",
    'ibmmq.conn.applname == "orders" && ibmmq.fcno.version == 4 && ibmmq.reconnect',
    'ibmmq.socket.action == 9 && ibmmq.socket.qmgrname == "QM2"',
    "ibmmq.notification.state.registered == 1",
    "ibmmq.fopa.propertycontrol == -1",
    'ibmmq.pcf.mqia_current_q_depth == 1200 && ibmmq.pcf.mqca_q_desc == "Orders"',
    'ibmmq.verb == "MQSET" && ibmmq.pcf.mqia_inhibit_put == "MQQA_PUT_INHIBITED"',
    'ibmmq.verb == "MQSUBRQ" && ibmmq.topic == "prices/tea" && ibmmq.sro',
    'ibmmq.sts.subname == "prices"',
    "ibmmq.spqe.verb == 12",
    "ibmmq.policy.type == 8 && !ibmmq.cfh",
    'ibmmq.verb == "SPI_PUT" && ibmmq.queue == "SPI.Q" && ibmmq.body.text == "hello"',
    'ibmmq.verb == "SPI_GET" && ibmmq.queue == "SPI.Q" && ibmmq.body.text == "hello"',
    'ibmmq.verb == "SPI_SUBSCRIBE" && ibmmq.topic == "news"',
    "ibmmq.spni.reason == 2009",
    'ibmmq.xa.flags.success == 1 && ibmmq.xid.globalid == "GTRID" && ibmmq.xid.branch == "BQ"',
    'ibmmq.xa.info == "qmname=QM1"',
    "count(ibmmq.xid) == 2",
]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_segment_type(form):
    capture = scenes.every_call(form)
    assert [test for test in EVERY_CALL if not matching(capture, test)] == []
    assert matching(capture, f"{TROUBLE} || ibmmq.undecoded || ibmmq.opaque") == []
    assert not any(unnamed_bytes(tree) for tree in pdml(capture))
    requests = {*range(0x81, 0x90), *range(0xA1, 0xAB)} - {fap.GET, fap.PUT}
    assert {int(kind) for kind in column(capture, "tsh.type", "ibmmq.response_to")} == {
        kind + fap.REPLY for kind in requests
    }


def test_initial_data_at_every_level():
    channel = client(Capture())
    for level in (2, 3, 7, 8, 9, 12, 17):
        channel.send(fap.ID, channel.initial_data("TO.QM", level))
    last_fields = [
        "channelname",
        "ccsid",
        "extensionlength",
        "keyresetcount",
        "product",
        "qmgrid",
        "random",
    ]
    frames = dissect(channel.tcp.capture, *(f"id.{name}" for name in last_fields), "undecoded")
    assert [len(frame) for frame in frames] == [1, 2, 3, 4, 5, 6, 7]


def test_connect_blocks_of_every_size():
    channel = client(Capture())
    block = channel.connect_block("app")
    older = channel.connect_block("app", 3)
    for body in (
        block[:112],
        block[:120],
        channel.connect_block("app", 1)[:260],
        channel.connect_block("app", 2),
        older,
        older[:388] + bytes(12) + older[388:],
    ):
        channel.reply(fap.CONN, body)
    channel.reply(fap.CONN, replace(channel, form=EBCDIC).connect_block("app"))
    assert (
        dissect(channel.tcp.capture, "conn.applname", "undecoded", "experts")
        == [{"conn.applname": ["app"]}] * 7
    )


def test_newer_structures_decode_as_far_as_they_are_known():
    channel, message, more = client(Capture()), Message(), b"NEW!" * 2
    md, length = pack("MQMD", LITTLE, message.descriptor), LITTLE.integer(5)
    channel.request(
        fap.PUT,
        pack("MQMD", LITTLE, {**message.descriptor, "Version": 3})
        + more
        + pack("MQPMO", LITTLE)
        + length
        + message.data,
    )
    channel.request(
        fap.PUT, md + pack("MQPMO", LITTLE, {"Version": 4}) + more + length + message.data
    )
    opening = channel.open_body("Q", Version=5)
    channel.request(fap.OPEN, opening[:400] + more + opening[400:])
    channel.send(fap.ID, channel.initial_data("NEWER", 18) + more)
    channel.request(fap.CONN, channel.connect_block("app") + more)
    channel.send(0x7F, more)
    frames = dissect(channel.tcp.capture, "undecoded", "body.text", "call.openoptions")
    assert [frame.one("undecoded").replace(":", "") for frame in frames] == [more.hex()] * 6
    assert [frames[0]["body.text"], frames[1]["body.text"]] == [["hello"]] * 2
    assert frames[2]["call.openoptions"] and matching(channel.tcp.capture, TROUBLE) == []


def test_binary_properties_are_stepped_over():
    channel = client(Capture())
    mph = LITTLE.text("MPH ") + LITTLE.words(1, 20) + b"ZRFP1234"
    channel.request(
        fap.PUT,
        channel.put_structures(Message().descriptor, Version=3) + mph + LITTLE.integer(2) + b"hi",
    )
    assert matching(channel.tcp.capture, 'ibmmq.mph.propertyset && ibmmq.body.text == "hi"') == [1]


def test_what_an_exit_rewrote_is_labelled_and_not_parsed():
    channel = client(Capture())
    channel.put(Message())
    segment = channel.segment(fap.PUT, channel.api(2) + channel.put_body(Message()))
    for plain in (8, 52):
        channel.tcp.send(False, segment[:plain] + bytes(byte ^ 0x5A for byte in segment[plain:]))
    assert matching(channel.tcp.capture, "ibmmq.expert.unreadable && !ibmmq.md") == [2, 3]
    assert matching(channel.tcp.capture, TROUBLE) == []


@pytest.mark.parametrize("options", [[], ["-2"]])
def test_queues_follow_handles_through_reuse_and_conversations(options):
    one = connected(Capture(), "one", "FIRST")
    other = replace(one, id=3)
    other.connect("other", "bob")
    other.open("MODEL", 2, resolved="AMQ.DYNAMIC")
    one.put(Message())
    other.put(Message())
    one.close(2)
    one.put(Message())
    one.open("SECOND", 2)
    one.put(Message())
    frames = dissect(
        one.tcp.capture,
        "queue",
        "appl",
        "user",
        "conversation",
        "channel",
        "qmgr",
        where="ibmmq.chain",
        options=options,
    )
    assert [frame["queue"] for frame in frames] == [["FIRST"], ["AMQ.DYNAMIC"], [], ["SECOND"]]
    assert [
        frame.one("appl") + frame.one("user") + frame.one("conversation") for frame in frames
    ] == ["oneapp1", "otherbob2", "oneapp1", "oneapp1"]
    assert {(frame.one("channel"), frame.one("qmgr")) for frame in frames} == {
        ("APP.SVRCONN", "QM1")
    }


def test_without_a_known_handle_the_transmission_header_names_the_queue():
    channel = connected(Capture(), "app", "XMITQ")
    for hobj in (2, 4):
        channel.put(Message([Header("MQXQH", BIG, {"RemoteQName": "FAR"})]), hobj)
    assert column(channel.tcp.capture, "queue", "ibmmq.chain") == ["XMITQ", "FAR"]


def test_an_ended_conversation_is_forgotten():
    channel = connected(Capture(), "old", "Q")
    for action in (2, 1):
        channel.tcp.send(
            False, channel.segment(fap.SOCKET, LITTLE.words(1, 0, action, 0, 0), 0, control=True)
        )
    channel.put(Message())
    assert dissect(channel.tcp.capture, "queue", "appl", "conversation", where="ibmmq.chain") == [
        {"conversation": ["2"]}
    ]


def test_topics_and_resolved_names():
    channel = client(Capture())
    topic = {"Version": 4, "ObjectType": 8}
    channel.request(
        fap.OPEN, pack_with_trailer("MQOD", LITTLE, topic, ObjectString="tea") + LITTLE.integer(16)
    )
    resolved = {"VSOffset": 408, "VSLength": 10, "VSCCSID": 1208}
    channel.reply(
        fap.OPEN,
        pack_with_trailer(
            "MQOD", LITTLE, {**topic, "ResObjectString": resolved}, ObjectString="tea"
        )
        + LITTLE.integer(16)
        + b"prices/tea",
        2,
    )
    channel.put(Message())
    for queue in ("A" * 48, "", "ABCDEFGHIJKLMNOPQRST"):
        channel.deliver(Message(), 6 + (len(queue) == 20), queue)
    capture = channel.tcp.capture
    assert column(capture, "topic") == ["tea", "prices/tea", "prices/tea"]
    assert column(capture, "queue") == ["A" * 48, "A" * 48, "ABCDEFGHIJKLMNOPQRST"]
    assert matching(capture, "ibmmq.call.openoptions == 16 && !ibmmq.undecoded") == [1, 2]


def test_a_refusal_tells_who_what_and_how_long():
    (info,) = column(CAPTURES / "troubleshooting.pcap", "info", "ibmmq.reason == 2035")
    assert info == (
        "MQCONN reply QM1 failed: MQRC_NOT_AUTHORIZED (2035), channel APP.SVRCONN, "
        "application nightly-report, user batch, after 1.001 s"
    )


def test_a_failed_reply_has_the_context_of_its_request_and_may_be_short():
    channel = client(Capture())
    channel.put1(Message(), "FULL.Q")
    channel.reply(fap.PUT1, reason=2053)
    assert dissect(channel.tcp.capture, "queue", "verb", "compcode", "experts")[1] == {
        "queue": ["FULL.Q"],
        "verb": ["MQPUT1"],
        "compcode": ["2"],
        "experts": ["MQPUT1 failed: MQRC_Q_FULL (2053)"],
    }


def test_pairing_across_conversations_heartbeats_and_asynchronous_puts():
    one = client(Capture())
    other = replace(one, id=3)
    first, second = one.put(Message()), other.put(Message())
    one.put(Message(), Options=0x10000)
    one.send(fap.HEARTBEAT, flags=1, from_server=True)
    one.tcp.capture.wait(0.25)
    replies = other.put_reply(Message()), one.put_reply(Message()), one.put_reply(Message())
    links = dissect(
        one.tcp.capture,
        "frame",
        "response_in",
        "response_to",
        "time",
        where="ibmmq.response_in || ibmmq.response_to",
        options=["-2"],
    )
    assert [[float(values[0]) for values in frame.values()] for frame in links] == [
        [first, replies[1]],
        [second, replies[0]],
        [replies[0], second, 0.253],
        [replies[1], first, 0.255],
    ]


def test_a_confirmed_notification_is_paired_by_its_request_id():
    channel = client(Capture())
    for from_server, flags, request_id in ((False, 0x31, 3), (True, 0x30, 1), (True, 0x30, 3)):
        channel.tcp.send(
            from_server,
            channel.segment(
                fap.NOTIFICATION, LITTLE.words(1, -1, 3, 2), flags, request_id=request_id
            ),
        )
    assert matching(channel.tcp.capture, "ibmmq.response_to == 1") == [3]


def test_failures_warn_and_routine_outcomes_stay_quiet():
    channel = client(Capture())
    channel.send(fap.ID, channel.initial_data("APP"), 0x02, from_server=True)
    channel.reply(fap.GET, reason=2033)
    channel.send(fap.NOTIFICATION, LITTLE.words(1, 2, 14, 2033), from_server=True)
    channel.send(0xB5, bytes(4) + LITTLE.words(3, 0, 1), from_server=True)
    channel.send(fap.STATUS, LITTLE.words(8, 1), 0x0A, from_server=True)
    channel.send(0xB6, bytes(4) + LITTLE.words(-4, 0, 1), from_server=True)
    channel.reply(fap.STAT, bytes(4) + pack("MQSTS", LITTLE, {"CompCode": 2, "Reason": 2053}))
    channel.reply(fap.CMIT, reason=2124, compcode=1)
    assert column(channel.tcp.capture, "experts") == [
        "The peer reports: No such channel (1)",
        "XA_COMMIT failed: XAER_NOTA (-4)",
        "An earlier call failed: MQRC_Q_FULL (2053)",
        "MQCMIT completed with MQRC_OUTCOME_PENDING (2124)",
    ]


@pytest.mark.parametrize("level, token", [(16, None), (17, b""), (0, None), (0, b"")])
def test_both_forms_of_credentials(level, token):
    channel = client(Capture(), BIG)
    if level:
        channel.negotiate(level=level)
    channel.send(fap.CAUT, channel.credentials("alice", b"hunter2", token))
    assert dissect(
        channel.tcp.capture,
        "caut.userid",
        "caut.password",
        where="ibmmq.caut",
        options=["-2", *SHOW_SECRETS],
    ) == [{"caut.userid": ["alice"], "caut.password": ["hunter2"]}]


def with_secrets():
    channel = client(Capture())
    channel.send(fap.UID, LITTLE.text("UID ") + LITTLE.text("APP", 12) + LITTLE.text("hunter2", 12))
    channel.send(fap.CAUT, channel.credentials("app", b"hunter2", None))
    channel.negotiate()
    channel.send(fap.CAUT, channel.credentials("", b"", b"eyJ.hunter2"))
    for name, field in (
        ("MQCIH", "Authenticator"),
        ("MQIIH", "Authenticator"),
        ("MQSAPH", "Password"),
    ):
        channel.put(Message([Header(name, BIG, {field: "hunter2"})], form=BIG))
    return channel.tcp.capture


def test_secrets_are_masked_everywhere_unless_asked_for():
    capture = with_secrets()
    for output in (["-V"], ["-T", "json"], ["-q", "-z", "ibmmq,messages", "-z", "expert"]):
        assert "hunter2" not in tshark(capture, *output)
    assert tshark(capture, "-V", *SHOW_SECRETS).count("hunter2") == 6
    assert matching(capture, "ibmmq.expert.clear_secret") == [1, 2, 5, 6, 7, 8]


def test_a_protected_password_is_masked_but_no_warning():
    channel = client(Capture())
    channel.negotiate(protection=1)
    channel.send(fap.CAUT, channel.credentials("app", b"\x91" * 5) + b"\x92" * 11)
    assert dissect(
        channel.tcp.capture, "caut.protectedpassword", "experts", "undecoded", where="ibmmq.caut"
    ) == [{"caut.protectedpassword": ["********"]}]


def test_a_wrong_user_length_does_not_reveal_the_password():
    channel = client(Capture())
    body = channel.credentials("app", b"hunter2")
    channel.send(fap.CAUT, body[:16] + LITTLE.integer(99) + body[20:])
    details = tshark(channel.tcp.capture, "-V")
    assert "UserIdLength calls for 99 bytes" in details and "hunter2" not in details


@pytest.mark.parametrize("form", [LITTLE, EBCDIC])
def test_secrets_in_mqsc_text_and_in_bytes_that_nothing_announces(form):
    command = "ALTER AUTHINFO(L) ldappwd ( 'hunter2''hunter2' ) KEYRPWD(hunter2) DESCR('kept')"
    password = pcf.Parameter(pcf.STRING, 3518, "hunter2")
    hidden = Message([Header("MQIIH", form, {"Authenticator": "hunter2"})], form=form).data
    capture = puts(
        [
            pcf.message([pcf.Parameter(pcf.STRING, 3014, command)], form, Command=38),
            Message(body=command, form=form),
            Message(body=hidden, form=form),
            pcf.message([password], form, ParameterCount=0),
        ],
        form,
    )
    fields = ["mqpcf.parm.string", "data.data", "ibmmq.body", "ibmmq.undecoded"]
    shown = tshark(capture, "-V", "-z", "ibmmq,messages") + tshark(
        capture, "-T", "fields", *(word for name in fields for word in ("-e", name))
    )
    assert "hunter2" not in shown and form.text("hunter2").hex() not in shown and "kept" in shown
    assert matching(capture, "ibmmq.expert.clear_secret") == [1, 2, 3, 4]
    assert messages(capture, *SHOW_SECRETS)[1]["body"]["text"] == command


@pytest.mark.parametrize(
    "ccsid, codec, mark",
    [(1208, "utf-8", "\ufeff"), (1232, "utf-32-be", ""), (1202, "utf-16-le", "")]
    + [(1200, codec, "\ufeff") for codec in ("utf-16-le", "utf-16-be")]
    + [(1200, "utf-16-be", "")],
)
def test_secrets_in_mqsc_text_of_any_width_and_byte_order(ccsid, codec, mark):
    # The low byte of U+0127 is a quote.
    command = mark + "ALTER AUTHINFO(L) LDAPPWD('\u0127hunter2') DESCR('kept')"
    capture = puts([Message(body=command.encode(codec), form=Form(False, ccsid))])
    (text,) = column(capture, "body.text")
    assert "hunter2" not in text and "********') DESCR('kept')" in text
