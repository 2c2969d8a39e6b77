"""The fields of Wireshark's own dissector, with and without the plugin."""

import pytest

from generator import channel as fap
from generator.capture import Capture
from generator.channel import client
from generator.messages import Header, Message, jms
from generator.structures import BIG
from helpers.stock import NO_PLUGIN, assert_same_as_stock
from helpers.programs import CAPTURES, PUBLIC_ONLY, matching, needs_stock_fields, run, tshark


def in_parts():
    channel = client(Capture())
    body = channel.api(2) + channel.put_body(jms("x" * 2000, "Q"))
    for segment in channel.split(fap.PUT, body, 1000) * 2:
        channel.tcp.send(False, segment)
    return channel.tcp.capture


@pytest.mark.parametrize("passes", [[], ["-2"]])
@pytest.mark.parametrize("name", ["troubleshooting", "pcf", "in parts"])
@needs_stock_fields
def test_filters_and_fields_give_what_they_gave(name, passes):
    assert_same_as_stock(in_parts() if name == "in parts" else CAPTURES / f"{name}.pcap", passes)


@needs_stock_fields
def test_a_custom_column_keeps_its_values():
    columns = ["-o", 'gui.column.format:"Reason","%Cus:mq.api.reasoncode"']
    path = CAPTURES / "troubleshooting.pcap"
    assert "NOT_AUTHORIZED" in tshark(path, *columns) == tshark(path, *columns, env=NO_PLUGIN)


@needs_stock_fields
def test_only_our_tree_is_shown_and_only_our_experts():
    off = ["-o", "ibmmq.stock_fields:FALSE"]
    for name in ("faults", "troubleshooting", "split"):
        path = CAPTURES / f"{name}.pcap"
        assert tshark(path, "-V", "-x", "-z", "expert") == tshark(
            path, "-V", "-x", "-z", "expert", *off
        )
    assert matching(path, "mq", *off) == [] and matching(path, "mq")


def test_disabling_the_plugin_brings_stock_back():
    path = CAPTURES / "orders.pcap"
    assert tshark(path, "--disable-protocol", "ibmmq") == tshark(path, env=NO_PLUGIN)


def test_stock_is_spared_parts_without_their_start():
    """On a second pass it would fail an assertion, which the tests make fatal."""
    channel = client(Capture())
    channel.tcp.send(False, channel.segment(fap.PUT, bytes(99), fap.LAST) * 2)
    assert "parts before this one are missing" in tshark(channel.tcp.capture, "-2", "-V")


@needs_stock_fields
def test_stock_gets_no_secret_from_a_long_call_and_survives_a_loss():
    channel = client(Capture())
    message = Message([Header("MQCIH", BIG, {"Authenticator": "hunter2"})], "x" * 3000, form=BIG)
    first, *parts = channel.split(fap.PUT, channel.api(2) + channel.put_body(message), 1000)
    for lost, segments in ((0, [first]), (len(parts[0]), [first, *parts])):
        channel.tcp.lose(False, lost)
        for segment in segments:
            channel.tcp.send(False, segment)
    shown = tshark(channel.tcp.capture, "-T", "fields", "-e", "mq.cih.authenticator")
    assert shown.split() == ["********"] * 2


@pytest.mark.parametrize("test", ["mq", "mq.md.format", "ibmmq.md.format"])
def test_a_build_without_stocks_fields_warns_of_a_filter_on_them(test):
    said = run("tshark", "-r", CAPTURES / "orders.pcap", "-Y", test).stderr
    assert (b"has no mq.*" in said) == (PUBLIC_ONLY and test.startswith("mq"))
