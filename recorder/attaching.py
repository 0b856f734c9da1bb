"""Starts a recording in another process, or reaches the one that it has."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from recorder.agent import options as agent_options
from recorder.agent.remote import RemoteChannel
from recorder.agent.status import Status
from recorder.errors import NotRecordingError, RecorderError
from recorder.jvm.loading import make_agent_listen
from recorder.jvm.phase import wait_for_start_up
from recorder.jvm.safety import require_hotspot
from recorder.locks import lock_within
from recorder.output.file import require_writable, resolve_names
from recorder.session import Session
from recorder.target.files import sees_same_file
from recorder.target.process import Process, access_error

_TURN_SECONDS = 60


@dataclass(frozen=True)
class Target:
    """A process as the user named it."""

    pid: int
    must_be_jvm: bool = False

    def __str__(self) -> str:
        return f"--jvm {self.pid}" if self.must_be_jvm else f"--pid {self.pid}"

    def find(self) -> Process:
        """The process, which is alive and not stopped."""
        process = Process.find(self.pid)
        process.require_running()
        return process


def start_recording(
    target: Target, options: str = "", output: str | os.PathLike[str] | None = None
) -> Session:
    """Everything that can be checked is checked before the target is touched."""
    checked = agent_options.check([options], output)
    process = target.find()
    names = resolve_names(checked.file, process.pid)
    wait_for_start_up(process)
    if target.must_be_jvm:
        require_hotspot(process)
    with turn_at(process), contextlib.ExitStack() as on_failure:
        channel = RemoteChannel(process)
        on_failure.callback(channel.close)
        _require_idle(channel, target)
        require_writable(names.first)
        _make_agent_listen(process, checked)
        session = Session.start(channel, checked, names, lambda f: sees_same_file(process, str(f)))
        on_failure.pop_all()
    return session


def resume_recording(process: Process, path: Path) -> Session | None:
    """Takes over the rotating recording that a process writes to `path`, if it does."""
    with contextlib.ExitStack() as unless_resumed:
        channel = unless_resumed.enter_context(contextlib.closing(RemoteChannel(process)))
        try:
            status = Status.from_reply(channel.request("status"))
        except NotRecordingError:
            return None
        if status.file != str(path) or not status.recording:
            if status.file == str(path) and status.failure:
                channel.request("stop")  # Until then, no other can start.
            return None
        unless_resumed.pop_all()
    return Session.resume(channel, path, status)


def running_status(process: Process) -> Status | None:
    """The status of the recording that runs in a process, if one does."""
    try:
        status = control(process, "status")
    except NotRecordingError:
        return None
    return status if status.recording else None


def control(process: Process, request: str) -> Status:
    """Sends `status`, `dump` or `stop` to a recording, however that was started."""
    with contextlib.closing(RemoteChannel(process)) as channel:
        status = Status.from_reply(channel.request(request))
        if not status.id:
            raise channel.not_recording()
        return status


def _require_idle(channel: RemoteChannel, target: Target) -> None:
    """Refuses a process that has a recording, which another one would displace."""
    try:
        status = Status.from_reply(channel.request("status"))
    except NotRecordingError:
        return
    if status.recording:
        raise RecorderError(
            f"process {target.pid} is already being recorded to {status.file}, for "
            f"{status.elapsed_ms // 1000} s now: end that with `recorder stop {target}`"
        )
    if status.failure:
        raise RecorderError(f"{status.failure}. Clear that with `recorder stop {target}`")


def _make_agent_listen(process: Process, options: agent_options.Options) -> None:
    if process.is_jvm():
        make_agent_listen(process, "pools" if options.follows_pools else None)
    else:
        from recorder.ptrace import loading

        loading.make_agent_listen(process)


@contextlib.contextmanager
def turn_at(process: Process) -> Iterator[None]:
    """One attach at a time: a JVM answers the second of two SIGQUITs with a thread dump."""
    try:
        handle = os.open(f"/proc/{process.pid}", os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        raise access_error(process.pid, error) from None
    try:
        if not lock_within(handle, _TURN_SECONDS):
            raise RecorderError(f"another attach to process {process.pid} does not finish")
        yield
    finally:
        os.close(handle)
