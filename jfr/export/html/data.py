"""All that the page shows, as plain values for JSON."""

from __future__ import annotations

import os
from datetime import datetime, timezone
from typing import Any

from jfr.export.html.charts import memory_chart, timeline_chart
from jfr.export.html.holders import holders_card
from jfr.export.html.lead import findings_of, headline_figures, lead_of
from jfr.export.html.sites import site_tables
from jfr.export.html.tables import small_tables
from jfr.format.text import printable
from jfr.model.processes import RecordedProcess
from jfr.model.report import OF_PROCESS, Report
from jfr.report.conclusion import conclusion
from jfr.report.titles import title_of
from jfr.report.units import size

_MOST_FILES = 3
_IN_RANGE = {
    "leaks": "Not freed, from range",
    "allocs": "Allocated in range",
    "peak": "At the peak, from range",
}


def page_data(report: Report) -> dict[str, Any]:
    memory, of_memory = report.memory, report.view in OF_PROCESS
    notes = [note.message for note in report.notes] + list(memory.notes if memory else ())
    return {
        "title": f"Change: {title_of(report)}" if report.change else title_of(report),
        "subjects": _subjects(report),
        "conclusion": conclusion(report),
        "lead": lead_of(report),
        "figures": headline_figures(report),
        "findings": findings_of(report),
        "notes": [printable(note) for note in dict.fromkeys(notes)],
        "unit": report.unit,
        "isProfile": report.profile is not None,
        "isDiff": report.change is not None,
        "inRange": "In range" if report.profile else _IN_RANGE.get(report.view, _IN_RANGE["leaks"]),
        "order": "change" if report.change else report.order_by,
        "frees": report.records_frees,
        "edges": [report.begin, *report.times],
        "timeline": timeline_chart(report),
        "memory": memory
        and memory_chart(memory, leads=of_memory, is_answered=report.view == "diagnose"),
        "holders": report.inspection
        and holders_card(report.inspection, leads=report.view == "holders"),
        "tables": small_tables(report),
        **site_tables(report),
    }


def _subjects(report: Report) -> list[str]:
    now, base = (" · ".join(_subject(each)) for each in (report.processes, report.base_processes))
    return list(map(printable, [f"Now: {now}", f"Base: {base}"] if base else [now]))


def _subject(processes: tuple[RecordedProcess, ...]) -> list[str]:
    """What was recorded, when, and how."""
    files = sorted({os.path.basename(each.file) for each in processes if each.file})
    named = [", ".join(files[:_MOST_FILES]) + ", …" * (len(files) > _MOST_FILES)] if files else []
    if len(processes) != 1:
        return [f"{len(processes)} processes", *named] if processes else []
    (process,) = processes
    facts = [*named, process.name]
    if process.start:
        facts.append(f"{datetime.fromtimestamp(process.start, timezone.utc):%Y-%m-%d %H:%M} UTC")
    if process.interval is not None:
        facts.append(f"sampled every {size(process.interval)}" if process.interval else "unsampled")
    facts += [f"{key}: {value}" for key, value in process.labels]
    return [*facts, process.command] if process.command else facts
