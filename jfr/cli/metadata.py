"""`jfr-read FILE --metadata`: the types that a recording declares."""

from __future__ import annotations

import click

from jfr.cli.terminal import show
from jfr.cli.view import Request, View


def _run(request: Request) -> None:
    from jfr.dump.metadata import metadata_json, metadata_text

    types = {name: each for one in request.recordings() for name, each in one.types().items()}
    show((metadata_json if request.json else metadata_text)(types.values()))


_OPTION = click.Option(["--metadata"], is_flag=True, help="Its types, with fields and units.")
VIEWS = [View(_OPTION, _run)]
