"""Copies pipes, packed input and format 0.9 to a temporary file that has no name."""

from __future__ import annotations

import gzip
import io
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from jfr.errors import FormatError, JfrError
from jfr.format.header import MAGIC
from jfr.read import limits
from jfr.read.storage import DamageHandler, FileStorage, Storage

_BLOCK = 1 << 18
# lz4 raises RuntimeError, and so does zipfile for a password or an unknown method.
_UNPACKING_ERRORS = (EOFError, OSError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile)


class _Packed(io.RawIOBase):
    """Storage as a file object, which knows how much of it has been read."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._position = 0
        self.consumed = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._storage.size())[whence]
        if not 0 <= position < 1 << 62:
            raise OSError("an offset points outside the file")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        left = max(self._storage.size() - self._position, 0)
        data = self._storage.read(self._position, left if size < 0 else min(size, left))
        self._position += len(data)
        self.consumed = min(self.consumed + len(data), self._storage.size())
        return data


def _blocks(stream: Any) -> Iterator[bytes]:
    # read1 hands over all that precedes damage, which read would drop with its error.
    with stream:
        yield from iter(lambda: stream.read1(_BLOCK), b"")


def _gzip(packed: Any) -> Iterator[bytes]:
    return _blocks(gzip.GzipFile(fileobj=packed))


def _lz4(packed: Any) -> Iterator[bytes]:
    import lz4.frame

    decompressor = lz4.frame.LZ4FrameDecompressor()
    while data := packed.read(_BLOCK // 16):
        while data:
            if decompressor.eof:
                decompressor = lz4.frame.LZ4FrameDecompressor()
            yield decompressor.decompress(data)
            data = decompressor.unused_data if decompressor.eof else b""
    if not decompressor.eof:
        raise EOFError("it ends early")


def _zip(packed: Any) -> Iterator[bytes]:
    """Every member that is a recording, by name. Recordings that are joined are a recording."""
    with zipfile.ZipFile(packed) as archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        if len(members) > limits.MAX_ZIP_MEMBERS:
            raise ValueError(f"it has over {limits.MAX_ZIP_MEMBERS} members")
        for member in members:
            # zipfile puts no bound on what one read of the other methods may expand to.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("a member is not deflated; unzip it first")
            with archive.open(member) as stream:
                is_recording = stream.read(len(MAGIC)) == MAGIC
            if is_recording:
                yield from _blocks(archive.open(member))


_PACKINGS: dict[bytes, tuple[str, Callable[[Any], Iterator[bytes]]]] = {
    b"\x1f\x8b": ("gzip", _gzip),
    b"PK\x03\x04": ("zip", _zip),
    b"\x04\x22\x4d\x18": ("LZ4", _lz4),
}


def unpack(storage: Storage) -> Storage:
    """The recording inside compressed storage, which is closed."""
    try:
        head = storage.read(0, len(MAGIC))
        for signature, (packing, blocks) in _PACKINGS.items():
            if head.startswith(signature):
                unpacked = _checked(storage, packing, blocks)
                return _spool(unpacked, storage.name, storage.on_damage)
        raise _no_recording(storage.name, head)
    finally:
        storage.close()


def modernize(storage: Storage) -> Storage:
    """The same for a recording of format 0.9."""
    from jfr.read.old_format.convert import converted_chunks

    try:
        converted = _spool(converted_chunks(storage), storage.name, storage.on_damage)
    finally:
        storage.close()
    converted.original_format = "0.9"
    return converted


def spool_pipe(stream: IO[bytes], name: str, on_damage: DamageHandler) -> Storage:
    """Read a pipe to its end, unless its first bytes show that it holds no recording."""

    def blocks() -> Iterator[bytes]:
        head = b""
        while len(head) < len(MAGIC) and (more := stream.read(len(MAGIC) - len(head))):
            head += more
        if not head.startswith((MAGIC, *_PACKINGS)):
            raise _no_recording(name, head)
        yield head
        yield from iter(lambda: stream.read(_BLOCK), b"")

    return _spool(blocks(), name, on_damage)


def _no_recording(name: str, head: bytes) -> FormatError:
    if not head:
        return FormatError(f"{name} is empty; nothing has been recorded into it")
    return FormatError(f"{name} is not a JFR recording: it does not start with 'FLR'")


def _checked(
    storage: Storage, packing: str, blocks: Callable[[Any], Iterator[bytes]]
) -> Iterator[bytes]:
    packed = _Packed(storage)
    size = 0
    try:
        for block in blocks(packed):
            if size < len(MAGIC) and not MAGIC[size:].startswith(block[: len(MAGIC) - size]):
                size = 0
                break
            size += len(block)
            allowed = limits.FREE_EXPANSION_BYTES + limits.MAX_EXPANSION * packed.consumed
            if size > min(allowed, limits.MAX_UNPACKED_BYTES):
                raise FormatError(
                    f"{storage.name} expands to over {limits.MAX_EXPANSION} times its size or "
                    f"over {limits.MAX_UNPACKED_BYTES >> 30} GiB; if you trust it, unpack it first"
                )
            yield block
    except _UNPACKING_ERRORS as error:
        if not size:
            raise FormatError(f"cannot unpack {storage.name} as {packing}: {error}") from error
        storage.warn(size, f"the {packing} data is cut or damaged ({error})")
    if not size:
        raise FormatError(f"{storage.name} is a {packing} file with no JFR recording in it")


def _spool(blocks: Iterable[bytes], name: str, on_damage: DamageHandler) -> Storage:
    try:
        with tempfile.TemporaryFile() as file:
            file.writelines(blocks)
            file.flush()
            return FileStorage(name, on_damage, os.dup(file.fileno()))
    except OSError as error:
        raise JfrError(
            f"cannot copy {name} to a temporary file: {error.strerror or error}; "
            "set TMPDIR to a folder with room for it"
        ) from error
