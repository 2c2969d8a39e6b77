"""RFH2 folders and RFH pairs."""

import random
from xml.sax.saxutils import escape

import pytest

from generator.channel import puts
from generator.messages import Message, rfh, rfh2
from generator.structures import BIG, FORMS, LITTLE
from helpers.programs import (
    TROUBLE,
    as_file,
    column,
    dissect,
    matching,
    messages,
    pdml,
    run,
    tshark,
)


def with_folders(*folders, **options):
    return puts([Message([rfh2(*folders, **options)])])


def test_the_whole_syntax():
    capture = with_folders(
        "<app content=\"properties\">\n <g> <x dt = 'i2' copy='all'>-7</x><h><y/></h></g>"
        "<s> a&lt;&amp;&gt;&quot;&apos;&#233;&#x20AC; </s><n xsi:nil='true'></n><größe></größe>"
        "</app>",
        b"<other><r>1</r><r>2</r></other>\0junk",
    )
    (frame,) = dissect(
        capture,
        "property",
        "property.type",
        "property.attribute",
        "property.nil",
        "folder.properties",
        "folder.data",
        "folder.group",
        "experts",
    )
    assert frame["property"] == [
        "app.g.x=-7",
        "app.g.h.y=",
        "app.s= a<&>\"'é€ ",
        "app.n=",
        "app.größe=",
        "other.r=1",
        "other.r=2",
    ]
    assert frame["property.type"] == ["i2"] + ["string"] * 6
    assert frame["property.attribute"] == ["copy=all"]
    assert (len(frame["property.nil"]), frame["experts"]) == (1, [])
    assert (frame["folder.properties"], frame["folder.data"]) == (["app"], ["other"])
    assert frame["folder.group"] == ["g", "h"]


@pytest.mark.parametrize("ccsid", [1208, 1200, 13488, 17584])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_property_highlights_its_own_bytes(form, ccsid):
    (tree,) = pdml(with_folders("<usr><é>𝄞</é><city>Zürich</city></usr>", form=form, ccsid=ccsid))
    codec = "utf-8" if ccsid == 1208 else "utf-16-le" if form.little else "utf-16-be"
    item = tree.findall(".//field[@name='ibmmq.property']")[1]
    assert [
        bytes.fromhex(field.get("value")).decode(codec)
        for field in item.iter()
        if field.get("size") != "0"
    ] == ["<city>Zürich</city>", "city", "Zürich"]


def test_the_first_of_a_name_wins():
    capture = puts(
        [
            Message(
                [
                    rfh2("<usr><a>1</a><b>2</b><a>3</a></usr>", "<sib><s>1</s></sib>"),
                    rfh2("<usr><a>4</a></usr>", "<sib><t>1</t></sib>"),
                ]
            )
        ]
    )
    marks = [
        (item.get("show"), mark.get("show") in ("1", "True"))
        for item in pdml(capture)[0].iter("field")
        for mark in item.findall("field[@name='ibmmq.property.wins']")
    ]
    assert marks == [("usr.a=1", True), ("usr.a=3", False), ("usr.a=4", False)]
    assert messages(capture)[0]["properties"]["usr.a"] == "1"
    assert column(capture, "folder.properties") == ["usr", "sib", "usr"]
    assert column(capture, "folder.ignored") == ["sib"]


KNOWN = {
    "mcd": {"Msd": "xmlnsc", "Type": "t", "Set": "s", "Fmt": "f"},
    "jms": {
        "Dst": "queue:///PAY",
        "Rto": "queue://QM/R",
        "Dlv": 2,
        "Pri": 9,
        "Cid": "c",
        "Gid": "g",
        "Seq": 3,
    },
    "mqext": {"Arm": "a", "Wrm": "w"},
    "mqps": {
        "Top": "a/b",
        "Sud": "u",
        "Ret": 1,
        "Pub": 4,
        "Pbl": 9,
        "Seq": 5,
        "Sid": "s",
        "Pfmt": "MQSTR",
    },
    "psc": {
        "Command": "RegSub",
        "Topic": "t",
        "SubPoint": "p",
        "Filter": "f",
        "QMgrName": "m",
        "QName": "q",
        "SeqNum": 7,
        "SubName": "n",
        "SubIdentity": "i",
        "SubUserData": "d",
        "CorrelId": "c",
        "RegOpt": "Pers",
        "PubOpt": "RetainPub",
        "DelOpt": "Local",
    },
    "pscr": {"Completion": "ok", "Reason": 2035},
}


