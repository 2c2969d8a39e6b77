"""What IBM's classes write against the letter of the manual, and what is only worth a warning."""

import pytest

from generator.capture import Capture
from generator.channel import client
from generator.messages import Header, Message, message_id, rfh, rfh2
from generator.structures import BIG, LITTLE, Form
from helpers.programs import column, dissect, matching, messages


def sent(*all_messages):
    channel = client(Capture())
    for message in all_messages:
        channel.put(message)
    return channel.tcp.capture


def carried(capture, *names):
    return dissect(capture, *names, where="ibmmq.chain")


def test_folders_as_jms_writes_them():
    marked = "\ufeff<usr><a>\u00e9</a></usr>"
    headers = {
        "usr.$a$1=x": rfh2("<usr><$a$1>x</$a$1></usr>"),
        "usr.n=\u2400a\u2400": rfh2("<usr><n>\0a\0</n></usr>\0<stale"),
        "usr.a=\u00e9": rfh2(marked.encode("utf-16-be").ljust(40), form=LITTLE, ccsid=1200),
        "usr.b=1": rfh2("\ufeff<usr><b>1</b></usr>"),
    }
    capture = sent(*(Message([header]) for header in headers.values()))
    assert column(capture, "property") == [*headers] and matching(capture, "_ws.expert") == []


def test_the_pairs_of_an_mqrfh_may_end_with_nuls():
    capture = sent(Message([rfh('MQPSCommand Publish\0MQPSTopic tea\0stale "bytes')]))
    assert column(capture, "property") == ["MQPSCommand=Publish", "MQPSTopic=tea"]
    assert matching(capture, "_ws.expert") == []


@pytest.mark.parametrize(
    "ccsid, body",
    [(1200, '\ufeff{"a":\n1}'.encode(codec)) for codec in ("utf-16-be", "utf-16-le")]
    + [(1201, '{"a":\n1}'.encode("utf-16-be")), (1202, '{"a":\n1}'.encode("utf-16-le"))]
    + [(ccsid, '{"a":\x851}'.encode("cp037")) for ccsid in (37, 924, 939, 1027, 1399)],
)
def test_marks_orders_and_new_lines(ccsid, body):
    (found,) = messages(sent(Message(body=body, form=Form(False, ccsid))))
    assert (found["body"]["kind"], found["body"]["text"]) == ("JSON", '{"a":\n1}')


def test_a_set_of_double_bytes_needs_no_shift():
    (found,) = messages(sent(Message(body=bytes.fromhex("42c142c2"), form=Form(False, 300))))
    assert found["body"]["text"] == "\uff21\uff22"


def test_numbers_too_large_for_their_type():
    fits = [
        ("i1", -128),
        ("i2", 32767),
        ("i4", 2**31 - 1),
        ("r4", "3.4028235E38"),
        ("r8", "Infinity"),
    ]
    large = [
        ("i1", 128),
        ("i2", -32769),
        ("i4", 2**31),
        ("i8", 2**63),
        ("r4", "1E39"),
        ("r8", "1E999"),
    ]
    folders = (f"<usr><n dt='{dt}'>{value}</n></usr>" for dt, value in fits + large)
    found = carried(sent(*(Message([rfh2(one)]) for one in folders)), "expert.too_large")
    assert [bool(frame) for frame in found] == [False] * len(fits) + [True] * len(large)


def test_a_folder_that_struclength_leaves_out():
    bodies = [BIG.integer(12) + text for text in (b"<usr></usr> ", b"<own></own> ")]
    found = carried(sent(*(Message([rfh2("<mcd></mcd>")], body, "") for body in bodies)), "experts")
    assert ["leaves out a folder" in str(frame) for frame in found] == [True, False]


def test_an_honoured_mqmde_fills_the_descriptor():
    extension = Header("MQMDE", BIG, {"GroupId": message_id(7), "MsgSeqNumber": 3, "MsgFlags": 8})
    own_place = {"Version": 2, "GroupId": message_id(9), "MsgFlags": 8}
    capture = sent(Message([extension], md={"Version": 1}), Message([extension], md=own_place))
    assert matching(capture, "ibmmq.md.msgseqnumber == 3") == [1]
    assert [one["md"]["groupid"] for one in messages(capture)] == [
        message_id(n).hex() for n in (7, 9)
    ]


@pytest.mark.parametrize("damage", [b"XX  \0\0\0\1", b"MD  \0\0\0\0"])
def test_the_descriptor_inside_an_mqxqh_is_checked(damage):
    data = Message([Header("MQXQH", BIG)]).data
    capture = sent(Message(body=data[:104] + damage + data[112:], format="MQXMIT", form=BIG))
    assert (
        len(matching(capture, 'ibmmq.expert.suspect && _ws.expert.message contains "embedded"'))
        == 1
    )
