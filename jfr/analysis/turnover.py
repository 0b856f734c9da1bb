"""Tells a leak from the turnover of blocks that were allocated before the recording.

A full cache that replaces its entries looks like a leak, because the frees of the old entries are
not recorded. But the allocator's own total does not grow with it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_LEAST_READINGS = 4
_MOST_READINGS = 48


@dataclass(frozen=True)
class AllocatorTrend:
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
    readings: Sequence[tuple[float, int]], times: Sequence[float], recorded: NDArray[np.float64]
) -> AllocatorTrend | None:
    """Compare the allocator's readings of time and bytes with the `recorded` live bytes."""
    within = sorted((time, used) for time, used in readings if times[0] <= time <= times[-1])
    if len(within) < _LEAST_READINGS or within[-1][0] - within[0][0] < (times[-1] - times[0]) / 2:
        return None
    all_times, all_used = np.array(within, dtype=np.float64).T
    even_times = np.linspace(all_times[0], all_times[-1], min(len(within), _MOST_READINGS))
    used = np.interp(even_times, all_times, all_used)
    known = np.interp(even_times, times, recorded)
    if used[-1] < known[-1] / 2:  # These totals are not of the allocator that was recorded.
        return None
    return AllocatorTrend(_steepest(even_times, used), -_steepest(even_times, used - known))


def _steepest(times: NDArray[np.float64], values: NDArray[np.float64]) -> float:
    """The highest of the median slopes over short, middling and long distances.

    The short one ignores a single large free, and the long one sees growth that comes in bursts.
    """
    lags = {max(1, len(times) // 12), max(1, len(times) // 3), max(1, len(times) * 3 // 4)}
    slopes = (np.sort((values[lag:] - values[:-lag]) / (times[lag] - times[0])) for lag in lags)
    return max(float(each[len(each) // 2]) for each in slopes)
