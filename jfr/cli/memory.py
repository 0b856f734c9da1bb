"""`jfr-read FILE --memory`: where the resident bytes went."""

from __future__ import annotations

import sys

import click

from jfr.cli.exports import check_exports, takes_standard_output, write_memory_page
from jfr.cli.terminal import show
from jfr.cli.view import Request, View
from jfr.errors import JfrError


def _run(request: Request) -> None:
    from jfr.memory.explain import explain
    from jfr.memory.render import memory_json, memory_text

    check_exports(request)
    recordings = list(request.recordings())
    report = explain(recordings)
    if report is None:
        raise JfrError(
            f"{recordings[0].name} holds no snapshots of a process's memory; record them with "
            "'recorder attach --jvm PID'"
        )
    write_memory_page(request, report, recordings)
    if takes_standard_output(request):
        return
    unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    show(memory_json(report) if request.json else memory_text(report, unicode=unicode))


_FLAG = click.Option(["--memory"], is_flag=True, help="The parts of RSS, and which one grows.")
VIEWS = [View(_FLAG, _run, accepts=("json", "html", "debug_dir", "no_symbols"))]