def test_the_first_wins_among_many_names():
    names = "".join(f"<p{n % 40}>{n}</p{n % 40}>" for n in range(80))
    assert messages(with_folders(f"<usr>{names}</usr>"))[0]["properties"] == {
        f"usr.p{n}": str(n) for n in range(40)
    }


def test_known_elements_are_typed():
    capture = with_folders(
        *(
            f"<{folder}>" + "".join(f"<{k}>{v}</{k}>" for k, v in known.items()) + f"</{folder}>"
            for folder, known in KNOWN.items()
        )
    )
    tests = [
        f"ibmmq.{folder}.{name.lower()} == " + repr(value).replace("'", '"')
        for folder, known in KNOWN.items()
        for name, value in known.items()
    ]
    assert matching(capture, " && ".join(tests)) == [1]
    assert "JMSDestination: queue:///PAY" in tshark(capture, "-V")


def test_times_are_times():
    capture = with_folders(
        "<jms><Tms>1705314599120</Tms><Exp>1705314600000</Exp><Uci dt='bin.hex'>0aFF</Uci></jms>",
        "<mqext><Dly>1500</Dly></mqext>",
        "<psc><PubTime>2024011510295912</PubTime></psc>",
        "<mqpse><Pts>2024-01-15 10:29:59.12</Pts></mqpse>",
        "<pscr><Response><Reason>3072</Reason></Response></pscr>",
    )
    moment = '"2024-01-15 10:29:59.12"'
    assert matching(
        capture,
        f"ibmmq.jms.tms == {moment} && ibmmq.jms.exp > {moment} && "
        f"ibmmq.psc.pubtime == {moment} && ibmmq.mqps.pts == {moment} && "
        "ibmmq.mqext.dly == 1.5 && ibmmq.jms.uci == 0a:ff && "
        "ibmmq.pscr.response && ibmmq.pscr.reason == 3072",
    ) == [1]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_version_1_quoting(form):
    string = 'MQPSCommand Publish   Note "a ""big"" deal" "two words" "" Note x\0junk "'
    capture = puts([Message([rfh(string, form)])])
    assert dissect(capture, "property", "experts") == [
        {"property": ["MQPSCommand=Publish", 'Note=a "big" deal', "two words=", "Note=x"]}
    ]


def test_malformed_folders_warn_and_keep_what_can_be_read():
    broken = [
        "<a>1</b>",
        "<a>1",
        "<a>1 < 2</a>",
        "<a>x & y</a>",
        "<a dt=i4>1</a>",
        "</x>",
        "text",
        "<a <b>1</b>",
        "<!-- note -->",
        "<g><a>1</a>",
        "<>",
    ]
    capture = puts(
        [
            Message([rfh2(f"<app><first>1</first>{middle}</app>", "<usr><k>v</k></usr>")])
            for middle in broken
        ]
        + [Message([rfh2("<app><first>1</first>", "<usr><k>v</k></usr>")])]
    )
    frames = dissect(capture, "property", "expert.folder", "fault.reason", "body.text")
    assert len(frames) == len(broken) + 1
    for frame in frames:
        assert frame["expert.folder"] and not frame["fault.reason"], frame
        assert (frame["property"][0], frame["property"][-1]) == ("app.first=1", "usr.k=v")


