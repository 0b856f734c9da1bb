"""Inspects a process within a recording: the one that it has, or a short one of our own."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import jfr
from jfr.report.units import duration, size
from recorder.agent.remote import RemoteChannel
from recorder.agent.status import Status
from recorder.attaching import Target, running_status, start_recording
from recorder.errors import RecorderError
from recorder.inspection.inspector import Inspector
from recorder.inspection.java.dumping import plan_dump
from recorder.inspection.native.pages import open_pages
from recorder.inspection.room import bounded_memory, free_memory
from recorder.inspection.snapshot import latest_snapshot
from recorder.inspection.storing import store
from recorder.inspection.survey import take_survey
from recorder.jvm.safety import require_hotspot
from recorder.output.file import require_writable, resolve, set_aside
from recorder.reading import find_file
from recorder.target.process import Process

# The recording ends by itself if this command is killed.
_OWN_OPTIONS = "nomallinfo,duration=2h"


@dataclass(frozen=True)
class Wishes:
    heap_dump: bool = False
    dump_folder: str | None = None
    show_content: bool = False


def inspect(
    target: Target,
    output: str | None,
    wishes: Wishes,
    tell: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Path:
    """Gives the file that has the result."""
    process = target.find()
    if wishes.heap_dump or target.must_be_jvm:
        require_hotspot(process)
    if not running_status(process):
        with _own_recording(target, output, tell):
            return _inspect(process, wishes, tell, progress)
    copy = None if output is None else resolve(output, process.pid)
    if copy and _is_same(copy, _current_file(process)):
        copy = None
    if copy:
        require_writable(copy)
    tell(f"Process {process.pid} is being recorded, and the result joins that recording.")
    path = _inspect(process, wishes, tell, progress)
    if copy:
        if earlier := set_aside(copy):
            tell(f"Kept the earlier file as {earlier.name}.")
        with jfr.open(path, on_damage=lambda _: None) as recording:
            jfr.repair(recording, copy)  # A plain copy could end in the middle of a flush.
    return copy or path


@contextlib.contextmanager
def _own_recording(
    target: Target, output: str | None, tell: Callable[[str], None]
) -> Iterator[None]:
    """It is of no use without the result, so a failure puts the earlier file back."""
    session = start_recording(target, _OWN_OPTIONS, output)
    try:
        with session:
            yield
    except BaseException:
        session.path.unlink(missing_ok=True)
        if session.earlier:
            session.earlier.rename(session.path)
        raise
    if session.earlier:
        tell(f"Kept the earlier file as {session.earlier.name}.")


def _inspect(
    process: Process,
    wishes: Wishes,
    tell: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Path:
    with contextlib.closing(RemoteChannel(process)) as channel:
        take_survey(channel)  # It takes a snapshot, too.
        status = Status.from_reply(channel.request("dump"))
        snapshot, plan = latest_snapshot(_current_file(process)), None
        if wishes.heap_dump:
            plan = plan_dump(process, snapshot.resident_heap, wishes.dump_folder)
            tell(
                f"The heap dump may stop the JVM for up to about {duration(plan.most_seconds)}, "
                f"and take up to {size(plan.most_bytes)} in {plan.folder}. "
                "It is deleted afterwards."
            )
        with (
            contextlib.closing(open_pages(process, channel)) as pages,
            contextlib.closing(Inspector(process, channel, pages, progress)) as inspector,
            bounded_memory(*free_memory(process, snapshot)),
        ):
            inspection, held = inspector.run(
                status.allocator, snapshot.malloc_in_use, plan, with_content=wishes.show_content
            )
        if Status.from_reply(channel.request("dump")).id != status.id:
            raise RecorderError("another recording has begun during the inspection; inspect again")
        path = _current_file(process)
        store(channel, snapshot.types, inspection, held)
    return path


def _current_file(process: Process) -> Path:
    status = running_status(process)
    if status is None:
        raise RecorderError("the recording has ended during the inspection; inspect again")
    if not (path := find_file(status, process.pid)):
        raise RecorderError(
            f"process {process.pid} is being recorded to {status.file}, which cannot be read from "
            "here: run this where that file is, or end the recording with `recorder stop`"
        )
    return path


def _is_same(path: Path, other: Path) -> bool:
    return path.exists() and path.samefile(other)
