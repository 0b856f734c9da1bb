"""Reads events as the dataclasses that declare their types."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, cast

from jfr.format.declare import declared_type
from jfr.format.types import INTEGER_BITS, STRING_TYPE, Field

if TYPE_CHECKING:
    from jfr.format.stacks import StackTrace, Thread
    from jfr.read.chunk import Chunk
    from jfr.read.record import Layout

_Event = TypeVar("_Event")
_WHOLE_NUMBERS = (*INTEGER_BITS, "boolean")


def declared_events(chunk: Chunk, *classes: type[_Event]) -> Iterator[_Event]:
    """Strings are resolved. Times stay as they are stored, and threads and stacks stay keys.

    A field that the file lacks has its default, so one that is added to a type needs a default.
    A type that another producer, or damage, has given other fields is passed over.
    """
    counts = chunk.counts()
    present = {name: cls for cls in classes if (name := declared_type(cls).name) in counts}
    makers: dict[int, Callable[[Any], _Event] | None] = {}
    for record in chunk.events(*present) if present else ():
        layout = record._layout
        if layout.type.id not in makers:
            cls = present.get(layout.type.name)
            makers[layout.type.id] = cls and _maker(cls, layout)
        if make := makers[layout.type.id]:
            yield make(record._values)


def key_of(constant: Thread | StackTrace | None) -> int:
    """The pool key that `declared_events` leaves in the place of a thread or a stack."""
    return cast(int, constant)


def _maker(cls: Any, layout: Layout) -> Callable[[Any], Any] | None:
    defaults, stored, converted = {}, [], []
    declared = {each.name: each for each in declared_type(cls).fields}
    for member in dataclasses.fields(cls):
        wanted = declared[member.name]
        found = layout.type.field(wanted.name)
        if found and _fits(found, wanted):
            index, convert = layout.fields[wanted.name]
            if convert and (wanted.type == STRING_TYPE or (wanted.unsigned and found.unsigned)):
                converted.append((wanted.name, index, convert))
            else:
                stored.append((wanted.name, index))
        elif found is None and member.default is not dataclasses.MISSING:
            defaults[wanted.name] = member.default
        else:
            return None

    def make(values: Any) -> Any:
        event = object.__new__(cls)  # A frozen dataclass's __init__ takes several times as long.
        fields = event.__dict__
        fields.update(defaults)
        for name, index in stored:
            fields[name] = values[index]
        for name, index, convert in converted:
            fields[name] = convert(values[index])
        return event

    return make


def _fits(found: Field, wanted: Field) -> bool:
    if found.array:
        return False
    if wanted.type == STRING_TYPE:
        return found.type == STRING_TYPE
    if found.pooled:
        return wanted.pooled
    if wanted.type in ("float", "double"):
        return found.type in ("float", "double")
    return found.type in _WHOLE_NUMBERS
