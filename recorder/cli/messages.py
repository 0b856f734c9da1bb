"""Writes results to standard output, and the command's own messages to standard error."""

import contextlib
import sys

import click

from jfr.format.text import printable
from jfr.streams import reader_may_leave


def show(text: object, *, end: str = "\n") -> None:
    """Prints a result. If nobody reads it, the command still finishes, with its own status."""
    with reader_may_leave():
        click.echo(f"{text}{end}", nl=False)


def say(line: str) -> None:
    write(printable(line) + "\n")


def write(text: str) -> None:
    """A terminal that has gone away must not keep a recording from being finished."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
