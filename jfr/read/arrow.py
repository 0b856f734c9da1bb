"""Events as Arrow record batches. Constants become dictionary-encoded text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jfr.errors import JfrError, MissingExtraError
from jfr.format import builtin
from jfr.format.stacks import Frame, StackTrace
from jfr.format.times import FOREVER, Instant, exact_nanos
from jfr.format.types import PRIMITIVES, Field, Type
from jfr.read.columns import Batch, batches_in, dtype_of, fields_of
from jfr.read.describe import describe, describe_frame, simplify
from jfr.read.globs import listed
from jfr.read.paths import head_of
from jfr.read.record import TYPE_KEY, Record
from jfr.read.selection import Period, event_types
from jfr.read.stack_table import FrameName, StackTable

try:
    import pyarrow as pa
    import pyarrow.compute as pc
except ImportError as error:
    raise MissingExtraError.of("Arrow and Parquet output", "arrow") from error

if TYPE_CHECKING:
    from jfr.read.chunk import ChunkSource

_DICTIONARY = pa.dictionary(pa.int32(), pa.string())
_STRUCT_DEPTH = 2
_CUT = "..."
_FRAMES = pa.list_(
    pa.struct(
        {"name": pa.string(), "line": pa.int32(), "kind": pa.string(), "library": pa.string()}
    )
)


class TableStyle(NamedTuple):
    java_names: bool = False
    frames: bool = False


_PLAIN_STYLE = TableStyle()


def arrow_reader(
    recordings: Sequence[ChunkSource],
    patterns: Sequence[str],
    fields: Iterable[str] | None,
    period: Period,
    *,
    with_type: bool = False,
    style: TableStyle = _PLAIN_STYLE,
) -> Any:
    """A RecordBatchReader with a column for each field of any of the matching types.

    With several types, or `with_type`, the first column names each event's type.
    """
    types = event_types(recordings, patterns)
    names = sorted({each.name for each in types})
    structs = {name: each for recording in recordings for name, each in recording.types().items()}
    wanted = None if fields is None else listed(fields)
    columns = {TYPE_KEY: _DICTIONARY} if with_type or len(names) > 1 else {}
    for name, declared in fields_of(types, wanted, structs).items():
        if name in columns:
            raise JfrError(f"a field is named {name}, like the column of types; ask for one type")
        columns[name] = _common_type({_column_type(each, structs, style) for each in declared})
    schema = pa.schema(columns.items())

    def batches() -> Iterator[Any]:
        for recording in recordings:
            stacks = _StackTexts()
            for batch in batches_in(recording, names, wanted, period):
                arrays = [_array(batch, *column, style, stacks) for column in columns.items()]
                yield pa.RecordBatch.from_arrays(arrays, schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _column_type(field: Field, structs: dict[str, Type], style: TableStyle) -> Any:
    is_stack = field.type.endswith(".types.StackTrace") and not field.array
    return _FRAMES if style.frames and is_stack else _arrow_type(field, structs, _STRUCT_DEPTH)


def _arrow_type(field: Field, structs: dict[str, Type], depth: int) -> Any:
    if field.array:
        element = Field(field.name, field.type, field.pooled, False, field.annotations)
        kind = _arrow_type(element, structs, depth)
        return pa.list_(pa.string() if kind == _DICTIONARY else kind)
    if field.pooled:
        return _DICTIONARY if depth == _STRUCT_DEPTH else pa.string()
    inner = structs[field.type]
    if field.type not in PRIMITIVES and depth and inner.fields and not inner.simple:
        return pa.struct({f.name: _arrow_type(f, structs, depth - 1) for f in inner.fields})
    dtype = dtype_of(field)
    if dtype.kind in "OM":
        return pa.timestamp("ns", "UTC") if dtype.kind == "M" else pa.string()
    return pa.from_numpy_dtype(dtype)


def _common_type(kinds: set[Any]) -> Any:
    """One type for fields of the same name, with text as the last resort."""
    if len(kinds) == 1:
        return kinds.pop()
    if all(map(pa.types.is_floating, kinds)):
        return pa.float64()
    if all(map(pa.types.is_unsigned_integer, kinds)):
        return pa.uint64()
    if all(map(pa.types.is_integer, kinds)):
        return pa.decimal128(20) if pa.uint64() in kinds else pa.int64()
    return pa.string()


def _array(batch: Batch, name: str, kind: Any, style: TableStyle, stacks: _StackTexts) -> Any:
    field = batch.columns.fields.get(head_of(name))
    if field is None:
        if name == TYPE_KEY:
            return pa.repeat(_text(batch.columns.type.name), batch.size).dictionary_encode()
        return pa.nulls(batch.size, kind)
    if "." in name or (style.java_names and field.type == builtin.CLASS):
        return _taken(*batch.along(name, java_names=style.java_names), kind)
    if kind == _DICTIONARY and field.type == batch.chunk.stacks.stack_type:
        return stacks.array(batch, name)
    if kind in (_DICTIONARY, _FRAMES):
        return _taken(*batch.constants(name), kind)
    if dtype_of(field).kind != "O" and kind != pa.string():
        return pa.array(batch.array(name)).cast(kind)
    return pa.array([_plain(each, kind) for each in batch.objects(name)], kind)


class _StackTexts:
    """As `describe` gives them, but each frame is described once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {_CUT: 0}
        self._table = StackTable()

    def array(self, batch: Batch, name: str) -> Any:
        keys, rows = np.unique(batch.columns[name][batch.rows], return_inverse=True)
        chunk = batch.chunk
        is_known = np.array([each is not None for each in chunk.stored_stacks(keys.tolist())], bool)
        self._table.forget_stacks()
        codes = self._table.read_many(chunk, keys[is_known].tolist(), self._number)
        distinct, which = np.unique(np.array(codes, np.int64), return_inverse=True)
        positions = np.zeros(len(keys), np.int32)
        positions[is_known] = which
        indices = pa.array(positions[rows], mask=~is_known[rows])
        return pa.DictionaryArray.from_arrays(indices, self._texts(distinct))

    def _number(self, frame: Frame) -> FrameName:
        found = self._numbers.setdefault(_text(describe_frame(frame)), len(self._numbers))
        return found, found

    def _texts(self, codes: Any) -> Any:
        if not len(codes):
            return pa.array([], pa.string())
        frames, ends = self._table.arrays(of_kins=False)
        lists = pa.LargeListArray.from_arrays(np.append(0, ends), frames).take(codes >> 1)
        ends, is_cut = lists.offsets.to_numpy()[1:], codes & 1
        numbers = np.insert(lists.values.to_numpy(), ends[is_cut == 1], self._numbers[_CUT])
        lines = pa.array(self._numbers, pa.string()).take(numbers)
        edges = np.append(0, ends + is_cut.cumsum())
        return pc.binary_join(pa.LargeListArray.from_arrays(edges, lines), "\n")


