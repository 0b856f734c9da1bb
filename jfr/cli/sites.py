"""The views that list allocation sites: --leaks, --allocs and --peak."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, cast

import click

from jfr.cli.amounts import RATE, SIZE, TIME
from jfr.cli.exports import (
    EXPORT_OPTIONS,
    check_exports,
    needs_each_stack,
    only_draws_profile,
    takes_standard_output,
    write_exports,
    write_recordings,
)
from jfr.cli.fleet import FLEET_OPTIONS, fleet_report, is_fleet
from jfr.cli.symbols import SYMBOL_OPTIONS, debug_info, disassembler
from jfr.cli.terminal import say
from jfr.cli.view import Request, View
from jfr.errors import JfrError
from jfr.progress import Progress
from jfr.streams import reader_may_leave

if TYPE_CHECKING:
    from jfr.model.report import Report, ViewName
    from jfr.read.recording import Recording


def _option(flag: str, text: str, name: str | None = None, **settings: Any) -> click.Option:
    return click.Option([flag, name] if name else [flag], help=text, **settings)


_PATTERNS: dict[str, Any] = {"metavar": "PATTERN", "multiple": True}
_COUNT: dict[str, Any] = {"metavar": "N", "type": click.IntRange(min=0)}

OPTIONS = [
    _option("--top", "List only the first N sites. Text shows 10 by default.", **_COUNT),
    _option(
        "--group-by",
        "stack (the default), caller (of the allocator), code (your own line), library or thread; "
        "for many recordings also host, pid, start, process or a label.",
        metavar="KEY",
        default="stack",
    ),
    _option(
        "--own",
        "A package or class of your own code. Repeatable.  [default: that of the main class]",
        metavar="PACKAGE",
        multiple=True,
    ),
    _option(
        "--libraries",
        "A YAML file that adds to what is known of libraries. Repeatable.",
        metavar="FILE",
        multiple=True,
    ),
    _option(
        "--order-by",
        "What comes first: most bytes, or most blocks.",
        type=click.Choice(["bytes", "count"]),
        default="bytes",
    ),
    _option("--from", "Only from this long after the recording began.", "begin", type=TIME),
    _option("--to", "Only up to this long after the recording began.", "end", type=TIME),
    _option("--include", "Only stacks with a matching frame, such as '*.Deflater.*'.", **_PATTERNS),
    _option("--exclude", "No stacks with a matching frame.", **_PATTERNS),
    _option("--min-alloc-size", "Only blocks of at least this size.", type=SIZE),
    _option("--max-alloc-size", "Only blocks of at most this size.", type=SIZE),
    _option("--skip-size", "Do not list sites with fewer bytes.", type=SIZE, default=0),
    _option("--skip-count", "Do not list sites with fewer blocks.", default=0, **_COUNT),
    _option("--histogram", "Show each site's block sizes.", is_flag=True),
    _option("--full-stacks", "Fold no frames away.", is_flag=True),
    _option(
        "--diff",
        "Show what changed since this recording or folder, or since the processes with "
        "KEY=VALUE. Repeatable.",
        metavar="BASE",
        multiple=True,
    ),
    _option(
        "--suppress",
        "Leave out stacks that match a pattern in this file, which has one a line.",
        metavar="FILE",
        multiple=True,
    ),
    _option(
        "--fail-over", "Exit with 3 if the total, or with --diff its rise, is larger.", type=SIZE
    ),
    _option("--fail-growth", "Exit with 3 if leaks add more than this, such as 10m/h.", type=RATE),
]


def _run(request: Request) -> int:
    # numpy would start a thread for each core at import, for algebra that is never done here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    check_exports(request)
    view = cast("ViewName", "allocs" if request.view == "profile" else request.view)
    query_options = _query_options(request)
    analyze = fleet_report if is_fleet(request) else _single_report
    report, recordings = analyze(request, view, query_options)
    if used := debug_info(request):
        from jfr.report.symbols import with_symbol_notes

        report = with_symbol_notes(report, used)
    write_exports(request, report, recordings)
    write_recordings(request, recordings, query_options)
    if not takes_standard_output(request):
        with reader_may_leave():
            print_view(report, request)
    status = check_limits(report, request)
    return JfrError.exit_status if report.skipped else status


def _single_report(
    request: Request, view: ViewName, query_options: dict[str, Any]
) -> tuple[Report, list[Recording]]:
    from dataclasses import replace

    from jfr.api.views import analyze
    from jfr.model.query import Query, QueryForDrawing

    bases = request.options["diff"]
    kind = QueryForDrawing if only_draws_profile(request) else Query
    query = kind(**query_options, keeps_bundles=not needs_each_stack(request))
    base = replace(request, files=bases).recordings() if bases else None
    recordings = request.recordings()
    return analyze(recordings, view, query, base), recordings


def _query_options(request: Request) -> dict[str, Any]:
    from jfr.stacks.patterns import read_patterns

    options = request.options
    names = "begin end include exclude min_alloc_size max_alloc_size group_by order_by top profile"
    return {
        **{name: options[name] for name in (*names.split(), "skip_size", "skip_count")},
        "suppress": tuple(each for path in options["suppress"] for each in read_patterns(path)),
        "symbolizer": debug_info(request),
        **code_options(request),
    }


def code_options(request: Request) -> dict[str, Any]:
    """Which code is the user's, and what is known of the rest."""
    from jfr.stacks.libraries import read_libraries

    paths = request.options["libraries"]
    return {"own": request.options["own"], "libraries": read_libraries(*paths) if paths else None}


def print_view(report: Report, request: Request) -> None:
    Progress.hide()
    if request.json:
        from jfr.report.json import json_text

        sys.stdout.writelines(json_text(report))
        return
    from jfr.report.text import TextOptions, print_report

    options = TextOptions(
        sites=request.options["top"] if "top" in request.given else TextOptions.sites,
        full_stacks=request.options["full_stacks"],
        histograms=request.options["histogram"],
        appendix=disassembler(request, report),
    )
    print_report(report, options)


def check_limits(report: Report, request: Request) -> int:
    """The exit status."""
    from jfr.report.gates import gate

    options = request.options
    failure = gate(report, most_bytes=options["fail_over"], most_growth=options["fail_growth"])
    if failure:
        say(failure.message)
    return failure.exit_status if failure else 0


_ACCEPTS = (
    "json",
    *EXPORT_OPTIONS,
    *SYMBOL_OPTIONS,
    *FLEET_OPTIONS,
    *(str(option.name) for option in OPTIONS if option.name != "fail_growth"),
)

VIEWS = [
    View(_option(flag, text, is_flag=True), _run, _ACCEPTS + ("fail_growth",) * (flag == "--leaks"))
    for flag, text in (
        ("--leaks", "What was allocated while recording and never freed, and whether it grows."),
        ("--allocs", "Everything that was allocated, freed or not."),
        ("--peak", "What was live when the most was."),
    )
]
VIEWS.append(
    View(
        _option(
            "--profile",
            "Stacks by cpu, wall, alloc, lock or live; or by any EVENT, or EVENT:FIELD.",
            metavar="KIND",
        ),
        _run,
        set(_ACCEPTS) - {"jfr", "async_profiler", "histogram"},
    )
)
