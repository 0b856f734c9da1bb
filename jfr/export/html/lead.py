"""What the page's first screen has beside the conclusion: the place, the remedy and the figures."""

from __future__ import annotations

from typing import Any

from click import unstyle

from jfr.export.stacks import site_label
from jfr.format.text import printable
from jfr.model.answer import GrowthFinding
from jfr.model.report import OF_PROCESS, Report
from jfr.model.sites import Site
from jfr.report.conclusion import headline_growth
from jfr.report.stack import stack_lines
from jfr.report.units import formatter, plural, rate, signed, size
from jfr.stacks.frames import label

_TOTALS = {"leaks": "Not freed", "allocs": "Allocated", "peak": "At the peak"}


def lead_of(report: Report) -> dict[str, Any] | None:
    """`site` is the row that the place links to."""
    if report.change:
        rises = (
            s for s in report.sites if s.change and s.change.significant and s.change.bytes > 0
        )
        site = max(rises, key=lambda each: each.change.bytes if each.change else 0, default=None)
    elif report.view in ("leaks", "diagnose") and report.answer and report.answer.findings:
        first = report.answer.findings[0]
        return {**_place(first, report), "remedy": printable(first.remedy)}
    else:
        growing = (each for each in report.sites if each.verdict == "growing")
        site = max(growing, key=lambda each: each.bytes_per_second or 0, default=None)
    if site is None or report.view in ("memory", "holders"):
        return None
    remedy = site.cause.remedy if site.cause else ""
    place = printable(site_label(site))
    return {"place": place, "site": _row(site, report), "remedy": printable(remedy)}


def findings_of(report: Report) -> list[dict[str, Any]]:
    is_answered = report.view == "diagnose" or (report.view == "memory" and not report.memory)
    return [
        {
            **_place(each, report),
            "summary": printable(each.summary),
            "evidence": [printable(sentence) for sentence in each.evidence],
            "remedy": printable(each.remedy),
            "stack": [unstyle(line) for line in stack_lines(each.site, fold=True)]
            if each.site and each.place
            else [],
        }
        for each in (report.answer.findings if report.answer and is_answered else ())
    ]


def headline_figures(report: Report) -> list[dict[str, str]]:
    """Each says whether it is of allocated or of resident bytes."""
    figures, amount = [], formatter(report.unit)
    of_what = "" if report.profile or report.view == "allocs" else "allocated, "
    if change := report.change:
        remark = f"from {amount(change.base.bytes)}" + (
            "" if change.significant else ", within noise"
        )
        figures.append(_figure("Change", signed(change.bytes, amount), of_what + remark))
    if growth := headline_growth(report):
        remark = growth.memory + (f", at {plural(growth.places, 'place')}" if growth.places else "")
        figures.append(_figure("Growing", rate(growth.bytes_per_second), remark, "growing"))
    if report.view not in OF_PROCESS:
        low, high = map(amount, report.total.interval)
        interval = (
            "none seen"
            if not report.total.samples
            else "exact"
            if not report.total.variance
            else f"{low} to {high}"
        )
        title = "Total" if report.profile else _TOTALS[report.view]
        figures.append(_figure(title, amount(report.total.bytes), of_what + interval))
    rss = (
        report.memory.rss
        if report.memory
        else report.answer and report.answer.rss and report.answer.rss[1]
    )
    if rss and not report.change:
        figures.append(_figure("Whole process", size(rss), "resident, at the end"))
    return figures


def _figure(name: str, value: str, remark: str, style: str = "") -> dict[str, str]:
    return {"label": name, "value": value, "remark": remark, "style": style}


def _place(finding: GrowthFinding, report: Report) -> dict[str, Any]:
    place = finding.place and printable(label(finding.place))
    return {"place": place, "site": _row(finding.site, report) if place and finding.site else None}


def _row(site: Site, report: Report) -> int | None:
    """Its own, or that of the group that it went into."""
    same = (i for i, each in enumerate(report.sites) if each.stack is site.stack)
    alike = (i for i, each in enumerate(report.sites) if site.place and each.place == site.place)
    return next(same, next(alike, None))
