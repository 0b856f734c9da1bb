"""When established growth will meet the process's limit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from jfr.judge.resident import total_trend
from jfr.judge.trend import NO_TREND, Trend
from jfr.model.memory import Limit

if TYPE_CHECKING:
    from jfr.judge.resident import Points
    from jfr.model.observed import Snapshots


def forecast(points: Points, snapshots: Snapshots, lasting: Iterable[Trend]) -> Limit | None:
    """`lasting` is the growth that has no known bound. The Java heap stops at its maximum."""
    if not snapshots.counters:
        return None
    counters = snapshots.counters[-1][1]
    of_container = 0 < counters.limit < (counters.machineMemory or 1 << 63)
    size = counters.limit if of_container else counters.machineMemory
    if size <= 0:
        return None
    last = points[-1][1]
    heap_sizes = [event.javaHeap - event.repeated for _, event in points]
    heap = total_trend([time for time, _ in points], heap_sizes)
    heap = heap if heap.is_established() and not heap.is_paused else NO_TREND
    used = last.rss - last.reclaimable - last.repeated
    for _, group in snapshots.container[-1:]:
        used += group.children
        if of_container and group.cgroupVersion:
            reclaimable = group.pageCache + max(group.kernelCache, 0)
            used = max(group.charged - reclaimable - group.recorders, 0)
    room = size - used
    heap_room = max(last.javaHeapLimit - heap_sizes[-1], 0) if last.javaHeapLimit else size
    going_on = [each for each in lasting if not each.is_paused]
    return Limit(
        size,
        of_container,
        seconds_until(room, sum(each.rate for each in going_on), heap.rate, heap_room),
        seconds_until(room, sum(each.high for each in going_on), heap.high, heap_room),
        seconds_until(room, sum(each.low for each in going_on), heap.low, heap_room),
    )


def seconds_until(room: float, rate: float, heap_rate: float, heap_room: float) -> float | None:
    """When `room` is used up, if the Java heap stops at its maximum and the rest never does."""
    if room <= 0:
        return 0.0 if rate + heap_rate > 0 else None
    if rate + heap_rate > 0 and heap_rate * room / (rate + heap_rate) <= heap_room:
        return room / (rate + heap_rate)
    return (room - heap_room) / rate if rate > 0 else None
