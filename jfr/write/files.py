"""Writes an output file so that it appears only once it is whole."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from jfr.errors import JfrError


def is_special(target: str) -> bool:
    """Whether it is a pipe or a device, which is written to and cannot be replaced."""
    return os.path.exists(target) and not os.path.isfile(target)


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `target` if the block succeeds, and otherwise vanishes."""
    path = Path(os.path.realpath(target))
    if path.exists() and not path.is_file():
        raise JfrError(f"cannot write {target}: it is not a regular file; give a file's name")
    partial = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        file = partial.open("xb")
        try:
            with file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise JfrError(f"cannot write {target}: {error.strerror or error}") from error
