"""Tells the correlation loop where a chunk's allocation events have their fields."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from jfr.errors import FormatError
from jfr.lib import ffi, lib

if TYPE_CHECKING:
    from jfr.format.types import Field, Type

ALLOCATION_TYPES = ("profiler.Malloc", "datadog.NativeMemoryAllocation")

_KINDS = {
    "profiler.Free": lib.CORRELATE_FREE,
    **dict.fromkeys(ALLOCATION_TYPES, lib.CORRELATE_ALLOCATE),
    "profiler.LiveBlock": lib.CORRELATE_KEEP,
    "profiler.Inherited": lib.CORRELATE_INHERIT,
    "profiler.Collection": lib.CORRELATE_COLLECTION,
    "profiler.Peak": lib.CORRELATE_PEAK,
}
_ROLES = {
    "startTime": lib.CORRELATE_TICKS,
    "eventThread": lib.CORRELATE_THREAD,
    "stackTrace": lib.CORRELATE_STACK,
    "address": lib.CORRELATE_ADDRESS,
    "size": lib.CORRELATE_SIZE,
    "weight": lib.CORRELATE_WEIGHT,
    "estimatedSize": lib.CORRELATE_ESTIMATED_SIZE,
    "allocationTime": lib.CORRELATE_BORN,
    "inheritedSize": lib.CORRELATE_INHERITED_SIZE,
}
_NEVER_COMPRESSED = {
    "boolean": lib.CORRELATE_FIXED_1,
    "byte": lib.CORRELATE_FIXED_1,
    "float": lib.CORRELATE_FLOAT,
    "double": lib.CORRELATE_DOUBLE,
    "java.lang.String": lib.CORRELATE_STRING,
}
_INTEGERS = {
    "char": lib.CORRELATE_FIXED_2,
    "short": lib.CORRELATE_FIXED_2,
    "int": lib.CORRELATE_FIXED_4,
    "long": lib.CORRELATE_FIXED_8,
}


def layouts_of(types: Mapping[str, Type], compressed: bool) -> Any:
    """An array of `struct correlate_layout`."""
    layouts = [
        _layout(types[name], kind, compressed) for name, kind in _KINDS.items() if name in types
    ]
    return ffi.new("struct correlate_layout[]", layouts)


def _layout(event: Type, kind: int, compressed: bool) -> dict[str, object]:
    count = max((i + 1 for i, field in enumerate(event.fields) if field.name in _ROLES), default=0)
    fields = event.fields[:count]
    if not 0 < count <= lib.CORRELATE_MAX_FIELDS or fields[0].name != "startTime":
        raise _unknown(event, "its fields are not those of any known profiler")
    return {
        "type_id": event.id & (2**64 - 1),
        "kind": kind,
        "field_count": count,
        "roles": [_ROLES.get(field.name, lib.CORRELATE_UNUSED) for field in fields],
        "encodings": [_encoding(event, field, compressed) for field in fields],
    }


def _encoding(event: Type, field: Field, compressed: bool) -> int:
    stored_as = "long" if field.pooled else field.type
    if not field.array and stored_as in _INTEGERS:
        return int(lib.CORRELATE_VARINT if compressed else _INTEGERS[stored_as])
    fits_role = field.name not in _ROLES or (
        field.name == "weight" and stored_as in ("float", "double")
    )
    if not field.array and stored_as in _NEVER_COMPRESSED and fits_role:
        return int(_NEVER_COMPRESSED[stored_as])
    raise _unknown(event, f"its field {field.name} has an unexpected type")


def _unknown(event: Type, problem: str) -> FormatError:
    return FormatError(f"cannot analyse {event.name}: {problem}; --events still shows it")
