"""The overview as one HTML file that needs no network."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape

from .command import harmless
from .sections import Table, duration, moment, tables, verdict
from .tshark import Record

WIDTH, HEIGHT, LEFT, TOP = 900, 130, 70, 16
START = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>IBM MQ report</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<style>
body { font: 15px/1.4 sans-serif; color: #222; max-width: 66em; margin: 1.5em auto; padding: 0 1em }
h1, td, li { overflow-wrap: anywhere }
table { border-collapse: collapse } th { text-align: left } .number { text-align: right }
td, th { padding: .15em .7em; border-bottom: 1px solid #ddd }
li { margin-bottom: .5em } code { display: block; color: #555 }
svg { width: 100% } text { font-size: 12px; fill: #555 } line { stroke: #999 }
rect { fill: #3b6fb6 } circle { fill: #c62828 }
</style>
"""


def text(value: str) -> str:
    return escape(harmless(value))


def table(content: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        kinds = (' class="number"' * numeric for numeric in content.numeric)
        return "<tr>" + "".join(
            f"<{tag}{kind}>{text(cell)}</{tag}>" for cell, kind in zip(cells, kinds)
        )

    rows = [row("th", content.headings), *(row("td", cells) for cells in content.rows)]
    return "\n".join([f"<h2>{content.title}</h2><table>", *rows, "</table>"])


def chart(
    title: str, timeline: list[Record], values: list[float], say: Callable[[float], str]
) -> str:
    """Bars over time, with a dot above each interval that has a failure."""
    most, step, floor = max(values), (WIDTH - LEFT) / len(values), TOP + HEIGHT
    if most <= 0:
        return ""
    shapes = []
    for index, (interval, value) in enumerate(zip(timeline, values)):
        x, height = LEFT + index * step, HEIGHT * value / most
        shapes.append(
            f'<rect x="{x:.1f}" y="{floor - height:.1f}" width="{step - 1:.1f}" '
            f'height="{height:.1f}"><title>{say(value)}</title></rect>'
        )
        if interval["failures"]:
            shapes.append(
                f'<circle cx="{x + step / 2:.1f}" cy="6" r="5">'
                f"<title>{interval['failures']} failed</title></circle>"
            )
    length = duration(timeline[0]["length"] * len(timeline))
    return (
        f'<h2>{title}</h2><svg viewBox="0 0 {WIDTH} {floor + 20}" role="img" aria-label="{title}">'
        f'{"".join(shapes)}<line x1="{LEFT}" x2="{WIDTH}" y1="{floor}" y2="{floor}"/>'
        f'<text x="{LEFT - 6}" y="{TOP + 10}" text-anchor="end">{say(most)}</text>'
        f'<text x="{LEFT}" y="{floor + 15}">{moment(timeline[0]["time"])} UTC</text>'
        f'<text x="{WIDTH}" y="{floor + 15}" text-anchor="end">'
        f"+{length}. A red dot marks failures.</text></svg>"
    )


def charts(timeline: list[Record]) -> list[str]:
    # The messages of a file all have one time, and so no rate.
    if not timeline or timeline[0]["length"] < 1e-6:
        return []
    rates = [interval["messages"] / interval["length"] for interval in timeline]
    worst = [interval["worst"] or 0.0 for interval in timeline]
    return [
        chart("Message rate", timeline, rates, lambda rate: f"{rate:,.1f}/s"),
        chart("Worst response time", timeline, worst, duration),
    ]


def page(overviews: Sequence[Record]) -> str:
    parts = [START]
    for overview in overviews:
        parts.append(f"<h1>{text(overview['capture'])}</h1><h2>{verdict(overview)}</h2><ul>")
        parts += [
            f"<li>{text(one['text'])} (frame {one['frame']})<code>{text(one['filter'])}</code>"
            for one in overview["findings"]
        ]
        parts += ["</ul>", *charts(overview["timeline"]), *map(table, tables(overview))]
    return "\n".join(parts) + "\n"
