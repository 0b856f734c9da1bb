"""Judges the snapshots of a process: which parts of RSS grow, and when it will meet its limit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from jfr.judge.findings import Evidence, judge_part
from jfr.judge.growth import growth, seconds_until
from jfr.judge.ranking import noise, notable_parts
from jfr.model.judgements import MemoryJudgement
from jfr.model.memory import PART_LABELS, Limit, Part

if TYPE_CHECKING:
    from jfr.events.process import ProcessMemory, ResidentParts
    from jfr.model.observed import Observed, Snapshots
    from jfr.model.sites import Site

    _Points = Sequence[tuple[float, ResidentParts]]


def judge_memory(
    snapshots: Snapshots, observed: Observed, sites: tuple[Site, ...] | None
) -> MemoryJudgement:
    """`sites` are those of the leaks view, or None where no frees were recorded."""
    points, counters, seen = snapshots.parts, snapshots.counters, observed.coverage
    notices = dict(seen.notices)
    is_fragmented = "fragmented-heap" in notices
    # The agent then stopped asking glibc for its totals, so any that it has are out of date.
    are_stale = is_fragmented or "unknown-malloc-layout" in notices
    in_use = [] if are_stale else [totals.inUse for _, totals in snapshots.totals]
    knows_older = in_use and sites is not None and not _is_filtered(seen.settings)
    evidence = Evidence(
        first=points[0][1],
        last=points[-1][1],
        first_threads=counters[0][1].threads if counters else 0,
        last_threads=counters[-1][1].threads if counters else 0,
        sees_malloc=bool(in_use) or is_fragmented or "malloc-not-split" in notices,
        sites=sites,
        folders=snapshots.folders,
        malloc_before_recording=_before_recording(in_use, observed) if knows_older else None,
        records_mappings=seen.settings.get("nommap") != "true",
    )
    parts = _parts(points)
    findings = tuple(judge_part(part, evidence) for part in notable_parts(parts, evidence))
    sizes = [event.rss for _, event in points]
    total = growth([time for time, _ in points], sizes, noise(sizes[-1], 0))
    growing = {part.name for part in parts if part.growing}
    heap_leads = bool(findings) and findings[0].part.name == "java_heap"
    return MemoryJudgement(
        course="grows" if total.is_ongoing and growing else _course_without_trend(sizes),
        bytes_per_second=total.bytes_per_second,
        parts=parts,
        findings=findings,
        only_heap_grows=heap_leads and growing - {"agent"} == {"java_heap"},
        limit=_limit(points, counters[-1][1]) if counters else None,
        sees_malloc=evidence.sees_malloc,
        malloc_handed_out=in_use[-1] if in_use else None,
        malloc_before_recording=evidence.malloc_before_recording,
    )


def _course_without_trend(sizes: Sequence[int]) -> Literal["changed", "level", "unknown"]:
    if len(sizes) == 1:
        return "unknown"
    return "changed" if abs(sizes[-1] - sizes[0]) > sizes[-1] / 20 else "level"


def _parts(points: _Points) -> tuple[Part, ...]:
    seconds = [time for time, _ in points]
    histories = {
        name: tuple(int(getattr(event, _field(name))) for _, event in points)
        for name in PART_LABELS
    }
    # A heap that warms up by gigabytes must not hide a leak of megabytes.
    native = (sizes for name, sizes in histories.items() if name != "java_heap")
    largest_gain = max(sizes[-1] - sizes[len(sizes) // 3] for sizes in native)
    least = noise(points[-1][1].rss, largest_gain)
    trends = {name: growth(seconds, sizes, least) for name, sizes in histories.items()}
    return tuple(
        Part(name, sizes[-1], sizes, trends[name].bytes_per_second, trends[name].is_ongoing)
        for name, sizes in histories.items()
    )


def _field(part_name: str) -> str:
    first, *others = part_name.split("_")
    return first + "".join(word.title() for word in others)


def _limit(points: _Points, counters: ProcessMemory) -> Limit | None:
    of_container = 0 < counters.limit < (counters.machineMemory or 1 << 63)
    size = counters.limit if of_container else counters.machineMemory
    if size <= 0:
        return None
    seconds, last = [time for time, _ in points], points[-1][1]
    heap_sizes = [event.javaHeap - event.repeated for _, event in points]
    heap = growth(seconds, heap_sizes, noise(last.rss, 0))
    # The kernel drops the page cache before it kills.
    others = growth(
        seconds,
        [event.rss - event.reclaimable - event.javaHeap for _, event in points],
        noise(last.rss, 0),
    )
    seconds_left = seconds_until(
        room=size - (last.rss - last.reclaimable - last.repeated),
        rate=others.bytes_per_second if others.is_ongoing else 0,
        heap_rate=heap.bytes_per_second if heap.is_ongoing else 0,
        heap_room=max(last.javaHeapLimit - heap_sizes[-1], 0) if last.javaHeapLimit else size,
    )
    return Limit(size, of_container, seconds_left)


def _before_recording(in_use: Sequence[int], observed: Observed) -> int:
    histories = (group.history for group in observed.groups)
    recorded = sum(each.counted.bytes for each in histories if each.kind.is_in_allocator_totals)
    # It can only fall, which bounds the sampling noise and the newer blocks' headers.
    return min(in_use[0], max(0, in_use[-1] - recorded))


def _is_filtered(settings: Mapping[str, str]) -> bool:
    unset = (None, "", "0", "*", "off", str(2**64 - 1))
    return any(settings.get(name) not in unset for name in ("minsize", "maxsize", "function"))
