"""Writes the command's own messages, which go to standard error."""

import contextlib
import sys

from jfr.format.text import printable


def say(line: str) -> None:
    write(printable(line) + "\n")


def write(text: str) -> None:
    """A terminal that has gone away must not keep a recording from being finished."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
