"""Character sets, bodies, and the dissectors that bodies go on to."""

from generator import examples
from generator.capture import Capture
from generator.channel import client, puts
from generator.messages import Header, Message, dlh, ims_segments, rfh2
from generator.structures import BIG, EBCDIC, LITTLE, Form
from helpers.programs import TROUBLE, column, dissect, matching, messages, not_under_wine, run

# For each sample text, the CCSIDs that can write it and their names in iconv.
SAMPLES = {
    "[Zürich!]": "819=ISO-8859-1 912=ISO-8859-2 920=ISO-8859-9 1051=HP-ROMAN8 437=IBM437 "
    "850=IBM850 "
    "852=IBM852 1250=CP1250 1254=CP1254 1257=CP1257 1258=CP1258 37=IBM037 500=IBM500 "
    "1047=IBM1047 "
    + " ".join(f"{n}=IBM{n}" for n in (273, 277, 278, 280, 284, 285, 297, 870, 871, 1026)),
    "[5 €]": "923=ISO-8859-15 858=IBM858 1252=CP1252 5348=CP1252 "
    + " ".join(f"{n}=IBM{n}" for n in range(1140, 1150)),
    "plain": "367=ASCII",
    "Москва": "915=ISO-8859-5 878=KOI8-R 866=IBM866 1251=CP1251 1025=IBM1025",
    "αβγ": "813=ISO-8859-7 1253=CP1253 875=IBM875",
    "שלום": "916=ISO-8859-8 1255=CP1255 424=IBM424",
    "باب": "1089=ISO-8859-6 1256=CP1256 420=IBM420",
    "ไทย": "874=TIS-620",
    "A日本語B": "930=IBM930 5026=IBM930 939=IBM939 5035=IBM939 1390=IBM1390 1399=IBM1399 932=IBM932 "
    "943=IBM943 954=EUC-JP 5050=EUC-JP 33722=EUC-JP",
    "A한국B": "933=IBM933 1364=IBM1364 970=EUC-KR 949=CP949 1363=CP949",
    "A中文B": "935=IBM935 1388=IBM1388 937=IBM937 1381=GBK 1386=GBK 1383=EUC-CN 1392=GB18030 "
    "5488=GB18030 950=BIG5 964=EUC-TW",
    "é𝄞": "1208=UTF-8 1200=UTF-16BE 13488=UTF-16BE 17584=UTF-16BE 1232=UTF-32BE",
}


def test_every_character_set():
    cases = [(text, *pair.split("=")) for text, pairs in SAMPLES.items() for pair in pairs.split()]
    capture = puts(
        [
            Message(
                body=run("iconv", "-f", "UTF-8", "-t", name, input=text.encode()).stdout,
                form=Form(False, int(ccsid)),
            )
            for text, ccsid, name in cases
        ]
    )
    assert list(zip(column(capture, "body.ccsid"), column(capture, "body.text"))) == [
        (ccsid, text) for text, ccsid, _ in cases
    ]
    assert matching(capture, "ibmmq.expert.invalid_text || ibmmq.expert.unknown_ccsid") == []


def test_header_text_in_a_mixed_character_set():
    name = run("iconv", "-f", "UTF-8", "-t", "IBM939", input="A日本".encode()).stdout
    header = dlh(2053, "Q", EBCDIC)
    header.values["PutApplName"] = name.ljust(28, b"\x40")
    capture = puts([Message([header], md={"CodedCharSetId": 939})])
    assert column(capture, "dlh.putapplname") == ["A日本"]


def test_invalid_bytes_are_named_and_the_rest_shown():
    capture = puts(
        [
            Message(body=b"ab\xFFcd"),
            Message(body="Ád".encode(), form=Form(True, 1252)),
            Message(body=b"a\0\x00\xD8b\0c", form=Form(True, 1200)),
            Message(body=b"a\xFFb", form=Form(True, 954)),
            Message(md={"PutApplName": b"x\xFEy"}),
            Message(body=b"a\0b\0\0"),
        ]
    )
    frames = dissect(capture, "body.text", "experts", "md.putapplname")
    assert [frame.one("body.text") for frame in frames] == [
        "ab�cd",
        "Ã�d",
        "a�b�",
        "a�b",
        "hello",
        "a␀b",
    ]
    assert frames[0]["experts"] == ["Byte 0xff at offset 2 is not valid in CCSID 1208"]
    assert "offset 1" in frames[1].one("experts") and "valid UTF-8" in frames[1].one("experts")
    assert "0xfe" in frames[4].one("experts") and frames[4]["md.putapplname"] == ["x�y"]


