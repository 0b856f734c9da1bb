"""`jfr-read FILE --events GLOB`: events as text, JSON Lines, CSV or Parquet."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from jfr.cli.exports import check_exports
from jfr.cli.terminal import say, show
from jfr.cli.view import Request, View

if TYPE_CHECKING:
    from jfr.read.recording import Recording
    from jfr.read.selection import Period


def _run(request: Request) -> None:
    from jfr.read.globs import listed
    from jfr.read.selection import Period, event_types

    patterns = listed(request.options["events"])
    if not patterns:
        raise click.UsageError("--events needs a type or a glob; '*' gives every event")
    check_exports(request)
    recordings = request.recordings()
    names = {each.name for each in event_types(recordings, patterns)}
    # Decided by what was asked where that can be, so that a script always gets the same shape.
    with_type = len(names) > 1 or len(patterns) > 1 or any(each in patterns[0] for each in "*?[")
    period = Period.after_start(
        recordings, request.options.get("begin"), request.options.get("end")
    )
    tables = [name for name in ("csv", "parquet") if request.options.get(name)]
    for name in tables:
        _write_table(name, request.options[name], recordings, patterns, period, with_type)
    if request.json or not tables:
        _print(request, recordings, patterns, period, with_type)


def _print(
    request: Request,
    recordings: Sequence[Recording],
    patterns: Sequence[str],
    period: Period,
    with_type: bool,
) -> None:
    from jfr.dump.json_lines import JsonEncoder
    from jfr.dump.text import event_text
    from jfr.read.selection import chosen_events

    depth = request.options["stack_depth"]
    encoder = JsonEncoder(with_type=with_type, stack_depth=depth)
    render = encoder.encode if request.json else partial(event_text, stack_depth=depth)
    request.progress.enabled &= not sys.stdout.isatty()
    any_event = False
    for recording in recordings:
        for event in chosen_events(recording, patterns, period):
            show(render(event))
            any_event = True
    if not any_event and not request.json:
        say(f"no events of {', '.join(patterns)} were found")


def _write_table(
    kind: str,
    target: str,
    recordings: Sequence[Recording],
    patterns: Sequence[str],
    period: Period,
    with_type: bool,
) -> None:
    from jfr.dump.tables import write_csv, write_parquet
    from jfr.report.units import plural
    from jfr.write.files import is_special, replacing

    write = write_csv if kind == "csv" else write_parquet
    if target == "-":
        write(sys.stdout.buffer, recordings, patterns, period, with_type=with_type)
        return
    with open(target, "wb") if is_special(target) else replacing(target) as file:
        rows = write(file, recordings, patterns, period, with_type=with_type)
    say(f"wrote {plural(rows, 'event')} to {target}")


_OPTION = click.Option(
    ["--events"],
    metavar="GLOB",
    help="The events of matching types, as in 'Malloc' or 'jdk.GC*,CPULoad'.",
)
VIEWS = [View(_OPTION, _run, accepts=("json", "csv", "parquet", "begin", "end", "stack_depth"))]
OPTIONS = [
    click.Option(
        ["--stack-depth"],
        type=click.IntRange(min=0),
        metavar="N",
        help="With --events: print at most N frames of each stack.",
    )
]
