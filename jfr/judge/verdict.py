"""Judges one site by its live bytes over time, and by how its freed blocks ended."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from jfr.judge.causes import COMPILER_ARENAS, JVM_INTERNAL, is_cleaned
from jfr.judge.trend import Rise, lasting_increases, late_slope, ongoing_rise
from jfr.model.history import Frees, History
from jfr.model.judgements import Judgement, SiteReason
from jfr.model.sites import Verdict

# Too young to tell: this share of the recording, within these bounds in seconds.
_YOUNG_SHARE, _YOUNG_LEAST, _YOUNG_MOST = 0.2, 0.25, 60.0
# The JVM's own tables grow while it warms up. Less than this, for less long, is no leak yet.
_WARM_UP_BYTES, _WARM_UP_SECONDS = 8 << 20, 300.0
# How much of its span a rise may rest at the end. Where frees have caught up, it is less.
_IDLE_SHARE, _BALANCED_SHARE = 0.3, 0.15
_LEAST_REPLACEMENTS = 2
_SIZE_JITTER = 0.1


class Circumstances(NamedTuple):
    """What is the same for all the sites of a recording."""

    begin: float
    times: tuple[float, ...]
    end: float
    """Of the recording, which may go on after the last of `times`."""
    last_collection: float | None = None

    @property
    def young(self) -> float:
        return min(_YOUNG_MOST, max(_YOUNG_LEAST, _YOUNG_SHARE * (self.times[-1] - self.begin)))


def judge_alone(history: History, cause: str | None, around: Circumstances) -> Judgement:
    return _Case(history, cause, around).judgement()


class _Case:
    def __init__(self, history: History, cause: str | None, around: Circumstances) -> None:
        self.cause = cause
        self.around = around
        self.times = around.times
        self.live = history.live
        self.frees = history.frees
        self.largest_sizes = history.largest_sizes
        self.levels: list[float] = history.timeline.series[0].tolist()
        self.survivors: list[float] = history.timeline.series[2].tolist()
        self.age = history.byte_seconds / history.live.bytes
        self.has_frees = self.frees.freed_samples + self.frees.earlier_samples > 0

    def judgement(self) -> Judgement:
        if _ends_by_collection(self.frees, self.cause):
            return self._outlives_collections() or self._gc_bound()
        return self._piles_up() or self._level_rises() or self._blocks_grow() or self._not_growing()

    def _survivors_rise(self, born_until: float) -> Rise | None:
        survivors = self.survivors[: bisect_right(self.times, born_until)]
        grain = self.live.variance / self.live.bytes
        return ongoing_rise(survivors, self.times, self.around.begin, grain, _IDLE_SHARE)

    def _outlives_collections(self) -> Judgement | None:
        """Blocks older than one that a collection freed have had their chance."""
        chance = self.frees.youngest_collected
        rise = self._survivors_rise(chance)
        # Those just before the last collection may only be waiting for the cleaner.
        if rise is None or rise.bytes < self.live.bytes / 4 or rise.seconds < chance / 2:
            return None
        return self._growing(rise, "outlives-collections")

    def _gc_bound(self) -> Judgement:
        highest = max(*self.levels, self.live.bytes)
        return self._resting("gc-bound", "freed-by-collections")._replace(bytes=highest)

    def _piles_up(self) -> Judgement | None:
        """Blocks far older than any that was freed are not coming back, whatever else churns."""
        horizon = 2 * self.frees.longest_life
        if horizon > (self.around.end - self.around.begin) / 2:
            return None
        rise = self._survivors_rise(self.around.end - horizon)
        if rise is None:
            return None
        if self.frees.earlier_samples:  # Their lifetimes are unknown, so the level must agree.
            before = self.levels[bisect_left(self.times, self.times[-1] - horizon - rise.seconds)]
            if self.levels[-1] - before < rise.bytes / 2:
                return None
        if self.has_frees:
            return self._growing(rise, "piles-up-beside-frees")
        if not is_cleaned(self.cause):
            return self._growing(rise, "piles-up")
        collected = self.around.last_collection
        if collected is None or collected < self.times[-1] - 0.9 * rise.seconds:
            return self._growing(rise, "piles-up-without-collection")
        return self._growing(rise, "piles-up-despite-collection")

    def _level_rises(self) -> Judgement | None:
        """A growing buffer or queue frees its blocks too, but replaces them with more."""
        if self.frees.freed_samples + self.frees.earlier_samples < _LEAST_REPLACEMENTS:
            return None
        increases = lasting_increases(self.levels, math.sqrt(self.live.variance))
        if increases is None:
            return None
        grain = self.live.variance / self.live.bytes
        rise = ongoing_rise(increases, self.times, self.around.begin, grain, _BALANCED_SHARE)
        if rise is None:
            return None
        return self._growing(rise, "level-rises")

    def _blocks_grow(self) -> Judgement | None:
        """Thinning blurs the level of a buffer that is reallocated very often, but not its size."""
        sizes: list[float] = []
        for size in self.largest_sizes:
            sizes.append(size or (sizes[-1] if sizes else 0))
        if not sizes or not sizes[-1] / 2 <= self.live.bytes / self.live.count <= 2 * sizes[-1]:
            return None
        increases = lasting_increases(sizes, sizes[-1] * _SIZE_JITTER)
        if increases is None:
            return None
        rise = ongoing_rise(increases, self.times, self.around.begin, 0, _BALANCED_SHARE)
        if rise is None:
            return None
        of_all = rise.bytes_per_second * self.live.count
        return self._growing(rise._replace(bytes_per_second=of_all), "sizes-rise")

    def _growing(self, rise: Rise, reason: SiteReason) -> Judgement | None:
        if rise.seconds < self.around.young:
            return None
        is_warm_up = rise.seconds < _WARM_UP_SECONDS and (
            self.cause == COMPILER_ARENAS
            or (self.cause == JVM_INTERNAL and rise.bytes < _WARM_UP_BYTES)
        )
        if is_warm_up:
            return Judgement("recent", "warm-up", rise.bytes_per_second, rise.bytes, rise.seconds)
        return Judgement("growing", reason, rise.bytes_per_second, rise.bytes, rise.seconds)

    def _not_growing(self) -> Judgement:
        old_steps = bisect_right(self.times, self.around.end - self.around.young)
        earlier = self.levels[:old_steps]
        as_high = sum(level >= self.live.bytes / 2 for level in earlier)
        if self.has_frees and as_high > len(earlier) / 4:
            return self._resting("steady", "replaced")
        if sum(self.survivors[:old_steps]) < self.live.bytes / 2:
            return self._resting("recent", "too-young", seconds=self.age)
        last = max(k for k, gain in enumerate(self.survivors) if gain > 0)
        rest = self.times[-1] - self.times[last]
        if rest >= self.around.young:
            return self._resting("steady", "stopped", seconds=rest)
        if self.live.samples < 8 and self.live.variance > 0:
            return self._resting("steady", "few-samples")._replace(number=self.live.samples)
        return self._resting("steady", "no-trend")

    def _resting(self, verdict: Verdict, reason: SiteReason, seconds: float = 0) -> Judgement:
        return Judgement(verdict, reason, late_slope(self.times, self.levels), seconds=seconds)


def _ends_by_collection(frees: Frees, cause: str | None) -> bool:
    # By bytes times lifetime, so that streams which are closed at once do not hide the rest.
    if frees.held_until_cleaned > frees.held / 2:
        return True
    if not frees.freed_samples:
        earlier = frees.earlier_samples
        return is_cleaned(cause) and 0 < 0.9 * earlier <= frees.earlier_after_collection
    # Some programs poll a reference queue themselves. Any long-lived block also lives through
    # collections, so the frees must come in bursts right after them.
    return (
        frees.freed_after_collection >= 0.9 * frees.freed_samples
        and frees.freed_promptly >= 0.75 * frees.freed_samples
        and frees.freed_samples >= 3 * frees.freeing_collections
        and (frees.freeing_collections >= 2 or is_cleaned(cause))
    )
