"""`recorder trace`: prints each allocator and mapping call as it happens."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from jfr.streams import reader_may_leave, wants_colour
from recorder.agent.options import escape, join
from recorder.attaching import Target
from recorder.cli import parameters
from recorder.cli.foreground import stop_signals
from recorder.cli.messages import say
from recorder.output.file import require_writable, resolve, set_aside

if TYPE_CHECKING:
    from recorder.live.trace import Line


@click.command("trace")
@parameters.target_options
@click.option("--stack", is_flag=True, help="Follow each call with its frames.")
@click.option("--function", metavar="GLOB", help="Only these functions, such as 'm*map'.")
@click.option("--min-size", "--minsize", metavar="SIZE", help="Only calls for at least this much.")
@click.option("--max-size", "--maxsize", metavar="SIZE", help="Only calls for at most this much.")
@click.option("--limit-events", type=click.IntRange(1), metavar="N", help="Stop after N calls.")
@click.option("-d", "--duration", metavar="TIME", help="Stop after this long: 30s, 5m, 2h.")
@click.option("-o", "--output", metavar="FILE", help="Write the lines here; keeps an earlier file.")
@click.option(
    "--debug-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    metavar="DIR",
    help="Another place to look for debug information.",
)
@parameters.agent_options_argument
def command(
    target: Target,
    stack: bool,
    function: str | None,
    min_size: str | None,
    max_size: str | None,
    limit_events: int | None,
    duration: str | None,
    output: str | None,
    debug_dir: tuple[Path, ...],
    words: tuple[str, ...],
) -> None:
    """Print each allocator and mapping call as it happens.

    Every call is slower while it is traced. With a size bound, frees are left out. OPTIONs are
    those of `recorder attach`, such as depth=8.

    \b
    Examples:
      recorder trace --jvm 1234 --min-size 1m --stack
      recorder trace --jvm 1234 --function 'm*map' -o maps.txt
      recorder trace --pid 5678 --limit-events 100
    """
    from jfr.symbols.symbolizer import DebugInfo
    from recorder.live.scratch import scratch_recording
    from recorder.live.trace import OPTIONS, Tracer

    given = {"function": function, "minsize": min_size, "maxsize": max_size, "duration": duration}
    chosen = [f"{name}={escape(value)}" for name, value in given.items() if value is not None]
    options = join([OPTIONS, "" if stack else "depth=1", *chosen, *words])
    path = resolve(output, target.pid) if output and output != "-" else None
    if path:
        require_writable(path)
    debug_info = DebugInfo(debug_dir, lambda file: say(f"Reading the debug information of {file}."))
    with stop_signals() as stop, scratch_recording(target, options) as session, _open(path) as out:
        say(f"Tracing process {target.pid}. Ctrl-C stops.")
        for notice in session.latest.notices:
            say(f"Note: {notice.message}")
        tracer = Tracer(colour=wants_colour(out), debug_info=debug_info if stack else None)
        _write(tracer.follow(session, lambda: stop.is_made), out, limit_events)
    if session.target_died:
        say(f"Process {target.pid} died.")


@contextlib.contextmanager
def _open(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        yield sys.stdout
        return
    if earlier := set_aside(path):
        say(f"Kept the earlier file as {earlier}.")
    with path.open("x", encoding="utf-8", errors="backslashreplace") as file:
        yield file


def _write(lines: Iterable["Line | None"], out: TextIO, limit: int | None) -> None:
    calls = 0
    with reader_may_leave(out):
        for line in lines:
            if line is None:
                out.flush()
                continue
            out.write(line.text + "\n")
            calls += line.is_call
            if calls == limit:
                break
