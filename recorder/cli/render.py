"""Puts a recording's status into words."""

import os
import shlex

from jfr.report.units import duration, size
from recorder.agent.status import Status
from recorder.cli.messages import say
from recorder.errors import RecorderError

_LOST = "was deleted, and the process cannot make another file in its place"


def short_path(path: str | os.PathLike[str]) -> str:
    """Relative to the current folder if it lies within."""
    try:
        short = os.fspath(path).removeprefix(os.getcwd().rstrip("/") + "/")
    except OSError:
        return os.fspath(path)
    return f"./{short}" if short.startswith("-") else short


def records_frees(options: str) -> bool:
    return not {"nofree", "nofree=true"} & set(options.split(","))


def read_command(path: str | os.PathLike[str], options: str) -> str:
    view = "--leaks" if records_frees(options) else "--allocs"
    return f"jfr-read {shlex.quote(short_path(path))} {view}"


def progress(status: Status) -> str:
    parts = [duration(status.elapsed_ms / 1000), f"{status.samples:,} samples"]
    if records_frees(status.options):
        parts.append(f"about {size(status.live_bytes)} not freed")
    return ", ".join([*parts, f"file {size(status.file_bytes)}"])


def details(status: Status) -> list[tuple[str, str]]:
    """The rows of `recorder status`."""
    live = f"about {size(status.live_bytes)}, in {status.live_samples:,} samples"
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
    say(f"Wrote {short_path(path)}: {progress(status)}.")
