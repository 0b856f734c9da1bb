"""Joins the sites and the parts of RSS into one answer: is there a leak, and what comes first."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.books import Books
from jfr.judge.container import container_growth
from jfr.judge.forecast import forecast
from jfr.judge.heap import heap_growth
from jfr.judge.pools import PoolChunks, joined
from jfr.judge.resident import is_page_cache, part_gain, part_trends
from jfr.judge.stories import buffer_stories, stories
from jfr.judge.totals import allocator_trend
from jfr.judge.trend import Trend
from jfr.model.growth import Growth, JudgedGrowth

if TYPE_CHECKING:
    from jfr.model.answer import GrowthStatus
    from jfr.model.libraries import KnownLibraries
    from jfr.model.observed import Observed
    from jfr.model.sites import Site

_GRAVITY: dict[GrowthStatus, int] = {"leak": 2, "undecided": 1, "no-leak": 0}
_WARMING_PARTS = ("java_heap", "jvm", "agent")


def judge_growth(observed: Observed, sites: Sequence[Site], known: KnownLibraries) -> JudgedGrowth:
    points = observed.snapshots_in_range
    trends = part_trends(points) if points else {}
    pools = PoolChunks(observed, known)
    told = _calibrated(stories(observed, sites, known, pools), trends)
    buffers = buffer_stories(observed, sites, known, pools)
    every = joined([*told, *Books(observed, trends, told).remainders(sites)], buffers, pools)
    every += [*heap_growth(observed), *container_growth(observed, every)]
    findings = _chosen(every)
    slowest = _slowest_seen(observed, [*told, *buffers])
    status, conclusive, needed = _status(findings, slowest, observed.duration)
    lasting = [
        Trend(each.rate, *each.interval)
        for each in findings
        if each.status == "leak" and each.cause not in ("gc-bound", "java-heap")
        if each.part != "files" or not is_page_cache(points)
    ]
    accounted = {each.part for each in findings if each.cause != "unseen"}
    return JudgedGrowth(
        status=status,
        conclusive=conclusive,
        findings=findings,
        explained=_explained(findings) if points else None,
        seconds_needed=needed,
        slowest_seen=slowest,
        limit=forecast(points, observed.snapshots, lasting)
        if points and observed.snapshots
        else None,
        warm_up=tuple(
            (part, gained)
            for part in (_WARMING_PARTS if points else ())
            if part not in accounted
            and (gained := part_gain(points, part)) >= thresholds.LEAST_TOTAL_GAIN
        ),
    )


def _calibrated(told: Sequence[Growth], trends: dict[str, Trend]) -> list[Growth]:
    """A part's pages are counted and not sampled. Where they agree, its rate may be the surer."""
    result = list(told)
    for part, trend in trends.items():
        rising = [k for k, each in enumerate(told) if each.part == part and each.rate > 0]
        leaks = [k for k in rising if told[k].status == "leak"]
        rate = sum(told[k].rate for k in rising)
        if len(leaks) != 1 or not trend.is_established() or trend.is_paused:
            continue
        leak = told[leaks[0]]
        low, high = leak.interval
        is_nearly_all = rate - leak.rate <= thresholds.MATTERS_SHARE * rate
        overlaps = trend.low <= high * (1 + thresholds.ROUNDING_SHARE) and low <= trend.high
        if is_nearly_all and leak.cause == "classes":  # Their sites know only the class files.
            gained = max(leak.bytes, trend.bytes)
            result[leaks[0]] = leak._replace(
                bytes=gained,
                resident_bytes=gained,
                rate=trend.rate,
                interval=(trend.low, trend.high),
            )
        elif is_nearly_all and overlaps and trend.high - trend.low < high - low:
            if not any(site.held_by for site in leak.sites):  # Some of that may be a cache.
                low = trend.low
            result[leaks[0]] = leak._replace(
                rate=trend.rate, interval=(min(low, trend.low), trend.high)
            )
    return result


def _chosen(every: Sequence[Growth]) -> tuple[Growth, ...]:
    """Those that are worth a word, the gravest first, and among those the fastest."""
    ranked = sorted(
        filter(_matters, every),
        key=lambda each: (-_GRAVITY[each.status], -_urgency(each), -each.resident_bytes),
    )
    chosen: list[Growth] = []
    largest = 0.0
    for each in ranked:
        if each.status == "leak" or each.resident_bytes * thresholds.DWARFED >= largest:
            chosen.append(each)
            largest = max(largest, each.resident_bytes)
    return tuple(chosen)


def _urgency(growth: Growth) -> float:
    """Whatever keeps a native resource keeps its Java object too, and only the first has a line."""
    return growth.rate / thresholds.DWARFED if growth.cause == "java-heap" else growth.rate


def _matters(growth: Growth) -> bool:
    if growth.status == "leak" or growth.cause == "java-heap":
        return True
    if growth.status == "no-leak":
        return growth.reason != "jvm-rises" and growth.resident_bytes >= thresholds.NOTABLE_BYTES
    # One or two samples of a start-up are no sign of growth.
    has_support = not growth.sites or growth.interval[0] >= thresholds.MATTERS_BYTES_PER_SECOND
    is_large = growth.resident_bytes >= thresholds.NOTABLE_BYTES
    if growth.reason in ("waits", "fills-or-is-held"):
        return is_large
    samples = sum(site.samples for site in growth.sites)
    is_repeated = not growth.sites or samples >= thresholds.LEAST_GAINS or is_large
    return has_support and is_repeated and growth.resident_bytes >= thresholds.LEAST_TOTAL_GAIN


def _slowest_seen(observed: Observed, told: Sequence[Growth]) -> float:
    """Such a leak would have had a sample 19 times in 20, or would have moved the total."""
    seen = observed.coverage
    is_sampled = observed.process.records_frees and not seen.is_filtered
    slowest = math.log(thresholds.ODDS) * seen.usual_interval / observed.duration
    slowest = max([slowest, *(each.interval[1] for each in told if each.reason == "may-grow")])
    total = allocator_trend(observed)
    by_total = max(total.high, -total.low) if total else math.inf
    return max(min(slowest if is_sampled else math.inf, by_total), _least_rate(observed))


def _least_rate(observed: Observed) -> float:
    return max(thresholds.MATTERS_BYTES_PER_SECOND, thresholds.LEAST_TOTAL_GAIN / observed.duration)


def _status(
    findings: Sequence[Growth], slowest: float, seconds: float
) -> tuple[GrowthStatus, bool, float | None]:
    """Also whether that is conclusive, and how much longer to record."""
    rest = thresholds.LEAST_SECONDS - seconds
    status = findings[0].status if findings else "no-leak"
    if status == "no-leak":
        slower = min(slowest / thresholds.SLOWEST_TO_RULE_OUT - 1, thresholds.ODDS)
        needed = max(rest, seconds * slower)
        return ("undecided", False, needed) if needed > 0 else ("no-leak", True, None)
    if not findings[0].conclusive:
        return status, False, max(findings[0].seconds_needed or seconds, rest)
    return status, rest <= 0, rest if rest > 0 else None


def _explained(findings: Sequence[Growth]) -> float:
    whole = sum(each.resident_bytes for each in findings)
    unseen = sum(each.resident_bytes for each in findings if each.cause == "unseen")
    return 1 - unseen / whole if whole > 0 else 1.0
