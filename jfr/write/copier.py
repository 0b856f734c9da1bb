"""Encodes events that were read from another recording, with the constants that they need."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from jfr.format import builtin
from jfr.format.primitives import NUMBERS, encode_string, encode_text, encode_varint, with_size
from jfr.format.text import PooledString
from jfr.format.times import FOREVER, NO_VALUE
from jfr.format.types import REST_LENGTH, STRING_TYPE, Field, Type, Unit
from jfr.read.record import Record
from jfr.read.resolve import Resolver
from jfr.write.constants import NULL, Constants
from jfr.write.encoder import Encode

_SETTINGS = ("jdk.ActiveSetting", "com.oracle.jdk.ActiveSetting")
_NO_FRAME_TYPE = 0x7F  # 0 is a real one.


class Copier:
    """From one chunk into another whose `types` have the same fields. Ticks and keys change."""

    def __init__(
        self, source: Resolver, types: Mapping[str, Type], constants: Constants, origin: int
    ) -> None:
        self._source = source
        self._types = types
        self._constants = constants
        self._origin = origin
        self._fields: dict[str, list[Encode]] = {}
        self._keys: dict[tuple[str, int], bytes] = {}
        # Constants may refer to themselves, or form a chain of any length.
        self._waiting: list[tuple[str, int, int]] = []

    def event(self, record: Record) -> tuple[bytes, int]:
        """The event's bytes, and the tick at which it ends."""
        declared = self._types[record.jfr_type.name]
        parts = self._parts(declared.name, record._values)
        if REST_LENGTH in record:
            at = list(record).index(REST_LENGTH)
            parts[at] = bytes([1 + sum(map(len, parts[at + 1 :]))])
        while self._waiting:
            type_name, theirs, ours = self._waiting.pop()
            self._constants.put(type_name, ours, self._constant(type_name, theirs))
        return with_size(encode_varint(declared.id) + b"".join(parts)), self._end(record)

    def _end(self, record: Record) -> int:
        start, lasted = (
            record.raw(name) if name in record else None for name in ("startTime", "duration")
        )
        if not isinstance(start, int):
            return NO_VALUE
        return self._moment(start + (lasted if isinstance(lasted, int) and lasted < FOREVER else 0))

    def _parts(self, type_name: str, raw: tuple[Any, ...]) -> list[bytes]:
        if type_name not in self._fields:
            fields = self._types[type_name].fields
            self._fields[type_name] = [self._of_field(type_name, each) for each in fields]
        return [encode(value) for encode, value in zip(self._fields[type_name], raw, strict=True)]

    def _of_field(self, owner: str, field: Field) -> Encode:
        if owner in _SETTINGS and field.name == "id" and field.type == "long":
            ids = {e.id: self._types[e.name].id for e in self._source.pools.decoder.ordered}
            return lambda raw: encode_varint(ids.get(raw) or raw)
        element = self._of_element(field)
        if field.array:
            return lambda raw: encode_varint(len(raw)) + b"".join(map(element, raw))
        return element

    def _of_element(self, field: Field) -> Encode:
        name = field.type
        if field.pooled:
            return lambda raw: self._keys.get((name, raw)) or self._key(name, raw)
        if name == "long" and field.unit is Unit.TICKS:
            return lambda raw: encode_varint(self._moment(raw))
        if name == "long" and field.unit is Unit.SPAN_TICKS:
            return lambda raw: encode_varint(self._span(raw))
        if name == STRING_TYPE:
            return self._string
        return NUMBERS.get(name) or (lambda raw: b"".join(self._parts(name, raw)))

    def _key(self, type_name: str, theirs: int) -> bytes:
        if theirs not in self._source.pools.encoded(type_name):
            ours = _NO_FRAME_TYPE if type_name == builtin.FRAME_TYPE else NULL
        elif all(e.type == STRING_TYPE and not e.pooled for e in self._types[type_name].fields):
            ours = self._constants.key_of(type_name, self._constant(type_name, theirs))
        else:
            ours = self._constants.new_key(type_name)
            self._waiting.append((type_name, theirs, ours))
        encoded = self._keys[type_name, theirs] = encode_varint(ours)
        return encoded

    def _constant(self, type_name: str, key: int) -> bytes:
        raw = self._source.pools.raw(type_name, key)
        if type_name == builtin.SYMBOL and raw == ("",):
            return encode_text("")
        return self._of_element(Field("", type_name))(raw)

    def _string(self, raw: str | PooledString | None) -> bytes:
        if isinstance(raw, PooledString):
            return encode_string(self._source.constant(STRING_TYPE, raw.key))
        return encode_string(raw)

    def _moment(self, ticks: int) -> int:
        if ticks in (NO_VALUE, FOREVER):
            return ticks
        return max(min(self._source.clock.epoch_nanos(ticks) - self._origin, FOREVER), NO_VALUE)

    def _span(self, ticks: int) -> int:
        if ticks in (NO_VALUE, FOREVER):
            return ticks
        return max(min(self._source.clock.span_nanos(ticks), FOREVER), -FOREVER)
