"""Prepares a chunk's allocation events to be taken in time order."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from jfr.errors import FormatError
from jfr.lib import ffi, lib
from jfr.read.decoder import is_number

if TYPE_CHECKING:
    from jfr.format.types import Field, Type
    from jfr.read.chunk import Chunk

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


class OrderedChunk:
    """A chunk that was scanned, and its `struct correlate_order` as `c`."""

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        decoder = chunk.metadata.decoder
        layouts = [
            _layout(declared, decoder.c.fields + decoder.c.types[index].first_field)
            for index, declared in enumerate(decoder.ordered)
            if declared.name in _KINDS and declared.is_event
        ]
        self._layouts = ffi.new("struct correlate_layout[]", layouts)
        self._memory = ffi.new("struct correlate_order *", (decoder.c, self._layouts, len(layouts)))
        self.c = ffi.gc(self._memory, lib.correlate_order_clear)
        self._windows: dict[Any, Any] = {}
        chunk.count_with(partial(lib.correlate_order_scan, self.c))

    def load_wanted_window(self) -> None:
        self._windows = {each: data for each, data in self._windows.items() if each.runs_left}
        window = self.c.wanted
        size = window.size + lib.CORRELATE_PADDING
        data = self.chunk.region.read(window.offset, size).ljust(size, b"\0")
        window.bytes = self._windows[window] = ffi.from_buffer("uint8_t[]", data)

    def warn_of_unsound_events(self) -> None:
        if count := self.c.unsound_events:
            self.chunk.warn_of_unsound(count, self.c.first_unsound)


def _layout(event: Type, described_fields: Any) -> tuple[object, ...]:
    fields = event.fields
    if not 0 < len(fields) <= lib.CORRELATE_MAX_FIELDS or fields[0].name != "startTime":
        raise _unknown(event, "its fields are not those of any known profiler")
    roles = [_role(event, field) for field in fields]
    return event.id, _KINDS[event.name], len(fields), described_fields, roles


def _role(event: Type, field: Field) -> int:
    is_real = field.type in ("float", "double")
    if field.name in _ROLES and (not is_number(field) or is_real != (field.name == "weight")):
        raise _unknown(event, f"its field {field.name} has an unexpected type")
    return int(_ROLES.get(field.name, lib.CORRELATE_UNUSED))


def _unknown(event: Type, problem: str) -> FormatError:
    return FormatError(f"cannot analyse {event.name}: {problem}; --events still shows it")
