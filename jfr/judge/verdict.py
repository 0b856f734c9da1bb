"""Judges one site by its live bytes over time, and by how its freed blocks ended."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate, compress
from operator import sub
from typing import NamedTuple

from jfr.judge import thresholds
from jfr.judge.causes import is_cleaned, is_jvms_own, is_temporary
from jfr.judge.trend import (
    NO_TREND,
    Lasting,
    Trend,
    lasting_trend,
    least_span,
    level_trend,
    outliving,
    rate_of,
)
from jfr.judge.warm_up import Sweeps, seconds_to_tell
from jfr.model.estimate import Z_95
from jfr.model.history import Frees, History
from jfr.model.judgements import Judgement, SiteReason
from jfr.model.observed import Observed
from jfr.model.sites import Verdict


class Circumstances(NamedTuple):
    """What is the same for all the sites of a recording."""

    edges: tuple[float, ...]
    """The times between the steps, from the start of the first."""
    end: float
    """Of the recording, which may go on after the last step."""
    last_collection: float | None
    seconds: float
    young: float
    sweeps: Sweeps

    @classmethod
    def of(cls, observed: Observed) -> Circumstances:
        seconds = max(observed.times[-1] - observed.begin, 1e-9)
        edges = (observed.begin, *observed.times)
        young, sweeps = least_span(seconds), Sweeps.of(observed)
        return cls(edges, observed.end, observed.last_collection, seconds, young, sweeps)


def judgement_of(verdict: Verdict, reason: SiteReason, trend: Trend) -> Judgement:
    interval = trend.low, trend.high
    is_sure = verdict != "recent"
    return Judgement(
        verdict, reason, trend.rate, interval, is_sure, trend.bytes, trend.seconds, trend.began
    )


class Case:
    """One site's evidence. Its verdict also depends on how many others are tested."""

    __slots__ = ("around", "cause", "history", "lasting", "rises", "waits")

    def __init__(self, history: History, cause: str | None, around: Circumstances) -> None:
        self.history, self.cause, self.around = history, cause, around
        self.waits = _ends_by_collection(history.frees, cause)
        step = around.edges[1] - around.edges[0]
        freed = history.lifetimes
        lifetimes = [((k + 1) * step, freed[k]) for k in compress(range(len(freed)), freed)]
        grain = history.live.variance / history.live.bytes
        kept = Lasting(around.edges, history.timeline.series[2].tolist(), grain)
        self.lasting = outliving(kept, lifetimes, around.end)
        self.rises: list[tuple[SiteReason, Trend]] = []
        """The ways in which it may be growing, the most telling first."""
        if classes := history.description.classes:
            self._consider_classes(classes.collected or 0.0)
            return
        if self.waits:  # Only blocks older than one that a collection freed have had their chance.
            self.lasting = self.lasting.until(history.frees.youngest_collected)
        if history.live.samples >= thresholds.LEAST_GAINS:
            self._consider("piles-up", self._survivors_trend())
        if self._freed_samples >= thresholds.LEAST_GAINS - 1 and not self.waits:
            self._consider("sizes-rise", self._sizes_trend())
            self._consider("level-rises", self._level_trend())

    @property
    def strongest(self) -> Trend:
        return max((trend for _, trend in self.rises), key=lambda trend: trend.evidence)

    def judgement(self, tested: float) -> Judgement:
        for reason, trend in self.rises:
            if trend.is_established(tested):
                return self._growing(reason, trend)
        return self.not_growing()

    @property
    def _freed_samples(self) -> float:
        return self.history.frees.freed_samples + self.history.frees.earlier_samples

    def _consider(self, reason: SiteReason, trend: Trend) -> None:
        if trend.rate:
            self.rises.append((reason, trend))

    def _consider_classes(self, collected: float) -> None:
        """Most collections unload nothing, so only some give classes their chance."""
        self.waits = bool(self._freed_samples)
        every, self.lasting = self.lasting, self.lasting.until(collected)
        self._consider("piles-up", self._survivors_trend())
        self.lasting = every
        self._consider("awaits-unloading", self._survivors_trend())

    def _survivors_trend(self) -> Trend:
        trend = lasting_trend(self.lasting, self.around.young)
        if trend.rate and self.history.frees.earlier_samples:
            # The lifetimes in files that were not read are unknown, so the level must agree.
            levels = self.history.timeline.series[0]
            before = levels[min(bisect_left(self.around.edges, trend.began), len(levels) - 1)]
            if (levels[-1] - before) * thresholds.AGREEMENT < trend.bytes:
                return NO_TREND
        return NO_TREND if self._has_ended_since(trend) else trend

    def _has_ended_since(self, trend: Trend) -> bool:
        """Whether the level stood still in the time whose blocks are too young to count."""
        edges = self.around.edges
        first = max(len(self.lasting.gains), int((1 - thresholds.STOPPED_SHARE) * len(edges)))
        if (
            not trend.rate
            or self.waits
            or first >= (1 - thresholds.PAUSED_SHARE) * (len(edges) - 1)
        ):
            return False
        levels = self.history.timeline.series[0][first - 1 :]
        expected = trend.rate * (edges[-1] - edges[first])
        deepest_fall = max(map(sub, accumulate(levels, max), levels))
        # The size of the lumps in which it grows, from the width of its interval.
        lump = trend.bytes * (trend.high / trend.rate - 1) ** 2 / Z_95**2
        noise = math.sqrt(lump * expected) + deepest_fall
        return bool(levels[-1] - levels[0] + noise < expected / thresholds.AGREEMENT)

    def _level_trend(self) -> Trend:
        """A growing buffer or queue frees its blocks too, but replaces them with more."""
        around, live = self.around, self.history.live
        variance = live.variance
        if live.samples >= thresholds.LEAST_GAINS:  # Blocks also come and go at random.
            variance += live.bytes**2 / live.count
        raw = [0.0, *self.history.timeline.series[0].tolist()]
        # Every cache fills at first. Only what it gains at the very end tells them apart.
        late = int((1 - thresholds.STOPPED_SHARE) * len(raw))
        noise = thresholds.SIGMAS * math.sqrt(2 * thresholds.STOPPED_SHARE * variance)
        if raw[-1] - raw[late] < noise:
            return NO_TREND
        # The median of three drops a reading that fell into the middle of a realloc.
        middle = (sorted(three)[1] for three in zip(raw, raw[1:], raw[2:], strict=False))
        trend = level_trend(around.edges, [0.0, *middle, raw[-1]], around.young, variance)
        return NO_TREND if trend.is_paused else trend  # Its frees have caught up.

    def _sizes_trend(self) -> Trend:
        """Thinning blurs the level of a buffer that is reallocated very often, but not its size."""
        live, factor = self.history.live, thresholds.AGREEMENT
        largest = self.history.largest_sizes
        if not largest or largest.index(max(largest)) < len(largest) // 2:
            return NO_TREND
        sizes: list[float] = []
        for size in largest:
            sizes.append(size or (sizes[-1] if sizes else 0))
        if not sizes[-1] / factor <= live.bytes / live.count <= sizes[-1] * factor:
            return NO_TREND
        trend = level_trend(self.around.edges[1:], sizes, self.around.young)
        if trend.is_paused or trend.bytes < thresholds.MATTERS_SHARE * sizes[-1]:
            return NO_TREND
        return trend.scaled(live.count)

    def _growing(self, reason: SiteReason, trend: Trend) -> Judgement:
        seconds = self.around.seconds
        needed = seconds_to_tell(self.history, self.cause, trend, self.around.sweeps) - seconds
        if needed > 0:
            return judgement_of("recent", "warm-up", trend)._replace(seconds_needed=needed)
        if reason == "awaits-unloading":
            return judgement_of("recent", reason, trend)._replace(seconds_needed=seconds)
        if reason == "piles-up" and self._is_next_tooth(trend):
            found = judgement_of("recent", "saw-tooth", trend)
            return found._replace(seconds_needed=self.around.seconds)
        if reason != "piles-up" and self.history.frees.earlier_samples:
            # Files that were not read have left only a few readings, which may miss its start.
            trend = trend._replace(low=min(trend.low, self._of_all_live().rate))
        if trend.is_paused:
            found = judgement_of("growing", "paused", trend)
            return found._replace(conclusive=False, seconds_needed=self.around.seconds)
        if reason == "piles-up":
            reason = self._how_it_piles_up(trend)
        found = judgement_of("growing", reason, trend)
        return (
            found._replace(conclusive=False) if reason == "piles-up-without-collection" else found
        )

    def _how_it_piles_up(self, trend: Trend) -> SiteReason:
        if self.waits:
            return "outlives-collections"
        if self.history.description.classes:
            return "piles-up-despite-collection"
        collected = self.around.last_collection
        if is_cleaned(self.cause) and (collected is None or collected <= trend.began):
            return "piles-up-without-collection"
        if self._freed_samples:
            return "piles-up-beside-frees"
        return "piles-up-despite-collection" if is_cleaned(self.cause) else "piles-up"

    def _is_next_tooth(self, trend: Trend) -> bool:
        """Whether it piled up just as fast before this rise, and all of that was freed."""
        if not self.history.lifetimes:
            return False
        edges, gains, factor = self.around.edges, self.lasting.gains, thresholds.AGREEMENT
        first = next((step for step, gain in enumerate(gains) if gain), 0)
        expected = trend.rate * (edges[first] - edges[0])
        if first < thresholds.LEAST_GAINS or expected < thresholds.SIGMAS * self.lasting.grain:
            return False
        allocated = sum(self.history.timeline.series[1][:first])
        held_long = sum(self.history.lifetimes[first // 4 :])
        return bool(allocated <= factor * expected and held_long >= expected / factor)

    def not_growing(self) -> Judgement:
        history, around = self.history, self.around
        edges, gains, grain, _ = self.lasting
        # What bounds its growth is the last half of the time, or all since its last gain.
        rising = list(compress(range(len(gains)), gains))
        last = rising[-1] + 1 if rising else 0
        late = min(last, len(gains) // 2)
        trend = rate_of(sum(gains[late:]), grain, edges[late], edges[-1])
        if trend.seconds < around.young:
            trend = self._of_all_live()
        if self.waits:
            highest = max(*history.timeline.series[0], history.live.bytes)
            is_sure = not any(rise.evidence > 0 for _, rise in self.rises)
            found = judgement_of("gc-bound", "freed-by-collections", trend._replace(low=0.0))
            return found._replace(bytes=highest, conclusive=is_sure)
        if edges[-1] - edges[0] < around.young:
            return self._undecided("too-young", trend)
        for _, rise in self.rises:
            if rise.evidence > 0:
                return self._undecided("may-grow", rise)
        return self._at_rest(rising, trend)

    def _at_rest(self, rising: list[int], late: Trend) -> Judgement:
        """Steady, if it gains nothing that lasts, and its samples would have shown it."""
        history, around = self.history, self.around
        edges, gains, grain, _ = self.lasting
        if rising and edges[rising[0]] > edges[-1] - around.young:
            return self._undecided("too-young", late)
        since = edges[rising[-1] + 1] if rising else edges[0]
        has_rested = edges[-1] - since >= thresholds.STOPPED_SHARE * around.seconds
        # That so many gains of a leak would all come so early.
        chance = ((since - edges[0]) / (edges[-1] - edges[0])) ** len(rising)
        if not rising or (has_rested and (len(rising) == 1 or chance * thresholds.ODDS <= 1)):
            trend = rate_of(0, grain, since, edges[-1])
        elif self._has_died_away():
            third = len(gains) * 2 // 3
            trend = rate_of(sum(gains[third:]), grain, edges[third], edges[-1])._replace(low=0.0)
        else:
            is_thin = grain and history.live.samples < thresholds.ENOUGH_SAMPLES
            return self._undecided("few-samples" if is_thin else "no-trend", late._replace(low=0.0))
        allocated = max(history.allocated.bytes, history.live.bytes) / around.seconds
        matters = max(thresholds.MATTERS_BYTES_PER_SECOND, thresholds.MATTERS_SHARE * allocated)
        if trend.high > matters:
            needed = trend.seconds * (trend.high / thresholds.MATTERS_BYTES_PER_SECOND - 1)
            return self._undecided("few-samples", trend, needed)
        if self._freed_samples and self._holds_more_of_late():
            return self._undecided("may-grow", self._of_all_live())
        reason: SiteReason = "levels-off" if trend.rate else "stopped" if rising else "replaced"
        return judgement_of("steady", reason, trend)

    def _of_all_live(self) -> Trend:
        """The rate if all that it holds were leaked. None of it may be."""
        edges, nbytes = self.around.edges, self.history.live.bytes
        return rate_of(nbytes, self.lasting.grain, edges[0], edges[-1])._replace(low=0.0)

    def _has_died_away(self) -> bool:
        """Whether each third of the time gained far less than the one before, as in a warm-up."""
        gains, factor = self.lasting.gains, math.exp(thresholds.WARM_UP_DECAY / 3)
        third = len(gains) // 3
        first, middle, last = gains[:third], gains[third : 2 * third], gains[2 * third :]
        is_rare = len(last) - last.count(0) < thresholds.LEAST_GAINS
        return is_rare and sum(first) > factor * sum(middle) > factor**2 * sum(last) > 0

    def _holds_more_of_late(self) -> bool:
        """Whether its level at the end stands clear of all that it held before."""
        levels, live = self.history.timeline.series[0], self.history.live
        earlier = bisect_right(self.around.edges, self.around.edges[-1] - self.around.young)
        noise = max(math.sqrt(live.variance), thresholds.MATTERS_SHARE * live.bytes)
        return bool(levels[-1] - max(levels[:earlier], default=0) > noise)

    def _undecided(self, reason: SiteReason, trend: Trend, needed: float = math.inf) -> Judgement:
        """It takes as long again, or until enough samples would have come."""
        history, seconds = self.history, self.around.seconds
        samples = history.live.samples
        if reason == "few-samples":
            seconds = max(seconds, min(needed, seconds * (thresholds.ENOUGH_SAMPLES / samples - 1)))
        age = history.byte_seconds / history.live.bytes
        return Judgement(
            *("recent", reason, trend.rate, (trend.low, trend.high), False, trend.bytes),
            seconds=age if reason == "too-young" else trend.seconds,
            seconds_needed=seconds,
            number=samples,
        )


def _ends_by_collection(frees: Frees, cause: str | None) -> bool:
    if is_jvms_own(cause) or is_temporary(cause):
        return is_temporary(cause)
    # By bytes times lifetime, so that streams which are closed at once do not hide the rest.
    if frees.held_until_cleaned > frees.held / 2:
        return True
    share = thresholds.PROMPT_SHARE
    if not frees.freed_samples:
        return (
            is_cleaned(cause)
            and 0 < share * frees.earlier_samples <= frees.earlier_after_collection
        )
    # Some programs poll a reference queue themselves. Any long-lived block also lives through
    # collections, so the frees must come in bursts right after them.
    return (
        frees.freed_promptly >= share * frees.freed_samples
        and frees.freed_samples >= thresholds.LEAST_GAINS * frees.freeing_collections
        and (frees.freeing_collections > 1 or is_cleaned(cause))
    )
