"""Encodes the instances of one event class."""

from __future__ import annotations

import io
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import construct as cs

from jfr.errors import JfrError
from jfr.format import builtin
from jfr.format.codec import Codec
from jfr.format.primitives import encode_varint, with_size
from jfr.format.times import FOREVER, NO_VALUE, epoch_nanos, span_nanos
from jfr.format.types import MOMENTS, NANOS_IN, SPANS, Field, Type, Unit
from jfr.write.constants import Constants

_Converter = Callable[[Any], Any]


class EventEncoder:
    """`origin` is the moment of tick 0, in nanoseconds since 1970. A tick is a nanosecond."""

    def __init__(self, declared: Type, codec: Codec, constants: Constants, origin: int) -> None:
        self._type = declared
        self._constants = constants
        self._origin = origin
        self._type_id = encode_varint(declared.id)
        self._fields = [
            (each.name, self._converter(each), codec.of_field(each)) for each in declared.fields
        ]
        self._has_duration = declared.field("duration") is not None
        self._context = cs.Container(_parsing=False, _building=True, _sizing=False)
        self._context._params = self._context

    def encode(self, event: Any) -> tuple[bytes, int]:
        """The event's bytes, and the tick at which it ends."""
        body = io.BytesIO()
        body.write(self._type_id)
        raw = []
        for name, convert, schema in self._fields:
            value = getattr(event, name)
            try:
                raw.append(convert(value) if convert else value)
                schema._build(raw[-1], body, self._context, "")
            except (cs.ConstructError, AttributeError, TypeError, ValueError) as error:
                reason = str(error).splitlines()[-1]
                raise JfrError(
                    f"{self._type.name}.{name} cannot hold {value!r:.80}: {reason}"
                ) from error
        lasted = raw[1] if self._has_duration and 0 < raw[1] < FOREVER else 0
        return with_size(body.getvalue()), min(raw[0] + lasted, FOREVER)

    def _converter(self, field: Field) -> _Converter | None:
        if field.pooled:
            is_thread = field.type == builtin.THREAD
            return self._constants.thread if is_thread else self._constants.stack
        unit = field.unit
        if field.name == "startTime":
            return self._start_time
        if field.type == "long" and unit in MOMENTS + SPANS:
            return lambda value: self._time(value, unit)
        if field.type == "boolean":
            return _boolean
        if field.type in ("int", "long") and not field.unsigned:
            return _signed(64 if field.type == "long" else 32)
        return None

    def _start_time(self, value: Any) -> Any:
        if value is None:
            raise TypeError("every event needs its time")
        return self._time(value, Unit.TICKS)

    def _time(self, value: Any, unit: Any) -> Any:
        if value is None:
            return NO_VALUE
        if isinstance(value, datetime) and unit in MOMENTS:
            value = epoch_nanos(value) - (self._origin if unit is Unit.TICKS else 0)
            value //= NANOS_IN.get(unit, 1)
        elif isinstance(value, timedelta) and unit in SPANS:
            value = (
                FOREVER if value == timedelta.max else span_nanos(value) // NANOS_IN.get(unit, 1)
            )
        return _LONG(value)


def _boolean(value: Any) -> bool:
    if value not in (True, False):
        raise TypeError("it takes True or False")
    return bool(value)


def _signed(bits: int) -> _Converter:
    limit = 1 << (bits - 1)

    def check(value: Any) -> int:
        if not hasattr(value, "__index__") or not -limit <= value < limit:
            raise ValueError(f"it takes a signed integer of {bits} bits")
        return int(value)

    return check


_LONG = _signed(64)
