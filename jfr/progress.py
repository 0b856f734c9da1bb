"""The progress bar of both commands. It goes to standard error."""

from __future__ import annotations

import sys
import time
from typing import Any, ClassVar

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1


class Progress:
    """A bar that appears on a terminal once work has gone on for a second."""

    _bar: ClassVar[Any] = None

    def __init__(self) -> None:
        self.enabled = sys.stderr.isatty()
        self._next_draw = time.monotonic() + _QUIET_SECONDS

    def update(self, done: int, total: int) -> None:
        if not self.enabled:
            return
        if done >= total:
            self.hide()
        elif time.monotonic() >= self._next_draw:
            self._next_draw = time.monotonic() + _REDRAW_SECONDS
            bar = Progress._bar = Progress._bar or _start_bar()
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

    @classmethod
    def hide(cls) -> None:
        """Take the bar off the screen. Call this before printing results."""
        bar, cls._bar = cls._bar, None
        if bar:
            bar.stop()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()


def _start_bar() -> Any:
    from rich import console, progress

    bar = progress.Progress(
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("Reading")
    bar.start()
    return bar
