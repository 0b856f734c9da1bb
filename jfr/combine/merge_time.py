"""Puts the timelines of recordings of any length on one axis.

Steps are a power of two seconds long. A timeline is resampled once, and from then on its steps
are only joined, so the order in which recordings are added does not move it in time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jfr.model.report import Report
from jfr.model.sites import Timeline

_STEPS = 64
_SHORTEST_SECONDS = 1e-3


class Steps(NamedTuple):
    """In steps of 2**`power` seconds: the change of live bytes, allocated, and counted."""

    power: int
    rows: NDArray[np.float64]

    def coarsened(self, power: int) -> NDArray[np.float64]:
        if power == self.power:
            return self.rows
        width = min(1 << (power - self.power), _STEPS)
        rows = np.zeros_like(self.rows)
        rows[:, : _STEPS // width] = self.rows.reshape(3, -1, width).sum(axis=2)
        return rows

    def plus(self, other: Steps) -> Steps:
        power = max(self.power, other.power)
        return Steps(power, self.coarsened(power) + other.coarsened(power))


class Axis(NamedTuple):
    """The longer of two axes is the greater."""

    duration: float = -1.0
    begin: float = 0.0

    @classmethod
    def of(cls, report: Report) -> Axis:
        return cls(report.duration, report.begin)

    @property
    def power(self) -> int:
        return math.ceil(math.log2(max(self.duration, _SHORTEST_SECONDS) / _STEPS))

    @property
    def times(self) -> tuple[float, ...]:
        step = 2.0**self.power
        inner = range(1, min(math.ceil(self.duration / step), _STEPS))
        return (*(self.begin + step * index for index in inner), self.begin + self.duration)

    def resampler(self, times: Sequence[float]) -> Callable[[Timeline | None], Steps | None]:
        """For timelines whose steps end at `times`. What happened in a step is spread over it."""
        ends = np.array(times) - self.begin
        starts = np.concatenate([[0.0], ends])[:-1, None]
        lengths = np.maximum(ends[:, None] - starts, 1e-12)
        edges = np.arange(1, _STEPS + 1) * 2.0**self.power
        edges[len(self.times) - 1 :] = np.inf
        shares = np.diff(np.clip((edges - starts) / lengths, 0, 1), prepend=0)
        power = self.power

        def resample(timeline: Timeline | None) -> Steps | None:
            if timeline is None:
                return None
            rows = np.array([timeline.live, timeline.allocated, timeline.counted])
            rows[0, 1:] -= timeline.live[:-1]
            return Steps(power, rows @ shares)

        return resample

    def timeline(self, series: Steps) -> Timeline:
        """After the end of its own recording, a level stays as it was."""
        change, allocated, counted = series.coarsened(self.power)[:, : len(self.times)]
        return Timeline(np.maximum(np.cumsum(change), 0), allocated, counted)
