"""Turns raw values into real ones: constants for keys, times for ticks, records for structs."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from jfr.format.header import Clock
from jfr.format.text import PooledString
from jfr.format.times import FOREVER, NO_VALUE, Duration, instant_maker
from jfr.format.types import (
    INTEGER_BITS,
    NANOS_IN,
    PRIMITIVES,
    SPANS,
    STRING_TYPE,
    Field,
    Type,
    Unit,
)
from jfr.read.limits import MAX_INDIRECTION
from jfr.read.pools import Pools
from jfr.read.record import Layout, Record, stored_record

Converter = Callable[[Any], Any]


class _Constants(dict[int, Any]):
    """Those of one type. One that is known is found without a call into Python."""

    def __init__(self, resolve: Callable[[int], Any]) -> None:
        self._resolve = resolve

    def __missing__(self, key: int) -> Any:
        return self._resolve(key)


class Resolver:
    """Resolves the values of one chunk. It needs the chunk's pools, and not its file."""

    def __init__(self, pools: Pools, clock: Clock, origin: int | None = None) -> None:
        #: When the recording began, as far as this chunk knows, in nanoseconds since 1970.
        self.origin = clock.start_nanos if origin is None else origin
        self.pools = pools
        self.clock = clock
        self._types = pools.decoder.types
        self._layouts: dict[int, Layout] = {}
        self._constants: dict[str, _Constants] = {}
        self._converters: dict[str, Converter | None] = {}
        self._depth = 0

    def constant(self, type_name: str, key: int) -> Any:
        """The constant with a key, or None if it is missing or stands only for itself."""
        return self._constants_of(type_name)[key]

    def layout(self, declared: Type) -> Layout:
        if declared.id not in self._layouts:
            fields = enumerate(declared.fields)
            converters = {each.name: (index, self.converter(each)) for index, each in fields}
            self._layouts[declared.id] = Layout(declared, converters, {}, self)
        return self._layouts[declared.id]

    def converter(self, field: Field) -> Converter | None:
        """What makes a field's raw value real; None if it is real already."""
        convert = self._element_converter(field)
        if field.array and convert:
            return lambda elements: list(map(convert, elements))
        return convert

    def _constants_of(self, type_name: str) -> _Constants:
        if type_name not in self._constants:
            self._constants[type_name] = _Constants(partial(self._resolve, type_name))
        return self._constants[type_name]

    def _resolve(self, type_name: str, key: int) -> Any:
        stored = self.pools.encoded(type_name).get(key)
        if stored is None or self._depth >= MAX_INDIRECTION:
            return None
        known, declared = self._constants[type_name], self._types[type_name]
        if declared.name not in PRIMITIVES and not declared.simple:
            return known.setdefault(key, stored_record(self.layout(declared), stored))
        known[key] = None
        self._depth += 1
        try:
            known[key] = self._convert(type_name, self.pools.decoder.constant(type_name, stored))
        finally:
            self._depth -= 1
        return known[key]

    def _element_converter(self, field: Field) -> Converter | None:
        if field.pooled:
            return self._constants_of(field.type).__getitem__
        if field.type in INTEGER_BITS:
            return self._integer_converter(field)
        if field.type in _PLAIN:
            return _PLAIN[field.type]
        return self._string if field.type == STRING_TYPE else partial(self._struct, field.type)

    def _integer_converter(self, field: Field) -> Converter | None:
        unit, mask = field.unit, (1 << INTEGER_BITS[field.type]) - 1
        if unit is Unit.TICKS:
            return instant_maker(self.clock.to_epoch_nanos())
        if unit is Unit.EPOCH_MILLIS:
            return instant_maker(NANOS_IN[unit].__mul__)
        if unit is Unit.SPAN_TICKS:
            return partial(_span, self.clock.span_nanos)
        if unit in SPANS:
            scale = NANOS_IN[unit]
            if field.unsigned and field.type != "long":
                return partial(_span, lambda value: (value & mask) * scale)
            return partial(_span, scale.__mul__)
        return mask.__and__ if field.unsigned else None

    def _convert(self, type_name: str, raw: Any) -> Any:
        if type_name not in self._converters:
            self._converters[type_name] = self._element_converter(Field("", type_name))
        convert = self._converters[type_name]
        return convert(raw) if convert else raw

    def _string(self, raw: str | PooledString | None) -> Any:
        return self.constant(STRING_TYPE, raw.key) if isinstance(raw, PooledString) else raw

    def _struct(self, type_name: str, raw: tuple[Any, ...]) -> Any:
        declared = self._types[type_name]
        record = Record(self.layout(declared), raw)
        if not declared.simple:
            return record
        if self._depth >= MAX_INDIRECTION:
            return None
        self._depth += 1
        try:
            return record[declared.fields[0].name]
        finally:
            self._depth -= 1


_PLAIN: dict[str, Converter | None] = {"boolean": bool, "char": chr, "float": None, "double": None}


def _span(to_nanos: Callable[[int], int], raw: int) -> timedelta | None:
    if raw in (NO_VALUE, FOREVER):
        return None if raw == NO_VALUE else timedelta.max
    try:
        return Duration.from_nanos(to_nanos(raw))
    except OverflowError:
        return timedelta.max if raw > 0 else timedelta.min
