"""What the options `totals` and `exitscan` find when the recording ends."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.format.declare import Address, Bytes, Ticks, event
from jfr.format.stacks import StackTrace


@event("profiler.HeapTotals", label="Heap Totals", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class HeapTotals:
    """Exact, whatever is sampled. A realloc is a free and an allocation; an empty block counts."""

    startTime: Ticks
    allocatedSize: Bytes
    allocations: int
    frees: int
    liveSize: Bytes
    liveBlocks: int


@event("profiler.Reachability", label="Block Left at Exit", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Reachability:
    """One block that was never freed. It has a stack if it was sampled.

    `kind` is `definitely_lost`, `indirectly_lost`, `possibly_lost` or `still_reachable`.
    `indirectSize` is the size of the indirectly lost blocks that a definitely lost one holds.
    """

    startTime: Ticks
    stackTrace: StackTrace | None
    address: Address
    size: Bytes
    indirectSize: Bytes
    kind: str
