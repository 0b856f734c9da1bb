"""Writes the command's own messages, which go to standard error."""

import contextlib
import sys


def printable(text: str) -> str:
    """Escapes control characters: a name from another process must not drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(line: str) -> None:
    write(printable(line) + "\n")


def write(text: str) -> None:
    """A terminal that has gone away must not keep a recording from being finished."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
