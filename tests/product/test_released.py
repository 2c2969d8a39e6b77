"""Every public name of a release is still there. Add to these lists; never take from them."""

import re
import struct

import pytest

from generator.capture import Capture
from generator.messages import Message, rfh2
from helpers.programs import CAPTURES, ROOT, matching, messages, not_under_wine, run, tshark

ORDERS = CAPTURES / "orders.pcap"
EXPORTED_PDU = 252
PREFERENCES = [
    "ibmmq.tcp.port:1414,1415",
    "ibmmq.show_secrets:TRUE",
    "ibmmq.stock_fields:FALSE",
    "ibmmq.default_ccsid:500",
    *(f"ibmmq.exit_byte_order:{value}" for value in ("auto", "big", "little")),
    *(f"ibmmq.exit_pointer_width:{value}" for value in ("auto", "32", "64")),
    *(f"ibmmq.psxp_field_order:{value}" for value in ("auto", "header", "manual")),
    *(
        f'uat:ibmmq_properties:"usr.{kind}","{kind}"'
        for kind in ("string", "integer", "float", "boolean", "bytes", "time")
    ),
    'uat:ibmmq_bodies:"Q*","MQSTR","json"',
]
DISSECTORS = "file xqh dlh mde dh rfh rfh2 rmh wih eph cih iih saph tm hdr cfh psxp pbc sbc tmc2"
FORMATS = (
    "MQXMIT MQDEAD MQHMDE MQHDIST MQHRF MQHRF2 MQHREF MQHWIH MQHEPCF MQCICS MQIMS MQHSAP MQTRIG "
    "MQADMIN MQEVENT MQPCF"
)
MESSAGE_KEYS = (
    "frame time verb queue topic qmgr channel appl user conversation chain md headers properties "
    "parameters body faults"
)
FLAGS = {
    "mq2pcap": "-o --output --format --encoding --ccsid --delimiter --property-delimiter",
    "mqcheck": "--forbid --require --junit --keylog -o -d --tshark",
}


def test_fields_and_their_types():
    rows = [line.split("\t") for line in run("tshark", "-G", "fields").stdout.decode().splitlines()]
    present = {f"{row[2]} {'FT_PROTOCOL' if row[0] == 'P' else row[3]}" for row in rows}
    released = set((ROOT / "tests" / "stored" / "released-fields.txt").read_text().splitlines())
    assert len(released) > 2800 and released - present == set()


def test_preferences_reports_and_heuristics(tmp_path):
    options = [word for preference in PREFERENCES for word in ("-o", preference)]
    options += [word for name in ("srt", "tree", "messages") for word in ("-z", f"ibmmq,{name}")]
    options += ["--enable-heuristic", "ibmmq_tcp", "--enable-heuristic", "ibmmq_tls"]
    options += ["--export-objects", f"ibmmq,{tmp_path}", "-d", "tcp.port==5000,ibmmq"]
    done = run("tshark", "-r", ORDERS, *options)
    assert b"ibmmq" not in done.stderr and b"MQPUT PAYMENTS" in done.stdout


@not_under_wine("tshark.exe is built without Lua")
def test_dissectors_and_tables(tmp_path):
    script = tmp_path / "names.lua"
    script.write_text(
        f"""for name in ("{DISSECTORS}"):gmatch("%S+") do
            assert(Dissector.get("ibmmq." .. name)) end
        for name in ("{FORMATS}"):gmatch("%S+") do
            assert(DissectorTable.get("ibmmq.format"):get_dissector(name)) end
        assert(Dissector.get("ibmmq"))
        Proto("mine", "Mine"):register_heuristic("ibmmq", function() return false end)
        print("all there")"""
    )
    assert "all there" in tshark(ORDERS, "-q", "-X", f"lua_script:{script}")


def alone_in_a_capture(dissector, data):
    """As when another protocol carries the data, and calls the dissector by its name."""
    capture = Capture()
    name = dissector.encode().ljust(16, b"\0")
    capture.add(struct.pack(">HH", 12, len(name)) + name + bytes(4) + data)
    return bytes(capture)[:20] + struct.pack("<I", EXPORTED_PDU) + bytes(capture)[24:]


@pytest.mark.parametrize("name", DISSECTORS.split())
def test_each_dissector_can_be_called_outside_mq_traffic(name):
    data = Message([rfh2("<usr><a>1</a></usr>")]).data
    capture = alone_in_a_capture(f"ibmmq.{name}", data)
    assert matching(capture, "ibmmq", "-2") == [1]
    if name == "rfh2":
        assert [found["properties"] for found in messages(capture)] == [{"usr.a": "1"}]


def test_json_keys():
    found = messages(CAPTURES / "faults.pcap")[0]
    assert set(MESSAGE_KEYS.split()) <= set(found)
    assert {"len", "format", "ccsid", "kind", "text"} <= set(found["body"])
    assert {"reason", "name", "field", "text"} <= set(found["faults"][0])
    parameter = messages(CAPTURES / "pcf.pcap")[0]["parameters"][0]
    assert {"id", "name", "type", "value"} <= set(parameter)


@pytest.mark.parametrize("tool", FLAGS)
def test_flags(tool):
    offered = re.findall(r"-[a-z-]+", run(tool, "--help").stdout.decode())
    assert set(f"{FLAGS[tool]} --help --version".split()) <= set(offered)
