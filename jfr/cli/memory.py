"""`jfr-read FILE --memory`: where the resident bytes went."""

from __future__ import annotations

from dataclasses import replace

import click

from jfr.cli.exports import check_exports, takes_standard_output, write_exports
from jfr.cli.sites import code_options, print_view
from jfr.cli.symbols import debug_info
from jfr.cli.view import Request, View


def _run(request: Request) -> None:
    from jfr.api.views import explain_memory

    check_exports(request)
    recordings = request.recordings()
    code = code_options(request)
    report = explain_memory(recordings, **code)
    # Only the page lists the sites, and so needs their source lines.
    if "html" in request.given and (used := debug_info(request)):
        report = replace(explain_memory(recordings, symbolizer=used, **code), memory=report.memory)
    write_exports(request, report)
    if not takes_standard_output(request):
        print_view(report, request)


_FLAG = click.Option(["--memory"], is_flag=True, help="The parts of RSS, and which one grows.")
VIEWS = [View(_FLAG, _run, accepts=("json", "html", "debug_dir", "no_symbols", "own", "libraries"))]
