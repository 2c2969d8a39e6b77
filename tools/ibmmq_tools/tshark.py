"""The one way in which the tools run tshark."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any, TypeVar

from .command import COULD_NOT, CannotRun, complain, harmless
from .system import Scratch, find_own_tool, find_tshark, scratch_file

Record = dict[str, Any]
Result = TypeVar("Result")

# Whatever the user's profile says, there is an Info column.
SETTINGS = ['gui.column.format:"Info","%i"', "ibmmq.repair_tcp:TRUE"]
NOT_LOADED = (
    "tshark has not loaded the ibmmq plugin; "
    "as root it loads only plugins that are installed system-wide"
)
CAPTURE_MAGIC = (b"\n\r\r\n", b"\xd4\xc3\xb2\xa1", b"M<\xb2\xa1", b"\xa1\xb2")
EMPTY_CAPTURE_SIZE = 24
NO_TRAFFIC = "it holds no MQ traffic (under TLS, give --keylog)"


@dataclass
class Capture:
    """A file that can be read twice, by a program that is given the descriptors."""

    path: str
    descriptors: Sequence[int] = ()
    is_whole: bool = True  # unless it was converted from a file that has errors

    @staticmethod
    def of_copy(copy: Scratch, is_whole: bool = True) -> Capture:
        copy.file.flush()
        copy.file.seek(0)
        return Capture(copy.path, copy.descriptors, is_whole)


@contextmanager
def rereadable(name: str) -> Iterator[Capture]:
    """A pipe can be read only once, so it is copied."""
    if name != "-" and (os.path.isfile(name) or os.path.isdir(name)):
        yield Capture(name)
        return
    with scratch_file() as copy:
        try:
            with open(
                sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-"
            ) as source:
                shutil.copyfileobj(source, copy.file)
            capture = Capture.of_copy(copy)
        except OSError as error:
            raise CannotRun(error.strerror) from error
        yield capture


@contextmanager
def as_capture(given: Capture) -> Iterator[Capture]:
    """Converts a message file. What mq2pcap does not recognise is left for tshark to judge."""
    try:
        with open(given.path, "rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise CannotRun(error.strerror) from error
    with suppress(zlib.error):
        start = zlib.decompressobj(wbits=31).decompress(start, 4)
    if start.startswith(CAPTURE_MAGIC):
        yield given
        return
    with scratch_file() as copy:
        done = subprocess.run(
            [find_own_tool("mq2pcap"), given.path],
            stdout=copy.file,
            stderr=subprocess.PIPE,
            pass_fds=given.descriptors,
        )
        if (
            done.returncode == COULD_NOT
            or os.fstat(copy.file.fileno()).st_size <= EMPTY_CAPTURE_SIZE
        ):
            yield given
            return
        for line in done.stderr.decode(errors="replace").splitlines():
            complain(line.removeprefix("mq2pcap: "))
        yield Capture.of_copy(copy, done.returncode == 0)


def cause_in(stderr: str) -> str:
    """What tshark said, without its usual warning to root and its carets."""
    if "ibmmq.repair_tcp" in stderr or 'Invalid -z argument "ibmmq' in stderr:
        return NOT_LOADED
    lines = (line.strip().removeprefix("tshark: ") for line in stderr.splitlines())
    return " ".join(line for line in lines if line.strip("^~ ") and "Running as user" not in line)


@contextmanager
def progress(names: Sequence[str]) -> Iterator[None]:
    """On a terminal, says what is being read once that takes a while."""
    done, started = threading.Event(), time.monotonic()
    what = harmless(names[0]) if len(names) == 1 else f"{len(names)} captures"

    def show() -> None:
        while not done.wait(1):
            seconds = time.monotonic() - started
            print(f"\r\033[Kreading {what}: {seconds:.0f} s\r", end="", file=sys.stderr, flush=True)
        print("\033[K", end="", file=sys.stderr, flush=True)

    shower = threading.Thread(target=show if sys.stderr.isatty() else None)
    shower.start()
    try:
        yield
    finally:
        done.set()
        shower.join()


class Tshark:
    """Runs tshark in two passes, with the user's options."""

    def __init__(self, options: argparse.Namespace) -> None:
        preferences = [*options.preferences]
        preferences += [f"tls.keylog_file:{options.keylog}"] if options.keylog else []
        # TLS needs its records in order, and gets them from TCP, not from the plugin.
        if any("tls.keylog_file" in word for word in preferences + options.passed):
            preferences.insert(0, "tcp.reassemble_out_of_order:TRUE")
        self.program = options.tshark or find_tshark()
        self.options = (
            [word for value in SETTINGS + preferences for word in ("-o", value)]
            + [word for value in options.decodings for word in ("-d", value)]
            + options.passed
        )
        self.running: set[subprocess.Popen[bytes]] = set()

    def start(self, capture: Capture, arguments: Sequence[str], errors: IO[str]) -> Any:
        try:
            return subprocess.Popen(
                [self.program, "-n", "-2", "-q", "-r", capture.path, *self.options, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                pass_fds=capture.descriptors,
            )
        except OSError as error:
            raise CannotRun(f"cannot run {self.program}: {error.strerror}") from error

    def records(self, capture: Capture, *reports: str) -> Iterator[Record]:
        """Yields the JSON lines of -z reports as they come, so memory does not follow the size."""
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
            process = self.start(capture, [f"-z{report}" for report in reports], errors)
            self.running.add(process)
            try:
                yield from (json.loads(line) for line in process.stdout if line[:2] == b'{"')
                process.wait()
            finally:
                process.kill()
                process.communicate()
                self.running.discard(process)
            errors.seek(0)
            if process.returncode != 0:
                cause = cause_in(errors.read())
                raise CannotRun(cause or f"tshark ended with status {process.returncode}")

    def records_of_any(self, name: str, *reports: str) -> Iterator[Record]:
        """The same for a capture, or for a file that mq2pcap reads."""
        with rereadable(name) as given, as_capture(given) as capture:
            yield from self.records(capture, *reports)

    def each(self, work: Callable[[str], Result], names: Sequence[str]) -> list[Result]:
        """Does the work for every capture, on all cores."""
        with progress(names), ThreadPoolExecutor(os.cpu_count()) as pool:
            try:
                return [*pool.map(work, names)]
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                for process in [*self.running]:
                    process.kill()
