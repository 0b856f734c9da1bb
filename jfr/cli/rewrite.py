"""`jfr-read FILE... --rewrite OUT`: one file with the chosen events of all."""

from __future__ import annotations

import click

from jfr.cli.repair import show_copied
from jfr.cli.view import Request, View


def _run(request: Request) -> None:
    from jfr.read.selection import Period
    from jfr.write.rewrite import rewrite

    options, recordings = request.options, request.recordings()
    period = Period.after_start(recordings, options["begin"], options["end"])
    copied = rewrite(
        recordings,
        options["rewrite"],
        events=options["events"] or (),
        drop=options["drop"],
        start=period.start,
        end=period.end,
    )
    show_copied(request, options["rewrite"], copied)


_OPTION = click.Option(
    ["--rewrite"],
    metavar="OUT",
    type=click.Path(readable=False),
    help="Write one recording with the events that --events, --drop, --from and --to leave.",
)
VIEWS = [View(_OPTION, _run, accepts=("json", "events", "drop", "begin", "end"))]
OPTIONS = [
    click.Option(
        ["--drop"],
        metavar="GLOB",
        multiple=True,
        help="With --rewrite: leave out these types. 'secrets' stands for the usual ones.",
    )
]
