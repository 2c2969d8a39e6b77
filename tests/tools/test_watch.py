"""mqreport --watch. Each test waits for a line while the input is still open."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest

from generator import channel as fap
from generator.capture import SYN, Capture, Tcp
from generator.incidents import Path, put_next, started
from helpers.programs import SANITIZER, not_under_wine, picked, run
from helpers.traffic import polling

pytestmark = not_under_wine("Wine passes on neither signals nor partly filled pipes")


@contextmanager
def watching(*words):
    environment = os.environ | ({"LD_PRELOAD": SANITIZER} if SANITIZER else {})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = ["timeout", "--foreground", "120", "mqreport", "--watch", "--json", *words]
    with subprocess.Popen(command, env=environment, bufsize=0, **pipes) as process:
        yield process
        process.terminate()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, None])
def test_each_problem_is_printed_once_as_it_arises(ending):
    capture, sent = Capture(), 0
    channel = started(Path(capture), "shop", "Q")

    def unanswered_syns():
        tcp = Path(capture, 11)
        for seconds in (1, 2, 0):
            tcp.next[0] = 5
            tcp.packet(False, b"", SYN)
            capture.wait(seconds)

    with watching("-") as process:
        for kind, act in (
            ("failure", lambda: [put_next(channel, reason=2053) for _ in range(3)]),
            ("polling", lambda: polling(capture, True)),
            ("connection_failed", lambda: channel.tcp.reset(True)),
            ("connection_failed", unanswered_syns),
        ):
            act()
            sent += process.stdin.write(bytes(capture)[sent:])
            assert json.loads(process.stdout.readline())["kind"] == kind
        process.stdin.write(b"half a packet")
        process.send_signal(ending) if ending else process.stdin.close()
        (last,) = process.stdout.readlines()
        assert len(json.loads(last)["problems"]) == 4 and process.wait() == 1


def test_names_and_problems_outlast_the_horizon():
    channel = started(Tcp(Capture()), "shop", "Q")
    put_next(channel, reason=2053)
    for _ in range(100_100):
        channel.call(fap.CMIT)
    put_next(channel, reason=2051)
    done = run("mqreport", "--watch", "--json", "-", input=bytes(channel.tcp.capture), check=False)
    *news, report = map(json.loads, done.stdout.splitlines())
    assert picked(news, "kind", "appl", "queue") == [("failure", "shop", "Q")] * 2
    assert (
        len(report["problems"]) == 2 and report["segments"] < 1000 and "since" in report["notes"][0]
    )


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("dumpcap"), reason="It may not capture")
def test_the_loopback_interface():
    refusing = socket.socket()
    refusing.bind(("127.0.0.1", 0))
    port = refusing.getsockname()[1]
    with refusing, watching("-i", "lo", "-o", f"ibmmq.tcp.port:{port}") as process:
        assert any(line.startswith(b"File") for line in process.stderr)
        with socket.socket() as caller:
            assert caller.connect_ex(("127.0.0.1", port)) != 0
        assert any(f":{port}. The SYN got a reset".encode() in line for line in process.stdout)
        process.terminate()
        report = json.loads(process.stdout.readlines()[-1])
        assert (f"127.0.0.1:{port}", "port closed") in picked(
            report["connections"], "server", "outcome"
        )
