"""COBOL records, and what the bridges of CICS and IMS answer."""

from __future__ import annotations

from .capture import Capture
from .channel import client
from .messages import Header, Message, ims_segments
from .structures import EBCDIC

COPYBOOK = """\
      * An account, as a program on the host sends it.
       01  ACCOUNT.
           05  ACCT-NUMBER         PIC 9(10).
           05  ACCT-NAME           PIC X(20).
           05  ACCT-BALANCE        PIC S9(9)V99 COMP-3.
           05  ACCT-STATUS         PIC X.
               88  ACCT-OPEN       VALUE 'A' 'N'.
               88  ACCT-SHUT       VALUE 'C'.
           05  ACCT-VISITS         PIC S9(4) COMP.
"""
SWIFT = (
    "{1:F01AAAABEBBAXXX0000000000}{2:I103BBBBDEFFXXXXN}{3:{108:R7}}{4:\r\n:20:R7\r\n"
    ":32A:240115EUR12,50\r\n:59:/DE00123\r\nA PAYEE\r\n-}{5:{CHK:0123456789AB}}"
)
EDIFACT = "UNB+UNOA:1+A+B+240115:1030+1'UNH+1+INVOIC:D:96A:UN'FTX+AAI+++IT?'S DUE'UNT+3+1'UNZ+1+1'"
FIX = "8=FIX.4.4|9=20|35=0|49=A|56=B|34=7|10=131|".replace("|", "\x01")


def account(balance: int = -12345678) -> bytes:
    """The balance is in cents."""
    packed = bytes.fromhex(f"{abs(balance):011}{'d' if balance < 0 else 'c'}")
    return EBCDIC.text(f"{12345:010}{'SMITH':20}") + packed + EBCDIC.text("A") + b"\0\x2a"


def link(program: str) -> Message:
    header = Header("MQCIH", EBCDIC, {"LinkType": 1})
    return Message([header], EBCDIC.text(program, 8) + account(), "", EBCDIC)


def cics_error(code: int, **values: object) -> Message:
    header = Header("MQCIH", EBCDIC, {"LinkType": 1, "ReturnCode": code, **values})
    return Message([header], "CSQC751E The link failed", "MQSTR", EBCDIC, {"MsgType": 2})


def ims_reply(text: str) -> Message:
    body = ims_segments(EBCDIC, text)
    return Message([Header("MQIIH", EBCDIC)], body, "MQIMSVS", EBCDIC, {"MsgType": 2})


def traffic() -> Capture:
    channel = client(Capture())
    for queue, message in (
        ("CICS.IN", link("ACCTPGM")),
        ("CICS.OUT", cics_error(5, AbendCode="ASRA")),
        ("IMS.OUT", ims_reply("DFS064 12:00:00 NO SUCH TRANSACTION CODE")),
        ("SWIFT", Message(body=SWIFT)),
        ("EDI", Message(body=EDIFACT)),
        ("FIX", Message(body=FIX)),
    ):
        channel.put1(message, queue)
    return channel.tcp.capture
