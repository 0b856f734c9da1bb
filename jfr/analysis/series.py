"""Arithmetic on short series of numbers. It does without numpy, whose import takes longer."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence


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
