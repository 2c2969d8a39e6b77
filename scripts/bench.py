"""The benchmark behind scripts/bench. Stock runs in a tshark that has not loaded the plugin."""

from __future__ import annotations

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from generator import channel as fap
from generator.capture import Capture, Tcp
from generator.channel import Channel
from generator.messages import jms, message_id
from generator.scenes import connected

CONNECTIONS = 50
MESSAGES_IN_A_UNIT = 10
COUNTED_RUNS, TIMED_RUNS = (1, 3) if "--quick" in sys.argv else (4, 15)
PROPERTIES = (
    "<orderId dt='i4'>4711</orderId><customer>ACME Ltd</customer>"
    "<region>EMEA</region><urgent dt='boolean'>0</urgent>"
)
# As a real JMS client and its queue manager fill them in.
PUT_OPTIONS = {"Version": 2, "Options": 0x22042}
GET_OPTIONS = {"Options": 0x2003, "WaitInterval": 5000}
RESOLVED = {"ResolvedQName": "ORDERS"}
STAMPS = {
    "UserIdentifier": "app",
    "PutApplType": 28,
    "PutApplName": "order-service",
    "PutDate": "20240115",
    "PutTime": "10295912",
}
FIELDS = ["-T", "fields", "-e", "{0}.md.priority", "-e", "{0}.md.msgid"]
FILTER = ["-Y", "{0}.md.priority == 9"]
WORKLOADS: dict[str, tuple[list[str], list[str]]] = {
    "-Y on one MQMD field": (FILTER, []),
    "packet list": ([], []),
    "-T fields, stock_fields:FALSE": (FIELDS, ["-o", "ibmmq.stock_fields:FALSE"]),
    "-T fields, default": (FIELDS, []),
}


@dataclass(order=True)
class Cost:
    """Of one tshark run."""

    seconds: float
    megabytes: float


def exchanges(channel: Channel) -> list[list[bytes]]:
    """The request and the reply of a put, and of a get, with the MsgId 0 in them."""
    message = jms("The quick brown fox. " * 14 + "Enough", "ORDERS", PROPERTIES, Version=1)
    stamped: dict[str, object] = {**message.descriptor, **STAMPS, "MsgId": message_id(0)}
    api, length, data = channel.api(2), channel.form.integer(len(message.data)), message.data
    put = channel.put_structures(message.descriptor, **PUT_OPTIONS)
    put_reply = channel.put_structures(stamped, **PUT_OPTIONS, **RESOLVED, ResolvedQMgrName="QM1")
    get = channel.get_structures({"Version": 1}, **GET_OPTIONS)
    get_reply = channel.get_structures(stamped, **GET_OPTIONS, **RESOLVED)
    return [
        [
            channel.segment(fap.PUT, api + put + length + data),
            channel.segment(fap.PUT + fap.REPLY, api + put_reply + length),
        ],
        [
            channel.segment(fap.GET, api + get + length),
            channel.segment(fap.GET + fap.REPLY, api + get_reply + length + data),
        ],
    ]


def write_mq(capture: Capture, count: int) -> None:
    """Half of the messages are put and half are got. Each has a MsgId of its own."""
    channels = [connected(capture, f"worker-{n}", "ORDERS") for n in range(CONNECTIONS)]
    calls = exchanges(channels[0])
    for number in range(count):
        for from_server, segment in enumerate(calls[number // CONNECTIONS % 2]):
            channels[number % CONNECTIONS].tcp.packet(
                bool(from_server), segment.replace(message_id(0), message_id(number))
            )
        if (number // CONNECTIONS + 1) % MESSAGES_IN_A_UNIT == 0:
            channels[number % CONNECTIONS].call(fap.CMIT)


def write_other(capture: Capture, count: int) -> None:
    """Random bytes on a port that nobody claims, so that every heuristic sees every packet."""
    rng = random.Random(1)
    connections = [Tcp(capture, 31000) for _ in range(CONNECTIONS)]
    for number in range(count * 2):
        connections[number % CONNECTIONS].packet(
            number // CONNECTIONS % 2 == 1, b"data" + rng.randbytes(800)
        )


def make(path: Path, write: Callable[[Capture, int], None], count: int) -> Path:
    with path.open("wb") as file:
        write(Capture(file), count)
    return path


def command(capture: Path, options: list[str], ours: bool) -> list[str]:
    hide = [] if ours else ["env", f"WIRESHARK_PLUGIN_DIR={capture.parent}"]
    return [
        *hide,
        "tshark",
        "-n",
        "-r",
        str(capture),
        *(option.format("ibmmq" if ours else "mq") for option in options),
    ]


def count_once(words: list[str]) -> float:
    done = subprocess.run(
        [
            "valgrind",
            "--tool=callgrind",
            "--trace-children=yes",
            "--callgrind-out-file=/dev/null",
            *words,
        ],
        check=True,
        text=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    return max(map(int, re.findall(r"Collected : (\d+)", done.stderr))) / 1e6


def instructions(words: list[str], runs: int = COUNTED_RUNS) -> float:
    """In millions, of the cheapest run: epan seeds its hash tables at random."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return min(pool.map(count_once, [words] * runs))


def cost_once(words: list[str]) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(words)}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def print_costs(name: str, commands: list[list[str]], runs: int) -> None:
    """Of the fastest runs. The two sides take turns, so that a busy spell hits both."""
    rounds = [[cost_once(words) for words in commands] for _ in range(runs)]
    stock, ours = (min(costs[side] for costs in rounds) for side in (0, 1))
    print_row(name, "seconds", stock.seconds, ours.seconds)
    print_row("", "peak MB", stock.megabytes, ours.megabytes)


def require_both(capture: Path, count: int) -> None:
    """Neither side may win by decoding nothing."""
    for ours in (False, True):
        listing = subprocess.check_output(command(capture, ["-Y", "{0}.md.priority == 4"], ours))
        if listing.count(b"\n") < count or (b"IBMMQ" in listing) != ours:
            sys.exit(f"{'the plugin' if ours else 'stock'} did not decode the messages")


def print_row(name: str, unit: str, stock: float, ours: float) -> None:
    print(f"{name:32}{unit:16}{stock:10.2f}{ours:10.2f}{ours / stock:8.3f}", flush=True)


def compare(name: str, capture: Path, empty: Path, options: list[str], extra: list[str]) -> None:
    sides = [(options, False), (options + extra, True)]
    counts = [
        instructions(command(capture, *side)) - instructions(command(empty, *side), 1)
        for side in sides
    ]
    print_row(name, "M instructions", *counts)
    print_costs("", [command(capture, *side) for side in sides], TIMED_RUNS)


def scale(folder: Path) -> None:
    for count in (100_000, 1_000_000):
        capture = make(folder / "large.pcap", write_mq, count)
        commands = [command(capture, FILTER, ours) for ours in (False, True)]
        print_costs(f"{count:,} messages, -Y", commands, 3)


def main(folder: Path) -> None:
    empty = make(folder / "empty.pcap", write_other, 0)
    traffic = make(folder / "mq.pcap", write_mq, 5000)
    require_both(traffic, 5000)
    print(f"{'5,000 messages':48}{'stock':>10}{'ibmmq':>10}{'ratio':>8}")
    for name, (options, extra) in WORKLOADS.items():
        compare(name, traffic, empty, options, extra)
    compare("traffic that is not MQ", make(folder / "other.pcap", write_other, 5000), empty, [], [])
    print_row(
        "start-up",
        "M instructions",
        *(instructions(command(empty, [], ours), 1) for ours in (False, True)),
    )
    if "--scale" in sys.argv:
        scale(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
