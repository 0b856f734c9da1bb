"""Judges what the container is charged for beyond this process's RSS."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.resident import total_trend
from jfr.model.growth import Growth, GrowthReason

if TYPE_CHECKING:
    from jfr.events.container import ContainerMemory
    from jfr.model.answer import GrowthCause
    from jfr.model.observed import Observed

    _Points = Sequence[tuple[float, ContainerMemory]]


def container_growth(observed: Observed, told: Sequence[Growth]) -> Iterator[Growth]:
    """`told` is the growth that the process's own sites and parts explain."""
    points = observed.in_range(observed.snapshots.container if observed.snapshots else ())
    if len(points) < 2:
        return
    children = _growth(points, "children", "larger-children", lambda each: each.children)
    if children.status == "leak" and _is_untold(children, told, "children"):
        yield children
    points = [point for point in points if point[1].cgroupVersion]
    if len(points) < 2:
        return
    is_shared = any(each.strangerCount or each.hasSubgroups for _, each in points)
    for found in _charges(points, told):
        if not is_shared:
            yield found
        elif found.status == "leak" and found.bytes >= thresholds.JVM_WARM_UP_BYTES:
            yield found._replace(status="undecided", conclusive=False)


def _charges(points: _Points, told: Sequence[Growth]) -> Iterator[Growth]:
    first = points[0][1]
    tmpfs = _growth(points, "shared-memory", "tmpfs", lambda e: e.sharedMemory)
    is_recording = tmpfs.bytes <= thresholds.AGREEMENT * points[-1][1].recordingSize
    if not is_recording and _is_untold(tmpfs, told, "files"):
        yield tmpfs
    kernel = _growth(points, "kernel", "kernel", lambda each: _lasting_kernel(each, first))
    # Each thread, child and mapping also takes a little of the kernel's.
    of_leaks = sum(each.bytes for each in told if each.status != "no-leak")
    if kernel.bytes > max(thresholds.NOTABLE_BYTES, of_leaks):
        yield kernel
    cache = _growth(points, "page-cache", "cached-files", lambda e: e.pageCache)
    if _is_untold(cache, told, "files") and cache.bytes > points[-1][1].recordingSize:
        yield cache._replace(status="no-leak", conclusive=True)


def _lasting_kernel(now: ContainerMemory, first: ContainerMemory) -> int:
    """Version 1 does not say what can be reclaimed, but the whole machine's figure bounds it."""
    if now.kernelCache >= 0:
        return now.kernel - now.kernelCache
    return now.kernel - max(now.machineKernelCache - first.machineKernelCache, 0)


def _growth(
    points: _Points,
    cause: GrowthCause,
    reason: GrowthReason,
    size_of: Callable[[ContainerMemory], int],
) -> Growth:
    sizes = [size_of(event) for _, event in points]
    trend = total_trend([time for time, _ in points], sizes)
    gained = max(sizes[-1] - sizes[0], 0)
    is_leak = trend.is_established() and not trend.is_paused
    return Growth(
        cause=cause,
        reason=reason,
        status="leak" if is_leak else "no-leak",
        part=cause,
        bytes=gained,
        resident_bytes=gained,
        rate=max(trend.rate, 0.0),
        interval=(max(trend.low, 0.0), max(trend.high, 0.0)),
    )


def _is_untold(found: Growth, told: Sequence[Growth], part: str) -> bool:
    explained = sum(each.resident_bytes for each in told if each.part == part)
    return found.bytes > thresholds.AGREEMENT * explained
