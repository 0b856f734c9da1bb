"""Judges one site by its live bytes over time, and by how its freed blocks ended."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from jfr.analysis import units
from jfr.analysis.causes import COMPILER_ARENAS, JVM_INTERNAL, is_cleaned
from jfr.analysis.history import Frees, History
from jfr.analysis.model import Cause, Diagnosis, Verdict
from jfr.analysis.trend import Rise, floor_increases, late_slope, ongoing_rise

# Too young to tell: this share of the recording, within these bounds in seconds.
_YOUNG_SHARE, _YOUNG_LEAST, _YOUNG_MOST = 0.2, 0.25, 60.0
# The JVM's own tables grow while it warms up. Less than this, for less long, is no leak yet.
_WARM_UP_BYTES, _WARM_UP_SECONDS = 8 << 20, 300.0
# How much of its span a rise may rest at the end. Where frees have caught up, it is less.
_IDLE_SHARE, _BALANCED_SHARE = 0.3, 0.15
_LEAST_REPLACEMENTS = 2
_SIZE_JITTER = 0.1


@dataclass(frozen=True)
class Circumstances:
    """What is the same for all the sites of a recording."""

    begin: float
    times: tuple[float, ...]
    end: float
    """Of the recording, which may go on after the last of `times`."""
    last_collection: float | None = None

    @property
    def young(self) -> float:
        return min(_YOUNG_MOST, max(_YOUNG_LEAST, _YOUNG_SHARE * (self.times[-1] - self.begin)))


def judge(history: History, cause: Cause | None, around: Circumstances) -> Diagnosis:
    return _Case(history, cause, around).diagnosis()


class _Case:
    def __init__(self, history: History, cause: Cause | None, around: Circumstances) -> None:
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

    def diagnosis(self) -> Diagnosis:
        if _ends_by_collection(self.frees, self.cause):
            return self._outlives_collections() or self._gc_bound()
        return self._piles_up() or self._level_rises() or self._blocks_grow() or self._not_growing()

    def _survivors_rise(self, born_until: float) -> Rise | None:
        survivors = self.survivors[: bisect_right(self.times, born_until)]
        grain = self.live.variance / self.live.bytes
        return ongoing_rise(survivors, self.times, self.around.begin, grain, _IDLE_SHARE)

    def _outlives_collections(self) -> Diagnosis | None:
        """Blocks older than one that a collection freed have had their chance."""
        chance = self.frees.youngest_collected
        rise = self._survivors_rise(chance)
        # Those just before the last collection may only be waiting for the cleaner.
        if rise is None or rise.bytes < self.live.bytes / 4 or rise.seconds < chance / 2:
            return None
        return self._growing(
            rise,
            f"Collections free some of its blocks, but {units.size(rise.bytes)} that outlived "
            f"them piled up over {units.duration(rise.seconds)}.",
        )

    def _gc_bound(self) -> Diagnosis:
        highest = max(*self.levels, self.live.bytes)
        return self._resting(
            "gc-bound",
            "Its blocks are freed only after a garbage collection, and "
            f"{units.size(highest)} or more piled up in between.",
        )

    def _piles_up(self) -> Diagnosis | None:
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
        piled_up = f"{units.size(rise.bytes)} piled up over {units.duration(rise.seconds)}"
        if self.has_frees:
            return self._growing(rise, f"Other blocks were freed, but {piled_up} and stayed.")
        evidence = f"{piled_up}, and nothing was freed"
        if is_cleaned(self.cause):
            collected = self.around.last_collection
            if collected is None or collected < self.times[-1] - 0.9 * rise.seconds:
                evidence += "; no garbage collection was seen, and one might free them"
            else:
                evidence += ", not even by a garbage collection"
        return self._growing(rise, evidence + ".")

    def _level_rises(self) -> Diagnosis | None:
        """A growing buffer or queue frees its blocks too, but replaces them with more."""
        if self.frees.freed_samples + self.frees.earlier_samples < _LEAST_REPLACEMENTS:
            return None
        increases = floor_increases(self.levels, math.sqrt(self.live.variance))
        if increases is None:
            return None
        grain = self.live.variance / self.live.bytes
        rise = ongoing_rise(increases, self.times, self.around.begin, grain, _BALANCED_SHARE)
        if rise is None:
            return None
        return self._growing(
            rise,
            f"Its blocks are freed and replaced, but its live bytes rose by "
            f"{units.size(rise.bytes)} over {units.duration(rise.seconds)}.",
        )

    def _blocks_grow(self) -> Diagnosis | None:
        """Thinning blurs the level of a buffer that is reallocated very often, but not its size."""
        sizes: list[float] = []
        for size in self.largest_sizes:
            sizes.append(size or (sizes[-1] if sizes else 0))
        if not sizes or not sizes[-1] / 2 <= self.live.bytes / self.live.count <= 2 * sizes[-1]:
            return None
        increases = floor_increases(sizes, sizes[-1] * _SIZE_JITTER)
        if increases is None:
            return None
        rise = ongoing_rise(increases, self.times, self.around.begin, 0, _BALANCED_SHARE)
        if rise is None:
            return None
        return self._growing(
            replace(rise, bytes_per_second=rise.bytes_per_second * self.live.count),
            f"Its blocks are replaced by ever larger ones, which grew by {units.size(rise.bytes)} "
            f"over {units.duration(rise.seconds)}.",
        )

    def _growing(self, rise: Rise, evidence: str) -> Diagnosis | None:
        if rise.seconds < self.around.young:
            return None
        is_warm_up = rise.seconds < _WARM_UP_SECONDS and (
            self.cause is COMPILER_ARENAS
            or (self.cause is JVM_INTERNAL and rise.bytes < _WARM_UP_BYTES)
        )
        if is_warm_up:
            return Diagnosis(
                "recent",
                f"It rose by {units.size(rise.bytes)} in {units.duration(rise.seconds)}, as the "
                "JVM's own memory does while it warms up; record for 5 minutes to tell.",
                rise.bytes_per_second,
            )
        return Diagnosis("growing", evidence, rise.bytes_per_second)

    def _not_growing(self) -> Diagnosis:
        old_steps = bisect_right(self.times, self.around.end - self.around.young)
        earlier = self.levels[:old_steps]
        as_high = sum(level >= self.live.bytes / 2 for level in earlier)
        if self.has_frees and as_high > len(earlier) / 4:
            return self._resting(
                "steady",
                "Its blocks are freed and replaced, and its live bytes do not keep rising.",
            )
        if sum(self.survivors[:old_steps]) < self.live.bytes / 2:
            return self._resting(
                "recent",
                f"Its blocks are {units.duration(self.age)} old on average: too young to tell.",
            )
        last = max(k for k, gain in enumerate(self.survivors) if gain > 0)
        rest = self.times[-1] - self.times[last]
        if rest >= self.around.young:
            evidence = f"It has not grown in the last {units.duration(rest)}."
        elif self.live.samples < 8 and self.live.variance > 0:
            evidence = (
                f"Its {units.plural(self.live.samples, 'sample')} show no trend; a longer "
                "recording would show a slow one."
            )
        else:
            evidence = "It grew in bursts or ever more slowly, and shows no lasting trend."
        return self._resting("steady", evidence)

    def _resting(self, verdict: Verdict, evidence: str) -> Diagnosis:
        return Diagnosis(verdict, evidence, late_slope(self.times, self.levels))


def _ends_by_collection(frees: Frees, cause: Cause | None) -> bool:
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
