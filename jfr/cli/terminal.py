"""Prints results, and messages. The latter go to standard error, and never among the results."""

from __future__ import annotations

import sys

from jfr.format.text import printable
from jfr.progress import Progress
from jfr.streams import reader_may_leave


def say(message: str) -> None:
    """One line for the user, whatever a recording or a file name put into it."""
    Progress.hide()
    with reader_may_leave(sys.stderr):
        print(f"jfr-read: {printable(message)}", file=sys.stderr)


def show(text: str) -> None:
    """Print results that are already safe for a terminal."""
    if sys.stdout.isatty():
        Progress.hide()
    print(text)
