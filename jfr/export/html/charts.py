"""The series of the page's two stacked charts."""

from __future__ import annotations

import heapq
from typing import Any

import numpy as np

from jfr.export.stacks import site_label
from jfr.format.text import printable
from jfr.model.memory import ResidentMemory
from jfr.model.report import Report
from jfr.report.conclusion import limit_sentence
from jfr.report.units import plural, size

_NAMED_SERIES = 7
_SMALLEST_NAMED_SHARE = 0.002
# A limit far above the data would flatten the chart.
_HIGHEST_LIMIT_DRAWN = 2.5


def timeline_chart(report: Report) -> dict[str, Any] | None:
    """Live bytes of the sites that held most over the whole time, and of all others together.

    Without frees, the bytes allocated so far.
    """
    sites = (*report.sites, *report.unlisted, *report.released)
    frees = report.records_frees
    live = {
        index: site.timeline.live if frees else site.timeline.allocated.cumsum()
        for index, site in enumerate(sites)
        if site.timeline
    }
    areas = {index: float(values.sum()) for index, values in live.items() if values.any()}
    if len(report.times) < 2 or not areas:
        return None
    least = _SMALLEST_NAMED_SHARE * sum(areas.values())
    largest = heapq.nlargest(_NAMED_SERIES, areas, key=areas.__getitem__)
    named = sorted(index for index in largest if areas[index] >= least)
    series: list[dict[str, Any]] = [
        {
            "label": printable(site_label(sites[index])),
            "values": live[index].round().tolist(),
            "site": index if index < len(report.sites) else None,
        }
        for index in named
    ]
    if rest := [live[index] for index in areas.keys() - named]:
        label = plural(len(rest), "other site")
        values = np.sum(rest, axis=0).round().tolist()
        series.append({"label": label, "values": values, "site": None, "rest": True})
    times = list(report.times)
    if report.begin == 0:  # Nothing is live when a recording begins.
        times.insert(0, 0.0)
        for one in series:
            one["values"].insert(0, 0)
    return {"times": times, "series": series, "peak": report.peak_time}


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
