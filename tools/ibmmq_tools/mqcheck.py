"""A CI gate for IBM MQ traffic: checks captures against display filters."""

from __future__ import annotations

import argparse
import time
import xml.etree.ElementTree as ElementTree
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import command
from .command import ALL_WELL, COULD_NOT, SOMETHING_WRONG, CannotRun, complain, harmless
from .tshark import NO_TRAFFIC, Capture, Record, Tshark, rereadable

FAULTS = "ibmmq.fault.reason"
MQ_TRAFFIC = "ibmmq.tsh || ibmmq.file"
UNREAD = "ibmmq.unread"
UNREAD_SHOWN = 5


@dataclass(frozen=True)
class Rule:
    """A filter that no frame may match, or that one must."""

    filter: str
    required: bool

    def __str__(self) -> str:
        return f"{'require' if self.required else 'forbid'} {self.filter}"


@dataclass
class Result:
    """What became of one rule on one capture."""

    capture: str
    rule: Rule
    matches: int = 0
    evidence: list[str] = field(default_factory=list)
    error: str = ""
    warning: str = ""
    unread: list[str] = field(default_factory=list)  # what a forbidding rule could not look at
    seconds: float = 0.0

    @property
    def broken(self) -> bool:
        """Whether the rule was checked and does not hold."""
        return not self.error and (self.matches > 0) != self.rule.required

    @property
    def verdict(self) -> str:
        """One line on how many frames match."""
        if self.matches == 0:
            return "no frame matches" + (", but some traffic could not be read" * bool(self.unread))
        return "1 frame matches" if self.matches == 1 else f"{self.matches} frames match"


def evidence_of(found: Record, most: int | None = None) -> list[str]:
    """The frames that match, and how many more there are."""
    lines = [
        harmless(f"frame {frame['frame']}: {frame['info']}")
        + harmless(f" ({frame['experts']})" if frame["experts"] else "")
        for frame in found["frames"][:most]
    ]
    hidden = found["matches"] - len(lines)
    return lines + ([f"and {hidden} more"] if hidden else [])


def judge(tshark: Tshark, capture: Capture, name: str, rules: Sequence[Rule]) -> list[Result]:
    """All rules in one run of tshark."""
    started = time.monotonic()
    filters = [MQ_TRAFFIC, UNREAD, *(rule.filter for rule in rules)]
    reports = tshark.records(capture, *(f"ibmmq,match,{text}" for text in filters))
    by_filter = {report["filter"]: report for report in reports}
    if not all(text in by_filter for text in filters):
        raise CannotRun("tshark did not report on every rule")
    traffic, unread, *found = (by_filter[text] for text in filters)
    if traffic["matches"] == 0:
        raise CannotRun("; ".join([NO_TRAFFIC, *evidence_of(unread, 1)]))
    return [
        Result(
            name,
            rule,
            report["matches"],
            evidence_of(report),
            warning=report["warning"] or "",
            unread=[] if rule.required or report["matches"] else evidence_of(unread, UNREAD_SHOWN),
            seconds=(time.monotonic() - started) / len(rules),
        )
        for rule, report in zip(rules, found)
    ]


def judge_or_explain(
    tshark: Tshark, capture: Capture, name: str, rules: Sequence[Rule]
) -> list[Result]:
    """A wrong filter stops the whole run, so the rules are then judged one by one."""
    try:
        return judge(tshark, capture, name, rules)
    except CannotRun as error:
        if len(rules) == 1 or "-z ibmmq,match" not in str(error):
            return [Result(name, rule, error=str(error)) for rule in rules]
    return [result for rule in rules for result in judge_or_explain(tshark, capture, name, [rule])]


def check_capture(tshark: Tshark, name: str, rules: Sequence[Rule]) -> list[Result]:
    """One result for each rule."""
    try:
        with rereadable(name) as capture:
            return judge_or_explain(tshark, capture, name, rules)
    except CannotRun as error:
        return [Result(name, rule, error=str(error)) for rule in rules]


