"""A recording that exists only for as long as someone watches it."""

import contextlib
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

from recorder.attaching import Target, control, start_recording
from recorder.errors import RecorderError
from recorder.session import Session, leave_terminal
from recorder.target.process import Process


@contextlib.contextmanager
def scratch_recording(target: Target, options: str) -> Iterator[Session]:
    """Records to a private temporary folder. Both go at the end, even if this process is killed."""
    process = target.find()
    folder = Path(tempfile.mkdtemp(prefix="jfr-recorder-live-"))
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        cleanup.enter_context(_watchdog(process, folder))
        yield cleanup.enter_context(start_recording(target, options, folder / "live.jfr"))


@contextlib.contextmanager
def _watchdog(process: Process, folder: Path) -> Iterator[None]:
    """A child that cleans up once its pipe from this process closes."""
    waits, holds = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(holds)
            _clean_up_after(waits, process, folder)
        finally:
            os._exit(0)
    os.close(waits)
    try:
        yield
    except KeyboardInterrupt:
        # That may have cut the start or the stop short, so the child is left to do its work.
        os.close(holds)
        raise
    except BaseException:
        _dismiss(child, holds)
        raise
    _dismiss(child, holds)


def _dismiss(child: int, holds: int) -> None:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(holds)


def _clean_up_after(pipe: int, process: Process, folder: Path) -> None:
    leave_terminal()
    os.read(pipe, 1)
    with contextlib.suppress(RecorderError):
        if folder.name in (control(process, "status").file or ""):
            control(process, "stop")
    shutil.rmtree(folder, ignore_errors=True)