def test_an_unknown_ccsid_is_a_note():
    capture = puts(
        [
            Message(md={"CodedCharSetId": 4711}),
            Message([dlh(2053, "Q", EBCDIC)], md={"CodedCharSetId": 4711}),
        ]
    )
    frames = dissect(capture, "body.text", "experts")
    assert (
        all(
            "CCSID 4711" in str(frame["experts"]) and frame["body.text"] == ["hello"]
            for frame in frames
        )
        and len(frames) == 2
    )
    assert matching(capture, TROUBLE) == []


def test_ccsid_0_is_the_channels_or_the_preferences():
    capture = puts([Message(body="Zürich", form=EBCDIC, md={"CodedCharSetId": 0})], EBCDIC)
    assert column(capture, "body.text") == ["Zürich"]
    capture = puts([Message(body="Zürich", form=EBCDIC, md={"CodedCharSetId": 0})], LITTLE)
    assert column(capture, "body.text", options=["-o", "ibmmq.default_ccsid:500"]) == ["Zürich"]


def test_kinds_of_body():
    capture = puts(examples.with_bodies())
    assert column(capture, "body.kind") == [
        "JSON",
        "XML",
        "JMS map",
        "JMS stream",
        "gzip",
        "Java serialization",
        "AMS envelope",
        "IMS segments",
        "CICS program link",
    ]
    for number, test in [
        (1, 'json.key == "iban"'),
        (2, 'xml.cdata == "[1]"'),
        (3, 'ibmmq.item == "qty=7" && ibmmq.item.integer == 7'),
        (4, 'ibmmq.item.string == "abc" && ibmmq.item.boolean == 1'),
        (8, 'ibmmq.ims.trancode == "IVTNO" && ibmmq.ims.data == "MORE"'),
        (9, 'ibmmq.cics.program == "PAYPGM" && len(ibmmq.cics.commarea) == 8'),
    ]:
        assert matching(capture, test) == [number]


def test_text_is_recognised_without_a_format_and_prose_is_not_markup():
    bodies = ['\ufeff {"a": 1}\n', b"\x01\x02", "[INFO] started [ok]", "<3 you", b"", "plain"]
    capture = puts([Message(body=body, format="") for body in bodies])
    assert column(capture, "body.kind") == ["JSON", "binary", "text", "text", "binary", "text"]
    assert column(capture, "/json.key") == ["a"] and matching(capture, "_ws.expert") == []


def test_the_body_leaves_out_the_segments_padding():
    capture = puts([Message(body=bytes(range(length)), format="") for length in range(6)])
    assert [found["body"]["len"] for found in messages(capture)] == [*range(6)]
    assert matching(capture, "ibmmq.body == 00:01:02:03:04") == [6]


def test_map_items_of_every_type():
    items = (
        "<map><old dt='r4'>1.5</old><elt name='a&amp;b' dt='bin.hex'>00ff</elt>"
        "<elt name='n' xsi:nil='true'></elt><elt name='c' dt='char'>&lt;</elt><elt>1</map>"
    )
    capture = puts(
        [
            Message([rfh2("<mcd><Msd>jms_map</Msd></mcd>")], items, form=form)
            for form in (EBCDIC, Form(True, 1200))
        ]
    )
    assert matching(
        capture,
        'ibmmq.item.real == 1.5 && ibmmq.item == "a&b=00ff" && ibmmq.item.nil '
        '&& ibmmq.item.bytes == 00:ff && ibmmq.item == "c=<" && ibmmq.expert.folder',
    ) == [1, 2]


