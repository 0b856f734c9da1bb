"""Judges the Java heap by what survives collections. Its resident size rises in any JVM."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.resident import part_gain, total_trend
from jfr.model.growth import Growth

if TYPE_CHECKING:
    from jfr.events.process import HeapSurvivors
    from jfr.model.observed import Observed

# What a concurrent cycle marks as garbage is surely gone only by the end of the next.
_CYCLES_TO_CLEAR = 2


def heap_growth(observed: Observed) -> Iterator[Growth]:
    """Old objects may be garbage, until the whole heap has been collected."""
    points = observed.in_range(observed.snapshots.survivors if observed.snapshots else ())
    if len(points) < 2 or not observed.snapshots_in_range:
        return
    events = [event for _, event in points]
    # The first reading is of an earlier collection, so its time says nothing.
    timed = points[1:] if len(points) > 2 else points
    trend = total_trend([time for time, _ in timed], [event.size for _, event in timed])
    gained, allocated = events[-1].size - events[0].size, events[-1].allocated - events[0].allocated
    keeps_most = 0 < allocated <= thresholds.AGREEMENT * gained
    is_rising = trend.is_established() and not trend.is_paused
    is_proven = is_rising and _was_cleared(events[len(events) // 2], events[-1])
    if not (is_rising or (keeps_most and _rises_each_time(events))):
        return
    if gained < (thresholds.NOTABLE_BYTES if is_proven else thresholds.JVM_WARM_UP_BYTES):
        return
    is_leak = is_proven or (keeps_most and len(points) > 2)
    resident = min(max(part_gain(observed.snapshots_in_range, "java_heap"), 0), gained)
    low = min(trend.low, trend.rate) if len(points) > 2 else 0.0
    yield Growth(
        cause="java-heap",
        reason="survives" if is_proven else "may-survive",
        status="leak" if is_leak else "undecided",
        part="java_heap",
        bytes=gained,
        resident_bytes=resident,
        rate=trend.rate,
        interval=(max(low, 0.0), max(trend.high, trend.rate)),
        conclusive=is_proven,
    )


def _was_cleared(before: HeapSurvivors, after: HeapSurvivors) -> bool:
    is_full = after.fullCollections > before.fullCollections
    return is_full or after.cycles - before.cycles >= _CYCLES_TO_CLEAR


def _rises_each_time(events: Sequence[HeapSurvivors]) -> bool:
    """For a heap so large that it has too few collections for a trend."""
    is_few = len(events) <= 2 * thresholds.LEAST_GAINS
    return is_few and all(before.size < after.size for before, after in pairwise(events))
