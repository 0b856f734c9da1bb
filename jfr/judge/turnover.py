"""Tells a leak from the turnover of blocks that were allocated before the recording.

A full cache that replaces its entries looks like a leak, because the frees of the old entries are
not recorded. But the allocator's own total does not grow with it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from jfr.model.sums import interpolate

_LEAST_READINGS = 4
_MOST_READINGS = 48


class AllocatorTrend(NamedTuple):
    """In bytes a second. Each errs on the side of calling a site a leak."""

    growth: float
    """Of all that the allocator has handed out."""
    older_decline: float
    """Of the part of it that the recording does not know."""

    def is_turnover(self, bytes_per_second: float) -> bool:
        return max(self.growth, 0) < bytes_per_second / 3 and (
            self.older_decline > bytes_per_second / 2
        )


def allocator_trend(
    readings: Sequence[tuple[float, int]], times: Sequence[float], recorded: Sequence[float]
) -> AllocatorTrend | None:
    """Compare the allocator's readings of time and bytes with the `recorded` live bytes."""
    within = sorted((time, used) for time, used in readings if times[0] <= time <= times[-1])
    if len(within) < _LEAST_READINGS or within[-1][0] - within[0][0] <= (times[-1] - times[0]) / 2:
        return None
    all_times, all_used = zip(*within, strict=True)
    count = min(len(within), _MOST_READINGS)
    step = (all_times[-1] - all_times[0]) / (count - 1)
    even_times = [all_times[0] + index * step for index in range(count)]
    used = [interpolate(time, all_times, all_used) for time in even_times]
    known = [interpolate(time, times, recorded) for time in even_times]
    if used[-1] < known[-1] / 2:  # These totals are not of the allocator that was recorded.
        return None
    older = [all_bytes - own for all_bytes, own in zip(used, known, strict=True)]
    return AllocatorTrend(_steepest(used) / step, -_steepest(older) / step)


def _steepest(values: Sequence[float]) -> float:
    """The highest of the median slopes over short, middling and long distances.

    The short one ignores a single large free, and the long one sees growth that comes in bursts.
    """
    lags = {max(1, len(values) * twelfths // 12) for twelfths in (1, 4, 9)}
    slopes = (
        sorted((b - a) / lag for a, b in zip(values, values[lag:], strict=False)) for lag in lags
    )
    return max(each[len(each) // 2] for each in slopes)
