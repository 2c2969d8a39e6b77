"""Usage: unshare --net python3 -m ibm_client.delays CLASSPATH FOLDER

Captures IBM's client on real sockets with known delays: 50 ms in the client before each of its 40
puts, 30 ms in the stand-in for each commit, and 10 ms on the path for each packet. The path is a
TUN device that gives each packet back late, so this needs a network namespace of its own."""

import fcntl
import os
import queue
import struct
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from .record import output_of
from .stand_in import StandIn
from .tcpdump import captured

PATH_DELAY = 0.010
TUNSETIFF, IFF_TUN_WITHOUT_INFO = 0x400454CA, 0x1001
ROUTING = """link set path up
rule add pref 5 iif path lookup local
rule add pref 10 ipproto tcp lookup 100
rule add pref 20 lookup local
rule del pref 0
route add default dev path src 127.0.0.1 table 100"""


def slow_path():
    device, waiting = os.open("/dev/net/tun", os.O_RDWR), queue.Queue()
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", b"path", IFF_TUN_WITHOUT_INFO))
    for setting, value in (("route_localnet", "1"), ("accept_local", "1"), ("rp_filter", "0")):
        Path(f"/proc/sys/net/ipv4/conf/all/{setting}").write_text(value)
    subprocess.run(["ip", "-batch", "-"], input=ROUTING, text=True, check=True)

    def take():
        while packet := os.read(device, 65536):
            waiting.put((time.monotonic() + PATH_DELAY, packet))

    def give_back():
        for due, packet in iter(waiting.get, None):
            time.sleep(max(0, due - time.monotonic()))
            os.write(device, packet)

    for job in (take, give_back):
        threading.Thread(target=job, daemon=True).start()


def record(classpath, folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = StandIn(None)
    slow_path()
    # Packets are captured as they enter the device, so the capture point is in the middle.
    with captured([server.port], folder / "delays.cap.gz", "any", "udp or outbound"):
        with tempfile.TemporaryDirectory() as scratch:
            options = ["-Duser.name=tester", "-cp", classpath]
            output_of("java", *options, "Failures", f"DELAYS:{server.port}", folder=scratch)
    assert not server.errors, server.errors


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]).resolve())
