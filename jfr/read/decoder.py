"""Describes a chunk's types to the C decoder, and builds raw values from what it returns.

A raw value is an int (also a pool key, a boolean or a char), a float, a string or None, a
PooledString, a tuple for a struct, or a list for an array.
"""

from __future__ import annotations

import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from jfr.errors import FormatError
from jfr.format.text import PooledString, StringEncoding, decode_chars, decode_utf8
from jfr.format.types import STRING_TYPE, Field, Type
from jfr.lib import ffi, lib
from jfr.read.limits import MAX_VALUES

#: Takes one value from a tape's values. Strings lie in the bytes that were decoded.
Builder = Callable[[Iterator[int], bytes], Any]

_KINDS = {
    "long": lib.JFR_LONG,
    "int": lib.JFR_INT,
    "short": lib.JFR_SHORT,
    "char": lib.JFR_CHAR,
    "byte": lib.JFR_BYTE,
    "boolean": lib.JFR_BOOLEAN,
    "float": lib.JFR_FLOAT,
    "double": lib.JFR_DOUBLE,
    STRING_TYPE: lib.JFR_STRING,
}
_SCRATCH_VALUES = 1 << 16
_BITS, _DOUBLE = struct.Struct("q"), struct.Struct("d")
_TAPE, _VALUES = ffi.typeof("struct jfr_tape *"), ffi.typeof("int64_t[]")

allocate = ffi.new_allocator(should_clear_after_alloc=False)


class Tape:
    """A `struct jfr_tape` with its memory."""

    def __init__(self, capacity: int) -> None:
        self.c = ffi.new(_TAPE)
        self.reserve(capacity)

    def reserve(self, capacity: int) -> None:
        if capacity > MAX_VALUES:
            raise FormatError(f"an event holds over {MAX_VALUES} values, which is the limit")
        self._memory = allocate(_VALUES, capacity)
        self.c.values, self.c.capacity, self.c.count = self._memory, capacity, 0

    def take(self) -> list[int]:
        values: list[int] = ffi.unpack(self._memory, self.c.count)
        self.c.count = 0
        return values


class _Scratch(threading.local):
    """Making a tape takes longer than decoding most values."""

    def __init__(self) -> None:
        self.tape = Tape(_SCRATCH_VALUES)


_scratch = _Scratch()


def taped(decode: Callable[..., bool], *arguments: Any) -> list[int] | None:
    """All that a C function puts on a tape, or None if it finds its input malformed."""
    tape = _scratch.tape
    tape.c.count = 0
    if not decode(*arguments, tape.c):
        return None
    if tape.c.count > _SCRATCH_VALUES:
        tape = Tape(tape.c.count)
        decode(*arguments, tape.c)
    return tape.take()


def kind_of(field: Field) -> int:
    return int(lib.JFR_KEY if field.pooled else _KINDS.get(field.type, lib.JFR_STRUCT))


def is_number(field: Field) -> bool:
    """Whether a field fits a raw column: a single number, or a key."""
    return not field.array and kind_of(field) < lib.JFR_STRING


