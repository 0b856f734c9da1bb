"""`--html`, `--flame` and the other options that write a report to a file."""

from __future__ import annotations

import importlib
import os
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, cast

import click

from jfr.cli.terminal import say
from jfr.cli.view import Request
from jfr.errors import MissingExtraError, UsageError
from jfr.export.files import STANDARD_OUTPUT, check_target, write_target

if TYPE_CHECKING:
    from jfr.model.report import Report, ViewName
    from jfr.read.recording import Recording

_HELP = {
    "html": "Write the report as one page that works offline.",
    "flame": "Write a flame graph as SVG.",
    "collapsed": "Write collapsed stacks, for other flame graph viewers.",
    "csv": "Write a table for spreadsheets.",
    "parquet": "Write a table for DuckDB, pandas or Spark.",
    "pprof": "Write a heap profile for pprof.",
    "jeprof": "Write a heap profile for jemalloc's jeprof.",
    "jfr": "Write the view's samples and findings as a recording, for JMC.",
    "async_profiler": "Write them for jfrconv and Grafana, which ignore weights.",
}
_RECORDINGS = ("jfr", "async_profiler")


def _flag(name: str) -> str:
    return name.replace("_", "-")


EXPORT_OPTIONS = tuple(_HELP)
OPTIONS = [
    click.Option([f"--{_flag(name)}"], metavar="FILE", type=click.Path(readable=False), help=text)
    for name, text in _HELP.items()
]


def check_exports(request: Request) -> None:
    """Refuse, before any long work, an output that cannot be written or would lose something."""
    targets = _targets(request)
    if "parquet" in targets and not find_spec("pyarrow"):
        raise MissingExtraError.of("--parquet", "arrow")
    if (unfit := request.given & {"diff", "where", "scheduler"}) and targets.keys() & _RECORDINGS:
        raise UsageError(f"--jfr and --async-profiler do not go with --{min(unfit)}")
    taken = {STANDARD_OUTPUT: "json"} if request.json else {}
    if request.options["disasm"]:
        taken[STANDARD_OUTPUT] = "disasm"
    for name, target in targets.items():
        place = target if target == STANDARD_OUTPUT else os.path.realpath(target)
        if taken.setdefault(place, name) != name:
            where = "standard output" if target == STANDARD_OUTPUT else target
            raise UsageError(
                f"--{_flag(taken[place])} and --{_flag(name)} would both write to {where}"
            )
        if target != STANDARD_OUTPUT:
            check_target(_flag(name), target, request.files)


def needs_each_stack(request: Request) -> bool:
    """Whether an output needs a site for each stack, and cannot do with bundles."""
    targets = _targets(request).keys()
    cuts_sites = bool(request.given & {"top", "skip_size", "skip_count"})
    return request.json or bool(targets - {"html", "collapsed"}) or (cuts_sites and bool(targets))


def only_draws_profile(request: Request) -> bool:
    """Whether nothing shows a site, since a profile's stacks are all that is written."""
    is_plain = request.options["group_by"] == "stack" and "fail_over" not in request.given
    is_drawn = _targets(request) == {"collapsed": STANDARD_OUTPUT}
    return is_plain and is_drawn and bool(request.options["profile"])


def takes_standard_output(request: Request) -> bool:
    """Whether an export goes there, so that the text report must not."""
    return STANDARD_OUTPUT in _targets(request).values()


def write_exports(request: Request, report: Report, recordings: Sequence[Recording] = ()) -> None:
    """Write each file that was asked for. The page also shows the RSS that `recordings` hold."""
    for name, target in _targets(request).items():
        if name in _RECORDINGS:
            continue
        is_of_one = name == "html" and recordings and len(report.processes) == 1
        shown = _with_memory(report, recordings) if is_of_one else report
        if write_target(target, importlib.import_module(f"jfr.export.{name}").render(shown)):
            say(f"wrote {target}")


def write_recordings(
    request: Request, recordings: Sequence[Recording], options: dict[str, Any]
) -> None:
    """These need each sample, which a report does not keep."""
    for name, target in _targets(request).items():
        if name in _RECORDINGS:
            from jfr.api.saving import view_as_recording
            from jfr.model.query import Query

            recordings = recordings or request.recordings()
            query = replace(Query(**options), group_by="stack")
            view = cast("ViewName", request.view)
            content = view_as_recording(recordings, view, query, weighted=name == "jfr")
            if write_target(target, content):
                say(f"wrote {target}")


def _with_memory(report: Report, recordings: Sequence[Recording]) -> Report:
    """The parts of RSS are of the whole process, whichever sites the report has chosen."""
    from jfr.api.views import analyze
    from jfr.model.query import Query

    if report.memory or not report.processes[0].recording_id:
        return report
    return replace(report, memory=analyze(recordings, "memory", Query(keeps_bundles=True)).memory)


def _targets(request: Request) -> dict[str, str]:
    return {name: request.options[name] for name in EXPORT_OPTIONS if name in request.given}
