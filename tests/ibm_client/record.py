"""Usage: python3 -m ibm_client.record CLASSPATH FOLDER [--small]

Runs IBM's client against the stand-in. The folder gets a capture for each channel, and a journal
of what the applications did and got."""

import gzip
import json
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

from .stand_in import StandIn

SMALL = """all:EBC jms:JMS.ZH calls:RLE.SYS jms-xa:XA jms-reconnect:DROP hello:TOKEN hello:TLS.b_A
    hello:XOR.SOLO""".split()
MORE = """all:NEWEST all:SOLO all:SYNC.BIG calls:FAP8 calls:FAP10 calls:FAP13
    calls:ZF.SOLO calls:ZH.SYS.SYNC calls:TLS hello:LF hello:CSP hello:UID hello:SEC hello:REFUSE
    hello:DENY.CSP idle:HB jms:JMS jms:JMS.SOLO jms:JMS.EBC jms:JMS.FAP13 jms-xa:XA.EBC""".split()
TRACE = "-Dcom.ibm.msg.client.commonservices.trace"
TRACING = [
    f"{TRACE}.status=ON",
    f"{TRACE}.outputName=client.trc",
    f"{TRACE}.limit=2000000",
    f"{TRACE}.count=99",
]
STORE_PASSWORD = "changeit"


def output_of(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def notes_in(output):
    lines = (line.split(" ")[1:] for line in output.splitlines() if line.startswith("# "))
    return [[bytes.fromhex(word).decode() for word in words] for words in lines]


def make_tls(scratch, keys):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=QM1 -keyout key.pem -out cert.pem"
    request += " -addext subjectAltName=IP:127.0.0.1,DNS:localhost"
    subprocess.run(["openssl", *request.split()], cwd=scratch, check=True, capture_output=True)
    trust = f"-importcert -noprompt -file cert.pem -keystore trust.p12 -storepass {STORE_PASSWORD}"
    output_of("keytool", *trust.split(), folder=scratch)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{scratch}/cert.pem", f"{scratch}/key.pem")
    context.keylog_filename = keys
    return context


def by_channel(notes):
    channels = {}
    for note in notes:
        if note[0] == "channel":
            current = channels[note[1]] = []
        else:
            current.append(note)
    return channels


def character_sets(output, small):
    sets = {}
    for ccsid, name, *written in map(str.split, output.splitlines()):
        if written and not (small and len(written[2]) > 512):
            sets[name] = {
                "ccsids": [],
                "text": bytes.fromhex(written[0]).decode(),
                "data": written[2],
            }
        sets.get(name, {"ccsids": []})["ccsids"].append(int(ccsid))
    return sets


def keep_traces(scratch, folder):
    """They tell much about the machine, so the stored recording has none."""
    for old in folder.glob("client*.trc*"):
        old.unlink()
    for trace in scratch.glob("client*.trc*"):
        if trace.suffix != ".lck":
            (folder / f"{trace.name}.gz").write_bytes(gzip.compress(trace.read_bytes(), 1))


def record(classpath, folder, small):
    with tempfile.TemporaryDirectory() as scratch:

        def java(*arguments):
            options = ["-XX:TieredStopAtLevel=1", "-Duser.name=tester", "-cp", classpath]
            return output_of("java", *options, *map(str, arguments), folder=scratch)

        server = StandIn(make_tls(scratch, folder / "tls.keys"))
        channels = java(
            "-Djavax.net.ssl.trustStore=trust.p12",
            f"-Djavax.net.ssl.trustStorePassword={STORE_PASSWORD}",
            "-Dcom.ibm.mq.cfg.useIBMCipherMappings=false",
            *("Driver", server.port, server.tls_port, *SMALL, *([] if small else MORE)),
        )
        if not small:
            channels += java(*TRACING, "Driver", server.port, server.tls_port, "calls:TRACED")
            keep_traces(Path(scratch), folder)
        journal = {
            "channels": by_channel(notes_in(channels)),
            "messages": [note[1:] for note in notes_in(java("Headers"))],
            "character_sets": character_sets(java("CharacterSets"), small),
        }
    assert not server.errors, "\n".join(server.errors)
    for name in journal["channels"]:
        (folder / f"{name}.pcap.gz").write_bytes(
            gzip.compress(bytes(server.capture(name)), mtime=0)
        )
    (folder / "journal.json.gz").write_bytes(gzip.compress(json.dumps(journal).encode(), mtime=0))


if __name__ == "__main__":
    target = Path(sys.argv[2]).resolve()
    target.mkdir(parents=True, exist_ok=True)
    (target / "tls.keys").unlink(missing_ok=True)
    record(sys.argv[1], target, "--small" in sys.argv[3:])
