"""Balances the books: what each part of RSS gained beyond the sites that lie in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.files import file_growth
from jfr.judge.resident import has_huge_pages, is_code_cache, is_warm_up, part_sizes, total_trend
from jfr.judge.totals import allocator_trend
from jfr.judge.trend import Trend
from jfr.judge.unseen import unseen_growth
from jfr.model.growth import Growth, GrowthReason

if TYPE_CHECKING:
    from jfr.model.answer import GrowthCause, GrowthStatus
    from jfr.model.observed import Observed
    from jfr.model.sites import Site


class Books:
    """`told` is the growth that sites explain."""

    def __init__(self, observed: Observed, trends: dict[str, Trend], told: Sequence[Growth]):
        self._observed, self._trends, self._told = observed, trends, told
        self._points = observed.snapshots_in_range

    def remainders(self, sites: Sequence[Site]) -> Iterator[Growth]:
        unseen = unseen_growth(self._observed, sites)
        yield from [unseen] if unseen else self._malloc()
        if self._points:
            for part in (self._retention, self._stacks, self._jvm, self._anonymous):
                yield from part()
            yield from file_growth(self._points, self._trends["files"], self._told)

    def _malloc(self) -> Iterator[Growth]:
        observed, part = self._observed, "malloc_in_use"
        total, resident = allocator_trend(observed), self._trends.get(part)
        if total and self._is_lasting(total) and self._is_untold(part, total, allocated=True):
            share = min(resident.rate / total.rate, 1) if resident and resident.rate > 0 else 1
            # No site says that this lasts, so the total must show it to the very end.
            late = allocator_trend(observed, observed.end - total.seconds / thresholds.LEAST_GAINS)
            goes_on = late is not None and late.low * thresholds.AGREEMENT > total.rate
            status: GrowthStatus = "leak" if goes_on else "undecided"
            found = self._growth("malloc", "spread", status, part, total.scaled(share))
            if self._told_rate(part, "jvm") * thresholds.AGREEMENT > total.rate:
                found = found._replace(cause="jvm", reason="jvm-rises", status="undecided")
            yield found._replace(bytes=total.bytes, conclusive=False, seconds_needed=total.seconds)
        elif resident and self._is_lasting(resident) and self._is_untold(part, resident):
            if total is None:
                yield self._growth("unseen", "unsampled", "leak", part, resident)
            elif total.high * thresholds.AGREEMENT < resident.low:
                yield self._growth("cache", "touched", "no-leak", part, resident)

    def _retention(self) -> Iterator[Growth]:
        """Blocks that are freed only move from one part to the other, so their sum must grow."""
        part, trend = "malloc_retained", self._trends["malloc_retained"]
        times = [time for time, _ in self._points]
        held = total_trend(times, [e.mallocInUse + e.mallocRetained for _, e in self._points])
        last = self._points[-1][1]
        if trend.bytes > thresholds.JVM_WARM_UP_BYTES and self._is_lasting(trend):
            if held.is_established():
                yield self._growth("retention", "retained", "leak", part, trend)
        elif last.mallocRetained > max(last.rss / 4, 4 * thresholds.JVM_WARM_UP_BYTES):
            found = self._growth("retention", "retained", "no-leak", part, Trend())
            yield found._replace(bytes=last.mallocRetained, resident_bytes=last.mallocRetained)

    def _stacks(self) -> Iterator[Growth]:
        part, trend = "thread_stacks", self._trends["thread_stacks"]
        if has_huge_pages(last := self._points[-1][1]):
            found = self._growth("threads", "huge-pages", "no-leak", part, Trend())
            yield found._replace(bytes=last.unusedStacks, resident_bytes=last.unusedStacks)
        if not trend.is_established() or not self._is_untold(part, trend):
            return
        if self._points[-1][1].stackCount - self._points[0][1].stackCount > thresholds.SPARE_STACKS:
            yield self._growth("threads", "more-threads", "leak", part, trend)
        elif not has_huge_pages(last):
            yield self._growth("threads", "deeper-stacks", "no-leak", part, trend)

    def _jvm(self) -> Iterator[Growth]:
        part, trend = "jvm", self._trends["jvm"]
        if not self._is_lasting(trend) or any(each.part == part for each in self._told):
            return
        times = [time for time, _ in self._points]
        # Classes are weighed at a page each, which is about what one takes.
        classes = [event.loadedClasses * thresholds.PAGE_BYTES for _, event in self._points]
        status: GrowthStatus = (
            "leak" if trend.seconds >= thresholds.JVM_CYCLE_SECONDS else "undecided"
        )
        if is_code_cache(self._points[0][1], self._points[-1][1]):
            yield self._growth("jvm", "code-cache", "no-leak", part, trend)
        elif total_trend(times, classes).is_established():
            yield self._growth("classes", "more-classes", status, part, trend)
        else:  # The collector's tables have their limits too.
            yield self._growth("jvm", "jvm-spaces", "undecided", part, trend)

    def _anonymous(self) -> Iterator[Growth]:
        trend = self._trends["mappings"]
        if trend.is_established() and self._is_untold("mappings", trend):
            yield self._growth("mapping", "touched", "undecided", "mappings", trend)
        trend = self._trends["unexplained"]
        if self._is_lasting(trend) and self._is_untold("unexplained", trend):
            first, last = self._points[0][1], self._points[-1][1]
            maps_more = last.mappingCount - first.mappingCount > thresholds.ENOUGH_SAMPLES
            status: GrowthStatus = (
                "leak" if maps_more else "undecided"
            )  # An old one may only be filling.
            yield self._growth("unseen", "ownerless", status, "unexplained", trend)

    def _is_lasting(self, trend: Trend) -> bool:
        return trend.is_established() and not is_warm_up(self._points, trend)

    def _is_untold(self, part: str, trend: Trend, *, allocated: bool = False) -> bool:
        """Whether the sites that grow, fill or wait account for under half of it."""
        told = 0.0
        for each in self._told:
            # An allocator that gives no totals has its blocks among the unexplained pages.
            is_unsplit = part == "unexplained" and not self._observed.allocator_readings
            if each.part == ("malloc_in_use" if is_unsplit else part) and _has_verdict(each):
                rate = max(each.rate, each.resident_bytes / self._observed.duration)
                told += rate * each.bytes / max(each.resident_bytes, 1) if allocated else rate
        return trend.low > thresholds.AGREEMENT * told

    def _told_rate(self, part: str, cause: GrowthCause) -> float:
        return sum(each.rate for each in self._told if (each.part, each.cause) == (part, cause))

    def _growth(
        self,
        cause: GrowthCause,
        reason: GrowthReason,
        status: GrowthStatus,
        part: str,
        trend: Trend,
    ) -> Growth:
        if status == "leak" and trend.is_paused:
            status = "undecided"
        is_sure = status != "undecided"
        sizes = part_sizes(self._points, part) or (0,)
        gained = max(sizes[-1] - sizes[0], trend.bytes)
        return Growth(
            *(cause, reason, status, part, gained, gained, trend.rate, (trend.low, trend.high)),
            conclusive=is_sure,
            seconds_needed=None if is_sure else self._observed.duration,
        )


def _has_verdict(story: Growth) -> bool:
    return story.reason not in ("may-grow", "jvm-rises", "levelled") or any(
        site.reason in ("warm-up", "saw-tooth", "paused") for site in story.sites
    )
