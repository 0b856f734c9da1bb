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
from jfr.format.stacks import JavaClass, JavaMethod, StackTrace, Thread
from jfr.format.types import (
    CATEGORY,
    DESCRIPTION,
    EVENT,
    LABEL,
    REST_LENGTH,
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
    JavaClass: (builtin.CLASS, None),
    JavaMethod: (builtin.METHOD, None),
}
_POOLED = (Thread, StackTrace, JavaClass, JavaMethod)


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
        structs = _Structs(name.rpartition(".")[0])
        declared = Type(name, _event_fields(cls, structs), EVENT, annotations=annotations)
        cls.__jfr_type__ = declared  # type: ignore[attr-defined]
        cls.__jfr_structs__ = tuple(structs.types.values())  # type: ignore[attr-defined]
        return cls

    return declare


def skippable_from(name: str) -> Callable[[_Class], _Class]:
    """Goes above `event`, for a type that async-profiler's converter reads by position.

    It stops before the float field `name`, and takes what follows for the next event. So a length
    is stored there. With the float's first byte for a type id, that makes an event which it skips.
    """

    def declare(cls: _Class) -> _Class:
        declared = declared_type(cls)
        at = [each.name for each in declared.fields].index(name)
        label = Label("Rest Length", "Lets async-profiler's converter skip the fields after it")
        length = Field(REST_LENGTH, "int", annotations=_labels(label))
        fields = (*declared.fields[:at], length, *declared.fields[at:])
        cls.__jfr_type__ = dataclasses.replace(declared, fields=fields)  # type: ignore[attr-defined]
        return cls

    return declare


def declared_type(cls: type) -> Type:
    """The type that `event` made from a class."""
    declared = vars(cls).get("__jfr_type__")
    if not isinstance(declared, Type):
        raise DeclarationError(f"{cls.__name__} is no event type; declare it with @jfr.event")
    return declared


def struct_types(cls: type) -> tuple[Type, ...]:
    """The types of the dataclasses within an event's class."""
    found: tuple[Type, ...] = vars(cls).get("__jfr_structs__", ())
    return found


class _Structs:
    """Makes types of the dataclasses that an event holds, named into its package."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._open: list[type] = []
        self.types: dict[type, Type] = {}

    def name_of(self, cls: type) -> str:
        if cls in self._open or not dataclasses.fields(cls):
            raise DeclarationError(f"{cls.__name__} is empty or holds itself, which no struct may")
        if cls not in self.types:
            self._open.append(cls)
            name = f"{self._package}.types.{cls.__name__}".lstrip(".")
            label = _labels(Label(_title(cls.__name__)))
            self.types[cls] = Type(name, _fields(cls, self), annotations=label)
            self._open.pop()
        return self.types[cls].name


def _fields(cls: type, structs: _Structs) -> tuple[Field, ...]:
    hints = get_type_hints(cls, include_extras=True)
    return tuple(_field(cls, f.name, hints[f.name], structs) for f in dataclasses.fields(cls))


def _event_fields(cls: type, structs: _Structs) -> tuple[Field, ...]:
    if not dataclasses.is_dataclass(cls):
        raise DeclarationError(f"{cls.__name__} is no dataclass; put @dataclass under @jfr.event")
    fields = _fields(cls, structs)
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


def _field(cls: type, name: str, hint: Any, structs: _Structs) -> Field:
    base, notes = _unwrap(hint)
    is_array = get_origin(base) in (list, Sequence) or get_args(base)[1:] == (...,)
    if is_array:
        base, inner_notes = _unwrap(get_args(base)[0])
        notes += inner_notes
    if base in _STORAGE:
        type_name, unit = _STORAGE[base]
    elif isinstance(base, type) and dataclasses.is_dataclass(base):
        type_name, unit = structs.name_of(base), None
    else:
        raise DeclarationError(
            f"{cls.__name__}.{name} has a type that JFR cannot hold; use bool, int, float, str, "
            "datetime, timedelta, jfr.Thread, jfr.StackTrace, jfr.JavaClass, jfr.JavaMethod, "
            "a dataclass of those, or a list of one"
        )
    label = Label(_title(name))
    for note in notes:
        if isinstance(note, Label):
            label = note
        elif isinstance(note, Unit):
            unit = note
        elif isinstance(note, _StoredAs):
            type_name = note.primitive
    annotations = _labels(label) + ((unit.value,) if unit else ())
    return Field(name, type_name, base in _POOLED, is_array, annotations)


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
