"""PCF messages and MQEPH."""

import random

import pytest

from generator import examples, pcf
from generator.channel import puts
from generator.messages import Header, Message
from generator.pcf import Parameter
from generator.structures import FORMS
from helpers.programs import column, dissect, matching, messages, shown, tshark

EVERY_PARAMETER = (
    'ibmmq.pcf.mqia_q_type == "MQQT_LOCAL" && ibmmq.pcf.mqca_q_name == "APP.IN" && '
    'ibmmq.pcf.mqiacf_q_attrs == "MQCA_Q_NAME" && ibmmq.pcf.mqcacf_q_names == "B.LONGER" && '
    "ibmmq.pcf.mqbacf_msg_id == 01:02:03 && ibmmq.cfif.filtervalue == 0 && "
    'ibmmq.cfsf.filtervalue == "test*" && ibmmq.cfbf.filtervalue == 0f:01 && '
    "ibmmq.pcf.mqiamo64_put_bytes == 0x10000000000 && ibmmq.pcf.mqiamo64_get_bytes == -1 && "
    "ibmmq.pcf.mqgacf_q_statistics_data && all ibmmq.pcf.mqia_current_q_depth == 9"
)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_parameter_has_its_typed_field_under_every_format(form):
    parameters = examples.every_parameter()
    embedded = Message([Header("MQEPH", form, tail=pcf.encode(parameters, form))])
    capture = puts(
        [
            *(pcf.message(parameters, form, name) for name in ("MQADMIN", "MQEVENT", "MQPCF")),
            embedded,
        ]
    )
    assert matching(capture, f"{EVERY_PARAMETER} && !_ws.expert") == [1, 2, 3, 4]
    assert column(capture, "chain") == ["md:cfh"] * 3 + ["md:eph"]


def test_the_info_column_names_the_event_and_its_reason():
    (info,) = column(puts([examples.queue_depth_event(5)]), "info")
    assert "MQCMD_PERFM_EVENT (45) MQRC_Q_DEPTH_HIGH (2224)" in info


def test_only_a_failed_response_warns():
    capture = puts([pcf.message([], Type=kind, CompCode=2, Reason=3008) for kind in (2, 7, 19)])
    assert matching(capture, "ibmmq.expert.pcf_failed") == [1, 3]


def test_unknown_and_private_ids_are_shown_by_number():
    capture = puts(
        [
            pcf.message([Parameter(pcf.INTEGER, 1999, 5)]),
            pcf.message([Parameter(pcf.INTEGER, 3, 5)], Type=8),
        ]
    )
    details = tshark(capture, "-V")
    assert "MQCFIN (integer): 1999 = 5" in details and "MQCFIN (integer): 3 = 5" in details
    assert "MQIA_CURRENT_Q_DEPTH" not in details and "_ws.expert" not in details


def test_each_string_has_its_own_character_set():
    capture = puts(
        [
            pcf.message(
                [Parameter(pcf.STRING, 2013, "Zürich", ccsid) for ccsid in (0, 500, 819, 1200)]
            )
        ]
    )
    assert column(capture, "pcf.mqca_q_desc") == ["Zürich"] * 4


def test_passwords_in_commands_are_masked():
    capture = puts([pcf.message([Parameter(pcf.STRING, 3518, "hunter2")])])
    for options in (
        ["-V"],
        ["-q", "-z", "ibmmq,messages"],
        ["-T", "fields", "-e", "mqpcf.parm.string"],
    ):
        assert "hunter2" not in tshark(capture, *options)
    assert dissect(capture, "pcf.mqcach_password", options=["-o", "ibmmq.show_secrets:TRUE"]) == [
        {"pcf.mqcach_password": ["hunter2"]}
    ]


def random_parameter(rng, depth=0):
    def text():
        return "".join(rng.choices("ABCé.", k=rng.randint(1, 9)))

    def several(make):
        return [make() for _ in range(rng.randint(0, 4))]

    def number(bits=32):
        return rng.randint(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    makers = {
        pcf.INTEGER: number,
        pcf.INTEGER_FILTER: number,
        pcf.LONG: lambda: number(64),
        pcf.STRING: text,
        pcf.STRING_FILTER: text,
        pcf.STRINGS: lambda: several(text),
        pcf.BYTES: lambda: rng.randbytes(5),
        pcf.BYTES_FILTER: lambda: rng.randbytes(3),
        pcf.INTEGERS: lambda: several(number),
        pcf.LONGS: lambda: several(lambda: number(64)),
        pcf.GROUP: lambda: several(lambda: random_parameter(rng, depth + 1)) * (depth < 5),
    }
    kind = rng.choice([*makers, pcf.GROUP])
    return Parameter(kind, rng.randint(1, 2040), makers[kind](), rng.choice([0, 37, 1208]))


def tree_of(parameters):
    return [
        (p.type, p.id, tree_of(p.value) if p.type == pcf.GROUP else shown(p.value))
        for p in parameters
    ]


def decoded_tree(parameters):
    return [
        (p["type"], p["id"], decoded_tree(p["parameters"]) if "parameters" in p else p["value"])
        for p in parameters
    ]


@pytest.mark.parametrize("seed", range(3))
def test_random_trees(seed):
    rng = random.Random(seed)
    trees = [[random_parameter(rng) for _ in range(rng.randint(0, 8))] for _ in range(100)]
    capture = puts([pcf.message(tree, rng.choice([*FORMS.values()])) for tree in trees])
    assert [decoded_tree(found["parameters"]) for found in messages(capture)] == [
        tree_of(tree) for tree in trees
    ]
    assert matching(capture, "_ws.expert || ibmmq.undecoded") == []
