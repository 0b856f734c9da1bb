"""What a command shows on standard error while it records: notices, and a live line."""

import os
import sys

from jfr.format.text import printable
from recorder.agent.status import Status
from recorder.cli.messages import say, write

_ERASE_LINE = "\r\x1b[K"


class StatusLine:
    """Leaving a `with` block erases the line."""

    def __init__(self) -> None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self.is_live = is_terminal and os.environ.get("TERM") != "dumb"
        self._told: set[str] = set()

    def show(self, text: str) -> None:
        """Only on a terminal."""
        if self.is_live:
            write(_ERASE_LINE + printable(text)[: _terminal_width() - 1])

    def say(self, line: str) -> None:
        self.show("")
        say(line)

    def tell_notices(self, status: Status) -> None:
        """Each of them once."""
        for notice in status.notices:
            if notice.message not in self._told:
                self._told.add(notice.message)
                self.say(f"Note: {notice.message}")

    def __enter__(self) -> "StatusLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.show("")


def _terminal_width() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except OSError:
        return 80
