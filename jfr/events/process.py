"""Snapshots of the whole process: its resident memory, and who owns it."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.format.declare import Bytes, Millis, Nanos, Ticks, event

PROCESS = (*NATIVE_MEMORY, "Process")


@event("profiler.ProcessMemory", category=PROCESS)
@dataclass(frozen=True)
class ProcessMemory:
    """What the kernel counts; every second. `limit` is the cgroup's, or 0 where there is none."""

    startTime: Ticks
    rss: Bytes
    swap: Bytes
    limit: Bytes
    machineMemory: Bytes
    threads: int


@event("profiler.ResidentParts", category=PROCESS)
@dataclass(frozen=True)
class ResidentParts:
    """Each resident page by its owner. The nine parts add up to `rss`.

    `reclaimable` is the page cache within `rss`, which the kernel drops before it kills.
    `repeated` is at least what RSS counts twice or more, of a Java heap with several views.
    `snapshotCost` is the processor time of all snapshots since the recording began.
    `unusedStacks` is about how much of `threadStacks` holds only zeros, where stacks are large.
    `codeCache` is what is committed of it. `monitorInterval` is the most time between two sweeps
    of idle monitors: 0 where no timer sweeps them, and -1 where each safepoint does.
    The buffers are by `java.nio`'s own totals, resident or not. A count of -1 is not known.
    """

    startTime: Ticks
    rss: Bytes
    javaHeap: Bytes
    jvm: Bytes
    threadStacks: Bytes
    mallocInUse: Bytes
    mallocRetained: Bytes
    mappings: Bytes
    files: Bytes
    agent: Bytes
    unexplained: Bytes
    reclaimable: Bytes
    repeated: Bytes
    javaHeapLimit: Bytes
    loadedClasses: int
    stackCount: int
    mappingCount: int
    mappingLimit: int
    snapshotCost: Nanos
    unusedStacks: Bytes = 0
    codeCache: Bytes = 0
    codeCacheLimit: Bytes = 0
    monitorInterval: Millis = -1
    directBuffers: Bytes = 0
    directBufferCount: int = -1
    mappedBuffers: Bytes = 0
    mappedBufferCount: int = -1


@event("profiler.HeapSurvivors", category=PROCESS)
@dataclass(frozen=True)
class HeapSurvivors:
    """What was on the Java heap after a collection; the first, after the last one before recording.

    `allocated` adds up the edens that were collected, and is 0 for a concurrent collector.
    `fullCollections` and `cycles` count those of the whole heap: in one pause, and concurrent.
    """

    startTime: Ticks
    size: Bytes
    allocated: Bytes
    fullCollections: int
    cycles: int


@event("profiler.MappedFolder", category=PROCESS)
@dataclass(frozen=True)
class MappedFolder:
    """The file mappings from one folder, however old. Written for the few that map most."""

    startTime: Ticks
    path: str
    example: str
    count: int
    deletedCount: int
    size: Bytes
    resident: Bytes
