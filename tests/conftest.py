import os
import tempfile

import pytest

from helpers import programs


@pytest.fixture(scope="session", autouse=True)
def plugin_loaded():
    """Stock would answer in the plugin's place, so nothing runs before this holds."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            WIRESHARK_CONFIG_DIR=folder,
            # No capture helpers: one of them hangs at its exit if it inherits the sanitizer.
            WIRESHARK_EXTCAP_DIR=folder,
            TZ="UTC",
            LC_ALL="C.UTF-8",
            WIRESHARK_ABORT_ON_DISSECTOR_BUG="1",
            WIRESHARK_ABORT_ON_TOO_MANY_ITEMS="1",
        )
        if programs.SANITIZER:
            os.environ.update(
                WIRESHARK_DEBUG_WMEM_OVERRIDE="simple",
                ASAN_OPTIONS="detect_leaks=0:abort_on_error=1",
            )
        plugins = programs.run("tshark", "-G", "plugins").stdout.decode()
        if ("ibmmq.dll" if programs.UNDER_WINE else f"{programs.BUILD}/plugins") not in plugins:
            pytest.exit("tshark did not load the plugin of the build: use scripts/test", 2)
        yield
