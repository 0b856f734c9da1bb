"""Random access to the bytes of one file.

Files are read and never mapped: memory stays flat, and one that shrinks raises no SIGBUS.
"""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from typing import IO

from jfr.errors import DamageWarning, FormatError, JfrError
from jfr.read.limits import MAX_DAMAGE

DamageHandler = Callable[[DamageWarning], None]


class Storage:
    """Named bytes, which may still be growing, and the place to report their damage."""

    def __init__(self, name: str, on_damage: DamageHandler) -> None:
        self.name = name
        self.on_damage = on_damage
        #: Where these bytes were converted from another.
        self.original_format: str | None = None
        self._damaged: set[int] = set()

    def size(self) -> int:
        raise NotImplementedError

    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes; fewer only at the end."""
        raise NotImplementedError

    def close(self) -> None:
        """Release what this object opened."""

    def warn(self, offset: int, problem: str, *, unflushed: bool = False) -> None:
        """Report damage once, however many passes meet it."""
        if offset not in self._damaged:
            self._damaged.add(offset)
            self.on_damage(DamageWarning(self.name, offset, problem, unflushed))
        if len(self._damaged) > MAX_DAMAGE:
            raise FormatError(f"{self.name} is damaged in over {MAX_DAMAGE} places; giving up")


class FileStorage(Storage):
    """An open file descriptor, which this object owns."""

    def __init__(self, name: str, on_damage: DamageHandler, descriptor: int) -> None:
        super().__init__(name, on_damage)
        self._descriptor = descriptor
        self._closer = weakref.finalize(self, os.close, descriptor)

    def fileno(self) -> int:
        if not self._closer.alive:
            raise JfrError(f"{self.name} is closed; read it inside its `with` block")
        return self._descriptor

    def size(self) -> int:
        return os.fstat(self.fileno()).st_size

    def read(self, offset: int, size: int) -> bytes:
        try:
            data = os.pread(self.fileno(), size, offset)
            while len(data) < size:
                more = os.pread(self.fileno(), size - len(data), offset + len(data))
                if not more:
                    break
                data += more
        except OSError as error:
            raise JfrError(f"cannot read {self.name}: {error.strerror}") from error
        return data

    def close(self) -> None:
        self._closer()


class StreamStorage(Storage):
    """The caller's seekable file object, from where it stood. It stays the caller's to close."""

    def __init__(self, name: str, on_damage: DamageHandler, stream: IO[bytes]) -> None:
        super().__init__(name, on_damage)
        self._stream = stream
        self._origin = stream.tell()

    def size(self) -> int:
        self._stream.seek(0, os.SEEK_END)
        return self._stream.tell() - self._origin

    def read(self, offset: int, size: int) -> bytes:
        self._stream.seek(self._origin + offset)
        data = self._stream.read(size)
        while len(data) < size and (more := self._stream.read(size - len(data))):
            data += more
        return data
