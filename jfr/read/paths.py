"""Dotted paths, such as `sampledThread.javaThreadId`, as the names of columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jfr.errors import JfrError
from jfr.format.types import Field, Type
from jfr.read.record import Record

_PRIMITIVE_NAMES = dict(
    zip(
        "BCDFIJSZ",
        ["byte", "char", "double", "float", "int", "long", "short", "boolean"],
        strict=True,
    )
)


def head_of(path: str) -> str:
    return path.partition(".")[0]


def field_at(path: str, head: Field, types: Mapping[str, Type]) -> Field:
    """The declaration at the end of a path. Past an array, it is an array."""
    field, is_array = head, head.array
    for step in path.split(".")[1:]:
        owner = types[field.type]
        if (found := None if owner.simple else owner.field(step)) is None:
            known = ", ".join(each.name for each in owner.fields if not owner.simple)
            raise JfrError(f"{field.name} has no field {step!r}" + (known and f"; it has {known}"))
        field, is_array = found, is_array or found.array
    return replace(field, name=path, array=is_array)


def value_at(path: str, head: Any, *, java_names: bool = False) -> Any:
    """None where the path breaks off."""
    return _follow(head, path.split(".")[1:], java_names)


def _follow(value: Any, steps: list[str], java_names: bool) -> Any:
    for index, step in enumerate(steps):
        if isinstance(value, list):
            found = (_follow(each, steps[index:], java_names) for each in value)
            return [e for each in found for e in (each if isinstance(each, list) else [each])]
        if not isinstance(value, Record):
            return None
        owner, value = value, value.get(step)
        if java_names and step == "name" and isinstance(value, str) and is_class(owner):
            value = java_name(value)
    return value


def is_class(value: Any) -> bool:
    return isinstance(value, Record) and value.jfr_type.name == "java.lang.Class"


def java_name(name: str) -> str:
    """`[Ljava/lang/String;` becomes `java.lang.String[]`, and `[[B` becomes `byte[][]`."""
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    if element.startswith("L") and element.endswith(";"):
        element = element[1:-1]
    elif dimensions:
        element = _PRIMITIVE_NAMES.get(element, element)
    return element.replace("/", ".") + "[]" * dimensions
