"""Whether a series of live bytes is still rising at its end."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

# A rise must show in this many of the parts of its span: fewer are bursts, not a trend.
_PARTS, _LEAST_PARTS = 12, 4
# An even rise puts two thirds of itself after the first third of its span.
_LEAST_LATE_SHARE = 0.3
# Less will do for a slow leak on top of a large start, if it shows in nearly every late part.
_LEAST_STEADY_LATE_SHARE, _LEAST_LATE_PARTS = 0.02, 6


class Rise(NamedTuple):
    bytes: float
    seconds: float
    bytes_per_second: float


def ongoing_rise(
    increases: Sequence[float],
    times: Sequence[float],
    begin: float,
    grain: float,
    idle_share: float,
) -> Rise | None:
    """Judge a level that never falls, given what it gained in each step.

    `grain` is what one sample adds to the noise. The level may rest for `idle_share` of its span
    at the end, or for as long as its own rhythm explains.
    """
    if len(increases) - increases.count(0) < _LEAST_PARTS:
        return None
    starts = [begin, *times]
    steps = [(starts[k], gain) for k, gain in enumerate(increases) if gain > 0]
    start, end = steps[0][0], times[len(increases) - 1]
    span = end - start
    parts = [0.0] * _PARTS
    for time, gain in steps:
        parts[min(_PARTS - 1, int((time - start) / span * _PARTS))] += gain
    third = _PARTS // 3
    total, middle, last = sum(parts), sum(parts[third:-third]), sum(parts[-third:])
    if _count_rising(parts) < _LEAST_PARTS or _has_stopped(steps, end, idle_share):
        return None
    is_geometric = _is_geometric(steps)
    if not is_geometric and last < middle / 4 and middle - last > 2 * math.sqrt(grain * middle):
        return None
    if middle + last >= _LEAST_LATE_SHARE * total:
        # The first sample comes a mean gap after the rise began, and by chance up to three.
        gap = span * grain / total
        seconds = end - begin if start - begin <= 3 * gap else span + gap
        return Rise(total, seconds, total / seconds)
    is_trickle = _count_rising(parts[third:]) >= _LEAST_LATE_PARTS and last >= middle / 2
    if is_trickle and middle + last >= _LEAST_STEADY_LATE_SHARE * total:
        return Rise(middle + last, span * 2 / 3, (middle + last) / (span * 2 / 3))
    return None


def lasting_increases(levels: Sequence[float], sampling_noise: float) -> list[float] | None:
    """What a level that also falls gained for good in each step, or None if noise explains it."""
    # The median of three drops a reading that fell into the middle of a realloc.
    smooth = [sorted(levels[k - 1 : k + 2])[1] for k in range(1, len(levels) - 1)]
    if not smooth:
        return None
    smooth = [min(levels[0], smooth[0]), *smooth, levels[-1]]
    lasting = list(accumulate(reversed(smooth), min))[::-1]
    first = next((k for k, level in enumerate(lasting) if level > 0), 0)
    # The last points of any noisy series seem to last, so they prove nothing alone.
    late = max(lasting[-1 - len(lasting) // 8], min(levels[-3:]))
    gained = late - lasting[first + (len(lasting) - first) // 5]
    deepest_fall = max(level - low for level, low in zip(smooth, lasting, strict=True))
    if gained <= 3 * sampling_noise or gained <= 2 * deepest_fall:
        return None
    return [later - earlier for earlier, later in pairwise([0.0, *lasting])]


def slope(times: Sequence[float], values: Sequence[float]) -> float:
    """Of the least-squares line; 0 where there is none."""
    if len(times) < 2 or min(values) == max(values):
        return 0.0
    mean_time, first = sum(times) / len(times), values[0]
    spread = sum((time - mean_time) ** 2 for time in times)
    moment = sum((t - mean_time) * (v - first) for t, v in zip(times, values, strict=True))
    return moment / spread if spread else 0.0


def late_slope(times: Sequence[float], levels: Sequence[float]) -> float:
    """From the median of the third quarter to that of the last; 0 if their scatter explains it."""
    quarter = len(levels) // 4
    if not quarter:
        return 0.0
    third, last = sorted(levels[-2 * quarter : -quarter]), sorted(levels[-quarter:])
    change = last[quarter // 2] - third[quarter // 2]
    scatter = max(each[3 * quarter // 4] - each[quarter // 4] for each in (third, last))
    return change / (quarter * (times[1] - times[0])) if abs(change) > scatter else 0.0


def _count_rising(parts: Sequence[float]) -> int:
    return sum(gain > 0 for gain in parts)


def _is_geometric(steps: Sequence[tuple[float, float]]) -> bool:
    """A buffer that grows by a factor takes ever larger steps, ever further apart."""
    (t1, first), (t2, second), (t3, third) = steps[-3:]
    return third > 1.2 * second > 1.44 * first and t3 - t2 > t2 - t1


def _has_stopped(steps: Sequence[tuple[float, float]], end: float, idle_share: float) -> bool:
    gaps = [later - earlier for (earlier, _), (later, _) in pairwise(steps)]
    # One long gap is no rhythm, so the second longest counts.
    usual_rest = 2.5 * gaps[-1] if _is_geometric(steps) else 1.5 * sorted(gaps)[-2]
    return end - steps[-1][0] > max(idle_share * (end - steps[0][0]), usual_rest)
