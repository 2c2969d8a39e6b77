"""Programmable command format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .messages import Message
from .structures import LITTLE, Form, pack, padded

INTEGER, STRING, INTEGERS, STRINGS, BYTES = 3, 4, 5, 6, 9
INTEGER_FILTER, STRING_FILTER, BYTES_FILTER, GROUP, LONG, LONGS = 13, 14, 15, 20, 23, 25
EQUAL = 2


@dataclass
class Parameter:
    """A CCSID of 0 means that of the MQCFH."""

    type: int
    id: int
    value: Any
    ccsid: int = 0

    def content(self, form: Form) -> bytes:
        text_form = Form(form.little, self.ccsid or form.ccsid)
        operator = form.integer(EQUAL) if INTEGER_FILTER <= self.type <= BYTES_FILTER else b""
        if self.type in (INTEGER, INTEGER_FILTER):
            return operator + form.integer(self.value)
        if self.type in (STRING, STRING_FILTER):
            text = text_form.text(self.value)
            return operator + form.words(self.ccsid, len(text)) + text
        if self.type in (BYTES, BYTES_FILTER):
            return operator + form.integer(len(self.value)) + bytes(self.value)
        if self.type == STRINGS:
            size = max((len(text_form.text(text)) for text in self.value), default=0)
            return form.words(self.ccsid, len(self.value), size) + b"".join(
                text_form.text(text, size) for text in self.value
            )
        if self.type == LONG:
            return bytes(4) + form.integer(self.value, 8)
        size = {INTEGERS: 4, LONGS: 8}.get(self.type, 0)
        return form.integer(len(self.value)) + b"".join(
            form.integer(number, size) for number in self.value if size
        )

    def encode(self, form: Form) -> bytes:
        content = padded(self.content(form), b"\xEE")
        members = self.value if self.type == GROUP else []
        return (
            form.words(self.type, 12 + len(content), self.id)
            + content
            + b"".join(member.encode(form) for member in members)
        )


def encode(parameters: Sequence[Parameter], form: Form = LITTLE, **cfh: int) -> bytes:
    return pack("MQCFH", form, {"Version": 3, "ParameterCount": len(parameters), **cfh}) + b"".join(
        parameter.encode(form) for parameter in parameters
    )


def message(
    parameters: Sequence[Parameter], form: Form = LITTLE, format_name: str = "MQADMIN", **cfh: int
) -> Message:
    return Message(body=encode(parameters, form, **cfh), format=format_name, form=form)
