"""Tells the correlation loop what the fields of a chunk's allocation events mean."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from jfr.errors import FormatError
from jfr.lib import ffi, lib
from jfr.read.decoder import is_number

if TYPE_CHECKING:
    from jfr.format.types import Field, Type

ALLOCATION_TYPES = ("profiler.Malloc", "datadog.NativeMemoryAllocation")

KINDS = {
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


def layouts_of(types: Mapping[str, Type]) -> Any:
    """An array of `struct correlate_layout`."""
    layouts = [_layout(types[name], kind) for name, kind in KINDS.items() if name in types]
    return ffi.new("struct correlate_layout[]", layouts)


def _layout(event: Type, kind: int) -> tuple[int, int, list[int]]:
    fields = event.fields
    if not 0 < len(fields) <= lib.CORRELATE_MAX_FIELDS or fields[0].name != "startTime":
        raise _unknown(event, "its fields are not those of any known profiler")
    return event.id, kind, [_role(event, field) for field in fields]


def _role(event: Type, field: Field) -> int:
    is_real = field.type in ("float", "double")
    if field.name in _ROLES and (not is_number(field) or is_real != (field.name == "weight")):
        raise _unknown(event, f"its field {field.name} has an unexpected type")
    return int(_ROLES.get(field.name, lib.CORRELATE_UNUSED))


def _unknown(event: Type, problem: str) -> FormatError:
    return FormatError(f"cannot analyse {event.name}: {problem}; --events still shows it")