def test_what_applications_will_not_see_is_noted():
    hidden = [
        "<a.b>1</a.b>",
        "<JMSFoo>1</JMSFoo>",
        "<between>1</between>",
        "<g><a>1</a></g>",
        "<a dt='i4'>seven</a>",
    ]
    capture = puts(
        [Message([rfh2(f"<usr>{element}</usr>")]) for element in [*hidden, "<ins>1</ins>"]]
    )
    assert matching(capture, "ibmmq.expert.property") == [1, 2, 3, 4, 5]
    assert matching(capture, TROUBLE) == []


def user_fields(*rows):
    return [
        word for name, kind in rows for word in ("-o", f'uat:ibmmq_properties:"{name}","{kind}"')
    ]


def test_fields_of_the_users_own():
    capture = puts(
        [
            Message(
                [
                    rfh2(
                        f"<usr><amount>{amount}</amount><Rate>2.5</Rate><ok>1</ok>"
                        "<id>0aff</id><at>1705314600000</at><who>me</who></usr>"
                    )
                ]
            )
            for amount in (999, 20000, "none")
        ]
    )
    options = user_fields(
        ("usr.amount", "integer"),
        ("Rate", "float"),
        ("usr.ok", "boolean"),
        ("usr.id", "bytes"),
        ("usr.at", "time"),
        ("usr.who", "string"),
    )
    assert matching(
        capture,
        "ibmmq.usr.amount > 1000 && ibmmq.usr.rate < 3 && ibmmq.usr.ok == 1 && "
        'ibmmq.usr.id == 0a:ff && ibmmq.usr.at == "2024-01-15 10:30:00" && '
        'ibmmq.usr.who == "me"',
        *options,
    ) == [2]
    assert tshark(
        capture, *options, "-o", 'gui.column.format:"a","%Cus:ibmmq.usr.amount"'
    ).split() == ["999", "20000"]


@pytest.mark.parametrize("name, cause", [("jms.Dst", "is a field already"), ("usr.", "is not a")])
def test_a_field_that_cannot_be_is_refused(name, cause):
    with as_file(with_folders()) as path:
        done = run("tshark", "-r", path, *user_fields((name, "string")), check=False)
    assert done.returncode != 0 and cause in done.stderr.decode()


def random_element(rng):
    text = "".join(rng.choices("ab <>&'\"é€𝄞\n", k=rng.randint(0, 12)))
    number, raw = rng.randint(-(2**63), 2**63 - 1), rng.randbytes(rng.randint(0, 5))
    return rng.choice(
        [
            ("", escape(text), text),
            (" dt='i8'", number, number),
            (' dt="i1"', number % 128, number % 128),
            (" dt='boolean'", 1, True),
            (" dt='r8'", f"{number % 999}.5E1", (number % 999 + 0.5) * 10),
            (" dt='bin.hex'", raw.hex(), raw.hex()),
            (" xsi:nil='true'", "", None),
        ]
    )


def random_group(rng, path, expected):
    text = ""
    for index in range(rng.randint(1, 4)):
        name = f"{rng.choice(['n', '_x-', 'ü'])}{index}"
        if path.count(".") < 4 and rng.random() < 0.3:
            text += f"<{name}>{random_group(rng, f'{path}.{name}', expected)}</{name}> "
        else:
            attribute, written, expected[f"{path}.{name}"] = random_element(rng)
            text += f"<{name}{attribute}>{written}</{name}>"
    return text


@pytest.mark.parametrize("seed", range(3))
def test_random_folders(seed):
    rng, expected = random.Random(seed), [{} for _ in range(100)]
    capture = puts(
        [
            Message(
                [
                    rfh2(
                        *(
                            f"<f{n} content='properties'>{random_group(rng, f'f{n}', own)}"
                            f"</f{n}>"
                            for n in range(2)
                        ),
                        form=rng.choice([BIG, LITTLE]),
                        ccsid=rng.choice([1208, 1200]),
                    )
                ]
            )
            for own in expected
        ]
    )
    assert [message["properties"] for message in messages(capture)] == expected
    assert matching(capture, "_ws.expert") == []
