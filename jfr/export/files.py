"""Writes an export to its file or to standard output, and never over a recording."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from jfr.errors import JfrError, UsageError
from jfr.format.header import MAGIC
from jfr.streams import reader_may_leave

STANDARD_OUTPUT = "-"
_PACKED_RECORDINGS = (".jfr.gz", ".jfr.zip", ".jfr.lz4")


def check_target(name: str, target: str, recordings: Sequence[str]) -> None:
    """Refuse a file that the option `--NAME` could not or should not write."""
    if not target or target.startswith("--"):
        raise UsageError(f"--{name} needs the name of a file to write, or - for standard output")
    if os.path.isdir(target):
        raise JfrError(f"cannot write {target}: it is a folder; give a file's name")
    if not os.path.isdir(os.path.dirname(target) or "."):
        raise JfrError(f"cannot write {target}: there is no such folder")
    is_named = os.path.realpath(target) in map(os.path.realpath, recordings)
    is_kept = os.path.isfile(target) and _is_recording(target, recordings)
    if is_named or (
        is_kept and not (name in ("jfr", "async-profiler") and _is_view(target, recordings))
    ):
        raise UsageError(f"{target} is a recording; give --{name} another name to write to")


def _is_recording(path: str, recordings: Sequence[str]) -> bool:
    if any(os.path.exists(file) and os.path.samefile(file, path) for file in recordings):
        return True
    with open(path, "rb") as file:
        return path.endswith(_PACKED_RECORDINGS) or file.read(len(MAGIC)) == MAGIC


def _is_view(path: str, recordings: Sequence[str]) -> bool:
    """Whether an earlier export wrote it, so that nothing is lost with it."""
    from jfr.read.recording import Recording

    if any(os.path.exists(file) and os.path.samefile(file, path) for file in recordings):
        return False
    with contextlib.suppress(JfrError), Recording(path, on_damage=lambda _: None) as recording:
        return "profiler.View" in recording.types()
    return False


def write_target(target: str, content: bytes) -> bool:
    """Whether that made a regular file."""
    from jfr.write.files import is_special, replacing

    if target == STANDARD_OUTPUT:
        with reader_may_leave():
            sys.stdout.flush()
            sys.stdout.buffer.write(content)
        return False
    if is_special(target):
        try:
            Path(target).write_bytes(content)
        except OSError as error:
            raise JfrError(f"cannot write {target}: {error.strerror}") from error
        return False
    with replacing(target) as file:
        file.write(content)
    return True
