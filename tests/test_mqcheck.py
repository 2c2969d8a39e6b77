"""The CI gate."""

import re
import xml.etree.ElementTree as ElementTree

import pytest

from generator.capture import Capture, Tcp
from generator.channel import client
from generator.messages import Message
from tools import CAPTURES, ROOT, mq2pcap, run

GOOD, BAD = CAPTURES / "orders.pcap", CAPTURES / "faults.pcap"


def mqcheck(*arguments, **options):
    done = run("mqcheck", *arguments, check=False, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_with_no_rules_it_forbids_faults_and_prints_the_frames():
    assert mqcheck(GOOD)[0] == 0
    status, output, _ = mqcheck(GOOD, BAD)
    assert status == 1 and "7 frames match" in output
    assert re.search(r"frame 1: MQPUT .*StrucLength is 460", output)


def test_rules_of_both_kinds():
    assert (
        mqcheck(
            GOOD,
            "--forbid",
            "ibmmq.dlh",
            "--require",
            "ibmmq.reply_in",
            "--require",
            'ibmmq.queue == "PAYMENTS"',
        )[0]
        == 0
    )
    assert mqcheck("--require", "ibmmq.dlh", GOOD)[0] == 1
    assert mqcheck(BAD, "--forbid", "ibmmq.dlh")[0] == 0


def test_it_reads_a_pipe_and_passes_preferences_on():
    capture = mq2pcap((CAPTURES / "dlq.txt").read_bytes())
    assert (
        mqcheck(
            "-",
            "--require",
            "ibmmq.usr.orderid == 42",
            "-o",
            'uat:ibmmq_properties:"usr.orderId","integer"',
            input=capture,
        )[0]
        == 0
    )


def test_it_never_passes_by_seeing_nothing(tmp_path):
    other = Tcp(Capture(), 80)
    other.send(False, b"GET / HTTP/1.0\r\n\r\n")
    for name, content in (
        ("http", bytes(other.capture)),
        ("empty", bytes(Capture())),
        ("text", b"no capture\n"),
        ("cut", GOOD.read_bytes()[:-9]),
    ):
        (tmp_path / name).write_bytes(content)
    for arguments, cause in [
        ([tmp_path / "http"], "no MQ traffic"),
        ([GOOD, tmp_path / "empty"], "no MQ traffic"),
        ([tmp_path / "text"], "capture file"),
        ([tmp_path / "cut"], "cut short"),
        ([tmp_path / "absent"], "No such file"),
        ([GOOD, "--forbid", "ibmmq.nope"], "ibmmq.nope"),
        ([GOOD, "--require", ""], "empty"),
        ([GOOD, "--tshark", "/absent"], "cannot run"),
        ([GOOD, "--keylog", "/absent"], "key log"),
        ([GOOD, "--junit", "/absent/x"], "/absent/x"),
        ([BAD, "--", "--disable-protocol", "ibmmq"], "no MQ traffic"),
    ]:
        status, _, errors = mqcheck(*arguments)
        assert status == 2 and cause in errors, arguments
    status, _, errors = mqcheck(BAD, env={"WIRESHARK_PLUGIN_DIR": str(tmp_path)})
    assert status == 2 and "has not loaded" in errors


def test_junit_is_well_formed_whatever_a_message_holds(tmp_path):
    channel = client(Capture())
    for _ in range(60):
        channel.put1(Message(md={"Expiry": 0}), "]]><&\x01\uffff")
    (tmp_path / "bad.pcap").write_bytes(bytes(channel.tcp.capture))
    status, output, _ = mqcheck(
        GOOD, tmp_path / "bad.pcap", tmp_path / "absent", "--junit", tmp_path / "junit.xml"
    )
    report = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert status == 2 and report.attrib == {"tests": "3", "failures": "1", "errors": "1"}
    assert "]]><&" in report.find(".//failure").text and "and 10 more" in output


@pytest.mark.parametrize("tool", ["mqcheck", "mq2pcap"])
def test_help_version_and_man_page_agree(tool):
    version = re.search(r"ibmmq VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert run(tool, "--version").stdout.decode() == f"{tool} {version}\n"
    page = (ROOT / "docs" / "man" / f"{tool}.1").read_text().replace("\\-", "-")
    options = set(re.findall(r"--[a-z-]+", run(tool, "--help").stdout.decode()))
    assert len(options) > 4 and [option for option in options if option not in page] == []
