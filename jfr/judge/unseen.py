"""Finds growth of the allocator's own total that no sample stands for."""

from __future__ import annotations

import math
from collections.abc import Sequence

from jfr.judge import thresholds
from jfr.judge.resident import part_gain
from jfr.judge.totals import allocator_trend
from jfr.judge.trend import drift, least_span, level_trend
from jfr.model.estimate import Estimate
from jfr.model.growth import Growth, GrowthReason
from jfr.model.observed import Observed
from jfr.model.sites import Site
from jfr.model.sums import add_series, interpolate


def unseen_growth(observed: Observed, sites: Sequence[Site]) -> Growth | None:
    """Frees of older blocks only lower the total, so what exceeds the samples was never seen."""
    total = allocator_trend(observed)
    if total is None:
        return None
    times, used = zip(*observed.allocator_readings, strict=True)
    edges = (observed.begin, *observed.times)
    gains = [interpolate(edge, times, used) - interpolate(edges[0], times, used) for edge in edges]
    if gains[-1] < thresholds.LEAST_TOTAL_GAIN:
        return None
    freed_unseen = {id(site.stack) for site in sites if site.reason == "unseen-frees"}
    blocks = [
        group.history
        for group in (*observed.groups, *observed.released)
        if group.history.kind.is_in_allocator_totals and id(group.history.stack) not in freed_unseen
    ]
    live = Estimate.sum(each.live for each in blocks)
    sampled = [0.0, *add_series([[0.0] * len(edges[1:]), *(b.timeline.series[0] for b in blocks)])]
    rest = [gain - seen for gain, seen in zip(gains, sampled, strict=True)]
    # Growth of n intervals has no sample once in e to the n times.
    missed = math.log(thresholds.ODDS * thresholds.TOTALS_TESTED) * observed.coverage.interval
    overhead = live.count * thresholds.HEADER_BYTES + live.bytes * thresholds.ROUNDING_SHARE
    noise = thresholds.SIGMAS * math.sqrt(live.variance) + missed + overhead
    late = rest[int((1 - thresholds.PAUSED_SHARE) * len(rest)) :]
    if min(late) < noise + thresholds.LEAST_TOTAL_GAIN:
        return None
    trend = level_trend(edges, rest, least_span(observed.duration), live.variance)
    if total.is_established() and rest[-1] * thresholds.AGREEMENT > gains[-1]:
        trend = total.scaled(min(rest[-1] / gains[-1], 1))
    is_leak = trend.is_established() and not trend.is_paused
    if not is_leak:
        trend = drift(edges, rest)
        if trend.low <= 0 or min(late) < thresholds.NOTABLE_BYTES:
            return None
    points = observed.snapshots_in_range
    share = min(max(part_gain(points, "malloc_in_use") / gains[-1], 0), 1) if points else 1
    trend = trend.scaled(share)
    return Growth(
        cause="unseen",
        reason=_reason(observed),
        status="leak" if is_leak else "undecided",
        part="malloc_in_use",
        bytes=rest[-1],
        resident_bytes=rest[-1] * share,
        rate=trend.rate,
        interval=(trend.low, trend.high),
        conclusive=is_leak,
        seconds_needed=None if is_leak else observed.duration,
    )


def _reason(observed: Observed) -> GrowthReason:
    if not observed.process.records_frees:
        return "frees-not-recorded"
    return "filtered" if observed.coverage.is_filtered else "unsampled"
