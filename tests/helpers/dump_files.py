"""Runs pcap2mq, and reads what it writes."""

from helpers.programs import run

HEX_KEYS = ("MSI", "COI", "ACC", "AIX", "AOX", "GRP")
TEXT_KEYS = ("FMT", "RTQ", "RTM", "USR", "PAN", "PTD", "PTT")


def load(dump):
    """As dmpmqmsg is described to read it."""
    assert dump.startswith(b"* DMPMQMSG Version:")
    found = []
    for line in dump.split(b"\n"):
        if line[:2] == b"A ":
            if not found or "data" in found[-1]:
                found.append({})
            key, value = line[2:5].decode(), line[6:].decode("latin-1")
            convert = bytes.fromhex if key in HEX_KEYS else str.rstrip if key in TEXT_KEYS else int
            found[-1][key] = convert(value)
        elif line[:2] == b"X ":
            found[-1]["data"] = found[-1].get("data", b"") + bytes.fromhex(line[2:].decode())
        else:
            assert line[:1] in (b"", b"*")
    assert all("data" in message for message in found)
    return found


def pcap2mq(capture, *options, status=0, **settings):
    done = run("pcap2mq", "-", *options, input=bytes(capture), check=False, **settings)
    assert done.returncode == status, done.stderr
    return done


def loaded(capture, *options, **settings):
    return load(pcap2mq(capture, *options, **settings).stdout)
