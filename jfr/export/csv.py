"""The sites as a table for spreadsheets."""

from __future__ import annotations

import csv
import io
from functools import cache

from jfr.export.stacks import drawn_stack, stack_id
from jfr.format.text import inert, printable
from jfr.model.frames import NamedFrame
from jfr.model.report import Report
from jfr.model.sites import Site

_COLUMNS = ("pid", "stack_id", "bytes", "count", "histogram", "stack")
_ESTIMATE_COLUMNS = ("bytes_low", "bytes_high", "samples", "kind", "verdict", "bytes_per_second")
_CHANGE_COLUMNS = ("change_bytes", "change_low", "change_high")


def render(report: Report) -> bytes:
    """A row for each site. `pid` is empty when the sites are merged from several processes."""
    pid = report.processes[0].pid if len(report.processes) == 1 else None
    frame_text = cache(_frame_text)
    out = io.StringIO()
    writer = csv.writer(out)
    names = _COLUMNS + _ESTIMATE_COLUMNS + (_CHANGE_COLUMNS if report.change else ())
    unit = "value" if report.unit in ("samples", "count") else report.unit  # Those two are taken.
    writer.writerow(name.replace("bytes", unit) for name in names)
    for site in report.sites:
        histogram = " ".join(f"{entry.size}={round(entry.count)}" for entry in site.histogram)
        stack = inert(" < ".join(map(frame_text, drawn_stack(site))))
        writer.writerow(
            (pid, stack_id(site), site.bytes, site.count, histogram, stack, *_more(site))
        )
    return out.getvalue().encode()


def _more(site: Site) -> tuple[object, ...]:
    rate = None if site.bytes_per_second is None else round(site.bytes_per_second)
    change = site.change
    changed = (change.bytes, change.bytes_low, change.bytes_high) if change else ()
    return (*site.estimate.interval, site.samples, site.kind, site.verdict, rate, *changed)


def _frame_text(frame: NamedFrame) -> str:
    # Where the list separator is a semicolon, one in a name would start a cell of its own.
    name = printable(frame.name).replace(";", ":")
    return f"{name}:{frame.line}" if frame.line else name