class Decoder:
    """Everything that is worked out once for a set of types. `c` is its `struct jfr_schema`."""

    def __init__(self, types: Iterable[Type]) -> None:
        self.ordered = sorted(types, key=lambda each: each.id)
        self.types = {each.name: each for each in self.ordered}
        self.indexes = {each.name: index for index, each in enumerate(self.ordered)}
        self._builders: dict[int, Builder] = {}
        self._value_readers: dict[tuple[str, bool, bool], tuple[Any, Builder]] = {}
        rows: list[tuple[int, int, int, bool]] = []
        fields: list[tuple[int, int, bool]] = []
        for each in self.ordered:
            own = (Field("value", each.name),) if each.name in _KINDS else each.fields
            rows.append((each.id, len(fields), len(own), each.is_event and each.name not in _KINDS))
            fields += map(self._describe, own)
        self._memory = ffi.new("struct jfr_type[]", rows), ffi.new("struct jfr_field[]", fields)
        self.c = ffi.new("struct jfr_schema *", (*self._memory, len(rows)))
        for index, each in enumerate(self.ordered):
            if each.id < lib.JFR_DIRECT_IDS:
                self.c.direct[each.id] = index + 1

    def decode(self, field: Field, data: bytes, offset: int = 0) -> Any:
        """The raw value of `field` at an offset."""
        return self._decode((field.type, field.pooled, field.array), data, offset)

    def constant(self, type_name: str, data: bytes) -> Any:
        """The raw value of an entry of a pool."""
        return self._decode((type_name, False, False), data, 0)

    def rows(self, declared: Type, values: Iterator[int], data: bytes) -> Callable[[], Any]:
        """Takes the tuple of an event's fields from `values` at each call."""
        if declared.fields and all(map(_is_integer, declared.fields)):
            return zip(*[values] * len(declared.fields), strict=False).__next__
        return partial(self.builder(declared), values, data)

    def builder(self, declared: Type) -> Builder:
        """Builds the tuple of a struct's or an event's fields."""
        if declared.id not in self._builders:
            self._builders[declared.id] = self._struct_builder(declared.fields)
        return self._builders[declared.id]

    def _decode(self, shape: tuple[str, bool, bool], data: bytes, offset: int) -> Any:
        if shape not in self._value_readers:
            field = Field("", shape[0], pooled=shape[1], array=shape[2])
            described = ffi.new("struct jfr_field *", self._describe(field))
            self._value_readers[shape] = described, self._field_builder(field)
        described, build = self._value_readers[shape]
        values = taped(lib.jfr_decode_value, self.c, described, data, len(data), offset)
        if values is None:
            raise FormatError("a value is malformed")
        return build(iter(values), data)

    def _describe(self, field: Field) -> tuple[int, int, bool]:
        return self.indexes[field.type], kind_of(field), field.array

    def _struct_builder(self, fields: tuple[Field, ...]) -> Builder:
        if all(map(_is_integer, fields)):
            count = len(fields)
            return lambda values, _: tuple(islice(values, count))
        builders = [self._field_builder(each) for each in fields]
        return lambda values, data: tuple([build(values, data) for build in builders])

    def _field_builder(self, field: Field) -> Builder:
        kind = kind_of(field)
        if kind != lib.JFR_STRUCT:
            build = _LEAF_BUILDERS.get(kind, _build_integer)
        elif field.array and all(map(_is_integer, self.types[field.type].fields)):
            return partial(_build_rows, len(self.types[field.type].fields))
        else:
            # Looked up late, since a type may contain an array of itself.
            def build(values: Iterator[int], data: bytes) -> Any:
                return self.builder(self.types[field.type])(values, data)

        if field.array:
            return lambda values, data: [build(values, data) for _ in range(next(values))]
        return build


def _is_integer(field: Field) -> bool:
    return not field.array and kind_of(field) < lib.JFR_FLOAT


def _build_integer(values: Iterator[int], _: bytes) -> int:
    return next(values)


def _build_float(values: Iterator[int], _: bytes) -> float:
    return float(_DOUBLE.unpack(_BITS.pack(next(values)))[0])


def _build_rows(width: int, values: Iterator[int], _: bytes) -> list[tuple[int, ...]]:
    """An array of structs of integers, such as the frames of a stack, without a call for each."""
    count = next(values)
    return list(islice(zip(*[values] * width, strict=False), count))


def _build_string(values: Iterator[int], data: bytes) -> str | PooledString | None:
    encoding = next(values)
    if encoding <= StringEncoding.EMPTY:
        return "" if encoding else None
    if encoding == StringEncoding.POOLED:
        return PooledString(next(values))
    length = next(values)
    if encoding == StringEncoding.CHARS:
        return decode_chars(list(islice(values, length)))
    offset = next(values)
    text = data[offset : offset + length]
    return decode_utf8(text) if encoding == StringEncoding.UTF8 else text.decode("latin-1")


_LEAF_BUILDERS: dict[int, Builder] = {
    lib.JFR_FLOAT: _build_float,
    lib.JFR_DOUBLE: _build_float,
    lib.JFR_STRING: _build_string,
}
