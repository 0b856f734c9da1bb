"""How sites take and free blocks. Time runs from 0 to 1, the recording's length.

A shape draws its parameters once. It can then give any number of blocks, so the samples and the
allocator's total come from the same process.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Times = NDArray[np.float64]
#: The births and deaths of about so many blocks. A birth before 0 is not recorded.
Draw = Callable[[float], tuple[Times, Times]]
#: A healthy shape has settled by then.
WARM_UP = 2 / 3


class Leak(NamedTuple):
    draw: Draw
    """Its argument is the number of blocks that leak."""
    began: float = 0.0


def _flow(rng: Generator, count: float, begin: float = 0, end: float = 1) -> Times:
    return rng.uniform(begin, end, rng.poisson(count))


def _kept(born: Times) -> tuple[Times, Times]:
    return born, np.full(len(born), np.inf)


def _both(first: tuple[Times, Times], second: tuple[Times, Times]) -> tuple[Times, Times]:
    return np.concatenate([first[0], second[0]]), np.concatenate([first[1], second[1]])


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _lifetimes(rng: Generator, longest: float) -> Callable[[int], Times]:
    """One of four distributions, of which 98% or more is below `longest`."""
    choices: list[Callable[[int], Times]] = [
        lambda count: np.full(count, longest),
        lambda count: rng.uniform(0, longest, count),
        lambda count: rng.exponential(longest / 4, count),
        lambda count: longest * rng.lognormal(-3.1, 1.5, count),
    ]
    return choices[rng.integers(len(choices))]


def _turning(rng: Generator, longest: float, begin: float = 0) -> Draw:
    lifetimes = _lifetimes(rng, longest)

    def draw(count: float) -> tuple[Times, Times]:
        born = _flow(rng, count * (1 - begin), begin)
        return born, born + lifetimes(len(born))

    return draw


def _teeth(rng: Generator, period: float) -> Draw:
    phase = rng.uniform(0, period)

    def draw(count: float) -> tuple[Times, Times]:
        born = _flow(rng, count * (1 + period), -period)
        return born, np.ceil((born - phase) / period) * period + phase

    return draw


def churn(rng: Generator) -> Draw:
    return _turning(rng, log_uniform(rng, 1e-4, 0.05), -0.1)


def cache(rng: Generator) -> Draw:
    return _turning(rng, rng.uniform(0.05, WARM_UP), rng.choice([0, -1]))


def pool(rng: Generator) -> Draw:
    full = log_uniform(rng, 0.01, WARM_UP)
    return lambda count: _kept(_flow(rng, count, 0, full))


def warm_up(rng: Generator) -> Draw:
    over = rng.uniform(0.05, WARM_UP)
    return lambda count: _kept(rng.exponential(over / 4, rng.poisson(count)))


def saw_tooth(rng: Generator) -> Draw:
    return _teeth(rng, log_uniform(rng, 0.03, WARM_UP))


def bursts(rng: Generator) -> Draw:
    """Up to three, at any time. They stay, or are freed after a while."""
    starts, length = rng.uniform(0, 1, rng.integers(1, 4)), log_uniform(rng, 0.001, 0.06)
    life = rng.choice([np.inf, rng.uniform(0.02, 0.3)])

    def draw(count: float) -> tuple[Times, Times]:
        born = _flow(rng, count, 0, length)
        born += rng.choice(starts, len(born))
        return born, born + life

    return draw


def late_warm_up(rng: Generator) -> Draw:
    """A pool, a cache or a tooth that takes from two thirds of the recording to all of it."""
    over = rng.uniform(WARM_UP, 1)
    choices: list[Draw] = [
        lambda count: _kept(_flow(rng, count, 0, over)),
        lambda count: _kept(rng.exponential(over / 4, rng.poisson(count))),
        _turning(rng, over),
        _teeth(rng, over),
    ]
    return choices[rng.integers(len(choices))]


def plain_leak(rng: Generator) -> Leak:
    return Leak(lambda count: _kept(_flow(rng, count)))


def late_leak(rng: Generator) -> Leak:
    began = rng.uniform(0.1, 0.7)
    return Leak(lambda count: _kept(_flow(rng, count, began)), began)


def _partial(rng: Generator, longest: float) -> Leak:
    """From 1% to 95% of its blocks are freed."""
    freed, others = rng.uniform(0.01, 0.95), _turning(rng, longest)
    return Leak(lambda count: _both(_kept(_flow(rng, count)), others(count * freed / (1 - freed))))


def leak_beside_short_lives(rng: Generator) -> Leak:
    return _partial(rng, log_uniform(rng, 1e-3, 1 / 3))


def leak_beside_long_lives(rng: Generator) -> Leak:
    return _partial(rng, rng.uniform(1 / 3, 1))


def leak_after_start_up(rng: Generator) -> Leak:
    factor, over = log_uniform(rng, 0.3, 10), log_uniform(rng, 0.01, 0.25)
    return Leak(
        lambda count: _both(_kept(_flow(rng, count)), _kept(_flow(rng, count * factor, 0, over)))
    )


def leak_in_batches(rng: Generator) -> Leak:
    batches, phase = rng.integers(5, 30), rng.random()
    return Leak(lambda count: _kept((np.floor(_flow(rng, count) * batches) + phase) / batches))


HEALTHY = (churn, cache, pool, warm_up, saw_tooth, bursts)
LEAKS = (
    plain_leak,
    late_leak,
    leak_in_batches,
    leak_after_start_up,
    leak_beside_short_lives,
    leak_beside_long_lives,
)
