"""The overview as tables of words, which the terminal and the page both show."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .command import harmless
from .tshark import Record

ENDINGS = ("disconnected", "broken", "refused", "open", "unknown")
PRODUCTS = {"MQJB": "Java", "MQJM": "JMS", "MQCC": "C", "MQMM": "MQ", "MQNM": ".NET"}
Column = tuple[str, Callable[[Record], object]]


@dataclass
class Table:
    title: str
    headings: list[str]
    rows: list[list[str]]
    numeric: list[bool]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"


def moment(seconds: float | None, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(form, time.gmtime(seconds)) if seconds else "-"


def product(row: Record) -> str | None:
    name = (row["product"] or "")[:4]
    return f"{PRODUCTS.get(name, name)} {row['version']}" if row["version"] else row["product"]


def connections(row: Record) -> str:
    return ", ".join(f"{row[ending]} {ending}" for ending in ENDINGS if row[ending])


def reason(row: Record) -> str:
    name, code = row["reason_name"], str(row["reason"])
    return code if name == code else f"{name} ({code})"


def plain(heading: str, key: str = "") -> Column:
    return heading, lambda row: row[key or heading.lower().replace(" ", "_")]


def timed(heading: str, key: str) -> Column:
    return heading, lambda row: duration(row[key])


WHO = [plain("Queue"), plain("Application", "appl"), plain("Channel")]
HOW_OFTEN = [plain("Count"), plain("Frame")]
SECTIONS: dict[str, tuple[str, list[Column]]] = {
    "clients": (
        "Clients",
        [plain("Address"), plain("Application", "appl"), plain("User"), plain("Channel")]
        + [("Product", product), ("TLS", lambda row: "yes" if row["tls"] else "no")]
        + [("Connections", connections)],
    ),
    "queues": (
        "Queues",
        [*map(plain, ("Queue", "Put", "Got", "Refused", "Backed out", "Seen", "Bytes"))]
        + [timed("Put to get", "median_wait"), timed("Worst", "worst_wait")],
    ),
    "calls": (
        "Calls",
        [("Call", lambda row: row["mqi"] + " (waiting)" * row["waiting"])]
        + [plain("Count"), plain("Failed")]
        + [timed("Median", "median"), timed("99%", "p99"), timed("Worst", "worst")],
    ),
    "failures": ("Failures", [("Reason", reason), plain("Call", "mqi"), *WHO, *HOW_OFTEN]),
    "faults": ("Faults", [("Reason", reason), *WHO, *HOW_OFTEN]),
    "dead_letters": (
        "Dead letters",
        [("Reason", reason), plain("Destination"), *HOW_OFTEN]
        + [("First (UTC)", lambda row: moment(row["first"]))]
        + [("Last (UTC)", lambda row: moment(row["last"]))],
    ),
    "bridge_errors": ("Errors from CICS and IMS", [plain("Error"), plain("Queue"), *HOW_OFTEN]),
    "incomplete": ("Could not be read", [plain("Cause"), *HOW_OFTEN]),
}


def tables(overview: Record) -> Iterator[Table]:
    """Those that have rows, without the columns that are empty."""
    for key, (title, columns) in SECTIONS.items():
        cells = {heading: [*map(value_of, overview[key])] for heading, value_of in columns}
        cells = {heading: row for heading, row in cells.items() if {*row} - {None, "-"}}
        rows = [
            ["-" if value is None else harmless(str(value)) for value in values]
            for values in zip(*cells.values())
        ]
        numeric = [
            all(isinstance(value, int) or str(value).endswith((" ms", " s", "-")) for value in row)
            for row in cells.values()
        ]
        if rows:
            yield Table(title, [*cells], rows, numeric)


def verdict(overview: Record) -> str:
    count = len(overview["findings"])
    words = "No findings" if count == 0 else "1 finding" if count == 1 else f"{count} findings"
    return words + " in what could be read" * bool(overview["incomplete"])
