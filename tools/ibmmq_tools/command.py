"""What the tools share: their options, their exit codes and how they speak."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable

VERSION = "1.0.0"
ALL_WELL, SOMETHING_WRONG, COULD_NOT = 0, 1, 2


class CannotRun(Exception):
    """The cause of exit code 2."""


def harmless(text: str) -> str:
    """Escapes what a terminal would obey or XML forbids."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def complain(text: str) -> None:
    """One line on standard error, after all that has been printed."""
    sys.stdout.flush()
    print(harmless(f"{os.path.basename(sys.argv[0])}: {text}"), file=sys.stderr)


def display_filter(text: str) -> str:
    """tshark takes an empty filter, as from an unset variable, to match every frame."""
    if not text.strip():
        raise argparse.ArgumentTypeError("the filter is empty")
    return text


def new_parser(
    name: str, description: str, epilog: str, many: bool = True
) -> argparse.ArgumentParser:
    """A parser for a tool that reads captures."""
    parser = argparse.ArgumentParser(
        prog=name,
        usage=f"%(prog)s CAPTURE{'...' * many} [options] [-- tshark options]",
        description=description,
        epilog=epilog,
    )
    parser.add_argument(
        "captures", nargs="+" if many else 1, metavar="CAPTURE", help="a file, or - for a pipe"
    )
    return parser


def parse(
    parser: argparse.ArgumentParser, preference_help: str = "set a preference of tshark"
) -> argparse.Namespace:
    """Adds the shared options. What follows -- goes to tshark as it is."""
    parser.add_argument("--keylog", metavar="FILE", help="decrypt TLS with this key log")
    parser.add_argument(
        "-o",
        action="append",
        default=[],
        metavar="PREFERENCE:VALUE",
        dest="preferences",
        help=preference_help,
    )
    parser.add_argument(
        "-d",
        action="append",
        default=[],
        metavar="RULE",
        dest="decodings",
        help="Decode As, such as tcp.port==5000,ibmmq",
    )
    parser.add_argument("--tshark", metavar="PROGRAM", help="the tshark to run")
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_intermixed_args(arguments[:split])
    if options.keylog and not os.access(options.keylog, os.R_OK):
        parser.error(f"cannot read the key log {options.keylog}")
    options.passed = arguments[split + 1 :]
    return options


def run(name: str, main: Callable[[], int]) -> int:
    """Turns every way to fail into a message and an exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = main()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        cause = "interrupted"
    except CannotRun as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or 'the output'}: {error.strerror}"
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again at its exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    print(harmless(f"{name}: {cause}"), file=sys.stderr)
    return COULD_NOT