def print_results(results: Sequence[Result], strict: bool) -> None:
    """Verdicts go to standard output, and each distinct error once to standard error."""
    for result in results:
        if not result.error:
            status = "FAIL" if result.broken else "??  " if result.unread and strict else "ok  "
            print(harmless(f"{status} {result.capture}: {result.rule}: {result.verdict}"))
            for line in result.evidence if result.broken else []:
                print(f"     {line}")
    for error in dict.fromkeys(f"{r.capture}: {r.error}" for r in results if r.error):
        complain(error)
    for line in next((result.unread for result in results if result.unread), []):
        complain(f"{'' if strict else 'warning: '}{results[0].capture}: could not read: {line}")


def cause_of(result: Result, strict: bool) -> list[str]:
    """Why a rule could not be checked, if it could not."""
    if result.error:
        return [harmless(result.error)]
    return [result.verdict, *result.unread] if result.unread and strict else []


def junit_counts(results: Sequence[Result], strict: bool) -> dict[str, str]:
    """The attributes that sum up a suite."""
    return {
        "tests": str(len(results)),
        "failures": str(sum(result.broken for result in results)),
        "errors": str(sum(bool(cause_of(result, strict)) for result in results)),
    }


def add_case(suite: ElementTree.Element, result: Result, strict: bool) -> None:
    """GitLab shows only an element's text, so that has the cause too."""
    case = ElementTree.SubElement(
        suite,
        "testcase",
        classname=harmless(result.capture),
        name=harmless(str(result.rule)),
        time=f"{result.seconds:.3f}",
    )
    cause = cause_of(result, strict)
    if cause or result.broken:
        lines = cause or [result.verdict, *result.evidence]
        element = ElementTree.SubElement(case, "error" if cause else "failure", message=lines[0])
        element.text = "\n".join(lines)
    elif result.unread or result.warning:
        notes = [result.warning] if result.warning else []
        ElementTree.SubElement(case, "system-out").text = "\n".join(notes + result.unread)


def write_junit(path: str, suites: Sequence[Sequence[Result]], strict: bool) -> None:
    """A suite for each capture, and a case for each rule."""
    everything = [result for suite in suites for result in suite]
    root = ElementTree.Element("testsuites", junit_counts(everything, strict))
    for results in suites:
        name = harmless(results[0].capture)
        suite = ElementTree.SubElement(root, "testsuite", junit_counts(results, strict), name=name)
        for result in results:
            add_case(suite, result, strict)
    try:
        ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from error


def parse_arguments() -> argparse.Namespace:
    parser = command.new_parser(
        "mqcheck",
        "Checks captures of IBM MQ traffic. With no rules, it forbids faults.",
        "Exits with 0 if all rules hold, 1 if not, and 2 if it could not check.",
    )
    for option, meaning in (
        ("--forbid", "no frame may match this display filter"),
        ("--require", "a frame of each capture must match this one"),
    ):
        parser.add_argument(
            option,
            action="append",
            default=[],
            metavar="FILTER",
            type=command.display_filter,
            help=meaning,
        )
    parser.add_argument(
        "--allow-incomplete",
        action="store_true",
        help="judge what could be read, and only warn of the rest",
    )
    parser.add_argument("--junit", metavar="FILE", help="write the results as JUnit XML")
    return command.parse(parser)


def main() -> int:
    """Returns the exit code."""
    options = parse_arguments()
    tshark, strict = Tshark(options), not options.allow_incomplete
    rules = (
        [Rule(text, False) for text in options.forbid]
        + [Rule(text, True) for text in options.require]
    ) or [Rule(FAULTS, False)]
    suites = tshark.each(lambda name: check_capture(tshark, name, rules), options.captures)
    results = [result for suite in suites for result in suite]
    for suite in suites:
        print_results(suite, strict)
    for rule, warning in {result.rule: result.warning for result in results}.items():
        if warning:
            complain(f"warning: a test in '{rule}' can never match: {warning}")
    if options.junit:
        write_junit(options.junit, suites, strict)
    if any(result.error for result in results):
        return COULD_NOT
    if any(result.broken for result in results):
        return SOMETHING_WRONG
    return COULD_NOT if any(cause_of(result, strict) for result in results) else ALL_WELL
