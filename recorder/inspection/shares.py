"""Draws bytes at random, and adds up what the draws stand for.

Which state a block has is known for each one. Saying what it is takes microseconds of Python, so
that is done for a sample.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from jfr.model.estimate import Estimate
from recorder.inspection.arrays import Array

#: A holder with less than this share of its kind is not listed by itself.
LEAST_SHARE = 0.002
MOST_HOLDERS = 50

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Draw(NamedTuple):
    node: int
    size: int
    bytes: float
    """What it stands for."""


def draw(sizes: Array, count: int) -> list[Draw]:
    """Every large item, and of the others one byte in each of `count` equal stretches."""
    step = max(int(sizes.sum()) // count, 1)
    large = np.flatnonzero(sizes >= step)
    drawn = [Draw(node, sizes.item(node), sizes.item(node)) for node in large.tolist()]
    ends = np.where(sizes < step, sizes, 0)
    np.cumsum(ends, out=ends)
    if small := int(ends[-1]) if len(ends) else 0:
        stretches = -(-small // step)
        points = (np.arange(stretches) + np.random.default_rng().random(stretches)) / stretches
        nodes = np.searchsorted(ends, (points * small).astype(ends.dtype), "right").tolist()
        drawn += [Draw(node, sizes.item(node), small / stretches) for node in nodes]
    return drawn


def interval(part: Sequence[Draw], whole: Sequence[Draw]) -> tuple[int, int]:
    """The 95% interval of a part's bytes. The whole is exact, so the rest bounds them too."""
    own, every = _estimate(part), _estimate(whole)
    rest = Estimate(*(getattr(every, n) - getattr(own, n) for n in Estimate.__slots__))
    if not rest.samples:
        return own.bytes, own.bytes
    low, high = own.interval
    rest_low, rest_high = rest.interval
    return max(low, every.bytes - rest_high), min(high, every.bytes - rest_low)


def _estimate(draws: Sequence[Draw]) -> Estimate:
    weights = [max(each.bytes / each.size, 1.0) for each in draws]
    return Estimate(
        round(sum(each.bytes for each in draws)),
        sum(weights),
        len(draws),
        round(sum(min(each.size, each.bytes) for each in draws)),
        sum(e.size * e.size * w * (w - 1) for e, w in zip(draws, weights, strict=True)),
    )


def total(draws: Iterable[Draw]) -> int:
    return round(sum(each.bytes for each in draws))


def grouped(draws: Iterable[Draw], key: Callable[[Draw], _Key]) -> dict[_Key, list[Draw]]:
    """The largest group first."""
    groups = defaultdict(list)
    for each in draws:
        groups[key(each)].append(each)
    return dict(sorted(groups.items(), key=lambda group: -total(group[1])))


def listed(groups: dict[_Key, list[Draw]], whole: int) -> tuple[dict[_Key, list[Draw]], list[Draw]]:
    """The groups that are worth a line, and the draws of all the others."""
    kept = dict(
        [group for group in groups.items() if total(group[1]) >= LEAST_SHARE * whole][:MOST_HOLDERS]
    )
    return kept, [each for key, draws in groups.items() if key not in kept for each in draws]


def usual(draws: Sequence[Draw], value: Callable[[Draw], _Item], share: float) -> _Item | None:
    """The commonest value, if at least that share of the bytes has it."""
    sums: Counter[_Item] = Counter()
    for each in draws:
        sums[value(each)] += round(each.bytes)
    found, most = sums.most_common(1)[0]
    return found if most >= share * sum(sums.values()) else None
