"""`jfr-read FILE --repair OUT`: a copy of what is whole, which JMC and the JDK open."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from jfr.cli.terminal import show
from jfr.cli.view import Request, View
from jfr.format.text import printable

if TYPE_CHECKING:
    from jfr.write.repair import Copied


def _run(request: Request) -> None:
    from jfr.write.repair import repair

    target = request.options["repair"]
    show_copied(request, target, repair(request.open(request.files[0]), target))


def show_copied(request: Request, target: str, copied: Copied) -> None:
    from jfr.report import units

    if request.json:
        fields = {"chunks": copied.chunks, "events": copied.events, "bytes": copied.size}
        show(json.dumps({"file": target, **fields}))
    else:
        events, chunks = units.plural(copied.events, "event"), units.plural(copied.chunks, "chunk")
        show(f"Wrote {printable(target)}: {events} in {chunks}, {units.size(copied.size)}")


_OPTION = click.Option(
    ["--repair"],
    metavar="OUT",
    type=click.Path(readable=False),
    help="Write what is whole in a cut or damaged file, so that JMC opens it.",
)
VIEWS = [View(_OPTION, _run, many_files=False)]
