"""Makes `Report.memory` from the judge's codes: its conclusion, findings and notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jfr.model.memory import Buffers, Container, Finding, ResidentMemory
from jfr.report.findings import finding_of
from jfr.report.notes import reserved_sentence
from jfr.report.units import duration, rate, size
from jfr.stacks.frames import label

if TYPE_CHECKING:
    from jfr.model.answer import Answer
    from jfr.model.judgements import MemoryJudgement
    from jfr.model.observed import Coverage, Snapshots

_STALE_SECONDS = 5
_PARTS_BEYOND = {
    "java-heap": "java_heap",
    "children": "children",
    "tmpfs": "shared_memory",
    "kernel": "kernel",
}


def memory_of(
    judged: MemoryJudgement, snapshots: Snapshots, seen: Coverage, answer: Answer | None
) -> ResidentMemory:
    last = snapshots.parts[-1][1]
    counters = snapshots.counters[-1][1] if snapshots.counters else None
    findings = tuple(finding_of(each, snapshots) for each in judged.findings)
    conclusion = f"{_state(judged, snapshots)}. {_main_point(judged, findings)}"
    if beyond := [*_beyond_the_parts(answer)] if answer else []:
        findings = (*beyond, *(each for each in findings if each.part != beyond[0].part))
        conclusion = f"{_state(judged, snapshots)}. {beyond[0].summary}"
    return ResidentMemory(
        rss=last.rss,
        parts=judged.parts,
        seconds=tuple(time for time, _ in snapshots.parts),
        bytes_per_second=judged.bytes_per_second,
        conclusion=conclusion,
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
        container=_container(snapshots),
        direct_buffers=_buffers(last.directBufferCount, last.directBuffers),
        mapped_buffers=_buffers(last.mappedBufferCount, last.mappedBuffers),
    )


def _beyond_the_parts(answer: Answer) -> Iterator[Finding]:
    """What leads the answer must lead here too, even if no part of RSS shows it."""
    for each in answer.findings[:1]:
        part = _PARTS_BEYOND.get(each.reason) or _PARTS_BEYOND.get(each.cause)
        if part and each.status != "no-leak":
            stack = (label(each.place),) if each.place else ()
            yield Finding(part, each.summary, each.evidence, each.remedy, stack, each.reason)


def _container(snapshots: Snapshots) -> Container | None:
    last = snapshots.container[-1][1] if snapshots.container else None
    if last is None or not last.cgroupVersion:
        return None
    return Container(
        last.charged, last.pageCache, last.sharedMemory, last.kernel, last.children, last.others
    )


def _buffers(count: int, nbytes: int) -> Buffers | None:
    return Buffers(count, nbytes) if count >= 0 else None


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
