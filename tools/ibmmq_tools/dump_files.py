"""Where pcap2mq writes. A file takes its name only when the run has ended."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from typing import IO

from .command import CannotRun, complain
from .dump_format import banner
from .system import command_line

Destination = tuple[str, str]  # a queue manager and a queue; either is empty if it is not known
DEVICES = r"(?i)^(?=(CON|PRN|AUX|NUL|COM\d|LPT\d)(\.|$)|[.-])"


def is_stream(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path))


class DumpFiles:
    """Only one is open at a time, however many queues there are."""

    def __init__(self, path: str, by_destination: bool, capture: str) -> None:
        self.path, self.by_destination, self.capture = path, by_destination, capture
        self.names: dict[Destination, str] = {}
        self.taken: set[str] = set()
        self.temporaries: dict[str, str] = {}
        self.open: tuple[str, IO[bytes]] | None = None
        if by_destination:
            os.makedirs(path, exist_ok=True)
        elif not is_stream(path):
            self.file_for(("", ""))

    def name_for(self, destination: Destination) -> str:
        """Safe on every system, and unlike the others in more than its letter case."""
        stem = re.sub(DEVICES, "_", re.sub(r"[^A-Za-z0-9._-]", "_", destination[1] or "unknown"))
        name, number = f"{stem[:100]}.txt", len(self.taken)
        while name.lower() in self.taken:
            name, number = f"{stem[:100]}-{number}.txt", number + 1
        self.taken.add(name.lower())
        return os.path.join(self.path, name)

    def start(self, path: str) -> IO[bytes]:
        if path != "-" and os.path.exists(path) and os.path.exists(self.capture):
            if os.path.samefile(path, self.capture):
                raise CannotRun(f"{path} is the input")
        if is_stream(path):
            return open(sys.stdout.fileno() if path == "-" else path, "wb", closefd=path != "-")
        temporary = f"{os.path.realpath(path)}.{os.urandom(4).hex()}"
        try:
            file = open(temporary, "xb")
        except OSError as error:
            raise CannotRun(f"{path}: {error.strerror}") from error
        self.temporaries[path] = temporary
        with suppress(FileNotFoundError):
            shutil.copymode(path, temporary)
        return file

    def file_for(self, destination: Destination) -> IO[bytes]:
        destination = destination if self.by_destination else ("", "")
        is_new = destination not in self.names
        if is_new:
            self.names[destination] = (
                self.name_for(destination) if self.by_destination else self.path
            )
        path = self.names[destination]
        if self.open is None or self.open[0] != path:
            self.close()
            self.open = path, self.start(path) if is_new else open(self.temporaries[path], "ab")
            self.open[1].write(banner() * is_new)
        return self.open[1]

    def close(self) -> None:
        if self.open:
            file, self.open = self.open[1], None
            file.close()

    def commit(self, is_whole: bool) -> None:
        """A run that left messages out replaces no file: what it wrote goes beside it."""
        if not self.by_destination:
            self.file_for(("", ""))
        self.close()
        for destination, path in self.names.items():
            if path not in self.temporaries:
                continue
            if not is_whole and os.path.exists(path) and os.path.getsize(path) > 0:
                complain(f"{path} is left as it was; the whole messages are in {path}.partial")
                self.names[destination] += ".partial"
            os.replace(self.temporaries.pop(path), os.path.realpath(self.names[destination]))

    def discard(self) -> None:
        with suppress(OSError):
            self.close()
        for temporary in self.temporaries.values():
            os.remove(temporary)

    def commands(self) -> list[str]:
        """A name from a message is put into one only if MQ allows it."""
        lines = []
        for (qmgr, queue), path in self.names.items():
            if re.fullmatch(r"[A-Za-z0-9._/%]+", queue + qmgr) and queue:
                manager = ["-m", qmgr] if qmgr else []
                lines.append(command_line(["dmpmqmsg", *manager, "-o", queue, "-f", path]))
            else:
                lines.append(f"# {path}: its queue is not known")
        return lines
