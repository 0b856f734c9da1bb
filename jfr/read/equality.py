"""Compares and hashes records by their values. Constants may refer to themselves."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, Any, Protocol

from jfr.format.times import Instant, exact_nanos

if TYPE_CHECKING:
    from jfr.format.types import Type


class Comparable(Protocol):
    #: Records that were found equal share this, and are not compared again.
    _twin: object
    _plain_hash: int | None

    @property
    def jfr_type(self) -> Type: ...

    def _real_values(self) -> tuple[Any, ...]: ...


def are_equal(first: Comparable, second: Comparable) -> bool:
    """Two that are met again on the way are taken for equal, so a cycle ends."""
    waiting: list[tuple[Any, Any]] = [(first, second)]
    assumed: dict[tuple[int, int], tuple[Any, Any]] = {}
    while waiting:
        one, other = waiting.pop()
        if _is_record(one) and _is_record(other):
            if one._twin is other._twin or (id(one), id(other)) in assumed:
                continue
            if one.jfr_type.name != other.jfr_type.name or list(one) != list(other):
                return False
            assumed[id(one), id(other)] = one, other
            waiting += zip(one._real_values(), other._real_values(), strict=True)
        elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
            waiting += zip(one, other, strict=True)
        elif _is_record(one) or _is_record(other) or _exact(one) != _exact(other):
            return False
    for one, other in assumed.values():
        one._twin = other._twin = min(one._twin, other._twin, key=id)
    return True


def hash_of(record: Comparable) -> int:
    """Of its own values, and of the plain ones of the records in it."""
    return hash((record.jfr_type.name, *map(_hash_within, record._real_values())))


def _hash_within(value: Any) -> int:
    if isinstance(value, list):
        return hash(tuple(_hash_of_element(each) for each in value))
    return _plain_hash(value) if _is_record(value) else hash(_exact(value))


def _hash_of_element(value: Any) -> int:
    """A stack's frames differ in their methods."""
    values = value._real_values() if _is_record(value) else (value,)
    return hash(tuple(0 if isinstance(each, list) else _hash_within(each) for each in values))


def _plain_hash(record: Comparable) -> int:
    if record._plain_hash is None:
        plain = (e for e in record._real_values() if not (_is_record(e) or isinstance(e, list)))
        record._plain_hash = hash(tuple(map(_exact, plain)))
    return record._plain_hash


def _is_record(value: Any) -> bool:
    return hasattr(type(value), "_real_values")


def _exact(value: Any) -> Any:
    """Times compare to the nanosecond, and a NaN equals itself."""
    if isinstance(value, Instant):
        return "moment", value.nanos
    if isinstance(value, timedelta):
        return "span", exact_nanos(value)
    return ("not a number",) if isinstance(value, float) and value != value else value
