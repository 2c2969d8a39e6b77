"""What only an open session does: random access, reloading and changing preferences."""

import json
import random

import pytest

from generator.channel import puts
from generator.messages import Header, Message, rfh2
from generator.structures import BIG
from helpers.programs import CAPTURES, as_file, column, run, tshark, not_under_wine

pytestmark = not_under_wine("sharkd.exe is not built")


def sharkd(*requests):
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters})
        for number, (method, parameters) in enumerate(requests, 1)
    ]
    output = run("sharkd", "-", input="\n".join([*lines, ""]).encode()).stdout.decode()
    return [json.loads(line)["result"] for line in output.splitlines() if line.strip()]


def labels(node):
    yield from [node["l"]] if "l" in node and not node.get("v") else []
    for child in node.get("n", []):
        yield from labels(child)


def ours(frame):
    return [label for tree in frame["tree"] if tree.get("f") == "ibmmq" for label in labels(tree)]


def load(path):
    return ("load", {"file": str(path)})


def frame(number):
    return ("frame", {"frame": number, "proto": True})


@pytest.mark.parametrize("name", ["troubleshooting", "calls", "split", "compressed"])
def test_frames_in_any_order_are_those_of_the_second_pass(name):
    path = CAPTURES / f"{name}.pcap"
    numbers = [int(number) for number in column(path, "frame")]
    shuffled = random.Random(name).sample(numbers * 2, len(numbers) * 2)
    details = tshark(path, "-2", "-V").split("\nFrame ")
    for number, found in zip(shuffled, sharkd(load(path), *map(frame, shuffled))[1:]):
        lines = [line.strip() for line in details[number - 1].splitlines()]
        shown = ours(found)
        assert (
            shown
            and [
                label for label in shown if label.strip() not in lines and f"[{label}]" not in lines
            ]
            == []
        )


def test_a_reload_and_another_file_start_afresh():
    first, other = CAPTURES / "troubleshooting.pcap", CAPTURES / "split.pcap"
    frames = [frame(number) for number in range(17, 27)]
    found = sharkd(load(first), *frames, load(other), load(first), *frames)
    assert [*map(ours, found[1:11])] == [*map(ours, found[13:])] and ours(found[4])


def test_a_preference_takes_effect_in_an_open_session():
    secret = Header("MQCIH", BIG, {"Authenticator": "hunter2"})
    with as_file(puts([Message([secret, rfh2("<usr><n>7</n></usr>")], form=BIG)])) as path:
        found = sharkd(
            load(path),
            frame(1),
            ("setconf", {"name": "ibmmq.show_secrets", "value": "TRUE"}),
            frame(1),
            ("setconf", {"name": "uat:ibmmq_properties", "value": '"usr.n","integer"'}),
            frame(1),
        )
    assert "Authenticator: ********" in ours(found[1]) and "usr.n: 7" not in ours(found[3])
    assert {"Authenticator: hunter2", "usr.n: 7"} <= set(ours(found[5]))
