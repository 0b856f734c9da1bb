"""Adds up one site over many processes."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from jfr.combine.merge_time import Axis, Steps
from jfr.model.sites import Diagnosis, Site, SizeClass, Spread, Verdict
from jfr.model.sums import add_classes
from jfr.report.combined import in_process

_CONCERN = {"steady": 0, "recent": 1, "gc-bound": 2, "growing": 3}


class _Rates(NamedTuple):
    """The ends of the intervals add too: that errs on the wide side, and keeps their skew."""

    rate: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> _Rates:
        rate = diagnosis.bytes_per_second
        return cls(rate, *(diagnosis.interval or (rate, rate)))

    def plus(self, other: _Rates) -> _Rates:
        return _Rates(self.rate + other.rate, self.low + other.low, self.high + other.high)


class SiteSum:
    """Samples of different processes are independent, so estimates and variances just add."""

    def __init__(self, site: Site, process: str, series: Steps | None, group: str | None) -> None:
        self._largest = replace(site, timeline=None, group=group or site.group)
        self._largest_in = process
        self._estimate, self._allocated, self._live = site.estimate, site.allocated, site.live
        self._series = series
        self._byte_seconds = (site.age or 0) * site.live.bytes
        self._untouched = site.bytes * (1 - site.touched)
        self._histogram = {each.size: (each.count, each.bytes) for each in site.histogram}
        self._classes = site.classes
        self._threads = Counter(dict(site.threads))
        self._verdict_bytes: Counter[Verdict] = Counter()
        self._rates: dict[Verdict, _Rates] = {}
        # The gravest diagnosis, with the bytes that it is about and its process.
        self._gravest: tuple[tuple[int, bool, int], Diagnosis, str] | None = None
        if diagnosis := site.diagnosis:
            self._verdict_bytes.update(
                dict(site.verdict_bytes or [(diagnosis.verdict, site.bytes)])
            )
            self._rates[diagnosis.verdict] = _Rates.of(diagnosis)
            # One sure leak settles it, but one doubt spoils a clean result.
            weighs_more = diagnosis.conclusive == (diagnosis.verdict == "growing")
            concern = _CONCERN[diagnosis.verdict], weighs_more, site.bytes
            self._gravest = concern, diagnosis, process
        self._processes = self._growing_in = 0
        self._worst = (False, 0), process

    def count_as_one_process(self) -> None:
        """Call it once all the parts from one process are in."""
        grows = "growing" in self._rates
        self._processes, self._growing_in = int(self._estimate.bytes > 0), int(grows)
        self._worst = (grows, self._estimate.bytes), self._largest_in

    def add(self, other: SiteSum) -> None:
        if other._largest.bytes > self._largest.bytes:
            self._largest, self._largest_in = other._largest, other._largest_in
        if other._gravest and (not self._gravest or other._gravest[0] > self._gravest[0]):
            self._gravest = other._gravest
        if other._worst[0] > self._worst[0]:
            self._worst = other._worst
        if other._series:
            self._series = self._series.plus(other._series) if self._series else other._series
        self._estimate += other._estimate
        self._allocated += other._allocated
        self._live += other._live
        self._byte_seconds += other._byte_seconds
        self._untouched += other._untouched
        for size, (count, nbytes) in other._histogram.items():
            count_before, bytes_before = self._histogram.get(size, (0.0, 0))
            self._histogram[size] = count_before + count, bytes_before + nbytes
        self._classes = add_classes([self._classes, other._classes])
        self._threads.update(other._threads)
        self._verdict_bytes.update(other._verdict_bytes)
        for verdict, rate in other._rates.items():
            self._rates[verdict] = rate.plus(self._rates.get(verdict, _Rates()))
        self._processes += other._processes
        self._growing_in += other._growing_in

    def site(self, axis: Axis) -> Site:
        live, verdict_bytes = self._live.bytes, tuple(sorted(self._verdict_bytes.items()))
        return replace(
            self._largest,
            estimate=self._estimate,
            allocated=self._allocated,
            live=self._live,
            histogram=tuple(
                SizeClass(size, *sums) for size, sums in sorted(self._histogram.items())
            ),
            timeline=axis.timeline(self._series) if self._series else None,
            threads=tuple(sorted(self._threads.items(), key=lambda item: (-item[1], item[0]))),
            age=self._byte_seconds / live if live else None,
            diagnosis=self.diagnosis(),
            verdict_bytes=(),
            resident_share=self.resident_share(),
            classes=self._classes,
            spread=Spread(self._processes, self._growing_in, self._worst[1], verdict_bytes),
        )

    def resident_share(self) -> float | None:
        if self._largest.resident_share is None or not self._estimate.bytes:
            return None
        return 1 - self._untouched / self._estimate.bytes

    def diagnosis(self) -> Diagnosis | None:
        if self._gravest is None:
            return None
        _, gravest, process = self._gravest
        evidence, rates = gravest.evidence, self._rates[gravest.verdict]
        return replace(
            gravest,
            evidence=in_process(process, evidence) if self._processes > 1 else evidence,
            bytes_per_second=rates.rate,
            interval=(rates.low, rates.high),
        )
