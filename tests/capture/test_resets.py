"""A capture's state is replaced whole: by tshark -M, and when Wireshark dissects it again."""

import json
import shutil

import pytest

from generator import channel as fap
from generator.capture import Capture
from generator.scenes import connected
from helpers.programs import as_file, json_lines, not_under_wine, picked, run
from helpers.traffic import polling, put

# Wireshark runs this. It has the packets dissected again, and watches the packet list draw them.
REDISSECT = """
local probe, finding = Proto("probe", "Probe"), Field.new("ibmmq.expert.uncommitted")
local starts, tap = 0, Listener.new("frame")
function probe.dissector(tvb, pinfo)
    if not pinfo.visited and pinfo.number == 1 then starts = starts + 1 end
    if pinfo.visited and starts == 2 and (finding() or pinfo.number == %d) then
        print(finding() and "found" or "lost")
        io.stdout:flush()
        os.exit(0)
    end
end
function tap.draw() if starts == 1 then redissect_packets() end end
register_postdissector(probe, true)
"""


def committing(count):
    channel = connected(Capture(), "app", "ORDERS")
    for number in range(count):
        put(channel, number + 1)
        channel.call(fap.CMIT)
    return channel.tcp.capture


def never_committing(capture):
    channel = connected(capture, "forgetful", "Q")
    put(channel)
    channel.tcp.reset()
    return capture


@pytest.mark.parametrize("report", ["calls", "messages", "overview", "tree", "srt"])
def test_reports_survive_a_reset_of_the_session_and_it_is_announced(report):
    with as_file(committing(3000)) as path:
        done = run("tshark", "-r", path, "-M", 5000, "-q", "-z", f"ibmmq,{report}")
    assert done.stderr.count(b"-M has reset the session") == 1
    if report == "messages":
        assert len([json.loads(line) for line in done.stdout.splitlines()]) == 3000


def test_a_session_that_is_never_reset_gets_no_warning():
    with as_file(committing(3)) as path:
        assert b"-M" not in run("tshark", "-r", path, "-M", 5000, "-q", "-zibmmq,calls").stderr


def test_one_pass_gives_the_overview_of_two():
    capture = never_committing(Capture())
    (found,) = json_lines(capture, "ibmmq,overview")
    assert picked(found["findings"], "kind") == [("uncommitted",)]
    assert [found] == json_lines(capture, "ibmmq,overview", "-2")


@pytest.mark.parametrize("passes", [[], ["-2"]])
def test_the_overview_honours_its_filter(passes):
    capture = never_committing(Capture())
    polling(capture, True)
    for appl, kind in (("forgetful", "uncommitted"), ("app", "polling")):
        (found,) = json_lines(capture, f'ibmmq,overview,ibmmq.appl == "{appl}"', *passes)
        assert picked(found["findings"], "kind") == [(kind,)]
        assert picked(found["clients"], "appl") == [(appl,)]


@pytest.mark.skipif(not shutil.which("wireshark"), reason="Wireshark's window is not installed")
@not_under_wine("the window is not built")
def test_the_findings_of_the_end_are_there_after_a_redissection(tmp_path):
    capture = never_committing(Capture())
    (tmp_path / "again.lua").write_text(REDISSECT % len(capture.packets()))
    with as_file(capture) as path:
        done = run(
            *(
                "timeout",
                120,
                "wireshark",
                "-r",
                path,
                "-X",
                f"lua_script:{tmp_path / 'again.lua'}",
            ),
            env={"QT_QPA_PLATFORM": "offscreen", "WIRESHARK_CONFIG_DIR": str(tmp_path)},
        )
    assert done.stdout.split() == [b"found"]
