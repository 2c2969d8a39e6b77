"""Writes messages as dmpmqmsg does."""

from __future__ import annotations

import time
from typing import IO

from .tshark import Record

BYTES_PER_LINE = 25

# Each key, and its field of the MQMD, in the order in which dmpmqmsg writes them.
KEYS = dict(
    pair.split("=")
    for pair in """VER=Version RPT=Report MST=MsgType EXP=Expiry FDB=Feedback ENC=Encoding
    CCS=CodedCharSetId FMT=Format PRI=Priority PER=Persistence MSI=MsgId COI=CorrelId
    BOC=BackoutCount RTQ=ReplyToQ RTM=ReplyToQMgr USR=UserIdentifier ACC=AccountingToken
    AIX=ApplIdentityData PAT=PutApplType PAN=PutApplName PTD=PutDate PTT=PutTime AOX=ApplOriginData
    GRP=GroupId MSQ=MsgSeqNumber OFF=Offset MSF=MsgFlags ORL=OriginalLength""".split()
)
TEXT_KEYS = ("FMT", "RTQ", "RTM", "USR", "PAN", "PTD", "PTT")


def banner() -> bytes:
    """The loader takes only a file that starts like this."""
    return f"* DMPMQMSG Version:9.0.0.0 Created:{time.ctime()}\n* Written by pcap2mq\n\n".encode()


def attribute_lines(md: Record) -> bytes:
    """The plugin gives text in hex. Raises ValueError for text that would break its line."""
    lines = []
    for key, field in KEYS.items():
        if field not in md:
            continue
        value = str(md[field]).upper().encode()
        if key in TEXT_KEYS:
            value = bytes.fromhex(md[field]).partition(b"\0")[0]
        if b"\n" in value or b"\r" in value or b"\x1a" in value:
            raise ValueError(f"its {field} has a line end, which the file cannot hold")
        lines.append(b"A %s %s\n" % (key.encode(), value))
    return b"".join(lines)


def write_message(file: IO[bytes], attributes: bytes, data: bytes) -> None:
    """A message without data still has one line for it."""
    digits = data.hex("\n", -BYTES_PER_LINE).upper().replace("\n", "\nX ")
    file.writelines([attributes, b"X ", digits.encode(), b"\n\n"])
