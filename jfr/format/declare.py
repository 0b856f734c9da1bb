"""Declares an event type as a dataclass, whose type hints give its fields and units."""

from __future__ import annotations

import dataclasses
import re
import types
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from jfr.errors import DeclarationError
from jfr.format import builtin
from jfr.format.stacks import StackTrace, Thread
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

_Class = TypeVar("_Class", bound=type)
_JAVA_NAME = re.compile(r"[^\W\d][\w$]*(\.[^\W\d][\w$]*)*")


@dataclasses.dataclass(frozen=True)
class Label:
    """A field's name for people, and a sentence about it: `Annotated[int, Label("Rows")]`."""

    text: str
    description: str | None = None


@dataclasses.dataclass(frozen=True)
class _StoredAs:
    primitive: str


Int32 = Annotated[int, _StoredAs("int")]
Float32 = Annotated[float, _StoredAs("float")]
Bytes = Annotated[int, Unit.BYTES]
Address = Annotated[int, Unit.ADDRESS]
Percentage = Annotated[float, Unit.PERCENTAGE]
#: Nanoseconds since the recording began.
Ticks = Annotated[int, Unit.TICKS]
EpochMillis = Annotated[int, Unit.EPOCH_MILLIS]
Nanos = Annotated[int, Unit.NANOSECONDS]
Millis = Annotated[int, Unit.MILLISECONDS]

_STORAGE: dict[Any, tuple[str, Unit | None]] = {
    bool: ("boolean", None),
    int: ("long", None),
    float: ("double", None),
    str: (STRING_TYPE, None),
    datetime: ("long", Unit.TICKS),
    timedelta: ("long", Unit.SPAN_TICKS),
    Thread: (builtin.THREAD, None),
    StackTrace: (builtin.STACK_TRACE, None),
}


def event(
    name: str,
    *,
    label: str | None = None,
    category: str | Sequence[str] = (),
    description: str | None = None,
) -> Callable[[_Class], _Class]:
    """Make a dataclass an event type. Its fields keep their names and order in the file.

    `startTime` comes first and `duration`, if there is one, second. JMC looks for the thread
    in `eventThread` and for the stack in `stackTrace`.
    """

    def declare(cls: _Class) -> _Class:
        if not _JAVA_NAME.fullmatch(name):
            raise DeclarationError(f"{name!r} is no Java name; use one like 'com.example.Query'")
        annotations = _labels(Label(label or _title(name.rpartition(".")[2]), description))
        if category:
            path = (category,) if isinstance(category, str) else tuple(category)
            annotations += (Annotation.of(CATEGORY, path),)
        declared = Type(name, _fields(cls), EVENT, annotations=annotations)
        cls.__jfr_type__ = declared  # type: ignore[attr-defined]
        return cls

    return declare


def declared_type(cls: type) -> Type:
    """The type that `event` made from a class."""
    declared = vars(cls).get("__jfr_type__")
    if not isinstance(declared, Type):
        raise DeclarationError(f"{cls.__name__} is no event type; declare it with @jfr.event")
    return declared


def _fields(cls: type) -> tuple[Field, ...]:
    if not dataclasses.is_dataclass(cls):
        raise DeclarationError(f"{cls.__name__} is no dataclass; put @dataclass under @jfr.event")
    hints = get_type_hints(cls, include_extras=True)
    fields = tuple(_field(cls, each.name, hints[each.name]) for each in dataclasses.fields(cls))
    shapes = [(each.name, each.type, each.unit) for each in fields]
    if shapes[:1] != [("startTime", "long", Unit.TICKS)]:
        raise DeclarationError(f"{cls.__name__} must start with the field 'startTime: datetime'")
    has_duration = any(each.name == "duration" for each in fields)
    if has_duration and shapes[1] != ("duration", "long", Unit.SPAN_TICKS):
        raise DeclarationError(
            f"{cls.__name__}.duration must be a timedelta that follows startTime; "
            "move it there or rename it"
        )
    return fields


def _field(cls: type, name: str, hint: Any) -> Field:
    base, notes = _unwrap(hint)
    if base not in _STORAGE:  # no lists: as in Java, since `jfr print` crashes on them
        raise DeclarationError(
            f"{cls.__name__}.{name} has a type that JFR cannot hold; use bool, int, float, str, "
            "datetime, timedelta, jfr.Thread or jfr.StackTrace"
        )
    type_name, unit = _STORAGE[base]
    label = Label(_title(name))
    for note in notes:
        if isinstance(note, Label):
            label = note
        elif isinstance(note, Unit):
            unit = note
        elif isinstance(note, _StoredAs):
            type_name = note.primitive
    annotations = _labels(label) + ((unit.value,) if unit else ())
    return Field(name, type_name, base in (Thread, StackTrace), annotations=annotations)


def _unwrap(hint: Any) -> tuple[Any, list[Any]]:
    """Take `Annotated` and `| None` off a hint, and keep what the former carried."""
    arguments = get_args(hint)
    if get_origin(hint) is Annotated:
        base, notes = _unwrap(arguments[0])
        return base, [*notes, *arguments[1:]]
    if get_origin(hint) in (Union, types.UnionType):
        others = [each for each in arguments if each is not type(None)]
        if len(others) == 1:
            return _unwrap(others[0])
    return hint, []


def _labels(label: Label) -> tuple[Annotation, ...]:
    texts = ((LABEL, label.text), (DESCRIPTION, label.description))
    return tuple(Annotation.of(type_name, text) for type_name, text in texts if text)


def _title(name: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", name).split()
    return " ".join(word[0].upper() + word[1:] for word in words)
