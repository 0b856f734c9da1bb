"""Prints the report on a recording that was just made, as `jfr-read` would."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import jfr
from jfr.api.views import analyze
from jfr.model.query import Query
from jfr.model.report import Report, ViewName
from jfr.progress import Progress
from jfr.report import text
from jfr.report.json import json_text
from jfr.report.symbols import with_symbol_notes
from jfr.streams import reader_may_leave
from recorder.cli.messages import say


def full_report(path: Path, view: ViewName, query: Query | None = None) -> Report:
    """With source lines, and a progress bar while it takes long."""
    used = jfr.DebugInfo(announce=lambda file: _tell(f"Reading the debug information of {file}."))
    with (
        Progress() as progress,
        jfr.open(
            path, on_damage=lambda warning: _tell(f"Note: {warning}"), on_progress=progress.update
        ) as recording,
    ):
        report = analyze([recording], view, replace(query or Query(), symbolizer=used))
    return with_symbol_notes(report, used)


def print_report(report: Report, *, as_json: bool = False) -> None:
    with reader_may_leave():
        if as_json:
            sys.stdout.writelines(json_text(report))
        else:
            text.print_report(report, text.TextOptions())
        sys.stdout.flush()


def _tell(line: str) -> None:
    Progress.hide()
    say(line)
