"""The traffic of IBM's client, and what its application noted.

IBMMQ_RECORDING names a folder that scripts/test-ibm-client has just recorded. Without it, a stored
recording is used."""

import gzip
import json
import os
from pathlib import Path

from helpers.programs import ROOT

STORED = ROOT / "tests" / "stored" / "ibm-client"
FOLDER = Path(os.environ.get("IBMMQ_RECORDING", STORED))
JOURNAL = json.loads(gzip.decompress((FOLDER / "journal.json.gz").read_bytes()))
KEYS = ["-o", f"tls.keylog_file:{FOLDER / 'tls.keys'}"]


def capture_of(name):
    return FOLDER / f"{name}.pcap.gz"
