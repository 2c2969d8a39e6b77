"""Says what happened in captures of IBM MQ traffic, and what is wrong."""

from __future__ import annotations

import json
import os
import shutil
import textwrap
from collections.abc import Iterator

from . import command
from .command import ALL_WELL, COULD_NOT, SOMETHING_WRONG, CannotRun, complain, harmless
from .page import page
from .sections import Table, tables, verdict
from .tshark import NO_TRAFFIC, Record, Tshark

TROUBLE = ("findings", "failures", "faults", "dead_letters", "bridge_errors", "incomplete")
INDENT, GAP, NARROWEST = "  ", "  ", 8


def fitted(table: Table, room: int) -> list[int]:
    """The widths of the columns. Those of text give way, the widest first."""
    columns = [*zip(table.headings, *table.rows)]
    widths = [max(map(len, column)) for column in columns]
    least = [
        max(map(len, [*column[0].split(), *column[1:]])) if numeric else min(width, NARROWEST)
        for column, numeric, width in zip(columns, table.numeric, widths)
    ]
    for _ in range(sum(widths) + len(GAP) * (len(widths) - 1) - room):
        yielding = [index for index, width in enumerate(widths) if width > least[index]]
        if yielding:
            widths[max(yielding, key=widths.__getitem__)] -= 1
    return widths


def lines_of(table: Table, width: int) -> Iterator[str]:
    """What is too long for its column goes on in the next line."""
    widths = fitted(table, width - len(INDENT))
    for row in (table.headings, *table.rows):
        cells = [textwrap.wrap(cell, most) for cell, most in zip(row, widths)]
        for at in range(max(map(len, cells))):
            pieces = (
                "".join(cell[at : at + 1]).rjust(most * numeric).ljust(most)
                for cell, most, numeric in zip(cells, widths, table.numeric)
            )
            yield (INDENT + GAP.join(pieces)).rstrip()


def print_overview(overview: Record) -> None:
    width = shutil.get_terminal_size((100, 0)).columns
    print(harmless(f"{overview['capture']}: {verdict(overview)}"))
    for finding in overview["findings"]:
        words = harmless(f"{finding['text']} (frame {finding['frame']})")
        print(textwrap.fill(words, width, initial_indent="* ", subsequent_indent=INDENT))
        print(harmless(f"{INDENT * 2}{finding['filter']}"))
    for table in tables(overview):
        print(f"\n{table.title}", *lines_of(table, width), sep="\n")


def overview_of(tshark: Tshark, name: str) -> Record:
    try:
        found = [*tshark.records_of_any(name, "ibmmq,overview")]
    except CannotRun as error:
        return {"capture": name, "error": str(error)}
    if not found or not found[0]["segments"]:
        return {"capture": name, "error": NO_TRAFFIC}
    return {"capture": name, **found[0]}


def main() -> int:
    """Returns the exit code."""
    parser = command.new_parser(
        "mqreport",
        "Says what happened in captures of IBM MQ traffic, or in message files.",
        "Exits with 0 if all is well, 1 if it reports something wrong, and 2 if it could not read.",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each capture")
    parser.add_argument("--html", metavar="FILE", help="also write a page with charts")
    options = command.parse(parser)
    inputs = map(os.path.realpath, options.captures)
    if options.html and os.path.realpath(options.html) in inputs:
        raise CannotRun(f"{options.html} is one of the captures")
    tshark = Tshark(options)
    results = tshark.each(lambda name: overview_of(tshark, name), options.captures)
    overviews = [result for result in results if "error" not in result]
    if options.html and overviews:
        with open(options.html, "w", encoding="utf-8") as file:
            file.write(page(overviews))
    for overview in overviews:
        if options.json:
            print(json.dumps(overview))
        else:
            print(end="" if overview is overviews[0] else "\n")
            print_overview(overview)
    for result in results:
        if "error" in result:
            complain(f"{result['capture']}: {result['error']}")
    if len(overviews) < len(results):
        return COULD_NOT
    return SOMETHING_WRONG if any(one[key] for one in overviews for key in TROUBLE) else ALL_WELL
