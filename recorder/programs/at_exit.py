"""Runs a program under the agent, and reads what the agent found at its exit."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jfr
from recorder.agent.options import check
from recorder.errors import RecorderError
from recorder.output.file import require_writable
from recorder.programs.child import Exit, run_child
from recorder.programs.launch import under_agent


@dataclass(frozen=True)
class HeapCounts:
    """Exact counts, made as valgrind makes them: a realloc is a free and an allocation."""

    allocated_total: int
    allocations: int
    frees: int
    allocated_at_exit: int
    blocks_at_exit: int


@dataclass(frozen=True)
class Outcome:
    exit: Exit
    recording: jfr.Recording
    totals: HeapCounts
    notices: tuple[str, ...]


@contextlib.contextmanager
def run_to_exit(
    command: Sequence[str], words: Sequence[str], keep_as: Path | None = None
) -> Iterator[Outcome]:
    """The recording is removed afterwards, unless it is to be kept."""
    options = check(words)
    with tempfile.TemporaryDirectory(prefix="recorder-") as scratch:
        path = keep_as or Path(scratch, "out.jfr")
        require_writable(path)
        earlier = path.stat().st_mtime_ns if path.exists() else None
        ended = run_child(under_agent(command, options, path, always_preload=True))
        if not path.exists() or path.stat().st_mtime_ns == earlier:
            raise _no_result(command[0], ended)
        with jfr.open(path) as recording:
            totals = [_totals(event) for event in recording.events("profiler.HeapTotals")]
            if not totals:
                raise _no_result(command[0], ended)
            notices = dict.fromkeys(event.message for event in recording.events("profiler.Notice"))
            yield Outcome(ended, recording, totals[-1], tuple(notices))


def _totals(event: jfr.Record) -> HeapCounts:
    return HeapCounts(
        allocated_total=event.allocatedSize,
        allocations=event.allocations,
        frees=event.frees,
        allocated_at_exit=event.liveSize,
        blocks_at_exit=event.liveBlocks,
    )


def _no_result(program: str, ended: Exit) -> RecorderError:
    error = RecorderError(
        f"{program} {ended} before the agent could count at its exit; "
        "`recorder run` keeps what was recorded until then"
    )
    error.exit_status = ended.status or 1
    return error
