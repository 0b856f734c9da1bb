"""Prepares the events of one kind in a chunk to be taken in time order."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from jfr.errors import FormatError
from jfr.lib import ffi, lib
from jfr.read.decoder import is_number

if TYPE_CHECKING:
    from jfr.format.types import Field, Type
    from jfr.read.chunk import Chunk
    from jfr.replay.resource import Resource

COLLECTION = "profiler.Collection"

_COMMON_ROLES = {
    "startTime": lib.CORRELATE_TICKS,
    "eventThread": lib.CORRELATE_THREAD,
    "stackTrace": lib.CORRELATE_STACK,
    "weight": lib.CORRELATE_WEIGHT,
    "estimatedSize": lib.CORRELATE_ESTIMATED_SIZE,
    "allocationTime": lib.CORRELATE_BORN,
    "inheritedSize": lib.CORRELATE_INHERITED_SIZE,
}


class OrderedChunk:
    """A chunk that was scanned, and its `struct correlate_order` as `c`."""

    def __init__(self, chunk: Chunk, resource: Resource) -> None:
        self.chunk = chunk
        actions = _actions(resource)
        roles = _COMMON_ROLES | {
            resource.key: lib.CORRELATE_ADDRESS,
            resource.others_key or resource.key: lib.CORRELATE_ADDRESS,
            resource.size: lib.CORRELATE_SIZE,
        }
        decoder = chunk.metadata.decoder
        layouts = [
            _layout(
                declared,
                actions[declared.name],
                roles,
                decoder.c.fields + decoder.c.types[index].first_field,
            )
            for index, declared in enumerate(decoder.ordered)
            if declared.name in actions and declared.is_event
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


def _actions(resource: Resource) -> dict[str, int]:
    return {
        **dict.fromkeys(resource.taken, lib.CORRELATE_ALLOCATE),
        **dict.fromkeys(resource.given_back, lib.CORRELATE_FREE),
        **dict.fromkeys(resource.carried, lib.CORRELATE_KEEP),
        **dict.fromkeys(resource.inherited, lib.CORRELATE_INHERIT),
        **dict.fromkeys(resource.peaks, lib.CORRELATE_PEAK),
        COLLECTION: lib.CORRELATE_COLLECTION,
    }


def _layout(
    event: Type, action: int, roles: dict[str, int], described_fields: Any
) -> tuple[object, ...]:
    fields = event.fields
    if not 0 < len(fields) <= lib.CORRELATE_MAX_FIELDS or fields[0].name != "startTime":
        raise _unknown(event, "its fields are not those of any known profiler")
    field_roles = [_role(event, field, roles) for field in fields]
    return event.id, action, len(fields), described_fields, field_roles


def _role(event: Type, field: Field, roles: dict[str, int]) -> int:
    is_real = field.type in ("float", "double")
    if field.name in roles and (not is_number(field) or is_real != (field.name == "weight")):
        raise _unknown(event, f"its field {field.name} has an unexpected type")
    return int(roles.get(field.name, lib.CORRELATE_UNUSED))


def _unknown(event: Type, problem: str) -> FormatError:
    return FormatError(f"cannot analyse {event.name}: {problem}; --events still shows it")
