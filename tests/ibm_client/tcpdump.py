"""Captures real TCP on the loopback interface. It needs root."""

import gzip
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

MARK = b"the end of the recording"


@contextmanager
def captured(ports, target, interface="lo", narrowing="ip"):
    """A last datagram to a socket of our own shows that tcpdump has written all before it."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        path = Path(folder) / "capture"
        wanted = " or ".join(f"port {port}" for port in (*ports, own.getsockname()[1]))
        options = [
            "-i",
            interface,
            "-U",
            "--immediate-mode",
            "-B",
            "65536",
            "-Z",
            "root",
            "-w",
            path,
        ]
        tcpdump = subprocess.Popen(
            ["tcpdump", *options, f"({wanted}) and ({narrowing})"], stderr=subprocess.PIPE
        )
        try:
            assert any(b"listening" in line for line in tcpdump.stderr)
            yield
            time.sleep(0.5)
            while MARK not in path.read_bytes():
                own.sendto(MARK, own.getsockname())
                time.sleep(0.1)
        finally:
            tcpdump.terminate()
            said = tcpdump.communicate()[1]
        assert b"\n0 packets dropped by kernel" in said, said
        target.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
