"""`recorder top`: a live view of a process's memory."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import click

from recorder.agent.options import join
from recorder.agent.status import Status
from recorder.attaching import Target, running_status
from recorder.cli import parameters
from recorder.cli.foreground import stop_signals
from recorder.errors import RecorderError


@click.command("top")
@parameters.target_options
@parameters.agent_options_argument
@parameters.own_option
def command(target: Target, words: tuple[str, ...], own: tuple[str, ...]) -> None:
    """Watch the parts of RSS and the growing sites, live.

    It records until you quit, and keeps no file. If a recording already runs, it shows that one
    and leaves it running. OPTIONs are those of `recorder attach`.

    \b
    Examples:
      recorder top --jvm 1234
      recorder top --pid 5678 nativemem=64k
    """
    if find_spec("textual") is None:
        from jfr.errors import MissingExtraError

        raise MissingExtraError.of("recorder top", "top")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise RecorderError(f"top needs a terminal: without one, use `recorder diagnose {target}`")
    from recorder.live.top import Top

    with stop_signals() as stop, _recording(target, words) as (path, has_ended):
        app = Top(f"recorder top {target}", path, has_ended, lambda: stop.is_made, own)
        app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


@contextlib.contextmanager
def _recording(target: Target, words: tuple[str, ...]) -> Iterator[tuple[Path, Callable[[], bool]]]:
    """The file to read, and a way to ask whether it is finished."""
    from recorder.live.reading import OPTIONS
    from recorder.live.scratch import scratch_recording

    process = target.find()

    def has_ended() -> bool:
        with contextlib.suppress(RecorderError):  # A process that is stopped gives no answer.
            return running_status(process) is None
        return not process.is_alive()

    if not words and (running := running_status(process)):
        yield _file_of(running, target), has_ended
    else:
        with scratch_recording(target, join([OPTIONS, *words])) as session:
            yield session.path, has_ended


def _file_of(running: Status, target: Target) -> Path:
    from recorder.reading import find_file

    if path := find_file(running, target.pid):
        return path
    raise RecorderError(
        f"process {target.pid} is being recorded to {running.file}, which cannot be read from "
        f"here: end that with `recorder stop {target}`"
    )
