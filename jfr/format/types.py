"""What a chunk's metadata says: types, their fields, and the annotations on both."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

EVENT = "jdk.jfr.Event"
ANNOTATION = "java.lang.annotation.Annotation"
STRING_TYPE = "java.lang.String"
INTEGER_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
PRIMITIVES = ("boolean", "char", "float", "double", *INTEGER_BITS, STRING_TYPE)

#: An attribute of the metadata's `region`: this producer flags the last chunk of every file
#: that it finishes. Others do not, so the lack of that flag says nothing about their files.
MARKS_END = "marksEnd"

#: A field that holds the bytes from its own start to the event's end. See `event`.
REST_LENGTH = "restLength"

LABEL = "jdk.jfr.Label"
DESCRIPTION = "jdk.jfr.Description"
CATEGORY = "jdk.jfr.Category"
UNSIGNED = "jdk.jfr.Unsigned"
TIMESTAMP = "jdk.jfr.Timestamp"
TIMESPAN = "jdk.jfr.Timespan"


@dataclass(frozen=True)
class Annotation:
    """A Java annotation. Values are strings, as the metadata stores them."""

    type: str
    values: tuple[tuple[str, str | tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, type_name: str, value: str | tuple[str, ...]) -> Annotation:
        return cls(type_name, (("value", value),))

    @property
    def value(self) -> str | tuple[str, ...] | None:
        """The element named `value`, which is the only one of most annotations."""
        return dict(self.values).get("value")


class Unit(Enum):
    """What a number measures. Each is an annotation that the JDK and JMC know."""

    BYTES = Annotation.of("jdk.jfr.DataAmount", "BYTES")
    BITS = Annotation.of("jdk.jfr.DataAmount", "BITS")
    ADDRESS = Annotation("jdk.jfr.MemoryAddress")
    PERCENTAGE = Annotation("jdk.jfr.Percentage")
    HERTZ = Annotation("jdk.jfr.Frequency")
    TICKS = Annotation.of(TIMESTAMP, "TICKS")
    EPOCH_MILLIS = Annotation.of(TIMESTAMP, "MILLISECONDS_SINCE_EPOCH")
    SPAN_TICKS = Annotation.of(TIMESPAN, "TICKS")
    NANOSECONDS = Annotation.of(TIMESPAN, "NANOSECONDS")
    MICROSECONDS = Annotation.of(TIMESPAN, "MICROSECONDS")
    MILLISECONDS = Annotation.of(TIMESPAN, "MILLISECONDS")
    SECONDS = Annotation.of(TIMESPAN, "SECONDS")


#: Nanoseconds in each unit of time that does not depend on the chunk's clock.
NANOS_IN = {
    Unit.EPOCH_MILLIS: 10**6,
    Unit.NANOSECONDS: 1,
    Unit.MICROSECONDS: 10**3,
    Unit.MILLISECONDS: 10**6,
    Unit.SECONDS: 10**9,
}
MOMENTS = (Unit.TICKS, Unit.EPOCH_MILLIS)
SPANS = (Unit.SPAN_TICKS, Unit.NANOSECONDS, Unit.MICROSECONDS, Unit.MILLISECONDS, Unit.SECONDS)

_UNITS = {unit.value: unit for unit in Unit} | {
    # An annotation without its value means Java's default for it.
    Annotation("jdk.jfr.DataAmount"): Unit.BYTES,
    Annotation(TIMESTAMP): Unit.EPOCH_MILLIS,
    Annotation(TIMESPAN): Unit.NANOSECONDS,
}


class _Annotated:
    annotations: tuple[Annotation, ...]

    def annotation(self, type_name: str) -> Annotation | None:
        return next((each for each in self.annotations if each.type == type_name), None)

    @property
    def label(self) -> str | None:
        return self._text(LABEL)

    @property
    def description(self) -> str | None:
        return self._text(DESCRIPTION)

    def _text(self, type_name: str) -> str | None:
        found = self.annotation(type_name)
        return found.value if found and isinstance(found.value, str) else None


@dataclass(frozen=True)
class Field(_Annotated):
    """A field. `type` is a type's name; a pooled field holds a key into that type's pool."""

    name: str
    type: str
    pooled: bool = False
    array: bool = False
    annotations: tuple[Annotation, ...] = ()

    @cached_property
    def unit(self) -> Unit | None:
        return next((_UNITS[each] for each in self.annotations if each in _UNITS), None)

    @property
    def unsigned(self) -> bool:
        return self.unit is Unit.ADDRESS or self.annotation(UNSIGNED) is not None


@dataclass(frozen=True)
class Type(_Annotated):
    """A type. A simple one only wraps its one field, and readers show that field's value."""

    name: str
    fields: tuple[Field, ...] = ()
    supertype: str | None = None
    simple: bool = False
    annotations: tuple[Annotation, ...] = ()
    id: int = 0

    @property
    def is_event(self) -> bool:
        return self.supertype == EVENT

    @property
    def category(self) -> tuple[str, ...]:
        found = self.annotation(CATEGORY)
        value = (found and found.value) or ()
        return (value,) if isinstance(value, str) else value

    def field(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.name == name), None)
