"""From a recording's snapshots to the report on its memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from jfr.analysis import units
from jfr.analysis.context import recording_event
from jfr.analysis.model import Report
from jfr.analysis.views import leaks as find_leaks
from jfr.errors import UsageError
from jfr.memory.evidence import Evidence
from jfr.memory.findings import explain_part
from jfr.memory.growth import growth, seconds_until
from jfr.memory.model import PART_LABELS, Finding, Limit, MemoryReport, Part
from jfr.memory.ranking import noise, notable_parts
from jfr.memory.snapshots import Snapshots
from jfr.memory.tracker import MappingTracker, reserved_note
from jfr.read.recording import Recording, open_each

Points = Sequence[tuple[float, Any]]

_STALE_SECONDS = 5


def explain(sources: Any, leaks: Report | None = None) -> MemoryReport | None:
    """Where the resident bytes went. None for a recording without snapshots.

    `sources` is a recording, anything that `jfr.open` takes, or a list of one recording's rotated
    files. `leaks` saves computing `jfr.leaks(sources)` again.
    """
    with open_each(sources) as recordings:
        snapshots, reserved = _read(recordings)
        if snapshots.parts.last is None:
            return None
        if leaks is None and snapshots.settings.get("nofree") != "true":
            leaks = find_leaks(recordings)
    return _report(snapshots, leaks, reserved)


def _read(recordings: Sequence[Recording]) -> tuple[Snapshots, int]:
    snapshots = Snapshots()
    mappings: dict[int, MappingTracker] = {}
    for recording in recordings:
        for chunk in recording.chunks():
            if (ours := recording_event(chunk)) is None:
                continue
            if snapshots.recording and snapshots.recording.id != ours.id:
                raise UsageError(
                    f"{recording.name} holds another recording, and the memory view explains "
                    "one process: name one file, or the rotated files of one recording"
                )
            snapshots.recording = ours
            snapshots.read(chunk)
            # The newest file states all that is still mapped.
            if ours.fileIndex >= max(mappings, default=0):
                mappings = {ours.fileIndex: mappings.get(ours.fileIndex) or MappingTracker()}
                mappings[ours.fileIndex].read(chunk)
    return snapshots, sum(each.reserved_bytes for each in mappings.values())


def _report(snapshots: Snapshots, leaks: Report | None, reserved: int) -> MemoryReport:
    points = snapshots.parts.points()
    seconds = tuple(time for time, _ in points)
    first, last = points[0][1], points[-1][1]
    parts = _parts(points)
    counters, first_counters = snapshots.counters.last, snapshots.counters.first
    evidence = Evidence(
        first=first,
        last=last,
        first_threads=first_counters.threads if first_counters else 0,
        last_threads=counters.threads if counters else 0,
        totals=None if snapshots.is_fragmented else snapshots.totals.last,
        sees_malloc=snapshots.sees_malloc,
        allocator=getattr(snapshots.recording, "allocator", None) or "use",
        sites=leaks.sites if leaks else None,
        folders=snapshots.folders.all(),
        malloc_before_recording=_malloc_before_recording(snapshots, leaks),
        records_mappings=snapshots.settings.get("nommap") != "true",
    )
    findings = tuple(explain_part(part, evidence) for part in notable_parts(parts, evidence))
    total = growth(seconds, [event.rss for _, event in points], noise(last.rss, 0))
    grows = total.is_ongoing and any(part.growing for part in parts)
    return MemoryReport(
        rss=last.rss,
        parts=parts,
        seconds=seconds,
        bytes_per_second=total.bytes_per_second,
        conclusion=_conclusion(points, total.bytes_per_second if grows else None, parts, findings),
        findings=findings,
        limit=_limit(points, counters) if counters else None,
        swap=counters.swap if counters else 0,
        threads=evidence.last_threads,
        mapping_count=last.mappingCount,
        mapping_limit=last.mappingLimit,
        reserved_bytes=reserved,
        malloc_before_recording=evidence.malloc_before_recording,
        malloc_handed_out=evidence.totals.inUse if evidence.totals else None,
        folders=evidence.folders,
        notes=(*_notes(snapshots, seconds[-1], reserved), *snapshots.notices.values()),
    )


def _parts(points: Points) -> tuple[Part, ...]:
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


def _conclusion(
    points: Points, rate: float | None, parts: Sequence[Part], findings: Sequence[Finding]
) -> str:
    (began, first), (ended, last) = points[0], points[-1]
    state, gained = f"RSS is {units.size(last.rss)}", last.rss - first.rss
    if rate is not None:
        state += f" and grows by {units.rate(rate)}"
    elif len(points) > 1 and abs(gained) > last.rss / 20:
        change = f"{'up' if gained > 0 else 'down'} by {units.size(abs(gained))}"
        state += f", {change} in {units.duration(ended - began)}"
    elif len(points) > 1:
        state += f" and was level for {units.duration(ended - began)}"
    growing = {part.name for part in parts if part.growing}
    if not findings:
        largest = max(parts, key=lambda part: part.bytes)
        return (
            f"{state}. No part grows. The largest is {units.size(largest.bytes)}: {largest.label}."
        )
    if findings[0].part == "java_heap" and growing - {"agent"} == {"java_heap"}:
        return f"{state}. Only the Java heap grows, and is {units.size(parts[0].bytes)} now."
    return f"{state}. {findings[0].summary}"


def _limit(points: Points, counters: Any) -> Limit | None:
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


def _malloc_before_recording(snapshots: Snapshots, leaks: Report | None) -> int | None:
    first, last, settings = snapshots.totals.first, snapshots.totals.last, snapshots.settings
    if first is None or last is None or leaks is None:
        return None
    if snapshots.is_fragmented or _is_filtered(settings):
        return None
    recorded = sum(site.bytes for site in leaks.sites if site.kind == "malloc")
    # It can only fall, which bounds the sampling noise and the newer blocks' headers.
    return int(min(first.inUse, max(0, last.inUse - recorded)))


def _is_filtered(settings: dict[str, str]) -> bool:
    unset = (None, "", "0", "*", "off", str(2**64 - 1))
    return any(settings.get(name) not in unset for name in ("minsize", "maxsize", "function"))


def _notes(snapshots: Snapshots, last_split: float, reserved: int) -> Iterator[str]:
    for time, counters in snapshots.counters.points()[-1:]:
        if time > last_split + _STALE_SECONDS:
            later = units.duration(time - last_split)
            yield f"{later} after the last split into parts, RSS was {units.size(counters.rss)}."
        if counters.swap:
            yield f"Another {units.size(counters.swap)} is swapped out, and in no part."
    if repeated := getattr(snapshots.parts.last, "repeated", 0):
        yield (
            f"ZGC maps the Java heap several times, so RSS overstates it by {units.size(repeated)} "
            "or more. A container's limit counts each page once."
        )
    if not snapshots.sees_malloc:
        yield "This allocator gave no totals, so what malloc holds is counted as unexplained."
    if reserved:
        yield reserved_note(reserved)
