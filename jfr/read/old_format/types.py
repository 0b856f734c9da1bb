"""Turns the metadata of format 0.9 into today's types, each with a converter of values."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from jfr.format import builtin
from jfr.format.primitives import NUMBERS, encode_string, encode_varint
from jfr.format.text import decode_utf8
from jfr.format.types import (
    CATEGORY,
    DESCRIPTION,
    EVENT,
    LABEL,
    STRING_TYPE,
    Annotation,
    Field,
    Type,
    Unit,
)
from jfr.read.old_format import names
from jfr.read.old_format.layout import LOST_BUFFER, NUMBER_FORMS, Form

OS_THREADS, JAVA_THREADS, STACKS = 7, 8, 9
_UNITS = {
    1: Unit.BYTES,
    2: Unit.EPOCH_MILLIS,
    3: Unit.MILLISECONDS,
    4: Unit.NANOSECONDS,
    5: Unit.SPAN_TICKS,
    6: Unit.ADDRESS,
    11: Unit.PERCENTAGE,
}
_INT, _LONG = 5, 7
_DEEPEST = 16


class Cursor:
    """Reads one event. `key` gives the new key for a pool and an old key."""

    def __init__(self, data: bytes, at: int, key: Callable[[int, int], int]) -> None:
        self.data, self.at, self.key = data, at, key

    def number(self, form: str) -> Any:
        (value,) = struct.unpack_from(f">{form}", self.data, self.at)
        self.at += struct.calcsize(form)
        return value

    def take(self, size: int) -> bytes:
        if not 0 <= size <= len(self.data) - self.at:
            raise ValueError("a length is impossible")
        self.at += size
        return self.data[self.at - size : self.at]


Convert = Callable[[Cursor], bytes]


class Shape(NamedTuple):
    """A new type, and what converts each of the values that the old one stores."""

    type: Type
    parts: list[Convert]

    def convert(self, cursor: Cursor) -> bytes:
        return b"".join([part(cursor) for part in self.parts])


class OldEvent(NamedTuple):
    shape: Shape
    has_start: bool


class OldPool(NamedTuple):
    shape: Shape
    key_form: str


class OldTypes:
    """Raises ValueError or LookupError for metadata that contradicts itself."""

    def __init__(self, producers: list[Any]) -> None:
        self.events: dict[int, OldEvent] = {}
        self.pools: dict[int, OldPool] = {}
        self._structs: dict[tuple[int, int], Shape] = {}
        self._pool_names = {p.id: names.constant_name(p.name) for e in producers for p in e.pools}
        self._pool_names |= dict.fromkeys((OS_THREADS, JAVA_THREADS), builtin.THREAD)
        for producer in producers:
            for pool in producer.pools:
                shape = self._shape(self._pool_names[pool.id], producer, pool.struct, 0)
                fields = shape.type.fields
                declared = Type(shape.type.name, fields, simple=len(fields) == 1)
                self.pools[pool.id] = OldPool(
                    Shape(declared, shape.parts), NUMBER_FORMS[pool.key][0]
                )
            self.events |= {each.id: self._event(producer, each) for each in producer.events}
        lost = self._single("eventThread", _INT, OS_THREADS), self._single("amount", _INT, 1)
        self.events[LOST_BUFFER] = _with_times("jdk.DataLoss", list(lost), (), has_start=False)

    def declared(self) -> list[Type]:
        """All but threads, whose two pools become one."""
        pools = (p.shape for id_, p in self.pools.items() if id_ not in (OS_THREADS, JAVA_THREADS))
        shapes = (*pools, *self._structs.values(), *(each.shape for each in self.events.values()))
        return [each.type for each in shapes]

    def _event(self, producer: Any, event: Any) -> OldEvent:
        name = names.event_name(producer.uri + event.path)
        members = [self._single("eventThread", _INT, OS_THREADS)] if event.has_thread else []
        members += [self._single("stackTrace", _LONG, STACKS)] if event.has_stack else []
        own = self._shape(name, producer, event.struct, 0)
        members += zip(own.type.fields, own.parts, strict=True)
        category = Annotation.of(CATEGORY, tuple(event.path.split("/")[:-1]) or ("Other",))
        return _with_times(name, members, (*_labels(event), category), has_start=event.has_start)

    def _shape(self, name: str, producer: Any, index: int, depth: int) -> Shape:
        members = [self._member(name, producer, each, depth) for each in producer.structs[index]]
        return Shape(
            Type(name, tuple(field for field, _ in members)), [part for _, part in members]
        )

    def _member(self, owner: str, producer: Any, value: Any, depth: int) -> tuple[Field, Convert]:
        name = names.field_name(owner, value.name)
        is_array = value.storage in (Form.ARRAY, Form.STRUCT_ARRAY)
        convert: Convert
        if value.storage in (Form.STRUCT, Form.STRUCT_ARRAY):
            shape = self._struct(owner, producer, value.inner, depth + 1)
            field, convert = Field(name, shape.type.name), shape.convert
        else:
            field, convert = self._single(
                name, value.inner if is_array else value.storage, value.content
            )
        notes = (*_labels(value), *field.annotations)
        field = Field(name, field.type, field.pooled, is_array, notes)
        return field, _array(convert) if is_array else convert

    def _struct(self, owner: str, producer: Any, index: int, depth: int) -> Shape:
        key = id(producer), index
        if depth > _DEEPEST or not producer.structs[index]:
            raise ValueError("a struct is empty, or holds itself")
        if key not in self._structs:
            is_frame = owner == builtin.STACK_TRACE
            name = (
                builtin.STACK_FRAME if is_frame else f"jdk.types.Struct{len(self.events)}_{index}"
            )
            self._structs[key] = self._shape(name, producer, index, depth)
        return self._structs[key]

    def _single(self, name: str, storage: int, content: int) -> tuple[Field, Convert]:
        if storage in (Form.UTF8, Form.CHARS):
            return Field(name, STRING_TYPE), _utf8 if storage == Form.UTF8 else _chars
        form, type_name = NUMBER_FORMS[storage]
        if content in self._pool_names and content not in _UNITS and type_name != "boolean":
            pooled = Field(name, self._pool_names[content], pooled=True)
            return pooled, lambda at: encode_varint(at.key(content, at.number(form)))
        notes, encode = (_UNITS[content].value,) if content in _UNITS else (), NUMBERS[type_name]
        scale = 1024 if name == "unallocatedCapacity" else 1  # Those JDKs write it in KiB.
        return Field(name, type_name, annotations=notes), lambda at: encode(at.number(form) * scale)


def _with_times(
    name: str, members: list[tuple[Field, Convert]], notes: Any, *, has_start: bool
) -> OldEvent:
    times = [Field("startTime", "long", annotations=(Unit.TICKS.value,))]
    times += [Field("duration", "long", annotations=(Unit.SPAN_TICKS.value,))] * has_start
    taken = {each.name for each in times}
    fields = [
        Field(f"{f.name}_", f.type, f.pooled, f.array, f.annotations) if f.name in taken else f
        for f, _ in members
    ]
    declared = Type(name, (*times, *fields), EVENT, annotations=notes)
    return OldEvent(Shape(declared, [part for _, part in members]), has_start)


def _labels(named: Any) -> tuple[Annotation, ...]:
    texts = ((LABEL, named.label), (DESCRIPTION, named.description))
    return tuple(Annotation.of(type_name, text) for type_name, text in texts if text)


def _array(element: Convert) -> Convert:
    def convert(cursor: Cursor) -> bytes:
        count = cursor.number("I")
        return encode_varint(count) + b"".join([element(cursor) for _ in range(count)])

    return convert


def _utf8(cursor: Cursor) -> bytes:
    return encode_string(decode_utf8(cursor.take(cursor.number("H"))))


def _chars(cursor: Cursor) -> bytes:
    return encode_string(cursor.take(2 * cursor.number("i")).decode("utf-16-be", "surrogatepass"))
