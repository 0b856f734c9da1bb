"""Stays with a recording until it ends or the user ends it, with a live line on a terminal."""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator
from types import FrameType

from recorder.agent.status import Status
from recorder.cli.render import progress
from recorder.cli.status_line import StatusLine
from recorder.session import Session

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SIGNAL_CHECK_SECONDS = 0.1
_REFRESH_SECONDS = 0.5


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


def ticks(session: Callable[[], Session], stop: StopRequest) -> Iterator[None]:
    """Twice a second, until the current session ends or the user ends it."""
    due = 0.0
    while not stop.is_made and session().wait(_SIGNAL_CHECK_SECONDS) is None:
        if time.monotonic() >= due:
            due = time.monotonic() + _REFRESH_SECONDS
            yield


def follow(session: Session, stop: StopRequest) -> Status:
    """Returns the last status, once the file is finished."""
    with StatusLine() as line:
        line.tell_notices(session.latest)
        for _ in ticks(lambda: session, stop):
            status = session.refresh()
            line.tell_notices(status)
            line.show(progress(status))
        line.tell_notices(session.stop())
    return session.latest
