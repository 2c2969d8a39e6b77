"""Usage: python3 -m ibm_client.failures CLASSPATH FOLDER

Has IBM's client meet each failure that can be staged on 127.0.0.1, each on a port of its own. The
folder gets tcpdump's capture, and the reason code that the application got on each port."""

import json
import re
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from .record import STORE_PASSWORD, notes_in, output_of
from .stand_in import StandIn
from .tcpdump import captured

CONSTANTS = Path(__file__).parents[2] / "fields" / "constants" / "channel.def"
STATUS_CODES = re.findall(r"LABELLED\(MQSTATUS_\w+, (\d+)", CONSTANTS.read_text())
PLAIN = (
    "HEALTHY CLOSED BANNER DENY OTHER RSTID FINID RSTCONN RSTOPEN RSTPUT FINPUT RSTCMIT HB.STALL"
)
UNDER_TLS = "HEALTHY CERT.ASK ASK CIPHER UNTRUSTED EXPIRED PLAIN ST1 RSTPUT"
STAGES = [*PLAIN.split(), *(f"ST{code}" for code in STATUS_CODES)]
STAGES += [f"{version}.{stage}" for version in ("TLS12", "TLS13") for stage in UNDER_TLS.split()]
STAGES += ["MOVING", "KILLED"]


def make_certificates(folder):
    """The client trusts the authority, and not the stranger."""

    def openssl(words):
        subprocess.run(["openssl", *words.split()], cwd=folder, check=True, capture_output=True)

    names = "-addext subjectAltName=IP:127.0.0.1,DNS:localhost"
    for name in ("authority", "stranger"):
        files = f"-keyout {name}.key -out {name}.pem"
        openssl(f"req -x509 -newkey rsa:2048 -nodes -subj /CN={name} {files} {names}")
    for name, days in (("QM1", 30), ("expired", -1), ("client", 30)):
        openssl(
            f"req -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key -out request {names}"
        )
        signer = "-CA authority.pem -CAkey authority.key -copy_extensions copy"
        openssl(f"x509 -req -in request -days {days} {signer} -out {name}.pem")
    files = "-in client.pem -inkey client.key -out client.p12"
    openssl(f"pkcs12 -export {files} -passout pass:{STORE_PASSWORD}")
    trust = (
        f"-importcert -noprompt -file authority.pem -keystore trust.p12 -storepass {STORE_PASSWORD}"
    )
    output_of("keytool", *trust.split(), folder=folder)


def tls_for(settings, folder):
    if not settings[0].startswith("TLS") or "PLAIN" in settings:
        return None
    name = "stranger" if "UNTRUSTED" in settings else "expired" if "EXPIRED" in settings else "QM1"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{folder}/{name}.pem", f"{folder}/{name}.key")
    context.load_verify_locations(f"{folder}/authority.pem")
    context.verify_mode = ssl.CERT_REQUIRED if "ASK" in settings else ssl.CERT_NONE
    if "CIPHER" in settings:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers("ECDHE-RSA-AES256-GCM-SHA384")
    return context


def other_program(greeting):
    """A listener that reads the first bytes, says its own, and closes. With None it is closed."""
    listener = socket.socket()
    listener.bind(("127.0.0.1", 0))

    def answer():
        while True:
            with listener.accept()[0] as connection:
                connection.recv(65000)
                connection.sendall(greeting)

    if greeting is not None:
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
    return listener


def record(classpath, folder):
    server = StandIn(None)
    others = {
        "CLOSED": other_program(None),
        "BANNER": other_program(b"SSH-2.0-OpenSSH_9.2 of some host\r\n"),
    }
    others |= {f"{version}.PLAIN": other_program(b"") for version in ("TLS12", "TLS13")}
    with tempfile.TemporaryDirectory() as scratch:
        make_certificates(scratch)
        ports = {
            name: others[name].getsockname()[1]
            if name in others
            else server.listen(tls_for(name.split("."), scratch))
            for name in STAGES
        }
        words = [
            f"{name}:{port}" + f":{server.port}" * (name == "MOVING")
            for name, port in ports.items()
        ]
        with captured([*ports.values(), server.port], folder / "failures.cap.gz"):
            options = [
                "-Duser.name=tester",
                "-Dcom.ibm.mq.cfg.useIBMCipherMappings=false",
                "-cp",
                classpath,
            ]
            notes = notes_in(output_of("java", *options, "Failures", *words, folder=scratch))
    assert not server.errors and len(notes) == len(STAGES), server.errors
    stages = {name: {"port": ports[name], "reason": int(reason)} for name, reason in notes}
    (folder / "failures.json").write_text(json.dumps(stages) + "\n")


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]).resolve())
