#!/usr/bin/env python3
"""Starts the tool that this file is named after.

SPDX-License-Identifier: GPL-2.0-or-later
"""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    program = Path(__file__).resolve()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(program.parent.parent / "share" / "ibmmq"))
    command = importlib.import_module("ibmmq_tools.command")
    tool = importlib.import_module(f"ibmmq_tools.{program.stem}")
    sys.exit(command.run(program.stem, tool.main))