def test_bridge_replies_and_errors():
    reply = {"MsgType": 2}
    capture = puts(
        [
            Message([Header("MQIIH", BIG)], ims_segments(BIG, "RESULT ONE"), "MODNAME", BIG, reply),
            Message(body=ims_segments(LITTLE, "TRAN1 A") + b"\x02\0\0\0", format="MQIMSVS"),
            Message(
                [Header("MQCIH", BIG, {"LinkType": 1, "ReturnCode": 7})],
                "DFHMQ0751 error",
                form=BIG,
            ),
        ]
    )
    assert dissect(capture, "ims.data", "ims.trancode", "cics.program", "experts") == [
        {"ims.data": ["RESULT ONE"]},
        {
            "ims.data": ["TRAN1 A", ""],
            "ims.trancode": ["TRAN1"],
            "experts": ["LL is 2, not 4 to 4"],
        },
        {"experts": ["CICS program not available: EIBRESP 0, EIBRESP2 0, EIBFN 0x2020"]},
    ]


def route(queue, format_name, dissector):
    return ["-o", f'uat:ibmmq_bodies:"{queue}","{format_name}","{dissector}"']


def test_the_table_sends_bodies_by_queue_or_format():
    channel = client(Capture())
    for queue, format_name in (("PAY.IN", "MQSTR"), ("OTHER", "MQSTR"), ("OTHER", "LINES")):
        channel.put1(Message(body="a\n", format=format_name), queue)
    options = route("PAY.*", "", "data-text-lines") + route("", "LINES", "data-text-lines")
    capture = channel.tcp.capture
    assert matching(capture, "data-text-lines", *options) == [1, 3]
    assert "no such dissector" in column(capture, "experts", options=route("", "", "nope"))[0]


def test_a_dissector_that_throws_costs_only_its_own_tree():
    channel = client(Capture())
    segment = channel.segment(
        0x86, channel.api(2) + channel.put_body(Message(body=b"\x45", format="IP"))
    )
    channel.tcp.send(False, segment * 2)
    (frame,) = dissect(
        channel.tcp.capture, "chain", "expert.subdissector", "info", options=route("", "IP", "ip")
    )
    assert frame["chain"] == ["md", "md"] and len(frame["expert.subdissector"]) == 2
    assert frame.one("info").count("MQPUT") == 2


def test_a_route_back_to_the_plugin_ends():
    capture = puts([Message(format="LOOP", body=b"\x01")])
    assert matching(capture, "ibmmq.expert.limit", *route("", "", "ibmmq.psxp")) == [1]


@not_under_wine("tshark.exe is built without Lua")
def test_heuristics_can_plug_in(tmp_path):
    script = tmp_path / "guess.lua"
    script.write_text(
        'local p = Proto("acme", "ACME")\n'
        'p:register_heuristic("ibmmq", function(tvb, pinfo, tree)\n'
        '    if tvb(0, 1):string() ~= "A" then return false end\n'
        "    tree:add(p, tvb()) return true end)\n"
    )
    capture = puts([Message(body="ACME"), Message(body="other")])
    assert matching(capture, "acme", "-X", f"lua_script:{script}") == [1]


def test_binary_data_declared_as_text_is_recognised_and_warned_about():
    capture = puts([Message(body=examples.GZIP), Message(body="PDMQ is a word here")])
    assert column(capture, "body.kind") == ["gzip", "text"]
    assert matching(capture, "ibmmq.expert.invalid_text") == [1]


def test_a_byte_that_stands_alone_in_ccsid_1381_starts_no_pair():
    message = Message(body=b"\x82\x84" + "中".encode("gb2312"), form=Form(False, 1381))
    assert column(puts([message]), "body.text") == ["¥¦中"]


def test_the_sets_of_the_macintosh():
    sets = {
        1275: ("mac_roman", "Grüße"),
        1280: ("mac_greek", "Ωμέγα"),
        1283: ("mac_cyrillic", "Жук"),
    }
    sent = [
        Message(body=text.encode(name), form=Form(False, n)) for n, (name, text) in sets.items()
    ]
    assert column(puts(sent), "body.text") == [text for _, text in sets.values()]
