"""What a rotated file says about its sites in the files before it that were not read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, MutableSequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from jfr.analysis.context import context_events
from jfr.analysis.series import interpolate

if TYPE_CHECKING:
    from jfr.analysis.facts import Facts
    from jfr.read.chunk import Chunk

_MOST_POINTS = 64


@dataclass
class _Gap:
    begin: float
    end: float
    times: list[float]
    levels: dict[int, list[float]]


@dataclass
class CarriedHistory:
    """By row of the correlator's tables."""

    frees: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The freed samples, and those of them that lived through a collection."""
    _gaps: list[_Gap] = field(default_factory=list)

    def read(self, chunk: Chunk, facts: Facts, row_of: Callable[[int], int]) -> None:
        """Take the first chunk after a gap."""
        rows: dict[int, int] = {}
        points: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        self.frees = {}
        for event in context_events(chunk, "profiler.SiteHistory", "profiler.SiteTotals"):
            key = event.raw("stackTrace")
            row = rows[key] = rows[key] if key in rows else row_of(key)
            if event.jfr_type.name == "profiler.SiteHistory":
                points[row][event.raw("time")] += event.liveSize
            else:
                freed, collected = self.frees.get(row, (0, 0))
                self.frees[row] = freed + event.freedSamples, collected + event.freedAfterCollection
        if points:
            ticks = _even_points(sorted({time for each in points.values() for time in each}))
            levels = {row: [each[time] for time in ticks] for row, each in points.items()}
            times = [facts.seconds(chunk, time) for time in ticks]
            self._gaps.append(_Gap(facts.covered_until, facts.chunk_start, times, levels))

    def fill(self, row: int, live: MutableSequence[float], times: tuple[float, ...]) -> None:
        """Within the gaps, `live` has only the blocks that were carried over. Add the others."""
        for gap in (each for each in self._gaps if row in each.levels):
            for step, time in enumerate(times):
                if gap.begin < time < gap.end:
                    known = round(interpolate(time, gap.times, gap.levels[row]))
                    live[step] = max(live[step], known)


def _even_points(written: list[int]) -> list[int]:
    """The points that were written, and those left out because every stack's level was 0."""
    spacing = min(
        (later - earlier for earlier, later in pairwise([0, *written]) if later), default=0
    )
    if spacing <= 0 or written[-1] > spacing * _MOST_POINTS:
        return written
    missing = (
        time
        for time in range(0, written[-1], spacing)
        if all(abs(time - each) > spacing / 2 for each in written)
    )
    return sorted([*written, *missing])
