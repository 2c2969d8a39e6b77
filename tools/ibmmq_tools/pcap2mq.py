"""Writes the messages of a capture as a file that dmpmqmsg loads."""

from __future__ import annotations

import argparse
import base64
import re
from collections import Counter
from collections.abc import Iterable
from typing import Optional

from . import command
from .command import ALL_WELL, SOMETHING_WRONG, CannotRun, complain, harmless
from .dump_files import Destination, DumpFiles
from .dump_format import attribute_lines, write_message
from .hops import Sightings, identity_of
from .tshark import NO_TRAFFIC, Record, Tshark, as_capture, progress, rereadable

PREFERENCE = r"(uat|[a-z][\w-]*(\.[\w-]+)+):"
Flaw = tuple[Optional[bytes], str]


def parse_options() -> argparse.Namespace:
    """-o names the output, unless its value has the form of a preference."""
    parser = command.new_parser(
        "pcap2mq",
        "Writes the messages of a capture, or of a message file, as a file that dmpmqmsg loads.",
        "Exits with 0 if all is well, 1 if a message is not whole, and 2 if it wrote nothing.",
        many=False,
    )
    add = parser.add_argument
    add("-Y", dest="filter", type=command.display_filter, help="write the messages that match")
    add("--strip-dlh", action="store_true", help="make dead letters the messages that they were")
    add("--by-destination", action="store_true", help="write a file for each queue, in folder OUT")
    add("--include-refused", action="store_true", help="also write puts that were refused")
    add("--include-backed-out", action="store_true", help="also write puts that were backed out")
    options = command.parse(parser, "set a preference of tshark; any other value is OUT")
    paths = [value for value in options.preferences if not re.match(PREFERENCE, value)]
    options.preferences = [value for value in options.preferences if value not in paths]
    options.output = paths[-1] if paths else "." if options.by_destination else "-"
    if options.by_destination and options.output == "-":
        parser.error("--by-destination needs a folder")
    return options


def destinations_of(message: Record) -> list[Destination]:
    if "dlh" in message:
        return [(message["dlh"]["qmgr"], message["dlh"]["queue"])]
    qmgr = message.get("remote_qmgr", message["qmgr"]) or ""
    return [(qmgr, queue or "") for queue in message.get("destinations") or [message["queue"]]]


class Writer:
    def __init__(self, options: argparse.Namespace, files: DumpFiles) -> None:
        self.options, self.files = options, files
        self.sightings = Sightings()
        self.flaws: list[Flaw] = []
        self.notes: Counter[str] = Counter()
        self.written = 0
        self.keys: list[Record] = []

    def refuse(self, message: Record, why: str) -> None:
        queue = f" ({message['queue']})" if message["queue"] else ""
        self.flaws.append((identity_of(message), f"frame {message['frame']}{queue}: {why}"))

    def is_wanted(self, message: Record) -> bool:
        if message["refused"] and not self.options.include_refused:
            self.notes["refused puts left out (--include-refused)"] += 1
        elif (
            message["backed_out"] and not message["refused"] and not self.options.include_backed_out
        ):
            self.notes["backed-out puts left out (--include-backed-out)"] += 1
        else:
            return True
        return False

    def write(self, message: Record) -> None:
        md, data = message["md"], base64.b64decode(message["data"])
        if "dlh" in message and self.options.strip_dlh:
            md = {
                **md,
                **{key: message["dlh"][key] for key in ("Format", "Encoding", "CodedCharSetId")},
            }
            data = data[message["dlh"]["length"] :]
        try:
            attributes = attribute_lines(md, self.keys)
        except ValueError as error:
            self.refuse(message, str(error))
            return
        if not self.sightings.is_new(message, data):
            return
        destinations = destinations_of(message)
        for destination in destinations if self.options.by_destination else destinations[:1]:
            write_message(self.files.file_for(destination), attributes, data)
        self.written += 1
        self.notes["without the MsgId that the queue manager gave them"] += not message["has_ids"]
        if self.options.by_destination and not self.options.strip_dlh:
            self.notes["dead letters that still have their header (--strip-dlh)"] += (
                "dlh" in message
            )

    def take(self, records: Iterable[Record]) -> Record:
        """Returns the totals, which come last."""
        totals = {"segments": 0}
        for record in records:
            if "segments" in record:
                totals = record
            elif "keys" in record:
                self.keys = record["keys"]
            elif not self.is_wanted(record):
                continue
            elif record["flaw"]:
                self.refuse(record, record["flaw"])
            else:
                self.write(record)
        return totals

    def report(self, totals: Record) -> bool:
        """Returns whether all that was picked is written. One whole sighting will do."""
        missing = [words for identity, words in self.flaws if identity not in self.sightings]
        for words in missing:
            complain(f"not written: {words}")
        if totals["unread"]:
            complain("some MQ traffic could not be read (ibmmq.unread), and may hold more messages")
        notes = "".join(f"; {count} {what}" for what, count in self.notes.items() if count)
        complain(f"{self.written} message{'s' * (self.written != 1)} written{notes}")
        return not missing and not totals["unread_and_picked"]


def convert(options: argparse.Namespace, files: DumpFiles) -> bool:
    (name,) = options.captures
    writer = Writer(options, files)
    try:
        with progress([name]), rereadable(name) as given, as_capture(given) as capture:
            report = f"ibmmq,dump,{options.filter or ''}"
            totals = writer.take(Tshark(options).records(capture, report))
        if not totals["segments"]:
            raise CannotRun(NO_TRAFFIC)
    except CannotRun as error:
        raise CannotRun(f"{name}: {error}") from error
    return writer.report(totals) and capture.is_whole


def main() -> int:
    """Returns the exit code."""
    options = parse_options()
    files = DumpFiles(options.output, options.by_destination, options.captures[0])
    try:
        is_whole = convert(options, files)
        files.commit(is_whole)
    finally:
        files.discard()
    for line in files.commands() if options.by_destination else []:
        print(harmless(line))
    return ALL_WELL if is_whole else SOMETHING_WRONG
