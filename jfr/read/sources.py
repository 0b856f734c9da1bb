"""Turns a path, a folder, bytes, a file object or a pipe into storage."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from jfr.errors import JfrError, UsageError
from jfr.format.header import MAGIC
from jfr.read.storage import DamageHandler, FileStorage, Storage, StreamStorage

Source = str | os.PathLike[str] | bytes | IO[bytes]

#: How recordings are named. It matters only in a folder: a file is known by its content.
SUFFIXES = (".jfr", ".jfr.gz", ".jfr.zip", ".jfr.lz4")
_OLD_FORMAT = MAGIC + bytes([0, 0, 0, 9])


def source_name(source: Source | Sequence[Source]) -> str:
    if isinstance(source, list | tuple):
        return ", ".join(map(source_name, source[:3])) + ", ..." * (len(source) > 3) or "the list"
    if isinstance(source, (str, os.PathLike)):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<stream>"


def recordings_in(folder: str) -> list[str]:
    """The recordings in a folder and below it, by name: a JDK repository's order of time."""
    return sorted(
        str(path)
        for path in Path(folder).rglob("*")
        if path.name.lower().endswith(SUFFIXES) and path.is_file()
    )


def open_storage(source: Source, name: str, on_damage: DamageHandler) -> Storage:
    """Open one file. A pipe or a compressed file is first copied to a temporary one."""
    try:
        storage = _open(source, name, on_damage)
        if storage.read(0, len(MAGIC)) != MAGIC:
            from jfr.read.unpack import unpack

            storage = unpack(storage)
        if storage.read(0, len(_OLD_FORMAT)) == _OLD_FORMAT:
            from jfr.read.unpack import modernize

            storage = modernize(storage)
        return storage
    except OSError as error:
        raise JfrError(f"cannot read {name}: {error.strerror or error}") from error


def _open(source: Source, name: str, on_damage: DamageHandler) -> Storage:
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb") as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return FileStorage(name, on_damage, os.dup(file.fileno()))
            return _spool(file, name, on_damage)
    stream = io.BytesIO(source) if isinstance(source, (bytes, bytearray, memoryview)) else source
    if isinstance(stream, io.TextIOBase) or not hasattr(stream, "read"):
        raise UsageError(f"cannot read {name}: give a path, or a file opened in binary mode")
    if getattr(stream, "seekable", bool)():
        return StreamStorage(name, on_damage, stream)
    return _spool(stream, name, on_damage)


def _spool(stream: IO[bytes], name: str, on_damage: DamageHandler) -> Storage:
    from jfr.read.unpack import spool_pipe

    return spool_pipe(stream, name, on_damage)
