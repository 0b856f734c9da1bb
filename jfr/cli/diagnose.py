"""`jfr-read FILE --diagnose`: whether the process leaks, and what to do first."""

from __future__ import annotations

from typing import Any

import click

from jfr.cli.exports import check_exports, takes_standard_output, write_exports, write_recordings
from jfr.cli.sites import check_limits, code_options, print_view
from jfr.cli.symbols import debug_info
from jfr.cli.view import Request, View
from jfr.streams import reader_may_leave


def _run(request: Request) -> int:
    from jfr.api.views import analyze
    from jfr.model.query import Query

    check_exports(request)
    recordings = request.recordings()
    options: dict[str, Any] = {"symbolizer": debug_info(request), **code_options(request)}
    query = Query(**options, keeps_bundles=True)
    report = analyze(recordings, "diagnose", query)
    write_recordings(request, recordings, options)
    if used := debug_info(request):
        from jfr.report.symbols import with_symbol_notes

        report = with_symbol_notes(report, used)
    write_exports(request, report)
    if not takes_standard_output(request):
        with reader_may_leave():
            print_view(report, request)
    return check_limits(report, request)


_FLAG = click.Option(
    ["--diagnose"], is_flag=True, help="Why the process grows, and what to do. Start here."
)
_ACCEPTS = "json html jfr debug_dir no_symbols own libraries full_stacks fail_growth fail_over"
VIEWS = [View(_FLAG, _run, accepts=tuple(_ACCEPTS.split()))]
