"""All that differs between Windows and other systems."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

IS_WINDOWS = os.name == "nt"


@dataclass
class Scratch:
    """A temporary file that another program can open, given the descriptors."""

    file: IO[bytes]
    path: str
    descriptors: Sequence[int]


@contextmanager
def scratch_file() -> Iterator[Scratch]:
    """Where the system allows, it has no name, so that nothing can leave it behind."""
    if not IS_WINDOWS:
        with tempfile.TemporaryFile() as file:
            yield Scratch(file, f"/dev/fd/{file.fileno()}", [file.fileno()])
        return
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/copy", "w+b") as file:
        yield Scratch(file, file.name, [])


def find_tshark() -> str:
    """The installers for Windows and macOS do not put it on the PATH."""
    folders = [
        os.environ.get("PATH", ""),
        os.path.join(os.environ.get("ProgramFiles", "/"), "Wireshark"),
        "/Applications/Wireshark.app/Contents/MacOS",
    ]
    return shutil.which("tshark", path=os.pathsep.join(folders)) or "tshark"


def find_own_tool(name: str) -> str:
    return shutil.which(name, path=os.path.dirname(os.path.realpath(sys.argv[0]))) or name


def command_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if IS_WINDOWS else shlex.join(words)
