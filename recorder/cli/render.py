"""Puts a recording's status into words."""

import os
import shlex
from pathlib import Path

from jfr.report.units import duration, size
from recorder.agent.options import records_frees
from recorder.agent.status import Status
from recorder.cli.messages import say
from recorder.errors import RecorderError
from recorder.session import Session

_LOST = "was deleted, and the process cannot make another file in its place"


def short_path(path: str | os.PathLike[str]) -> str:
    """Relative to the current folder if it lies within."""
    try:
        short = os.fspath(path).removeprefix(os.getcwd().rstrip("/") + "/")
    except OSError:
        return os.fspath(path)
    return f"./{short}" if short.startswith("-") else short


def read_command(path: str | os.PathLike[str], options: str) -> str:
    view = "--diagnose" if records_frees(options) else "--allocs"
    return f"jfr-read {shlex.quote(short_path(path))} {view}"


def progress(status: Status) -> str:
    """The agent counts only what is not freed of malloc's blocks, and no mappings."""
    if not records_frees(status.options):
        return _extent(status)
    return _extent(status, f"about {size(status.live_bytes)} from malloc not freed")


def _extent(status: Status, *more: str) -> str:
    parts = duration(status.elapsed_ms / 1000), f"{status.samples:,} samples", *more
    return ", ".join([*parts, f"file {size(status.file_bytes)}"])


def details(status: Status) -> list[tuple[str, str]]:
    """The rows of `recorder status`."""
    live = f"about {size(status.live_bytes)} from malloc, in {status.live_samples:,} samples"
    declined = f"{status.declined_samples:,} samples, for {size(status.declined_bytes)}"
    rotated = f", after {status.file_index} rotations" if status.file_index else ""
    written = f"({size(status.file_bytes)}{rotated})"
    # An agent at work has some memory, so it gives no figure where the kernel does not tell.
    memory = size(status.memory) if status.memory or not status.recording else "unknown"
    return [
        ("State", "recording" if status.recording else status.failure or "stopped"),
        ("File", f"{status.file} {_LOST if status.file_is_lost else written}"),
        ("Options", status.options),
        ("Elapsed", duration(status.elapsed_ms / 1000)),
        ("Allocator", status.allocator),
        ("Interval", size(status.interval) if status.interval else "none"),
        ("Samples", f"{status.samples:,}"),
        *([("Not freed", live)] if records_frees(status.options) else []),
        ("Declined", declined),
        ("Truncated", f"{status.truncated_stacks:,} stacks"),
        ("Agent memory", memory),
        *(("Note", notice.message) for notice in status.notices),
    ]


def say_finished(status: Status, path: str | os.PathLike[str]) -> None:
    """Sums up a recording that has ended, and raises if it ended early."""
    if status.failure:
        raise RecorderError(status.failure)
    if status.file_is_lost:
        raise RecorderError(f"{status.file} {_LOST}; stop this recording, and attach again")
    say(f"Wrote {short_path(path)}: {_extent(status)}.")


def say_ended(session: Session, pid: int) -> None:
    """As `say_finished`, for a recording that may also have ended with its process."""
    path = short_path(session.path)
    if not session.latest.failure and not session.path.exists():
        raise RecorderError(f"{path} was deleted as the recording ended")
    if session.target_died:
        say(f"Process {pid} died; {path} holds all but its last second.")
    elif not session.has_last_status:
        say(f"The recording has ended; it is in {path}.")
    else:
        say_finished(session.latest, session.path)


def say_headline(path: Path | None, options: str) -> None:
    from recorder.cli.headline import headline

    if path and records_frees(options) and (sentence := headline(path)):
        say(sentence)
