"""What a rotated file carries over from the files before it, so that it stands alone."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.events.allocation import EstimatedSize, Weight
from jfr.format.declare import Address, Bytes, Ticks, event
from jfr.format.stacks import StackTrace, Thread

CARRIED_OVER = (*NATIVE_MEMORY, "Carried Over")


@event("profiler.LiveBlock", category=CARRIED_OVER)
@dataclass(frozen=True)
class LiveBlock:
    """A sampled block that was live at the end of the file before."""

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    address: Address
    size: Bytes
    weight: Weight
    estimatedSize: EstimatedSize
    allocationTime: Ticks
    inheritedSize: Bytes


@event("profiler.SiteHistory", category=CARRIED_OVER)
@dataclass(frozen=True)
class SiteHistory:
    """One of up to 32 evenly spaced points of a stack's live bytes. A missing point is 0."""

    startTime: Ticks
    stackTrace: StackTrace | None
    time: Ticks
    liveSize: Bytes


@event("profiler.SiteTotals", category=CARRIED_OVER)
@dataclass(frozen=True)
class SiteTotals:
    """A stack's totals since the recording began."""

    startTime: Ticks
    stackTrace: StackTrace | None
    allocatedSize: Bytes
    freedSize: Bytes
    freedSamples: int
    freedAfterCollection: int
