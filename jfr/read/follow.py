"""Follows a file that is being written, at a cost that depends only on what is new."""

from __future__ import annotations

import os
import re
import stat
import warnings
from collections.abc import Iterator

from jfr.errors import FormatError, JfrError
from jfr.format.header import HEADER_SIZE, MAGIC
from jfr.read.chunk import Chunk
from jfr.read.locate import read_header, read_metadata
from jfr.read.region import Region
from jfr.read.sources import recordings_in
from jfr.read.storage import DamageHandler, FileStorage

_HEADER_IS_CHANGING = 255
_CHUNK_FILE = re.compile(r"\d{4}(_\d\d){5}(_\d+)?\.jfr")


class Follower:
    """Follows a path, also through rotation, an open file descriptor, or a JDK's repository.

    The file may be missing or empty at first. Only whole flushes are read. From a chunk file of a
    repository it goes on to the next.
    """

    def __init__(
        self, source: str | os.PathLike[str] | int, *, on_damage: DamageHandler | None = None
    ) -> None:
        self._path = None if isinstance(source, int) else os.fspath(source)
        self._on_damage = on_damage or warnings.warn
        self._storage: FileStorage | None = None
        self._offset = 0
        self._last: Chunk | None = None
        if isinstance(source, int):
            self._storage = FileStorage("<recording>", self._on_damage, os.dup(source))
        #: The file's writer has finished it, and all of it has been handed out.
        self.finished = False

    def poll(self) -> Iterator[Chunk]:
        """Chunks with just the events that were flushed since the last poll. Never waits.

        Each has all the constants of its chunk so far.
        """
        # Looked for first: once a successor exists, nothing is added to the file before it.
        while True:
            successor = self._open_successor()
            yield from self._read_on()
            if not successor:
                return
            self._storage, self._offset, self._last = successor, 0, None
            self.finished = False

    def close(self) -> None:
        if self._storage:
            self._storage.close()

    def __enter__(self) -> Follower:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_successor(self) -> FileStorage | None:
        if self._path is None:
            return None
        try:
            path = self._next_in_repository(self._path) or self._path
            named = os.stat(path)
            if stat.S_ISDIR(named.st_mode):
                return None
            if self._storage and os.path.samestat(named, os.fstat(self._storage.fileno())):
                return None
            return FileStorage(path, self._on_damage, os.open(path, os.O_RDONLY))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise JfrError(f"cannot read {self._path}: {error.strerror}") from error

    def _next_in_repository(self, path: str) -> str | None:
        """The JDK names its chunk files by their time. The current one, if there is no later."""
        current = self._storage.name if self._storage else None
        if os.path.isdir(path):
            files = recordings_in(path)
        elif current and _CHUNK_FILE.fullmatch(os.path.basename(path)):
            folder = os.path.dirname(path)
            names = filter(_CHUNK_FILE.fullmatch, os.listdir(folder or "."))
            files = sorted(os.path.join(folder, name) for name in names)
        else:
            return None
        later = (each for each in files if not current or each > current)
        return next(later, current)

    def _read_on(self) -> Iterator[Chunk]:
        if self._storage and not MAGIC.startswith(self._storage.read(0, len(MAGIC))):
            raise FormatError(f"cannot follow {self._storage.name}: it is no plain JFR recording")
        while (storage := self._storage) and (header := read_header(storage, self._offset)):
            seen = self._last.region.size if self._last else HEADER_SIZE
            if header.state == _HEADER_IS_CHANGING or self._offset + header.size > storage.size():
                return
            if header.size > seen:
                region = Region(storage, self._offset, header.size)
                last = self._last
                if last and last.header.metadata == header.metadata:
                    metadata, pools = last.metadata, last.pools
                else:
                    try:
                        metadata, pools = read_metadata(region, header.metadata), None
                    except FormatError as error:
                        problem = f"{storage.name} has no usable metadata ({error})"
                        raise FormatError(problem) from error
                self._last = Chunk(region, header, metadata, begin=seen, pools=pools)
                yield self._last
            self.finished = header.is_last
            if header.size < HEADER_SIZE or not read_header(storage, self._offset + header.size):
                return
            self._offset, self._last = self._offset + header.size, None
