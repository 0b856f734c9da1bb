"""Encodes dataclass events and the plain values in them, by the names of a schema's fields."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from jfr.errors import JfrError
from jfr.format import builtin
from jfr.format.primitives import NUMBERS, encode_string, encode_text, encode_varint, with_size
from jfr.format.stacks import Frame, StackTrace, Thread
from jfr.format.times import FOREVER, NO_VALUE, epoch_nanos, span_nanos
from jfr.format.types import (
    INTEGER_BITS,
    MOMENTS,
    NANOS_IN,
    REST_LENGTH,
    SPANS,
    STRING_TYPE,
    Field,
    Type,
    Unit,
)
from jfr.write.constants import NULL, Constants
from jfr.write.members import members_of

Encode = Callable[[Any], bytes]
_MISFITS = (AttributeError, OverflowError, TypeError, ValueError, struct.error)


class Encoder:
    """For one chunk. `origin` is the moment of tick 0 in nanoseconds, and a tick is one of those.

    The types may be another producer's. A field that our values lack is then left empty.
    """

    def __init__(self, types: Mapping[str, Type], constants: Constants, origin: int = 0) -> None:
        self._types = types
        self._constants = constants
        self._origin = origin
        self._fields: dict[str, list[tuple[Field, Encode]]] = {}
        self._frames: dict[Frame, bytes] = {}
        self._threads: dict[Thread, int] = {}
        # Hashing a stack costs a call for each frame, and callers mostly pass the same objects.
        self._stacks_by_identity: dict[int, tuple[StackTrace, int]] = {}

    def event(self, type_name: str, event: Any) -> tuple[bytes, int]:
        """The event's bytes, and the tick at which it ends."""
        parts, rest_at = [encode_varint(self._types[type_name].id)], 0
        for field, encode in self._fields_of(type_name):
            if field.name == REST_LENGTH:
                rest_at = len(parts)
                continue
            value = getattr(event, field.name)
            try:
                if value is None and field.name == "startTime":
                    raise TypeError("every event needs its time")
                parts.append(encode(value))
            except _MISFITS as error:
                raise JfrError(
                    f"{type_name}.{field.name} cannot hold {value!r:.80}: {error}"
                ) from error
        if rest_at:
            parts.insert(rest_at, bytes([1 + sum(map(len, parts[rest_at:]))]))
        lasted = self._time(getattr(event, "duration", None), Unit.SPAN_TICKS)
        end = self._time(event.startTime, Unit.TICKS) + (lasted if 0 < lasted < FOREVER else 0)
        return with_size(b"".join(parts)), min(end, FOREVER)

    def key(self, type_name: str, value: Any) -> int:
        """The key of a constant, which is added to the chunk if that lacks it."""
        if value is None:
            return NULL
        if known := self._stacks_by_identity.get(id(value)):
            return known[1]
        if isinstance(value, Thread) and value in self._threads and type_name == builtin.THREAD:
            return self._threads[value]
        size = self._constants.pending_size
        key = self._constants.key_of(type_name, self._value(type_name, value))
        if isinstance(value, Thread):
            self._threads[value] = key
        elif isinstance(value, StackTrace) and self._constants.pending_size > size:
            self._stacks_by_identity[id(value)] = value, key
        return key

    def _fields_of(self, type_name: str) -> list[tuple[Field, Encode]]:
        if type_name not in self._fields:
            fields = self._types[type_name].fields
            self._fields[type_name] = [(each, self._of_field(each)) for each in fields]
        return self._fields[type_name]

    def _of_field(self, field: Field) -> Encode:
        element = self._of_element(field)
        if not field.array:
            return element

        def encode(values: Any) -> bytes:
            if isinstance(values, str | bytes | Mapping):
                raise TypeError("it takes a list")
            return encode_varint(len(values)) + b"".join(map(element, values))

        return encode

    def _of_element(self, field: Field) -> Encode:
        unit, name = field.unit, field.type
        if field.pooled:
            return lambda value: encode_varint(self.key(name, value))
        if name == "long" and unit in MOMENTS + SPANS:
            return lambda value: encode_varint(self._time(value, unit))
        if name in INTEGER_BITS:
            return _integer(name, field.unsigned)
        if name == builtin.STACK_FRAME:
            return self._frame
        if name == "boolean":
            return _boolean
        return NUMBERS.get(name) or (lambda value: self._value(name, value))

    def _frame(self, frame: Frame) -> bytes:
        encoded = self._frames.get(frame)
        if encoded is None:
            encoded = self._frames[frame] = self._value(builtin.STACK_FRAME, frame)
            if frame.is_native:  # Without it, async-profiler's converter takes this one for Java.
                self.key(builtin.FRAME_TYPE, "Kernel")
        return encoded

    def _value(self, type_name: str, value: Any) -> bytes:
        if type_name == STRING_TYPE:
            return encode_string(value)
        if type_name == builtin.SYMBOL and value == "":  # That converter reads no other form.
            return encode_text(value)
        fields = self._fields_of(type_name)
        if self._types[type_name].simple:
            return fields[0][1](value)
        members = members_of(value, type_name)
        return b"".join(
            [
                encode(members[field.name]) if field.name in members else self._empty(field)
                for field, encode in fields
            ]
        )

    def _empty(self, field: Field) -> bytes:
        if field.pooled or field.array or field.type == STRING_TYPE:
            return bytes(1)
        if field.type in NUMBERS:
            return NUMBERS[field.type](0)
        return self._value(field.type, {})

    def _time(self, value: Any, unit: Any) -> int:
        if value is None:
            return NO_VALUE
        if isinstance(value, datetime) and unit in MOMENTS:
            value = epoch_nanos(value) - (self._origin if unit is Unit.TICKS else 0)
            value //= NANOS_IN.get(unit, 1)
        elif isinstance(value, timedelta) and unit in SPANS:
            value = (
                FOREVER if value == timedelta.max else span_nanos(value) // NANOS_IN.get(unit, 1)
            )
        return _checked(value, 64, False)


def _boolean(value: Any) -> bytes:
    if value not in (True, False):
        raise TypeError("it takes True or False")
    return bytes([bool(value)])


def _integer(type_name: str, is_unsigned: bool) -> Encode:
    bits, encode = INTEGER_BITS[type_name], NUMBERS[type_name]
    return lambda value: encode(_checked(value, bits, is_unsigned))


def _checked(value: Any, bits: int, is_unsigned: bool) -> int:
    half = 1 << (bits - 1)
    if not hasattr(value, "__index__") or not -half <= value < half << is_unsigned:
        raise ValueError(f"it takes {'an' if is_unsigned else 'a signed'} integer of {bits} bits")
    return int(value)
