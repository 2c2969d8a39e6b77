"""Usage: python3 -m generator [FOLDER], from test-captures/. Writes the bundled files."""

import sys
from pathlib import Path

from .scenes import bundled_files

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
for name, content in bundled_files().items():
    (folder / name).write_bytes(content)
