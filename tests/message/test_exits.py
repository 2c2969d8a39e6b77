"""The parameter blocks of a publish exit."""

import itertools
import random

import pytest

from generator import dumps, examples
from generator.channel import puts
from generator.messages import Message
from generator.structures import BIG, LITTLE, pack
from helpers.programs import column, dissect, matching, messages, mq2pcap, shown, tshark

KINDS = list(itertools.product([LITTLE, BIG], [False, True], [1, 2]))


def in_manual_order(block):
    return block[:28] + block[32:128] + block[28:32] + block[128:]


def as_bodies(blocks):
    return puts([Message(body=block, format="") for block in blocks])


@pytest.mark.parametrize(
    "name, manual", [("MQPSXP", False), ("MQPSXP", True), ("MQPBC", False), ("MQSBC", False)]
)
def test_every_field_in_every_byte_order_width_and_version(name, manual):
    rng = random.Random(name)
    all_values = [
        examples.random_values(name, rng, Version=1 if name == "MQSBC" else version)
        for _, _, version in KINDS
    ]
    blocks = [pack(name, form, values, wide) for (form, wide, _), values in zip(KINDS, all_values)]
    capture = as_bodies(map(in_manual_order, blocks) if manual else blocks)
    for found, values in zip(messages(capture), all_values, strict=True):
        assert all(
            found["headers"][0][key.lower()] == shown(value) for key, value in values.items()
        )
    assert [
        (frame.one("exit.byteorder"), frame.one("exit.pointerbits"))
        for frame in dissect(capture, "exit.byteorder", "exit.pointerbits")
    ] == [("little" if form.little else "big", "64" if wide else "32") for form, wide, _ in KINDS]
    assert set(column(capture, "psxp.fieldorder")) <= {"manual" if manual else "header"}


def test_the_three_blocks_together_from_a_file_or_a_dump():
    for form, wide, version in KINDS:
        data = examples.publish_exit(form, wide, version)
        assert mq2pcap(data) == mq2pcap(dumps.xxd(data)) == mq2pcap(dumps.fdc(data))
        assert matching(
            mq2pcap(data),
            'ibmmq.chain == "psxp:pbc:sbc" && ibmmq.sbc.sublevel == 1 && '
            'ibmmq.psxp.exitid == "MQXT_PUBLISH_EXIT" && !_ws.expert',
        ) == [1]


def test_what_the_response_does():
    cases = [
        ({}, "Delivered"),
        ({"MsgOutPtr": 8}, "MsgOutPtr"),
        ({"ExitResponse": -8}, "2557"),
        ({"ExitResponse": -1}, "MQFB_STOPPED_BY_PUBSUB_EXIT (279)"),
        ({"ExitResponse": -1, "Feedback": 70000}, "70000"),
        ({"ExitResponse": -6}, "Unknown"),
        ({"ExitReason": 11}, "not called for a publication"),
    ]
    capture = as_bodies(pack("MQPSXP", LITTLE, {"ExitReason": 30, **values}) for values, _ in cases)
    for effect, (_, words) in zip(column(capture, "psxp.effect"), cases, strict=True):
        assert words in effect


def test_preferences_override_what_is_assumed():
    capture = as_bodies([pack("MQPSXP", LITTLE, {"QMgrName": "QM1"}, True)])
    options = [
        "-o",
        "ibmmq.exit_pointer_width:32",
        "-o",
        "ibmmq.psxp_field_order:manual",
        "-o",
        "ibmmq.exit_byte_order:big",
    ]
    assert dissect(
        capture, "exit.byteorder", "exit.pointerbits", "psxp.fieldorder", options=options
    ) == [{"exit.byteorder": ["big"], "exit.pointerbits": ["32"], "psxp.fieldorder": ["manual"]}]


@pytest.mark.parametrize("order", ["header", "manual"])
def test_invalid_text_in_a_block_of_any_layout_is_found_without_a_tree(order):
    block = pack("MQPSXP", LITTLE, {"Version": 1, "ExitData": "?data"}, False)
    block = block.replace(b"?data", b"\xffdata")
    capture = as_bodies([in_manual_order(block) if order == "manual" else block])
    options = ["-q", "-z", "expert", "-o", f"ibmmq.psxp_field_order:{order}"]
    assert "ExitData: byte 0xff" in tshark(capture, *options)