def _taken(values: list[Any], codes: Any, kind: Any) -> Any:
    if kind == _FRAMES:
        return pa.array([_frames(simplify(each)) for each in values], kind).take(codes)
    if kind != _DICTIONARY:
        return pa.array([_plain(each, kind) for each in values], kind).take(codes)
    # Two keys may have the same text, and pandas wants each category once.
    texts = pa.array([_plain(each, pa.string()) for each in values], pa.string())
    return texts.dictionary_encode().take(codes)


def _frames(stack: StackTrace | None) -> list[tuple[Any, ...]] | None:
    if stack is None:
        return None
    return [
        (_text(f.name), f.line if f.line > 0 else None, f.kind, f.library and _text(f.library))
        for f in stack.frames
    ]


def _plain(value: Any, kind: Any) -> Any:
    if value is None:
        return None
    if kind == pa.string():
        return _text(describe(value))
    if isinstance(value, list):
        return [_plain(each, kind.value_type) for each in value]
    if isinstance(value, Record):
        return {each.name: _plain(value.get(each.name), each.type) for each in kind}
    if isinstance(value, Instant):
        return value.nanos if abs(value.nanos) < FOREVER else None
    if isinstance(value, timedelta):
        return max(min(exact_nanos(value), FOREVER), -FOREVER)
    return value


def _text(text: str) -> str:
    """Arrow has no place for a lone surrogate."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
