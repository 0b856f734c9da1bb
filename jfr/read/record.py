"""Events and the structs in them, whose fields are resolved when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from jfr.format.types import Type

#: Where several types share a table or a stream, this column or key names each event's type.
TYPE_KEY = "event_type"

_Derived = TypeVar("_Derived")


class Layout(NamedTuple):
    """For each field of a type: its position, and what makes its raw value a real one."""

    type: Type
    fields: dict[str, tuple[int, Callable[[Any], Any] | None]]
    #: What has been made from records of this type in this chunk, by their raw values.
    derived: dict[Any, Any]
    #: The `Resolver` of its chunk. None after unpickling.
    resolver: Any = None


class Record:
    """An event, or a struct or constant within one.

    Fields are attributes, under their names in the file. `record["name"]` reaches a field of
    any name, and `dict(record)` gives them all. A record stays usable after its file is closed.
    """

    __slots__ = ("_layout", "_values")

    def __init__(self, layout: Layout, values: tuple[Any, ...]) -> None:
        self._layout = layout
        self._values = values

    @property
    def jfr_type(self) -> Type:
        """The type, with its name, label, fields and annotations."""
        return self._layout.type

    def raw(self, name: str) -> Any:
        """A field as it is stored: a time in ticks, a constant as its key."""
        return self._values[self._layout.fields[name][0]]

    def _derive(self, make: Callable[[Record], _Derived]) -> _Derived:
        """`make(self)`, worked out once for all equal records of a chunk."""
        known: dict[Any, _Derived] = self._layout.derived
        try:
            return known[self._values]
        except KeyError:
            return known.setdefault(self._values, make(self))
        except TypeError:  # it holds an array, which cannot be hashed
            return make(self)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._layout.fields else default

    def keys(self) -> Iterator[str]:
        return iter(self._layout.fields)

    __iter__ = keys

    def __contains__(self, name: str) -> bool:
        return name in self._layout.fields

    def __getitem__(self, name: str) -> Any:
        index, convert = self._layout.fields[name]
        return convert(self._values[index]) if convert else self._values[index]

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:  # not set yet, while copy or pickle builds the object
            raise AttributeError(name)
        if name not in self._layout.fields:
            known = ", ".join(self._layout.fields)
            raise AttributeError(f"{self.jfr_type.name} has no field {name!r}; it has {known}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._layout.fields]

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={_shallow(self[name])}" for name in self._layout.fields)
        return f"{self.jfr_type.name}({shown})"


def _shallow(value: Any) -> str:
    # Constants may refer to themselves, so they are not followed.
    if isinstance(value, Record):
        return f"<{value.jfr_type.name}>"
    return f"<{len(value)} items>" if isinstance(value, list) else repr(value)
