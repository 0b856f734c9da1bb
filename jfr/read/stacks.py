"""Makes plain threads and stack traces from the records of any producer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from jfr.format.stacks import Frame, JavaClass, JavaMethod, StackTrace, Thread
from jfr.format.types import PRIMITIVES, Field
from jfr.read.decoder import is_number
from jfr.read.record import Record
from jfr.read.resolve import Resolver

_Value = TypeVar("_Value")
UNKNOWN = "[unknown]"

#: All that a frame is made from, whichever chunk it is in. Far cheaper to make and hash than one.
FrameParts = tuple[Any, ...]


def _get(record: Any, name: str, default: _Value) -> _Value:
    """A field, if the record has it with the type of `default`. Producers differ."""
    value = record.get(name) if isinstance(record, Record) else None
    return value if isinstance(value, type(default)) else default


def _part(record: Any, name: str) -> Any:
    return record.get(name) if isinstance(record, Record) else None


def thread_of(record: Record | None) -> Thread | None:
    """The thread in a field such as `eventThread`."""
    if record is None:
        return None
    os_name, java_name = _get(record, "osName", ""), _get(record, "javaName", "")
    os_id, java_id = _get(record, "osThreadId", 0), _get(record, "javaThreadId", 0)
    return Thread(os_name or None, os_id, java_name or None, java_id)


def class_of(record: Record | None) -> JavaClass | None:
    """The class in a field such as `objectClass`."""
    if record is None:
        return None
    name, loader = _get(record, "name", ""), _get(_part(record, "classLoader"), "name", "")
    return JavaClass(name.replace("/", "."), loader or None, _get(record, "modifiers", 0))


def method_of(record: Record | None) -> JavaMethod | None:
    """The method in a field such as `method`."""
    if record is None:
        return None
    owner, name = class_of(_part(record, "type")) or JavaClass(""), _get(record, "name", UNKNOWN)
    return JavaMethod(owner, name, _get(record, "descriptor", "()V"), _get(record, "modifiers", 0))


def frame_of(record: Any) -> Frame:
    return record._derive(_frame) if isinstance(record, Record) else _frame(None)


def _frame(record: Record | None) -> Frame:
    return frame_from(_parts_of(record))


def frame_from(parts: FrameParts) -> Frame:
    (owner, name, descriptor, loader, modifiers, hidden, loader_class), kind, line, index = parts
    frame = Frame(owner, name, line, kind, descriptor, index, loader, modifiers, hidden)
    return replace(frame, source_file=loader_class) if loader_class and frame.is_native else frame


def _parts_of(record: Any) -> FrameParts:
    return tuple(make(_part(record, name)) for name, make in _PARTS.items())


def _method_part(method: Any) -> tuple[Any, ...]:
    return method._derive(_of_method) if isinstance(method, Record) else _of_method(None)


def _kind_part(kind: Any) -> str:
    return kind if kind and isinstance(kind, str) else _get(kind, "description", "Unknown")


def _number_part(number: Any) -> int:
    return number if isinstance(number, int) else -1


_PARTS: dict[str, Callable[[Any], Any]] = {
    "method": _method_part,
    "type": _kind_part,
    "lineNumber": _number_part,
    "bytecodeIndex": _number_part,
}


def _of_method(method: Record | None) -> tuple[str, str, str, str | None, int, bool, str]:
    owner = _part(method, "type")
    name, loader, loader_class = (
        owner._derive(_of_class) if isinstance(owner, Record) else _of_class(None)
    )
    own_name, descriptor = _get(method, "name", UNKNOWN), _get(method, "descriptor", "()V")
    modifiers, hidden = _get(method, "modifiers", 0), _get(method, "hidden", False)
    return name, own_name, descriptor, loader, modifiers, hidden, loader_class


def _of_class(owner: Record | None) -> tuple[str, str | None, str]:
    name, loader = _get(owner, "name", "").replace("/", "."), _part(owner, "classLoader")
    return name, _get(loader, "name", "") or None, _get(_part(loader, "type"), "name", "")


def stack_of(record: Record | None) -> StackTrace | None:
    """The stack in a field such as `stackTrace`."""
    if record is None:
        return None
    frames: list[Any] = _get(record, "frames", [])
    return StackTrace(tuple(map(frame_of, frames)), _get(record, "truncated", False))


class Stacks:
    """Looks up a chunk's stacks and threads by key. Each frame is built once."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._stacks: dict[int, StackTrace | None] = {}
        self._frames: dict[Any, Frame] = {}
        # Format 1.0 has the JDK's types under com.oracle.
        names = resolver.pools.decoder.types
        self.stack_type = next((n for n in names if n.endswith(".types.StackTrace")), "")
        self.thread_type = "java.lang.Thread"

    def thread(self, key: int) -> Thread | None:
        return thread_of(self._resolver.constant(self.thread_type, key))

    def stack(self, key: int) -> StackTrace | None:
        stack = self._stacks.get(key)
        if stack is None:
            stack = self._stacks[key] = self._build(key)
        return stack

    def frames(self, field: Field, count: int, stored: bytes) -> Iterable[FrameParts]:
        """Up to 16,383 elements of a stack's frames, which lie one after the other."""
        decoder = self._resolver.pools.decoder
        raw = decoder.decode(field, bytes([count & 0x7F | 0x80, count >> 7]) + stored)
        declared = decoder.types[field.type]
        is_struct = not (field.pooled or declared.simple or declared.name in PRIMITIVES)
        if not (is_struct and all(map(is_number, declared.fields))):
            return map(_parts_of, (self._resolver.converter(field) or list)(raw))
        fields = self._resolver.layout(declared).fields

        def column(name: str) -> Iterable[Any]:
            make = _PARTS[name]
            if name not in fields:
                return [make(None)] * count
            index, convert = fields[name]
            values = [row[index] for row in raw]
            made = {each: make(convert(each) if convert else each) for each in set(values)}
            return map(made.__getitem__, values)

        return zip(*map(column, _PARTS), strict=True)

    def _build(self, key: int) -> StackTrace | None:
        pools = self._resolver.pools
        raw = pools.raw(self.stack_type, key)
        if raw is None:
            return None
        layout = self._resolver.layout(pools.decoder.types[self.stack_type])
        record = Record(layout, raw)
        index, convert = layout.fields.get("frames", (0, None))
        if not convert or not isinstance(raw[index], list):
            return stack_of(record)
        known = self._frames
        try:
            for each in set(raw[index]).difference(known):
                known[each] = frame_of(convert([each])[0])
        except TypeError:  # frames with arrays in them, which cannot be hashed
            return stack_of(record)
        frames = tuple(map(known.__getitem__, raw[index]))
        return StackTrace(frames, _get(record, "truncated", False))
