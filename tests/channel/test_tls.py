"""Channels under TLS."""

import ssl

import pytest

from generator.capture import Capture, Tcp
from helpers.tls_session import SERVER_NAME, Tls, converse
from helpers.programs import as_file, column, dissect, matching, run, tshark


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
@pytest.mark.parametrize(
    "port, name",
    [(1414, SERVER_NAME), (1414, "host.example"), (31414, SERVER_NAME), (31414, "host.example")],
)
def test_a_key_log_gives_the_same_decode(tmp_path, port, name, version):
    encrypted = converse(Tls(Capture(), port, tmp_path, name, version))
    keys = ["-o", f"tls.keylog_file:{tmp_path / 'keys.log'}"]
    names = ("tsh.type", "channel", "user", "queue", "chain", "body.text")
    expected = dissect(converse(Tcp(Capture())), *names)
    for passes in ([], ["-2"]):
        assert dissect(encrypted, *names, where="ibmmq.tsh", options=keys + passes) == expected
    assert matching(encrypted, "ibmmq.expert.clear_secret", *keys) == []


@pytest.mark.parametrize("port", [1414, 31414])
def test_without_keys_it_is_tls_with_a_channel_name(tmp_path, port):
    capture = converse(Tls(Capture(), port, tmp_path, SERVER_NAME))
    for passes in ([], ["-2"]):
        assert column(capture, "channel", options=passes) == ["DEV.APP_a2"]
    assert matching(capture, "ibmmq") == matching(capture, "tls.handshake.type == 1")
    assert "IBMMQ" not in tshark(capture)
    assert matching(capture, "tls.app_data") and matching(capture, "_ws.malformed") == []


def test_mqcheck_needs_the_keys(tmp_path):
    with as_file(converse(Tls(Capture(), 1414, tmp_path, SERVER_NAME))) as path:
        assert run("mqcheck", path, check=False).returncode == 2
        run("mqcheck", path, "--keylog", tmp_path / "keys.log", "--require", "ibmmq.rfh2")
        run("mqcheck", path, "--", "-o", f"tls.keylog_file:{tmp_path / 'keys.log'}")
