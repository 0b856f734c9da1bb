"""Adds up the reports of several processes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from jfr.analysis.estimate import Estimate
from jfr.analysis.model import Diagnosis, Report, Site, SizeClass, Spread, Timeline
from jfr.analysis.selection import in_order

_CONCERN = {"steady": 0, "recent": 1, "gc-bound": 2, "growing": 3}


def merge_reports(reports: Iterable[Report]) -> Report:
    """One report for all. Timelines are laid over each other from each recording's start."""
    every = list(reports)
    if len(every) == 1:
        return every[0]
    longest = max(every, key=lambda report: report.duration)
    members: dict[Hashable, list[tuple[Site, Report]]] = {}
    for report in every:
        for site in (*report.sites, *report.released):
            members.setdefault(site.key, []).append((site, report))
    sites = [_merge_sites(each, longest) for each in members.values()]
    return replace(
        longest,
        sites=in_order((site for site in sites if site.bytes), longest.order_by),
        released=tuple(site for site in sites if not site.bytes),
        total=Estimate.sum(report.total for report in every),
        suppressed=Estimate.sum(report.suppressed for report in every),
        processes=tuple(process for report in every for process in report.processes),
        notes=tuple(dict.fromkeys(note for report in every for note in report.notes)),
        peak_time=None,
    )


def _merge_sites(members: list[tuple[Site, Report]], longest: Report) -> Site:
    sites = [site for site, _ in members]
    worst, worst_report = max(members, key=lambda member: member[0].bytes)
    live = Estimate.sum(site.live for site in sites)
    byte_seconds = sum((site.age or 0) * site.live.bytes for site in sites)
    timelines = [_on_axis(s.timeline, report, longest) for s, report in members if s.timeline]
    return replace(
        worst,
        estimate=Estimate.sum(site.estimate for site in sites),
        allocated=Estimate.sum(site.allocated for site in sites),
        live=live,
        histogram=add_histograms(site.histogram for site in sites),
        timeline=Timeline(*np.sum(timelines, axis=0)) if timelines else None,
        threads=add_threads(site.threads for site in sites),
        age=byte_seconds / live.bytes if live.bytes else None,
        diagnosis=_merge_diagnoses(sites),
        spread=Spread(
            processes=len({id(report) for site, report in members if site.bytes}),
            growing_in=len({id(report) for site, report in members if site.verdict == "growing"}),
            worst=worst_report.processes[0].name,
        ),
    )


def _merge_diagnoses(sites: list[Site]) -> Diagnosis | None:
    judged = [(site.diagnosis, site.bytes) for site in sites if site.diagnosis]
    if not judged:
        return None
    gravest, _ = max(judged, key=lambda each: (_CONCERN[each[0].verdict], each[1]))
    rates = (each.bytes_per_second for each, _ in judged if each.verdict == gravest.verdict)
    return replace(gravest, bytes_per_second=sum(rates))


def _on_axis(timeline: Timeline, report: Report, longest: Report) -> NDArray[np.float64]:
    """The three series in the steps of `longest`. After its own end, a level stays as it was."""
    steps = len(longest.times)
    step_of = np.searchsorted(longest.times[:-1], report.times)
    changes = (np.diff(timeline.live, prepend=0), timeline.allocated, timeline.counted)
    series = np.array([np.bincount(step_of, each, steps) for each in changes], np.float64)
    series[0] = np.cumsum(series[0])
    return series


def add_histograms(histograms: Iterable[tuple[SizeClass, ...]]) -> tuple[SizeClass, ...]:
    sums: dict[int, SizeClass] = {}
    for histogram in histograms:
        for each in histogram:
            before = sums.get(each.size, SizeClass(each.size, 0, 0))
            sums[each.size] = SizeClass(
                each.size, before.count + each.count, before.bytes + each.bytes
            )
    return tuple(sums[size] for size in sorted(sums))


def add_threads(tables: Iterable[tuple[tuple[str, int], ...]]) -> tuple[tuple[str, int], ...]:
    sums: Counter[str] = Counter()
    for table in tables:
        sums.update(dict(table))
    return tuple(sorted(sums.items(), key=lambda item: (-item[1], item[0])))
