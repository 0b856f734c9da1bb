"""Judges the snapshots of a process: which parts of RSS grow, and when it will meet its limit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from jfr.judge import thresholds
from jfr.judge.findings import Evidence, judge_part
from jfr.judge.ranking import notable_parts
from jfr.judge.resident import is_warm_up, part_sizes, part_trends, total_trend
from jfr.model.judgements import MemoryJudgement
from jfr.model.memory import Part

if TYPE_CHECKING:
    from jfr.judge.resident import Points
    from jfr.judge.trend import Trend
    from jfr.model.answer import Answer
    from jfr.model.observed import Observed, Snapshots
    from jfr.model.sites import Site


def judge_memory(
    snapshots: Snapshots, observed: Observed, sites: tuple[Site, ...] | None, answer: Answer | None
) -> MemoryJudgement:
    """`sites` are those of the leaks view, or None where no frees were recorded."""
    points, counters, seen = snapshots.parts, snapshots.counters, observed.coverage
    notices = dict(seen.notices)
    is_fragmented = "fragmented-heap" in notices
    # The agent then stopped asking glibc for its totals, so any that it has are out of date.
    are_stale = is_fragmented or "unknown-malloc-layout" in notices
    in_use = [] if are_stale else [totals.inUse for _, totals in snapshots.totals]
    knows_older = in_use and sites is not None and not seen.is_filtered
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
    trends = part_trends(points)
    parts = tuple(_part(name, points, trends, sites or ()) for name in trends)
    findings = tuple(judge_part(part, evidence) for part in notable_parts(parts, evidence))
    sizes = [event.rss for _, event in points]
    total = total_trend([time for time, _ in points], sizes)
    growing = {part.name for part in parts if part.growing}
    heap_leads = bool(findings) and findings[0].part.name == "java_heap"
    return MemoryJudgement(
        course="grows" if total.is_established() and growing else _course_without_trend(sizes),
        bytes_per_second=total.rate,
        parts=parts,
        findings=findings,
        only_heap_grows=heap_leads and growing - {"agent"} == {"java_heap"},
        warms_up=any(
            trend.is_established() and name not in (*growing, "agent")
            for name, trend in trends.items()
        ),
        limit=answer.limit if answer else None,
        sees_malloc=evidence.sees_malloc,
        malloc_handed_out=in_use[-1] if in_use else None,
        malloc_before_recording=evidence.malloc_before_recording,
    )


def _course_without_trend(sizes: Sequence[int]) -> Literal["changed", "level", "unknown"]:
    if len(sizes) == 1:
        return "unknown"
    return "changed" if abs(sizes[-1] - sizes[0]) > sizes[-1] / 20 else "level"


def _part(name: str, points: Points, trends: Mapping[str, Trend], sites: Sequence[Site]) -> Part:
    trend, sizes = trends[name], part_sizes(points, name)
    grows = trend.is_established()
    if name == "agent":  # Its tables fill during any recording.
        grows &= trend.bytes > thresholds.JVM_WARM_UP_BYTES
    elif name != "java_heap":
        grows &= not is_warm_up(points, trend)
    # A few snapshots prove little alone, but are enough to bear out the sites.
    leaked = sum(
        s.bytes_per_second or 0 for s in sites if s.part == name and s.verdict == "growing"
    )
    grows |= 0 < leaked <= thresholds.AGREEMENT * trend.rate and (
        trend.bytes >= thresholds.LEAST_TOTAL_GAIN
    )
    return Part(name, sizes[-1], sizes, trend.rate, grows, (trend.low, trend.high))


def _before_recording(in_use: Sequence[int], observed: Observed) -> int:
    histories = (group.history for group in observed.groups)
    recorded = sum(each.counted.bytes for each in histories if each.kind.is_in_allocator_totals)
    # It can only fall, which bounds the sampling noise and the newer blocks' headers.
    return min(in_use[0], max(0, in_use[-1] - recorded))
