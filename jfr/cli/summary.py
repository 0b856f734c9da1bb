"""`jfr-read FILE`: what is in it."""

from __future__ import annotations

import click

from jfr.cli.terminal import show
from jfr.cli.view import Request, View
from jfr.errors import FormatError


def _run(request: Request) -> None:
    from jfr.dump.summary import summary_json, summary_text
    from jfr.read.summary import summarize

    summary = summarize(request.recordings())
    if summary.warnings and not summary.events and not all(e.unflushed for e in summary.warnings):
        raise FormatError(f"no event can be read from {summary.warnings[0].source}")
    show(summary_json(summary) if request.json else summary_text(summary, request.files))


VIEWS = [View(click.Option(["--summary"], is_flag=True, help="What is in it (the default)."), _run)]
