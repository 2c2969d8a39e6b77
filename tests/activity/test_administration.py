"""Events, statistics and activity traces."""

import json

import pytest

from generator import administration as admin
from generator import dumps, pcf
from generator.administration import call, event, parameters, trace, traced
from generator.channel import puts
from generator.messages import Message, jms, message_id
from generator.pcf import Parameter
from helpers.programs import (
    calls,
    column,
    json_lines,
    matching,
    messages,
    mq2pcap,
    picked,
    run,
    tshark,
)

COMMAND = [
    Parameter(pcf.GROUP, 8001, parameters({admin.EVENT_USER: "ops", 1021: 9})),
    Parameter(pcf.GROUP, 8002, parameters({admin.Q_NAME: "PAY"})),
]
EVENTS = {
    "not authorized: batch opened HR.IN": event(
        2035, {admin.QUALIFIER: 2, admin.Q_NAME: "HR.IN", admin.USER: "batch"}
    ),
    "not authorized: eve connected to QM1": event(2035, {admin.QUALIFIER: 1, admin.USER: "eve"}),
    "channel A.B stopped: AMQ9526": event(
        2283, {admin.CHANNEL_NAME: "A.B", admin.QUALIFIER: 8, admin.ERROR_ID: 0x20009526}
    ),
    "queue full: PAY": event(2053, {2002: "PAY"}),
    "queue manager active: QM1": event(2222, {}),
    "PAY: deleted, by ops": event(2369, {admin.Q_NAME: "PAY", admin.EVENT_USER: "ops"}),
    "ops issued MQCMD_CLEAR_Q on PAY": pcf.message(COMMAND, Type=7, Reason=2413),
}


def test_an_event_says_who_did_what_to_which_object():
    capture = puts([*EVENTS.values()])
    assert column(capture, "event") == [*EVENTS]
    assert all(words in info for words, info in zip(EVENTS, column(capture, "info")))


@pytest.mark.parametrize("passes", [[], ["-2"]])
def test_a_change_is_paired_by_its_correlid(passes):
    one, two, lone = (admin.change("Q", 5000, 100 * n, n) for n in (1, 2, 3))
    found = column(puts([one[0], two[0], two[1], one[1], lone[1]]), "event", options=passes)
    assert found[2:] == [
        "Q: MAXDEPTH 5000 → 200, by mqm",
        "Q: MAXDEPTH 5000 → 100, by mqm",
        "Q: changed, from values that are not here, by mqm",
    ]


def test_resource_statistics_have_element_numbers():
    figures = [Parameter(pcf.LONG, 3, 9150), *parameters({839: 0, 840: 0})]
    capture = puts([pcf.message(figures, Type=21), pcf.message(figures[:1], Type=21)])
    assert matching(capture, "ibmmq.pcf.mqia_current_q_depth") == [2]
    assert matching(capture, "ibmmq.monitor.element == 3 && ibmmq.monitor.value == 9150") == [1]
    assert "MQIA_CURRENT_Q_DEPTH" not in tshark(capture, "-V", "-c1")
    assert messages(capture)[0]["parameters"][0]["name"] is None


def test_lists_times_and_groups_are_labelled():
    members = parameters(
        {admin.Q_NAME: "PAY", 735: [31, 57], 733: [0, 77] + [0] * 11, 714: [1, 99, 0]}
    )
    members.append(Parameter(pcf.LONGS, 703, [10, 2500000]))
    statistics = pcf.message([Parameter(pcf.GROUP, 8011, members)], Type=21)
    details = tshark(puts([statistics, trace(admin.shop_calls())]), "-V", "-O", "ibmmq")
    for words in [
        "MQGACF_Q_STATISTICS_DATA: PAY\n",
        "MQIAMO_PUTS: 31 (non-persistent)\n",
        "MQIAMO_OPENS: 77 (queue)\n",
        "MQIAMO_DISCS: 99 (implicit)\n",
        ": 2.500000 seconds (persistent)\n",
        "MQIAMO64_HIGHRES_TIME: Jan 15, 2024 10:30:02.000000000 UTC\n",
        "MQGACF_ACTIVITY_TRACE: MQPUT ORDERS, MQRC_Q_FULL (2053)\n",
    ]:
        assert words in details.replace(
            "2024-01-15T10:30:02.000000000Z", "Jan 15, 2024 10:30:02.000000000 UTC"
        )
    assert details.count(": 57") == 1 and "String: PAY" not in details


@pytest.mark.parametrize("passes", [[], ["-2"]])
def test_a_trace_becomes_calls_once_however_often_it_is_seen(passes):
    message = trace(admin.shop_calls())
    found = [one for one in calls(puts([message, message]), *passes) if one["appl"] == "shop"]
    assert picked(found, "mqi", "queue", "reason", "uow") == [
        ("MQCONN", None, 0, None),
        ("MQOPEN", "ORDERS", 0, None),
        ("MQPUT", "ORDERS", 0, 1),
        ("MQPUT", "ORDERS", 2053, 1),
        ("MQCMIT", None, 0, 1),
    ]
    assert picked(found[2:3], "time", "duration", "user", "msgid", "options") == [
        (admin.START / 1e6 + 2, 0.00012, "web", message_id(1).hex(), found[2]["options"])
    ]
    assert "MQPMO_SYNCPOINT" in found[2]["options"]


def test_traced_data_is_a_message_and_a_cut_is_no_fault():
    order = jms("hello", "ORDERS", "<k>v</k>")
    capture = puts(
        [trace([call(admin.PUT, 0, more=traced(order, 1, kept))]) for kept in (None, 50)]
    )
    assert matching(capture, 'ibmmq.property == "usr.k=v" && ibmmq.body.text == "hello"') == [1]
    assert matching(capture, "ibmmq.incomplete") == [2]
    assert matching(capture, "ibmmq.fault.reason || ibmmq.unread") == []


def test_findings_and_mqreport_need_no_network(tmp_path):
    get = {admin.OBJECT_NAME: "WORK", admin.GET_OPTIONS: 0}
    polls = [call(admin.GET, second, 2033, get) for second in range(25)]
    traces = [
        trace(polls[:15], 0, "poller"),
        trace(admin.shop_calls()),
        trace(polls[15:], 1, "poller"),
    ]
    (tmp_path / "trace.txt").write_text(dumps.qload(traces))
    report = json.loads(run("mqreport", tmp_path / "trace.txt", "--json", check=False).stdout)
    assert picked(report["findings"], "kind", "appl", "queue") == [("polling", "poller", "WORK")]
    assert picked(report["failures"], "reason", "appl") == [(2053, "shop")]
    assert ("ORDERS", 1, 1) in picked(report["queues"], "queue", "put", "refused")
    capture = mq2pcap(dumps.qload(traces))
    assert matching(capture, report["findings"][0]["filter"]) == [1, 3]


def test_a_missing_trace_leaves_the_outcome_unknown():
    put = call(admin.PUT, 0, more={admin.PUT_OPTIONS: 2, **traced(Message(), 1)})
    for sequence, outcome in ((1, "committed"), (2, "unknown")):
        capture = puts([trace([put]), trace([call(admin.CMIT, 1)], sequence)])
        found = json_lines(capture, "ibmmq,messages", "-2")
        assert [one["outcome"] for one in found if one["appl"] == "shop"] == [outcome]


def test_a_callback_has_its_message_without_a_reason():
    values = {1356: 21, **traced(Message(body="called back"), 1)}
    capture = puts([trace([Parameter(pcf.GROUP, 8013, parameters(values))])])
    assert ("MQGET", message_id(1).hex()) in picked(messages(capture), "verb", "msgid")
