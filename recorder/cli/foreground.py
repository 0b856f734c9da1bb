"""Stays with a recording until it ends or the user ends it, with a live line on a terminal."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Iterator
from types import FrameType

from recorder.agent.status import Status
from recorder.cli.messages import say, write
from recorder.cli.render import progress
from recorder.session import Session

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SIGNAL_CHECK_SECONDS = 0.1
_REFRESH_SECONDS = 0.5
_ERASE_LINE = "\r\x1b[K"


class StopRequest:
    """The first stop signal only sets a flag, so that no step is cut short. A second one does."""

    def __init__(self) -> None:
        self.is_made = False

    def handle(self, number: int, frame: FrameType | None) -> None:
        if self.is_made and number != signal.SIGHUP:
            raise KeyboardInterrupt
        self.is_made = True


@contextlib.contextmanager
def stop_signals() -> Iterator[StopRequest]:
    request = StopRequest()
    before = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    for number, handler in before.items():
        if (number, handler) != (signal.SIGHUP, signal.SIG_IGN):  # As under nohup.
            signal.signal(number, request.handle)
    try:
        yield request
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def follow(session: Session, stop: StopRequest) -> Status:
    """Returns the last status, once the file is finished."""
    is_live = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    erase = _ERASE_LINE if is_live else ""
    told: set[str] = set()

    def tell_notices(status: Status) -> None:
        for notice in status.notices:
            if notice.message not in told:
                told.add(notice.message)
                say(f"Note: {notice.message}")

    tell_notices(session.latest)
    next_refresh = 0.0
    try:
        while not stop.is_made and session.wait(_SIGNAL_CHECK_SECONDS) is None:
            if time.monotonic() >= next_refresh:
                next_refresh = time.monotonic() + _REFRESH_SECONDS
                status = session.refresh()
                write(erase)
                tell_notices(status)
                if is_live:
                    write(progress(status)[: _terminal_width() - 1])
    finally:
        write(erase)
    last = session.stop()
    tell_notices(last)
    return last


def _terminal_width() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except OSError:
        return 80
