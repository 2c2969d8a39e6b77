"""Errors from CICS and IMS, and the formats of trade."""

import json

import pytest

from generator import mainframe
from generator.channel import puts
from generator.messages import Message
from generator.structures import FORMS
from helpers.programs import CAPTURES, column, dissect, matching, run, tshark

CODES = {"CompCode": 27, "Reason": 1, "Function": "\x0e\x02"}
ERRORS = [
    (mainframe.cics_error(5, AbendCode="ASRA"), "CICS abend ASRA"),
    (mainframe.cics_error(4, AbendCode="CKB1"), "CICS bridge abend CKB1"),
    (mainframe.cics_error(1, **CODES), "CICS EXEC error: EIBRESP 27, EIBRESP2 1, EIBFN 0x0e02"),
    (mainframe.cics_error(7, **CODES), "CICS program not available: EIBRESP 27"),
    (mainframe.cics_error(2, Function="GET", Reason=2035), "GET MQRC_NOT_AUTHORIZED (2035)"),
    (mainframe.cics_error(3, Reason=404), "CICS bridge error: MQFB_CICS_CORREL_ID_ERROR (404)"),
    (mainframe.ims_reply("DFS555I TRAN X ABEND"), "IMS DFS555I"),
]


def test_the_codes_are_read_as_the_return_code_says():
    fine = [
        mainframe.link("P"),
        mainframe.cics_error(77),
        *map(mainframe.ims_reply, ["DFS058I COMPLETED", "DFSX 1"]),
    ]
    capture = puts([message for message, _ in ERRORS] + fine)
    found = column(capture, "info", "ibmmq.expert.bridge_error")
    assert len(found) == len(ERRORS)
    assert all(words in info for info, (_, words) in zip(found, ERRORS))
    assert matching(capture, "ibmmq.cics.eibresp == 27 && ibmmq.cih.compcode == 27") == [3, 4]


def test_mqreport_lists_them():
    done = run("mqreport", CAPTURES / "mainframe.pcap", "--json", check=False)
    errors = [(row["error"], row["queue"]) for row in json.loads(done.stdout)["bridge_errors"]]
    assert done.returncode == 1
    assert errors == [("CICS abend ASRA", "CICS.OUT"), ("IMS DFS064", "IMS.OUT")]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("format_name", ["MQSTR", ""])
def test_swift_edifact_and_fix(form, format_name):
    texts = [
        mainframe.SWIFT,
        mainframe.EDIFACT,
        mainframe.FIX,
        "UNA|*.! ~\r\nUNH*1*A!~B|D~",
        "UNABLE",
    ]
    capture = puts([Message(body=text, format=format_name, form=form) for text in texts])
    names = ["swift.type", "swift.field", "swift.block", "edifact.type", "edifact.segment"]
    swift, edifact, fix, advised, plain = dissect(capture, "body.kind", "/fix.MsgSeqNum", *names)
    assert swift["body.kind"] == ["SWIFT MT"] and swift["swift.type"] == ["103"]
    assert swift["swift.field"] == [":20:R7", ":32A:240115EUR12,50", ":59:/DE00123\r\nA PAYEE"]
    assert [block[1] for block in swift["swift.block"]] == [*"1235"]
    assert edifact["edifact.type"] == ["INVOIC"]
    assert "'".join(edifact["edifact.segment"]) + "'" == mainframe.EDIFACT
    assert len(edifact["edifact.segment"]) == 5
    assert advised["edifact.segment"] == ["UNA|*.! ~", "UNH*1*A!~B|D"]
    assert fix == {"body.kind": ["FIX"], "/fix.MsgSeqNum": ["7"]}
    assert plain == {"body.kind": ["text"]}
    assert " :59:/DE00123 | A PAYEE\n" in tshark(capture, "-V")
