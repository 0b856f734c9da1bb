"""Turns raw columns into numpy arrays with real times, and with constants for keys."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jfr.errors import JfrError
from jfr.format import builtin
from jfr.format.header import NANOS_PER_SECOND, Clock
from jfr.format.times import FOREVER, NO_VALUE, Instant, exact_nanos
from jfr.format.types import INTEGER_BITS, MOMENTS, NANOS_IN, SPANS, Field, Type, Unit
from jfr.read.batches import Columns
from jfr.read.chunk import Chunk
from jfr.read.decoder import is_number
from jfr.read.describe import simplify
from jfr.read.globs import listed
from jfr.read.paths import field_at, head_of, is_class, java_name, value_at
from jfr.read.selection import Period, event_types

if TYPE_CHECKING:
    from jfr.read.chunk import ChunkSource

Array = NDArray[Any]
_OTHER_NUMBERS = {"boolean": "bool", "float": "float32", "double": "float64"}
# A little inside what 64 bits of nanoseconds hold, to leave room for a float's rounding.
_LARGEST_NANOS = 9.2e18
# A chunk of the JDK's usual size is one batch, so that each of its constants is described once.
_SMALL_CHUNK_BYTES, _SMALL_CHUNK_SCALE = 32 << 20, 8


def dtype_of(field: Field) -> np.dtype[Any]:
    if field.pooled or not is_number(field) or field.type == "char":
        return np.dtype(object)
    if field.type not in INTEGER_BITS:
        return np.dtype(_OTHER_NUMBERS[field.type])
    if field.unit in MOMENTS + SPANS:
        return np.dtype("datetime64[ns]" if field.unit in MOMENTS else "timedelta64[ns]")
    return np.dtype(f"{'u' if field.unsigned else ''}int{INTEGER_BITS[field.type]}")


class Batch(NamedTuple):
    """Raw columns, their chunk, and the rows that lie in the period that was asked for."""

    chunk: Chunk
    columns: Columns
    rows: Array | slice

    @property
    def size(self) -> int:
        return len(self.columns) if isinstance(self.rows, slice) else len(self.rows)

    def along(self, path: str, *, java_names: bool) -> tuple[list[Any], Array]:
        """As `constants`, for any field or path."""
        name = head_of(path)
        field = self.columns.fields[name]
        if field.pooled and not field.array:
            keys, codes = np.unique(self.columns[name][self.rows], return_inverse=True)
            heads = [self.chunk.resolver.constant(field.type, key) for key in keys.tolist()]
        else:
            heads, codes = self.objects(name), np.arange(self.size)
        values = [value_at(path, each, java_names=java_names) for each in heads]
        return [_with_java_names(each) for each in values] if java_names else values, codes

    def path_array(self, path: str, dtype: np.dtype[Any], *, java_names: bool) -> Array:
        """Where a path to a number breaks off, its row is masked."""
        values, codes = self.along(path, java_names=java_names)
        if dtype.kind == "O":
            return _objects(list(map(simplify, values)))[codes]
        missing = np.array([each is None for each in values], bool)
        numbers = [0 if e is None else nanos_of(e) if dtype.kind in "Mm" else e for e in values]
        array = np.array(numbers, np.int64 if dtype.kind in "Mm" else dtype).view(dtype)[codes]
        return np.ma.MaskedArray(array, missing[codes]) if missing.any() else array

    def array(self, name: str) -> Array:
        field = self.columns.fields[name]
        dtype = dtype_of(field)
        if field.pooled and not field.array:
            values, codes = self.constants(name)
            return _objects(values)[codes]
        if dtype.kind == "O":
            return _objects(self.objects(name))
        raw = self.columns[name][self.rows]
        return (
            _nanos(raw, field, self.chunk.clock).view(dtype)
            if dtype.kind in "Mm"
            else raw.astype(dtype)
        )

    def constants(self, name: str) -> tuple[list[Any], Array]:
        """The distinct constants of a column of keys, and for each row which one it has."""
        keys = self.columns[name][self.rows]
        distinct = np.unique(keys)
        type_name, stacks = self.columns.fields[name].type, self.chunk.stacks
        if type_name == stacks.stack_type:
            values = list(map(stacks.stack, distinct.tolist()))
        else:
            constant = self.chunk.resolver.constant
            values = [simplify(constant(type_name, key)) for key in distinct.tolist()]
        return values, np.searchsorted(distinct, keys)

    def objects(self, name: str) -> list[Any]:
        """A column as the values that events have."""
        values = self.columns.values(name)
        if not isinstance(self.rows, slice):
            values = [values[row] for row in self.rows.tolist()]
        convert = self.chunk.resolver.converter(self.columns.fields[name])
        return list(map(convert, values)) if convert else values


def batches_in(
    recording: ChunkSource, type_names: Iterable[str], fields: list[str] | None, period: Period
) -> Iterator[Batch]:
    wanted = None if fields is None else ["startTime", *map(head_of, fields)]
    for chunk in recording.chunks():
        ticks = period.ticks(chunk.clock)
        scale = _SMALL_CHUNK_SCALE if chunk.region.size <= _SMALL_CHUNK_BYTES else 1
        for batch in chunk.batches(dict.fromkeys(type_names, wanted), scale=scale):
            for columns in batch.values():
                rows: Array | slice = slice(None)
                if ticks is not None:
                    if "startTime" not in columns or not is_number(columns.fields["startTime"]):
                        continue
                    stamps = columns["startTime"]
                    rows = np.flatnonzero((stamps >= ticks.start) & (stamps <= ticks.stop - 1))
                yield Batch(chunk, columns, rows)


def nanos_of(time: Instant | timedelta) -> int:
    nanos = time.nanos if isinstance(time, Instant) else exact_nanos(time)
    return max(min(nanos, FOREVER), -FOREVER)


def _with_java_names(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_java_names, value))
    return java_name(value.get("name") or "") if is_class(value) else value


def fields_of(
    types: Iterable[Type], wanted: list[str] | None, structs: Mapping[str, Type]
) -> dict[str, list[Field]]:
    """For each wanted field name or path, its declaration in every type that has it."""
    found: dict[str, list[Field]] = {}
    for declared in types:
        for field in declared.fields:
            found.setdefault(field.name, []).append(field)
    for path in wanted or ():
        if head_of(path) not in found:
            known = ", ".join(found)
            raise JfrError(f"these events have no field {head_of(path)!r}; they have {known}")
    if wanted is None:
        return found
    return {
        path: [field_at(path, head, structs) for head in found[head_of(path)]] for path in wanted
    }


def read_columns(
    recording: ChunkSource,
    pattern: str,
    fields: Iterable[str] | None,
    period: Period,
    *,
    java_names: bool = False,
) -> dict[str, Array]:
    types = event_types([recording], [pattern])
    names = sorted({each.name for each in types})
    if len(names) > 1:
        raise JfrError(f"columns are of one type, and {pattern!r} matches {', '.join(names)}")
    wanted = None if fields is None else listed(fields)
    declared = fields_of(types, wanted, recording.types())
    parts = {name: [np.empty(0, dtype_of(each[0]))] for name, each in declared.items()}
    for batch in batches_in(recording, names, wanted, period):
        for name, arrays in parts.items():
            dtype, of_classes = arrays[0].dtype, declared[name][0].type == builtin.CLASS
            if head_of(name) not in batch.columns:
                arrays.append(_absent(batch.size, dtype))
            elif "." in name or (java_names and of_classes):
                arrays.append(batch.path_array(name, dtype, java_names=java_names))
            else:
                arrays.append(batch.array(name))
    return {name: _joined(parts.pop(name)) for name in declared}


def _absent(size: int, dtype: np.dtype[Any]) -> Array:
    """The rows of a chunk whose producer does not write the field."""
    return np.ma.MaskedArray(np.zeros(size, dtype), True)


def _joined(arrays: list[Array]) -> Array:
    # numpy would make floats of int64 and uint64, and lose digits.
    if len({each.dtype.kind for each in arrays}) > 1:
        arrays = [each.astype(object) for each in arrays]
    if any(hasattr(each, "mask") for each in arrays):
        masks = np.concatenate([np.broadcast_to(getattr(a, "mask", False), len(a)) for a in arrays])
        return np.ma.MaskedArray(np.concatenate([np.asarray(a) for a in arrays]), masks)
    return np.concatenate(arrays)


def _objects(values: list[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def _nanos(raw: Array, field: Field, clock: Clock) -> Array:
    """The arithmetic of Clock on a column. A moment that does not fit is NaT; a span saturates."""
    unit, stored = field.unit, raw
    if field.unsigned and field.type != "long":
        raw = raw & ((1 << INTEGER_BITS[field.type]) - 1)
    before, after = (clock.start_ticks, clock.start_nanos) if unit is Unit.TICKS else (0, 0)
    scale = NANOS_IN.get(unit, 1) if unit else 1
    divisor = 1.0 if unit in NANOS_IN else clock.ticks_per_second / NANOS_PER_SECOND
    elapsed = raw.astype(np.float64) - before
    span = elapsed * (scale / divisor)
    fits = np.maximum(np.maximum(abs(elapsed), abs(span)), abs(span + after)) < _LARGEST_NANOS
    ticks = np.where(fits, raw - before, 0)
    nanos = (ticks * scale if divisor == 1.0 else (ticks / divisor).astype(np.int64)) + after
    if not fits.all():
        nanos[~fits] = NO_VALUE if unit in MOMENTS else np.where(raw[~fits] > 0, FOREVER, -FOREVER)
    nanos[stored == NO_VALUE] = NO_VALUE
    nanos[stored == FOREVER] = NO_VALUE if unit in MOMENTS else FOREVER
    return np.asarray(nanos)
