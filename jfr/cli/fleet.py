"""The options for many recordings, and the choice between reading them as one or as a fleet."""

from __future__ import annotations

import glob
import os
from typing import TYPE_CHECKING, Any

import click

from jfr.cli.terminal import say
from jfr.cli.view import Request
from jfr.errors import UsageError

if TYPE_CHECKING:
    from jfr.model.report import Report, ViewName
    from jfr.read.recording import Recording

OPTIONS = [
    click.Option(
        ["--where"],
        metavar="KEY=VALUE",
        multiple=True,
        help="Only processes with this host, pid, start or label, as in 'host=web-*'.",
    ),
    click.Option(
        ["--jobs"],
        metavar="N",
        type=click.IntRange(min=1),
        help="Read this many recordings at once.  [default: all cores]",
    ),
    click.Option(["--scheduler"], metavar="ADDRESS", help="Read them on this Dask cluster."),
]
FLEET_OPTIONS = tuple(str(option.name) for option in OPTIONS)


def is_fleet(request: Request) -> bool:
    """Whether there is more to do than to read one file, and perhaps one base."""
    from jfr.model.query import GROUPINGS

    options = request.options
    sources = (*request.files, *options["diff"])
    about_processes = (
        options["group_by"] not in GROUPINGS
        or any(map(_is_condition, options["diff"]))
        or bool(options["where"] or options["scheduler"])
    )
    if any(map(_is_stream, sources)):  # a fleet's files are read twice, by other processes
        if about_processes:
            raise UsageError(
                "with a pipe, --where, --scheduler and --diff KEY=VALUE do not work, and "
                f"--group-by takes only {', '.join(GROUPINGS)}; save it to a file first"
            )
        return False
    is_many = len(request.files) > 1 or len(options["diff"]) > 1
    return about_processes or is_many or not all(map(_is_one_path, sources))


def fleet_report(
    request: Request, view: ViewName, query_options: dict[str, Any]
) -> tuple[Report, list[Recording]]:
    """The report, and for a page about one process its recordings, which hold its RSS."""
    import logging

    from jfr.fleet.run import analyze_fleet

    options = request.options
    if options["scheduler"]:  # Dask logs tracebacks for the failures that we report in one line
        logging.disable()
    report = analyze_fleet(
        request.files,
        view,
        where=options["where"],
        base=[each for each in options["diff"] if not _is_condition(each)],
        base_where=[each for each in options["diff"] if _is_condition(each)],
        jobs=options["jobs"],
        scheduler=options["scheduler"],
        on_progress=request.progress.update,
        **query_options,
    )
    for each in report.skipped:
        say(f"skipped {each.file}: {each.reason}")
    is_whole = not (report.skipped or options["where"] or options["diff"] or options["scheduler"])
    is_local = not any("://" in each for each in request.files)
    wants_rss = options["html"] and len(report.processes) == 1 and is_whole and is_local
    return report, request.recordings() if wants_rss else []


def _is_condition(base: str) -> bool:
    key, equals, _ = base.partition("=")
    return bool(equals) and "/" not in key and not os.path.lexists(base) and not glob.glob(base)


def _is_stream(source: str) -> bool:
    is_special = os.path.exists(source) and not (os.path.isfile(source) or os.path.isdir(source))
    return source == "-" or is_special


def _is_one_path(source: str) -> bool:
    if os.path.lexists(source):
        return not os.path.isdir(source)
    return "://" not in source and not glob.has_magic(source)
