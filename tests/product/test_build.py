"""A release of Wireshark that the tests have not seen does not stop the build."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from helpers.programs import ROOT, not_under_wine


def configure_for(version, folder):
    """Lets the installed Wireshark claim another version. Returns the warnings and the features."""
    place = subprocess.check_output(["pkg-config", "--variable=pcfiledir", "wireshark"], text=True)
    description = (Path(place.strip()) / "wireshark.pc").read_text()
    (folder / "wireshark.pc").write_text(re.sub("Version: .*", f"Version: {version}", description))
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=Debug"]
        + ["-DCMAKE_DISABLE_FIND_PACKAGE_Wireshark=ON"],
        env={**os.environ, "PKG_CONFIG_PATH": str(folder), "LD_PRELOAD": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr, next(folder.rglob("ibmmq_features.h")).read_text()


@not_under_wine("It configures a build for this system")
@pytest.mark.parametrize("version, is_tested", [("4.2.2", False), ("4.4.1", True)])
def test_only_an_untested_release_is_named_and_gets_the_public_ways(version, is_tested, tmp_path):
    warnings, features = configure_for(version, tmp_path)
    assert (f"not been tested with Wireshark {version[:3]}" in warnings) != is_tested
    assert f"#define MQ_PUBLIC_ONLY {int(not is_tested)}" in features
