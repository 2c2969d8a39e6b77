"""Events and activity traces, as a queue manager writes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from . import pcf
from .capture import Capture
from .channel import puts
from .messages import Message, jms, message_id
from .pcf import Parameter

START = 1705314600_000000
CONNX, DISC, OPEN, PUT, GET, CMIT, BACK = 4, 5, 6, 9, 10, 15, 16
Q_MGR_NAME, Q_NAME, CHANNEL_NAME, USER, EVENT_USER, APPL_NAME = 2015, 2016, 3501, 3025, 3045, 3024
QUALIFIER, ERROR_ID, OBJECT_TYPE, OBJECT_NAME, MAX_DEPTH = 1020, 1013, 1016, 3046, 15
PUT_OPTIONS, GET_OPTIONS, MESSAGE_DATA, MSG_LENGTH = 1373, 1367, 7020, 1248


def parameters(values: Mapping[int, object]) -> list[Parameter]:
    """Each gets the type of its value."""
    types = {int: pcf.INTEGER, str: pcf.STRING, bytes: pcf.BYTES, list: pcf.INTEGERS}
    return [
        Parameter(pcf.LONG if key in (838, 844) else types[type(value)], key, value)
        for key, value in values.items()
    ]


def event(reason: int, values: Mapping[int, object], control: int = 1) -> Message:
    listed = parameters({Q_MGR_NAME: "QM1", **values})
    return pcf.message(listed, format_name="MQEVENT", Type=7, Reason=reason, Control=control)


def change(queue: str, before: int, after: int, number: int = 1) -> list[Message]:
    return [
        replace(
            event(2368, {EVENT_USER: "mqm", OBJECT_TYPE: 1, Q_NAME: queue, MAX_DEPTH: depth}, last),
            md={"CorrelId": message_id(number)},
        )
        for last, depth in enumerate((before, after))
    ]


def call(
    operation: int, second: int, reason: int = 0, more: Mapping[int, object] = {}
) -> Parameter:
    outcome: dict[int, object] = {1242: 2 * bool(reason), 1254: reason}
    times: dict[int, object] = {838: START + second * 10**6, 844: 120}
    return Parameter(pcf.GROUP, 8013, parameters({1356: operation, **times, **outcome, **more}))


def traced(message: Message, number: int, kept: int | None = None) -> dict[int, object]:
    md = message.descriptor
    data = {MESSAGE_DATA: message.data[:kept]} if kept != 0 else {}
    fields = {1243: md["Encoding"], 2: md["CodedCharSetId"], 3533: md["Format"]}
    return {**fields, 7013: message_id(number), MSG_LENGTH: len(message.data), **data}


def trace(calls: Sequence[Parameter], sequence: int = 0, appl: str = "shop") -> Message:
    header = {Q_MGR_NAME: "QM1", APPL_NAME: appl, USER: "web", 7006: appl.encode(), 1079: sequence}
    return pcf.message([*parameters(header), *calls], Type=26, Command=209)


def shop_calls() -> list[Parameter]:
    order = jms('{"orderId": 7}', "ORDERS", "<orderId>7</orderId>")
    put = {OBJECT_NAME: "ORDERS", PUT_OPTIONS: 2}
    return [
        call(CONNX, 0),
        call(OPEN, 1, more={OBJECT_NAME: "ORDERS", OBJECT_TYPE: 1}),
        call(PUT, 2, more={**put, **traced(order, 1)}),
        call(PUT, 3, 2053, {**put, **traced(order, 2, 0)}),
        call(CMIT, 4),
    ]


def traffic() -> Capture:
    return puts(
        [
            event(2035, {QUALIFIER: 2, Q_NAME: "HR.IN", USER: "batch"}),
            event(2283, {CHANNEL_NAME: "QM1.TO.QM2", QUALIFIER: 8, ERROR_ID: 0x20009526}),
            *change("ORDERS", 5000, 100),
            trace(shop_calls()),
        ]
    )
