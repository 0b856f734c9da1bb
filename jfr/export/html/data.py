"""All that the page shows, as plain values for JSON."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

from click import unstyle

from jfr.export.html.charts import memory_chart, timeline_chart
from jfr.export.html.holders import holders_card
from jfr.export.html.sites import site_tables
from jfr.format.text import printable
from jfr.model.answer import Answer
from jfr.model.report import OF_PROCESS, Report
from jfr.report.conclusion import conclusion
from jfr.report.stack import stack_lines
from jfr.report.titles import TITLES
from jfr.report.units import size


def page_data(report: Report) -> dict[str, Any]:
    memory, of_memory = report.memory, report.view in OF_PROCESS
    is_answered = report.view == "diagnose"
    low, high = report.total.interval
    total = report.total
    notes = [note.message for note in report.notes] + list(memory.notes if memory else ())
    return {
        "title": TITLES[report.view],
        "subject": printable(" · ".join(_subject(report))),
        "conclusion": conclusion(report),
        "findings": _findings(report.answer) if is_answered and report.answer else [],
        "notes": [printable(note) for note in dict.fromkeys(notes)],
        "total": None
        if of_memory
        else {
            "bytes": total.bytes,
            "low": low,
            "high": high,
            "count": total.count,
            "samples": total.samples,
        },
        "order": "Change" if report.change else "Blocks" if report.order_by == "count" else "Bytes",
        "frees": report.records_frees,
        "edges": [report.begin, *report.times],
        "timeline": timeline_chart(report),
        "memory": memory and memory_chart(memory, leads=of_memory, is_answered=is_answered),
        "holders": report.inspection
        and holders_card(report.inspection, leads=report.view == "holders"),
        **site_tables(report),
    }


def _findings(answer: Answer) -> list[dict[str, Any]]:
    return [
        {
            "summary": printable(each.summary),
            "evidence": [printable(sentence) for sentence in each.evidence],
            "remedy": printable(each.remedy),
            "stack": [unstyle(line) for line in stack_lines(each.site, fold=True)]
            if each.site and each.place
            else [],
        }
        for each in answer.findings
    ]


def _subject(report: Report) -> list[str]:
    """What was recorded, when, and how."""
    if len(report.processes) != 1:
        return [f"{len(report.processes)} processes"] if report.processes else []
    (process,) = report.processes
    facts = [process.name]
    if process.start:
        facts.append(f"{datetime.fromtimestamp(process.start, timezone.utc):%Y-%m-%d %H:%M} UTC")
    if process.interval is not None:
        facts.append(f"sampled every {size(process.interval)}" if process.interval else "unsampled")
    facts += [f"{key}: {value}" for key, value in process.labels]
    return [*facts, process.command] if process.command else facts
