"""What a rotated file says about its sites in the files before it that were not read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from jfr.model.sums import add_series, interpolate
from jfr.read.declared import declared_events, key_of

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts

_MOST_POINTS = 64


class _Gap(NamedTuple):
    begin: float
    end: float
    times: list[float]
    levels: dict[int, list[float]]


class CarriedHistory:
    """By row of the correlator's tables."""

    def __init__(self) -> None:
        self.frees: dict[int, tuple[int, int]] = {}
        """The freed samples, and those of them that lived through a collection."""
        self._gaps: list[_Gap] = []

    def read(self, chunk: Chunk, facts: Facts, row_of: Callable[[int], int]) -> None:
        """Take the first chunk after a gap."""
        from jfr.events.carried import SiteHistory, SiteTotals

        row_of = cache(row_of)
        points: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        self.frees = {}
        events: Iterator[SiteHistory | SiteTotals] = declared_events(chunk, SiteHistory, SiteTotals)
        for event in events:
            row = row_of(key_of(event.stackTrace))
            if isinstance(event, SiteHistory):
                points[row][event.time] += event.liveSize
            else:
                freed, collected = self.frees.get(row, (0, 0))
                self.frees[row] = freed + event.freedSamples, collected + event.freedAfterCollection
        if points:
            ticks = _even_points(sorted({time for each in points.values() for time in each}))
            levels = {row: [each[time] for time in ticks] for row, each in points.items()}
            times = [facts.seconds(chunk, time) for time in ticks]
            self._gaps.append(_Gap(facts.covered_until, facts.chunk_start, times, levels))

    def key(self, rows: Iterable[int]) -> tuple[int, ...]:
        """Those of the rows of which anything was carried."""
        if not (self.frees or self._gaps):
            return ()
        return tuple(e for e in rows if e in self.frees or any(e in g.levels for g in self._gaps))

    def freed(self, rows: Iterable[int]) -> tuple[int, ...]:
        counts = (self.frees[row] for row in rows if row in self.frees)
        return tuple(map(sum, zip(*counts, strict=True)))

    def fill(
        self, rows: Iterable[int], live: MutableSequence[float], times: tuple[float, ...]
    ) -> None:
        """Within the gaps, `live` has only the blocks that were carried over. Add the others."""
        for gap in self._gaps:
            levels = add_series(gap.levels[row] for row in rows if row in gap.levels)
            for step, time in enumerate(times if levels else ()):
                if gap.begin < time < gap.end:
                    live[step] = max(live[step], round(interpolate(time, gap.times, levels)))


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
