"""What the running recording's file says of the process."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import jfr
from jfr.events.allocation import AllocatorTotals
from jfr.events.container import ContainerMemory
from jfr.events.process import ProcessMemory, ResidentParts
from jfr.format.types import Type
from jfr.read.chunk import Chunk
from jfr.read.declared import declared_events

_Event = TypeVar("_Event")


@dataclass(frozen=True)
class Snapshot:
    types: Mapping[str, Type]
    resident_heap: int
    malloc_in_use: int
    """By the allocator's own count, where it has one."""
    below_limit: int | None
    """How much more the process's container may take."""


def latest_snapshot(path: Path) -> Snapshot:
    with jfr.open(path, on_damage=lambda _: None) as recording:
        chunks = list(recording.chunks())[-2:]  # The last may have only just begun.
        parts, counters = _latest(chunks, ResidentParts), _latest(chunks, ProcessMemory)
        totals, container = _latest(chunks, AllocatorTotals), _latest(chunks, ContainerMemory)
        types = chunks[-1].types
    below_limit = None
    if counters and counters.limit:
        is_charged = container and container.cgroupVersion
        used = container.charged - container.pageCache if container and is_charged else counters.rss
        below_limit = counters.limit - used
    in_use = totals.inUse if totals else parts.mallocInUse if parts else 0
    return Snapshot(types, parts.javaHeap if parts else 0, in_use, below_limit)


def _latest(chunks: list[Chunk], kind: type[_Event]) -> _Event | None:
    events = [each for chunk in chunks for each in declared_events(chunk, kind)]
    return events[-1] if events else None
