"""`--debug-dir`, `--no-symbols` and `--disasm` for the views of sites, and `--symbolize OUT`."""

from __future__ import annotations

import json
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from jfr.cli.terminal import say, show
from jfr.cli.view import Request, View
from jfr.errors import MissingExtraError, UsageError
from jfr.format.text import printable

if TYPE_CHECKING:
    from jfr.model.report import Report
    from jfr.model.sites import Site
    from jfr.symbols.symbolizer import DebugInfo

OPTIONS = [
    click.Option(
        ["--debug-dir"],
        multiple=True,
        metavar="FOLDER",
        type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
        help="Also look here for libraries and debug files, by build id. Repeatable.",
    ),
    click.Option(["--no-symbols"], is_flag=True, help="Do not read debug information."),
    click.Option(["--disasm"], is_flag=True, help="Show the instructions around native calls."),
    click.Option(
        ["--syntax"],
        type=click.Choice(["att", "intel"]),
        default="att",
        help="Of x86-64 instructions, for --disasm.  [default: att]",
    ),
]
SYMBOL_OPTIONS = tuple(str(option.name) for option in OPTIONS)


def debug_info(request: Request) -> DebugInfo | None:
    """What the command line asks for, or None for no symbols. Refuses what cannot be done."""
    from jfr.symbols.symbolizer import DebugInfo, is_installed

    options = request.options
    needing = [name for name in ("symbolize", "disasm", "debug_dir") if name in request.given]
    for flag in (f"--{name.replace('_', '-')}" for name in needing):
        if options["no_symbols"]:
            raise UsageError(f"{flag} and --no-symbols contradict each other; leave one out")
        if not is_installed() or (flag == "--disasm" and not find_spec("capstone")):
            raise MissingExtraError.of(flag, "symbols")
    if "syntax" in request.given and not options["disasm"]:
        raise UsageError("--syntax goes with --disasm")
    if options["disasm"] and request.json:
        raise UsageError("--disasm is for the text report, so leave out --json")
    return None if options["no_symbols"] else DebugInfo(options["debug_dir"], _announce)


def disassembler(request: Request, report: Report) -> Callable[[Site], list[str]] | None:
    """With `--disasm`, what gives the lines under each site of the text report."""
    if not (request.options["disasm"] and (used := debug_info(request))):
        return None
    from jfr.report.listing import listing

    return listing(report, used, request.options["syntax"])


def _announce(library: Path) -> None:
    say(f"indexing the debug information of {library.name}, once (--no-symbols skips it)")


def _symbolize(request: Request) -> None:
    used = debug_info(request)
    assert used is not None
    from jfr.export.symbolized import embed_symbols

    target = request.options["symbolize"]
    done = embed_symbols(request.open(request.files[0]), target, used)
    for note in done.notes:
        say(note.message)
    if request.json:
        counts = {"addresses": done.addresses, "resolved": done.resolved}
        show(json.dumps({"file": target, **counts, "without_lines": done.libraries_without_lines}))
        return
    found = f"{done.resolved:,} of {done.addresses:,} native addresses have their source"
    show(printable(f"Wrote {target}: {found}"))
    if missing := ", ".join(done.libraries_without_lines):
        show(printable(f"No debug information for {missing}; give its folder with --debug-dir"))


_SYMBOLIZE = click.Option(
    ["--symbolize"],
    metavar="OUT",
    type=click.Path(readable=False),
    help="Write a copy with native files, lines and inlined frames, for JMC or another machine.",
)
VIEWS = [View(_SYMBOLIZE, _symbolize, accepts=("json", "debug_dir"), many_files=False)]
