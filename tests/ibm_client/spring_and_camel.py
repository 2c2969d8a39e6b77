"""Usage: python3 -m ibm_client.spring_and_camel CLASSPATH FOLDER

Runs Spring and Camel against the stand-in. FOLDER/frameworks gets a capture for each set-up."""

import gzip
import sys
import tempfile
from pathlib import Path

from .record import output_of
from .stand_in import StandIn

SET_UPS = """TEMPLATE.PLAIN TEMPLATE.SINGLE TEMPLATE.CACHED LISTENER.PLAIN LISTENER.BUSY LISTENER
    LISTENER.SOLO CAMEL""".split()


def record(classpath, folder):
    server = StandIn(None)
    with tempfile.TemporaryDirectory() as scratch:
        options = ["-XX:TieredStopAtLevel=1", "-Duser.name=tester", "-cp", classpath]
        output_of("java", *options, "Frameworks", str(server.port), *SET_UPS, folder=scratch)
    assert not server.errors, "\n".join(server.errors)
    folder.mkdir(exist_ok=True)
    for name in SET_UPS:
        packed = gzip.compress(bytes(server.capture(name)), mtime=0)
        (folder / f"{name}.pcap.gz").write_bytes(packed)


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]).resolve() / "frameworks")
