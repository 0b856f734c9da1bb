"""Events and the structs in them, whose fields are resolved when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from jfr.format.types import Type
from jfr.read.equality import are_equal, hash_of

#: Where several types share a table or a stream, this column or key names each event's type.
TYPE_KEY = "event_type"

_Derived = TypeVar("_Derived")


@dataclass(slots=True, eq=False)
class Layout:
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
    Records are equal if their types' names and their values are, whichever chunk they are from.
    """

    __slots__ = ("_hash", "_layout", "_plain_hash", "_stored", "_twin", "_values")
    _hash: int | None
    _plain_hash: int | None
    _stored: bytes
    _twin: object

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
            return known[make, self._values]
        except KeyError:
            return known.setdefault((make, self._values), make(self))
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
        if name in ("_hash", "_plain_hash"):  # Left unset, since most records are never compared.
            return None
        if name == "_twin":
            self._twin = object()
            return self._twin
        if name == "_values":
            decoder = self._layout.resolver.pools.decoder
            self._values = decoder.constant(self._layout.type.name, self._stored)
            return self._values
        if name in Record.__slots__ or name.startswith("__"):
            raise AttributeError(name)
        if name not in self._layout.fields:
            known = ", ".join(self._layout.fields)
            raise AttributeError(f"{self.jfr_type.name} has no field {name!r}; it has {known}")
        return self[name]

    def _real_values(self) -> tuple[Any, ...]:
        return tuple(map(self.__getitem__, self._layout.fields))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return self._twin is other._twin or are_equal(self, other)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash_of(self)
        return self._hash

    def __lt__(self, other: Record) -> bool:
        """Some order, for what sorts its groups."""
        return (str(self.get("name")), repr(self)) < (str(other.get("name")), repr(other))

    def __reduce__(self) -> tuple[Any, ...]:
        """The records in it come flat, since a chain of them may be of any length."""
        return _unpickled, (_flattened(self),)

    def __copy__(self) -> Record:
        return self

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._layout.fields]

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={_shallow(self[name])}" for name in self._layout.fields)
        return f"{self.jfr_type.name}({shown})"


def stored_record(layout: Layout, stored: bytes) -> Record:
    """A constant that is decoded when a field is first asked for, as most stacks never are."""
    record = Record.__new__(Record)
    record._layout, record._stored = layout, stored
    return record


class _Detached(Record):
    """One that was unpickled, and has its values with it."""

    __slots__ = ("_real",)
    _real: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self._real[name]


class _Link(NamedTuple):
    position: int


_Flat = list[tuple[Type, tuple[Any, ...], list[Any]]]


def _flattened(first: Record) -> _Flat:
    records, positions = [first], {id(first): 0}

    def linked(value: Any) -> Any:
        if isinstance(value, Record):
            if positions.setdefault(id(value), len(records)) == len(records):
                records.append(value)
            return _Link(positions[id(value)])
        return list(map(linked, value)) if isinstance(value, list) else value

    return [(e.jfr_type, e._values, list(map(linked, e._real_values()))) for e in records]


def _unpickled(flat: _Flat) -> Record:
    layouts = {
        id(declared): Layout(
            declared, {f.name: (i, None) for i, f in enumerate(declared.fields)}, {}
        )
        for declared in {id(each[0]): each[0] for each in flat}.values()
    }
    records = [_Detached(layouts[id(declared)], raw) for declared, raw, _ in flat]

    def resolved(value: Any) -> Any:
        if isinstance(value, _Link):
            return records[value.position]
        return list(map(resolved, value)) if isinstance(value, list) else value

    for record, (_, _, values) in zip(records, flat, strict=True):
        record._real = dict(zip(record, map(resolved, values), strict=True))
    return records[0]


def _shallow(value: Any) -> str:
    # Constants may refer to themselves, so they are not followed.
    if isinstance(value, Record):
        return f"<{value.jfr_type.name}>"
    return f"<{len(value)} items>" if isinstance(value, list) else repr(value)
