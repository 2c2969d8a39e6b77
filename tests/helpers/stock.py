"""Compares the fields of Wireshark's own dissector with and without the plugin."""

from helpers.programs import ROOT, tshark

NO_PLUGIN = {"WIRESHARK_PLUGIN_DIR": str(ROOT / "docs")}
FIELDS = [
    "mq.tsh.type",
    "mq.api.reasoncode",
    "mq.md.msgid",
    "mq.md.format",
    "mq.od.objname",
    "mq.id.channelname",
    "mq.dlh.reason",
    "mqpcf.cfh.command",
    "mqpcf.parm.string",
]
FILTERS = ["mq", "mqpcf", "mq.api.reasoncode == 2035", 'mq.md.format contains "MQHRF2"']


def assert_same_as_stock(capture, passes):
    fields = ["-T", "fields", *(word for name in FIELDS for word in ("-e", name))]
    assert "IBMMQ" not in tshark(capture, env=NO_PLUGIN)
    expected = tshark(capture, *fields, *passes, env=NO_PLUGIN)
    assert expected.split() and tshark(capture, *fields, *passes) == expected
    for test in FILTERS:
        numbers = ["-Y", test, "-o", 'gui.column.format:"No.","%m"', *passes]
        assert tshark(capture, *numbers) == tshark(capture, *numbers, env=NO_PLUGIN)
