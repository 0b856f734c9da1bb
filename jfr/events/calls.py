"""Mappings that the program made, and the calls that `recorder trace` shows."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.format.declare import Address, Bytes, Ticks, event
from jfr.format.stacks import StackTrace, Thread


@event("profiler.Mapping", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Mapping:
    """A range that lives until an Unmapping with its address. Live ranges never overlap.

    `cause` is the function that made it (`mmap`, `mremap`, `mprotect`), `split` for what is left
    of a range that lost a part, or `carried` at the start of a rotated file. The last two keep the
    range's thread, stack and `allocationTime`. A range that is not `committed` is only reserved.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    address: Address
    size: Bytes
    committed: bool
    allocationTime: Ticks
    cause: str
    path: str | None


@event("profiler.Unmapping", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Unmapping:
    """The end of a Mapping, of which `releasedSize` went; the rest follows as `split` ranges.

    `cause` is `munmap`, `mremap`, `mprotect`, or `mmap` for a range that was mapped over.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    address: Address
    size: Bytes
    releasedSize: Bytes
    cause: str


@event("profiler.Call", label="Traced Call", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Call:
    """One call under the `trace` option, by its symbol. `error` is the errno of a failed one.

    Arguments that the function lacks mean nothing.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    function: str
    argument0: int
    argument1: int
    argument2: int
    argument3: int
    argument4: int
    argument5: int
    result: Address
    error: int


@event("profiler.LostCalls", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class LostCalls:
    """Calls that were not traced, because they came faster than they could be written."""

    startTime: Ticks
    count: int
