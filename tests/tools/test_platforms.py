"""What goes wrong on Windows unless care is taken. It must hold everywhere."""

import re

from generator import dumps
from generator.capture import Capture
from generator.channel import client
from generator.messages import Message
from helpers.programs import column, messages, mq2pcap, run, tshark

AWKWARD = b"\n\r\n\x1a\r"


def test_pipes_are_binary():
    capture = mq2pcap(AWKWARD, "--format", "")
    assert [body.replace(":", "") for body in column(capture, "body")] == [AWKWARD.hex()]


def test_file_names_outside_the_code_page(tmp_path):
    dump, capture, copy, book = (tmp_path / f"队列 ש {name}" for name in ("a", "b", "c", "d"))
    dump.write_text(dumps.qload([Message(body="42")]))
    book.write_text("01 N PIC 99.")
    run("mq2pcap", dump, "-o", capture)
    run("mqredact", capture, "-o", copy, "--keep", "ibmmq.body")
    escaped = "".join(chr(byte) if byte < 128 else f"\\x{byte:x}" for byte in bytes(book))
    (message,) = messages(copy, "-o", f'uat:ibmmq_copybooks:"","","{escaped}"')
    assert message["body"]["record"] == {"N": 42}
    assert run("mq2pcap", dump, "-o", dump, check=False).returncode == 2


def test_exported_names_are_allowed_on_windows(tmp_path):
    channel, queues = client(Capture()), ["CON", "A:B", "END.", "a\\b|c?", "NUL.TXT"]
    for queue in queues:
        channel.put1(Message(), queue)
    tshark(channel.tcp.capture, "-q", "--export-objects", f"ibmmq,{tmp_path}")
    names = [path.name for path in tmp_path.iterdir()]
    assert len(names) == len(queues) and all(
        re.fullmatch(r"\d+-[\w.]+\.txt", name) for name in names
    )
