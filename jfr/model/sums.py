"""Arithmetic on a site's series and small tables, without numpy, whose import takes longer."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from jfr.model.sites import BLOCK_CLASSES, BlockClass, SizeClass


def add_series(every: Iterable[Iterable[float]]) -> array[float]:
    """The sum at each position, of series of one length."""
    return array("d", map(sum, zip(*every, strict=True)))


def interpolate(time: float, times: Sequence[float], values: Sequence[float]) -> float:
    """The value at `time` on the line through the points, which is level beyond its ends."""
    after = bisect_right(times, time)
    if after in (0, len(times)):
        return values[max(after - 1, 0)]
    share = (time - times[after - 1]) / (times[after] - times[after - 1])
    return values[after - 1] + share * (values[after] - values[after - 1])


def add_histograms(histograms: Iterable[tuple[SizeClass, ...]]) -> tuple[SizeClass, ...]:
    sums: dict[int, SizeClass] = {}
    for histogram in histograms:
        for each in histogram:
            before = sums.get(each.size, SizeClass(each.size, 0, 0))
            sums[each.size] = SizeClass(
                each.size, before.count + each.count, before.bytes + each.bytes
            )
    return tuple(sums[size] for size in sorted(sums))


def add_classes(tables: Iterable[tuple[BlockClass, ...]]) -> tuple[BlockClass, ...]:
    every = [each for table in tables for each in table]
    return tuple(
        BlockClass(kind, sum(each.bytes for each in own), sum(each.blocks for each in own))
        for kind in (BLOCK_CLASSES if every else ())
        if (own := [each for each in every if each.kind == kind])
    )


def add_threads(tables: Iterable[tuple[tuple[str, int], ...]]) -> tuple[tuple[str, int], ...]:
    sums: Counter[str] = Counter()
    for table in tables:
        sums.update(dict(table))
    return tuple(sorted(sums.items(), key=lambda item: (-item[1], item[0])))
