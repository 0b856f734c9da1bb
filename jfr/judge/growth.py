"""Whether a resident size still grows, and when that will meet a limit."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from jfr.judge.trend import slope

# A steady rise puts half of the late gain into each of the last two thirds.
_LEAST_FINAL_SHARE = 0.15
_POINTS_FOR_MEDIANS = 24
_POINTS_FOR_STEPS = 8


class Growth(NamedTuple):
    bytes_per_second: float
    """Over the last two thirds of the time, which leaves a start-up out."""
    is_ongoing: bool


def growth(seconds: Sequence[float], sizes: Sequence[int], noise: float) -> Growth:
    """`noise` is the largest gain that means nothing."""
    span = seconds[-1] - seconds[0]
    late, final = (bisect_right(seconds, seconds[0] + span * k / 3) - 1 for k in (1, 2))
    rate = slope(seconds[late:], sizes[late:])
    if len(sizes) - late < _POINTS_FOR_MEDIANS:
        start, middle, end = sizes[late], sizes[final], sizes[-1]
    else:  # One spike, or one tooth of a saw, is no trend.
        reach = (len(sizes) - late) // 8
        start, middle, end = (
            int(median(sizes[at : at + reach])) for at in (late, final, len(sizes) - reach)
        )
    rises = min(end - start, rate * (seconds[-1] - seconds[late])) > noise
    is_ongoing = rises and end - middle >= _LEAST_FINAL_SHARE * (end - start)
    is_new = end >= _earlier_level(sizes, final)
    return Growth(rate, is_ongoing and is_new and not _is_one_step(sizes[late:]))


def seconds_until(room: float, rate: float, heap_rate: float, heap_room: float) -> float | None:
    """When `room` is used up, if the Java heap stops at its maximum and the rest never does."""
    if room <= 0:
        return 0.0 if rate + heap_rate > 0 else None
    if rate + heap_rate > 0 and heap_rate * room / (rate + heap_rate) <= heap_room:
        return room / (rate + heap_rate)
    return (room - heap_room) / rate if rate > 0 else None


def _earlier_level(sizes: Sequence[int], before: int) -> int:
    """What only comes back to where it often was before is not growing."""
    earlier = sorted(sizes[: before + 1])
    return earlier[len(earlier) * 9 // 10] if len(earlier) >= _POINTS_FOR_MEDIANS // 2 else 0


def _is_one_step(sizes: Sequence[int]) -> bool:
    """Among few points, one step cannot be told from a rise that has just begun."""
    lasting = list(accumulate(reversed(sizes), min))  # Latest first, and without the spikes.
    step = max((later - earlier for later, earlier in pairwise(lasting)), default=0)
    return len(sizes) >= _POINTS_FOR_STEPS and step > 0.9 * (lasting[0] - lasting[-1])
