"""Buffers that a Java pool handed out, under the option `pools`."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.events.allocation import EstimatedSize, Weight
from jfr.events.carried import CARRIED_OVER
from jfr.format.declare import Bytes, Ticks, event
from jfr.format.stacks import StackTrace, Thread

POOLS = (*NATIVE_MEMORY, "Pools")


@event("profiler.PoolBuffer", category=POOLS)
@dataclass(frozen=True)
class PoolBuffer:
    """A sampled buffer. One whose capacity changes is released, and may be sampled anew.

    The upper half of `id` is the same for the buffers of one chunk. `chunkSize` is 0 if unknown.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    size: Bytes
    weight: Weight
    estimatedSize: EstimatedSize
    chunkSize: Bytes


@event("profiler.PoolRelease", category=POOLS)
@dataclass(frozen=True)
class PoolRelease:
    """The final release of a sampled buffer."""

    startTime: Ticks
    eventThread: Thread | None
    id: int


@event("profiler.LivePoolBuffer", category=CARRIED_OVER)
@dataclass(frozen=True)
class LivePoolBuffer:
    """A sampled buffer from an earlier file that is not released yet."""

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    size: Bytes
    weight: Weight
    estimatedSize: EstimatedSize
    chunkSize: Bytes
    allocationTime: Ticks
