"""Finds the growth of the allocator's total, or of a part of RSS, that no site explains."""

from __future__ import annotations

from collections.abc import Sequence

from jfr.judge import thresholds
from jfr.judge.resident import is_warm_up, part_trends, unbounded
from jfr.judge.totals import allocator_trend
from jfr.model.judgements import OtherGrowth
from jfr.model.observed import Observed
from jfr.model.sites import Site


def other_growth(observed: Observed, sites: Sequence[Site]) -> list[OtherGrowth]:
    """The fastest first."""
    if not observed.has_every_site:
        return []
    points = [each for each in observed.resident if observed.begin <= each[0] <= observed.times[-1]]
    trends = part_trends(points) if points else {}
    found = unbounded(points, trends)
    total = allocator_trend(observed)
    if total and total.is_established() and not is_warm_up(points, total):
        found.setdefault("malloc_in_use", total)
    others = [
        OtherGrowth(name, trend.rate, is_bounded=False)
        for name, trend in found.items()
        if trend.low > thresholds.AGREEMENT * explained_rate(sites, name)
    ]
    others += (
        OtherGrowth(name, trends[name].rate, is_bounded=True)
        for name in ("java_heap", "files")
        if name in trends and name not in found and trends[name].is_established()
    )
    return sorted(others, key=lambda each: -each.bytes_per_second)


def explained_rate(sites: Sequence[Site], part: str) -> float:
    """By the sites in this part that grow, that may, or that wait for a collection."""
    rate = 0.0
    for site in sites:
        if site.part == part and site.verdict == "gc-bound":
            rate += site.bytes / (2 * site.age) if site.age else 0.0
        elif site.part == part and (site.verdict == "growing" or site.reason in _RISING):
            rate += site.bytes_per_second or 0.0
    return rate


_RISING = ("warm-up", "saw-tooth")
