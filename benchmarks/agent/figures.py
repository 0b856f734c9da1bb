"""Measured figures, and the interleaving and statistics behind them."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    rounds: int
    millis: int
    cpu_time: bool


@dataclass(frozen=True)
class Figure:
    """A median over rounds, with its 95% interval. `limit` is the most that meets the target."""

    work: str
    tool: str
    unit: str
    value: float
    low: float
    high: float
    limit: float | None = None

    @classmethod
    def of(
        cls, work: str, tool: str, unit: str, values: Sequence[float], limit: float | None = None
    ) -> "Figure":
        return cls(work, tool, unit, statistics.median(values), *median_interval(values), limit)

    @property
    def verdict(self) -> str:
        if self.limit is None:
            return ""
        if self.high <= self.limit:
            return "met"
        return "missed" if self.low > self.limit else "within the spread"


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """Order statistics that hold the true median 95% of the time; under six values, the range."""
    ordered, count = sorted(values), len(values)
    dropped = 0
    while sum(math.comb(count, k) for k in range(dropped + 2)) <= 0.025 * 2**count:
        dropped += 1
    return ordered[dropped], ordered[-1 - dropped]


def interleave(variants: Mapping[str, Callable[[], T]], rounds: int) -> dict[str, list[T]]:
    """Run each variant once a round, each round starting one further on, so that drift cancels."""
    names = list(variants)
    results: dict[str, list[T]] = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(variants[name]())
    return results


def ratios(values: Sequence[float], bases: Sequence[float]) -> list[float]:
    return [value / base for value, base in zip(values, bases, strict=True)]


def differences(values: Sequence[float], bases: Sequence[float]) -> list[float]:
    return [value - base for value, base in zip(values, bases, strict=True)]
