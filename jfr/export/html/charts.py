"""The series of the page's two stacked charts."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from jfr.export.stacks import site_label
from jfr.format.text import printable
from jfr.model.memory import ResidentMemory
from jfr.model.report import Report
from jfr.report.conclusion import limit_sentence
from jfr.report.units import size

_NAMED_SERIES = 7
_SMALLEST_NAMED_SHARE = 0.002
# A limit far above the data would flatten the chart.
_HIGHEST_LIMIT_DRAWN = 2.5


def timeline_chart(report: Report) -> dict[str, Any] | None:
    """Live bytes of the places that held most, and of all others together; also for each verdict.

    Without frees, the bytes allocated so far. A peak is a point of its own, between two steps.
    """
    sites = (*report.sites, *report.unlisted, *report.released)
    times = [0.0] * (report.begin == 0) + list(report.times)  # Nothing is live at the start.
    rows = [index for index, site in enumerate(sites) if site.timeline]
    if len(report.times) < 2 or not rows:
        return None
    timelines = [site.timeline for site in sites if site.timeline]
    values = np.array([each.series[0 if report.records_frees else 1] for each in timelines])
    values = values if report.records_frees else values.cumsum(axis=1)
    values = np.pad(values, ((0, 0), (len(times) - len(report.times), 0)))
    at = len(times) - 1
    if report.peak_time is not None:
        at = bisect_left(times, report.peak_time)
        times.insert(at, report.peak_time)
        values = np.insert(values, at, [sites[index].bytes for index in rows], axis=1)
    if not values.any():
        return None
    weights = values.sum(axis=1) if report.peak_time is None else values[:, at]

    def series(verdict: str | None) -> list[dict[str, Any]]:
        by_place: defaultdict[str, list[int]] = defaultdict(list)
        for position in np.flatnonzero(values.any(axis=1)).tolist():
            site = sites[rows[position]]
            if verdict in (None, site.verdict):
                by_place[site_label(site)].append(position)
        return list(_series(by_place, values, weights, rows, len(report.sites)))

    verdicts = {site.verdict for site in report.sites if site.verdict}
    return {
        "times": times,
        "series": series(None),
        "byVerdict": {verdict: series(verdict) for verdict in verdicts},
        "peak": report.peak_time,
        "at": at,
    }


def _series(
    by_place: dict[str, list[int]], values: Any, weights: Any, rows: list[int], listed: int
) -> Iterator[dict[str, Any]]:
    weight_of = weights.tolist().__getitem__
    areas = {place: sum(map(weight_of, positions)) for place, positions in by_place.items()}
    least = _SMALLEST_NAMED_SHARE * sum(areas.values())
    largest = heapq.nlargest(_NAMED_SERIES, areas, key=areas.__getitem__)
    named = [place for place in by_place if place in largest and areas[place] > least]
    for place in named:
        first = rows[by_place[place][0]]
        yield {
            "label": printable(place),
            "values": values[by_place[place]].sum(axis=0).round().tolist(),
            "site": first if first < listed else None,
        }
    if rest := [at for place, each in by_place.items() if place not in named for at in each]:
        sums = values[rest].sum(axis=0).round().tolist()
        yield {"label": "All other places", "values": sums, "site": None, "rest": True}


def memory_chart(memory: ResidentMemory, *, leads: bool, is_answered: bool) -> dict[str, Any]:
    """A page that has the findings of the joined answer needs none on the parts."""
    limit = memory.limit
    is_near = limit is not None and limit.bytes <= _HIGHEST_LIMIT_DRAWN * memory.rss
    return {
        "leads": leads,
        "times": memory.seconds,
        "parts": [
            {"label": part.label, "values": part.history, "rest": part.name == "unexplained"}
            for part in memory.parts
        ],
        "limit": {"bytes": limit.bytes, "label": f"limit {size(limit.bytes)}"}
        if limit and is_near
        else None,
        "conclusion": printable(f"{memory.conclusion} {limit_sentence(limit) if limit else ''}"),
        "beforeRecording": memory.malloc_before_recording,
        "findings": [
            {
                "summary": printable(finding.summary),
                "evidence": [printable(sentence) for sentence in finding.evidence],
                "remedy": printable(finding.remedy),
                "stack": [printable(frame) for frame in finding.stack],
            }
            for finding in (() if is_answered else memory.findings)
        ],
    }
