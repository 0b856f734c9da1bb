"""Mixes shapes into a seeded workload, records it, and asks for the verdicts."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import jfr
from stress.verdicts import shapes
from stress.verdicts.recordings import Samples, recording
from stress.verdicts.shapes import Draw, Times, log_uniform

KIB, MIB = 1 << 10, 1 << 20
INTERVAL = 512 * KIB
_KINDS = (*shapes.HEALTHY, *shapes.LEAKS, shapes.late_warm_up)
_BLOCKS_IN_A_TOTAL = 2000


class Outcome(NamedTuple):
    shape: str
    """That of site 0. All other sites are healthy."""
    report: jfr.Report
    leaked_samples: int = 0
    true_rate: float = 0

    @property
    def answer(self) -> jfr.Answer:
        assert self.report.answer
        return self.report.answer

    @property
    def site(self) -> jfr.Site | None:
        return next((site for site in self.report.sites if site.stack[-1].line == 1), None)


class _Workload:
    def __init__(self, rng: Generator) -> None:
        self.rng, self.seconds = rng, log_uniform(rng, 10, 3600)
        self.is_exact = rng.random() < 0.2
        self.samples: list[Samples] = []
        self.times = np.linspace(0, 1, 40)
        self.total = np.full(len(self.times), 64.0 * MIB)

    def add(self, site: int, draw: Draw, count: float, *, dense: bool) -> tuple[Times, float]:
        """Returns the deaths of its samples, and the bytes that each stands for."""
        size = round(log_uniform(self.rng, 16, 2 * MIB))
        weight = 1 if self.is_exact else -1 / np.expm1(-size / INTERVAL)
        born, dies = draw(count)
        seen = (born >= 0) & (born < 1)
        same = (np.full(seen.sum(), each) for each in (site, size, float(weight)))
        sites, sizes, weights = same
        times = born[seen] * self.seconds, dies[seen] * self.seconds
        self.samples.append(Samples(sites, *times, sizes, weights))
        # The allocator also counts the blocks that sampling passed over, in a draw of their own.
        self._count(born, dies, size)
        if weight > 1:
            others = _BLOCKS_IN_A_TOTAL if dense else 10 * count
            self._count(*draw(others), size * (weight - 1) * count / others)
        return dies[seen], size * weight

    def report(self) -> jfr.Report:
        samples = Samples(*map(np.concatenate, zip(*self.samples, strict=True)))
        noise = self.rng.exponential(log_uniform(self.rng, KIB, MIB), len(self.times))
        totals = self.times * self.seconds, self.total + noise
        # Other profilers and some allocators give no totals.
        known = totals if self.rng.random() < 0.5 else None
        return jfr.leaks(recording(self.seconds, samples, known, 0 if self.is_exact else INTERVAL))

    def _count(self, born: Times, dies: Times, nbytes: float) -> None:
        taken, freed = (np.searchsorted(np.sort(each), self.times) for each in (born, dies))
        self.total += (taken - freed) * nbytes


def run(seed: int) -> Outcome:
    rng = np.random.default_rng(seed)
    workload, kind = _Workload(rng), _KINDS[seed % len(_KINDS)]
    # Most processes have a few sites, and one in fifty has hundreds.
    sites = round(log_uniform(rng, 100, 1000) if rng.random() < 0.02 else log_uniform(rng, 1, 40))
    for site in range(1, sites):
        draw = shapes.HEALTHY[rng.integers(len(shapes.HEALTHY))](rng)
        workload.add(site, draw, min(0.5 + rng.pareto(0.7), 300), dense=False)
    shape, count = kind(rng), log_uniform(rng, 3, 600)
    if not isinstance(shape, shapes.Leak):
        workload.add(0, shape, count, dense=True)
        return Outcome(kind.__name__, workload.report())
    dies, nbytes = workload.add(0, shape.draw, count, dense=True)
    leaked = int(np.isinf(dies).sum())
    if kind is shapes.leak_after_start_up:  # The start-up's blocks stay too.
        leaked = int(count)
    rate = count * nbytes / (workload.seconds * (1 - shape.began))
    return Outcome(kind.__name__, workload.report(), leaked, rate)
