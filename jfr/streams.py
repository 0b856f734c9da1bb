"""The standard streams of both commands: whether they are there, are read, and show colour."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO


def replace_closed_streams() -> None:
    """Treat a stream that was closed at the start, as by `>&-`, as the null device.

    That also keeps a file of ours from getting its descriptor. A program that we start does not
    inherit the replacement, and so finds the stream closed.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="backslashreplace"))  # noqa: SIM115


def discard_output(stream: TextIO) -> None:
    """Without this, Python's flush at exit would fail again, and loudly."""
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), stream.fileno())


@contextlib.contextmanager
def reader_may_leave(stream: TextIO | None = None) -> Iterator[None]:
    """End the block quietly if the reader of `stream`, or of standard output, has gone."""
    stream = stream or sys.stdout
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        discard_output(stream)


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
