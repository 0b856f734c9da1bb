"""Events as JSON, one object a line, with every constant written out in place."""

from __future__ import annotations

import json
import math
from datetime import timedelta
from typing import Any

from jfr.errors import FormatError
from jfr.format.times import Instant, exact_nanos, iso_instant
from jfr.read.record import TYPE_KEY, Record

#: The JDK's chains of references to an old object nest about 400 deep.
MAX_DEPTH = 450
#: Constants that share constants can multiply far beyond the size of their file.
MAX_CHARACTERS = 32 << 20
MAX_RECORDS = 1 << 18


class JsonEncoder:
    """Times are ISO 8601, spans nanoseconds, and a constant within itself is null."""

    def __init__(self, *, with_type: bool = False, stack_depth: int | None = None) -> None:
        self._with_type = with_type
        self._stack_depth = stack_depth
        self._texts: dict[int, tuple[Record, str]] = {}
        """By `id`, since comparing by value may take as long as the whole chunk."""
        self._kept = 0
        self._open: set[int] = set()
        self._cycles = 0
        self._records = 0

    def encode(self, event: Record) -> str:
        self._records = 0
        self._open.clear()
        head = [f'"{TYPE_KEY}": {json.dumps(event.jfr_type.name)}'] if self._with_type else []
        return self._object(event, head, 0)

    def _object(self, record: Record, members: list[str], depth: int) -> str:
        self._records += 1
        size = 0
        for field in record.jfr_type.fields:
            value = record[field.name]
            if field.name == "frames" and isinstance(value, list):
                value = value[: self._stack_depth]
            text = self._value(value, field.pooled, depth + 1)
            members.append(f"{json.dumps(field.name)}: {text}")
            size = self._check(size + len(text), depth)
        return f"{{{', '.join(members)}}}"

    def _value(self, value: Any, pooled: bool, depth: int) -> str:
        if isinstance(value, list):
            elements, size = [], 0
            for each in value:
                elements.append(self._value(each, pooled, depth + 1))
                size = self._check(size + len(elements[-1]), depth)
            return f"[{', '.join(elements)}]"
        if not isinstance(value, Record):
            return _scalar(value)
        self._check(0, depth)
        if not pooled:
            return self._object(value, [], depth)
        if known := self._texts.get(id(value)):
            return known[1]
        if id(value) in self._open:
            self._cycles += 1
            return "null"
        cycles = self._cycles
        self._open.add(id(value))
        text = self._object(value, [], depth)
        self._open.remove(id(value))
        if cycles == self._cycles:  # otherwise the text depends on the way that led here
            self._keep(value, text)
        return text

    def _keep(self, constant: Record, text: str) -> None:
        self._kept += len(text)
        if self._kept > MAX_CHARACTERS:
            self._texts, self._kept = {}, len(text)
        self._texts[id(constant)] = constant, text

    def _check(self, size: int, depth: int) -> int:
        if size > MAX_CHARACTERS or depth > MAX_DEPTH or self._records > MAX_RECORDS:
            raise FormatError(
                "an event's constants are too many or nest too deeply to write out as JSON; "
                "use text or --csv"
            )
        return size


def _scalar(value: Any) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, Instant):
        return f'"{iso_instant(value)}"'
    if isinstance(value, timedelta):
        return str(exact_nanos(value))
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    return json.dumps(value)
