"""Makes `Report.memory` from the judge's codes: its conclusion, findings and notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jfr.model.memory import Finding, ResidentMemory
from jfr.report.findings import finding_of
from jfr.report.notes import reserved_sentence
from jfr.report.units import duration, rate, size

if TYPE_CHECKING:
    from jfr.model.judgements import MemoryJudgement
    from jfr.model.observed import Coverage, Snapshots

_STALE_SECONDS = 5


def memory_of(judged: MemoryJudgement, snapshots: Snapshots, seen: Coverage) -> ResidentMemory:
    last = snapshots.parts[-1][1]
    counters = snapshots.counters[-1][1] if snapshots.counters else None
    findings = tuple(finding_of(each, snapshots) for each in judged.findings)
    return ResidentMemory(
        rss=last.rss,
        parts=judged.parts,
        seconds=tuple(time for time, _ in snapshots.parts),
        bytes_per_second=judged.bytes_per_second,
        conclusion=f"{_state(judged, snapshots)}. {_main_point(judged, findings)}",
        findings=findings,
        limit=judged.limit,
        swap=counters.swap if counters else 0,
        threads=counters.threads if counters else 0,
        mapping_count=last.mappingCount,
        mapping_limit=last.mappingLimit,
        reserved_bytes=seen.reserved_bytes,
        malloc_before_recording=judged.malloc_before_recording,
        malloc_handed_out=judged.malloc_handed_out,
        folders=snapshots.folders,
        notes=tuple(_notes(judged, snapshots, seen)),
    )


def _state(judged: MemoryJudgement, snapshots: Snapshots) -> str:
    (began, first), (ended, last) = snapshots.parts[0], snapshots.parts[-1]
    state, gained, time = f"RSS is {size(last.rss)}", last.rss - first.rss, duration(ended - began)
    match judged.course:
        case "grows":
            return f"{state} and grows by {rate(judged.bytes_per_second)}"
        case "changed":
            return f"{state}, {'up' if gained > 0 else 'down'} by {size(abs(gained))} in {time}"
        case "level":
            return f"{state} and was level for {time}"
        case "unknown":
            return state


def _main_point(judged: MemoryJudgement, findings: Sequence[Finding]) -> str:
    if not findings:
        largest = max(judged.parts, key=lambda part: part.bytes)
        but = " by more than a JVM does as it warms up" if judged.warms_up else ""
        return f"No part grows{but}. The largest is {size(largest.bytes)}: {largest.label}."
    if judged.only_heap_grows:
        return f"Only the Java heap grows, and is {size(judged.findings[0].part.bytes)} now."
    return findings[0].summary


def _notes(judged: MemoryJudgement, snapshots: Snapshots, seen: Coverage) -> Iterator[str]:
    last_split, parts = snapshots.parts[-1]
    for time, counters in snapshots.counters[-1:]:
        if time > last_split + _STALE_SECONDS:
            later = duration(time - last_split)
            yield f"{later} after the last split into parts, RSS was {size(counters.rss)}."
        if counters.swap:
            yield f"Another {size(counters.swap)} is swapped out, and in no part."
    if parts.repeated:
        yield (
            f"ZGC maps the Java heap several times, so RSS overstates it by {size(parts.repeated)} "
            "or more. A container's limit counts each page once."
        )
    if not judged.sees_malloc:
        yield "This allocator gave no totals, so what malloc holds is counted as unexplained."
    if seen.reserved_bytes:
        yield reserved_sentence(seen.reserved_bytes)
    yield from (message for _, message in seen.notices if message is not None)
