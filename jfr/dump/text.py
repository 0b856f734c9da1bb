"""Events for people: a field a line, with units."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from jfr.format.stacks import StackTrace
from jfr.format.text import printable
from jfr.format.times import span_nanos
from jfr.format.types import Field, Unit
from jfr.read.describe import describe, describe_frame, simplify
from jfr.read.record import Record
from jfr.report import units

_TIME_UNITS = ((10**9, "s"), (10**6, "ms"), (10**3, "us"))


def event_text(event: Record, stack_depth: int | None) -> str:
    fields = [row for field in event.jfr_type.fields for row in _rows(event, field, stack_depth)]
    width = max((len(name) for name, _ in fields), default=0)
    lines = [event.jfr_type.name, *(f"  {name:<{width}}  {text}".rstrip() for name, text in fields)]
    return "\n".join(map(printable, lines)) + "\n"


def _rows(record: Record, field: Field, stack_depth: int | None) -> Iterator[tuple[str, str]]:
    value = simplify(record[field.name])
    if isinstance(value, StackTrace):
        lines = list(map(describe_frame, value.frames[:stack_depth]))
        if value.truncated or len(lines) < len(value.frames):
            lines.append("...")
        for index, line in enumerate(lines or [""]):
            yield "" if index else field.name, line
    elif isinstance(value, Record) and not field.pooled:
        for inner in value.jfr_type.fields:
            yield f"{field.name}.{inner.name}", _text(value[inner.name], inner)
    else:
        yield field.name, _text(value, field)


def _text(value: Any, field: Field) -> str:
    if value is None:
        return "-"
    if isinstance(value, timedelta):
        return "forever" if value == timedelta.max else _span(span_nanos(value))
    if type(value) is int and field.unit is Unit.ADDRESS:
        return f"{value:#x}"
    if type(value) is int and field.unit is Unit.BYTES:
        return f"{value} B" if abs(value) < 1024 else f"{units.size(value)} ({value} B)"
    if isinstance(value, float):
        return f"{value:.2%}" if field.unit is Unit.PERCENTAGE else f"{value:.7g}"
    return describe(value)


def _span(nanos: int) -> str:
    for scale, unit in _TIME_UNITS:
        if abs(nanos) >= scale:
            return f"{nanos / scale:.3f} {unit}"
    return f"{nanos} ns"
