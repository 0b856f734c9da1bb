"""The trends of the parts of RSS, and what is known to bound them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.trend import Trend, drift, least_span, level_trend
from jfr.model.memory import PART_LABELS
from jfr.model.sums import interpolate

if TYPE_CHECKING:
    from jfr.events.process import ResidentParts

    Points = Sequence[tuple[float, ResidentParts]]


def total_trend(times: Sequence[float], sizes: Sequence[float]) -> Trend:
    """Of a figure that is read exactly: the allocator's total, RSS or a part of it.

    It has evidence only if that is enough for one of so many totals.
    """
    found = level_trend(times, sizes, least_span(times[-1] - times[0]))
    is_large = found.bytes >= thresholds.LEAST_TOTAL_GAIN
    if is_large and found.is_established(thresholds.TOTALS_TESTED):
        return found
    return drift(times, sizes)


def part_sizes(points: Points, name: str) -> tuple[int, ...]:
    first, *others = name.split("_")
    field = first + "".join(word.title() for word in others)
    return tuple(int(getattr(event, field)) for _, event in points)


def part_gain(points: Points, name: str) -> int:
    first, last = part_sizes((points[0], points[-1]), name)
    return last - first


def is_page_cache(points: Points) -> bool:
    """Whether the kernel can drop most of what mapped files gained, as it cannot with tmpfs."""
    if not points:
        return True
    gained = part_gain(points, "files")
    pinned = gained - (points[-1][1].reclaimable - points[0][1].reclaimable)
    return pinned < max(gained / 2, thresholds.LEAST_TOTAL_GAIN)


def has_huge_pages(parts: ResidentParts) -> bool:
    """Whether most of the stacks is resident although no call has ever reached it."""
    return parts.unusedStacks * thresholds.AGREEMENT > parts.threadStacks


def is_code_cache(first: ResidentParts, last: ResidentParts) -> bool:
    """Whether compiled code is most of what the JVM's own part gained."""
    return (last.codeCache - first.codeCache) * thresholds.AGREEMENT > last.jvm - first.jvm > 0


def part_trends(points: Points) -> dict[str, Trend]:
    times = [time for time, _ in points]
    return {name: total_trend(times, part_sizes(points, name)) for name in PART_LABELS}


def is_warm_up(points: Points, trend: Trend) -> bool:
    """Whether a JVM that loads and compiles could account for this growth.

    Its tables and arenas come from malloc, and grow by about as much as its classes and code do.
    """
    if not points or points[-1][0] - points[0][0] >= thresholds.JVM_CYCLE_SECONDS:
        return False
    times, sizes = [time for time, _ in points], part_sizes(points, "jvm")
    gained = interpolate(trend.ended, times, sizes) - interpolate(trend.began, times, sizes)
    return trend.bytes <= min(thresholds.AGREEMENT * gained, thresholds.JVM_WARM_UP_BYTES)
