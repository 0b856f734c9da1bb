"""What `recorder inspect` found. The events of one inspection have the same time."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.events.allocation import EstimatedSize
from jfr.format.declare import Bytes, Nanos, Ticks, event
from jfr.format.stacks import StackTrace

INSPECTION = (*NATIVE_MEMORY, "Inspection")


@event("profiler.Inspection", category=INSPECTION)
@dataclass(frozen=True)
class InspectionEvent:
    """The totals. `mallocSize` counts the blocks in use with their headers, resident or not.

    `heapSize` is of the reachable Java objects, and `classesSize` the metaspace of the loaders that
    could unload. `unreadSize` is of malloc's heaps, and `swappedSize` of all that was searched.
    """

    startTime: Ticks
    allocator: str
    isJvm: bool
    hasBlocks: bool
    hasHeapDump: bool
    pause: Nanos
    mallocSize: Bytes
    blockCount: int
    heapSize: Bytes
    classesSize: Bytes
    unreadSize: Bytes
    swappedSize: Bytes


@event("profiler.Holder", category=INSPECTION)
@dataclass(frozen=True)
class HolderEvent:
    """Memory that is held in one way. `path` and `content` have an item on each line.

    `count` is of what `noun` names. `blockSize` is 0 unless the blocks are all of one size.
    `isCleaned` says that a cleaner or a finalizer waits for the owner.
    """

    startTime: Ticks
    id: int
    kind: str
    state: str
    size: Bytes
    sizeLow: Bytes
    sizeHigh: Bytes
    residentSize: Bytes
    count: int
    noun: str
    blockSize: Bytes
    owner: str
    path: str
    isCleaned: bool
    content: str


@event("profiler.HeldBlock", category=INSPECTION)
@dataclass(frozen=True)
class HeldBlock:
    """One of up to 4,096 sampled blocks, chosen by size, with the id of its holder."""

    startTime: Ticks
    stackTrace: StackTrace | None
    estimatedSize: EstimatedSize
    holder: int


@event("profiler.InspectedGroup", category=INSPECTION)
@dataclass(frozen=True)
class InspectedGroup:
    """A row of the table `sizes`, `types`, `mappings` or `threads`.

    Its members are from `leastSize` to `mostSize` bytes each, where the table is by size.
    """

    startTime: Ticks
    table: str
    name: str
    count: int
    size: Bytes
    residentSize: Bytes
    leastSize: Bytes
    mostSize: Bytes
