"""`jfr-read FILE --holders`: what `recorder inspect` found."""

from __future__ import annotations

import click

from jfr.cli.exports import check_exports, takes_standard_output, write_exports
from jfr.cli.sites import code_options, print_view
from jfr.cli.symbols import debug_info
from jfr.cli.view import Request, View
from jfr.streams import reader_may_leave


def _run(request: Request) -> None:
    from jfr.api.views import holders

    check_exports(request)
    recordings = request.recordings()
    report = holders(recordings, symbolizer=debug_info(request), **code_options(request))
    write_exports(request, report)
    if not takes_standard_output(request):
        with reader_may_leave():
            print_view(report, request)


_FLAG = click.Option(
    ["--holders"], is_flag=True, help="Who holds the memory, as `recorder inspect` found."
)
_ACCEPTS = ("json", "html", "top", "debug_dir", "no_symbols", "own", "libraries")
VIEWS = [View(_FLAG, _run, accepts=_ACCEPTS)]
