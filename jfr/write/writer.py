"""Writes a recording from dataclasses, or from events that were read. It is whole after a flush."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from jfr.errors import JfrError, UsageError
from jfr.format.declare import declared_type, struct_types
from jfr.format.header import (
    FLAG_COMPRESSED_INTEGERS,
    FLAG_LAST_CHUNK,
    HEADER_SIZE,
    NANOS_PER_SECOND,
    ChunkHeader,
)
from jfr.format.parts import checkpoint_event
from jfr.format.schema import Schema
from jfr.format.times import FOREVER, epoch_nanos
from jfr.format.types import Type
from jfr.read.record import Record
from jfr.read.resolve import Resolver
from jfr.write.constants import Constants
from jfr.write.copier import Copier
from jfr.write.encoder import Encoder

_MAX_CHUNK_SIZE = 1 << 30  # JMC reads none of 2 GiB
_BUFFER_BYTES = 1 << 20


class Writer:
    """Writes events to a path or a seekable binary file. Any thread may call it.

    Time stamps are datetimes, or nanoseconds since `start`. That is now by default, or, if the
    first event was read from a recording, the start of that one.
    `start_ticks` is where on that clock this file begins. A new chunk begins when one has
    reached `chunk_size` bytes.
    """

    _header: ChunkHeader
    _has_events: bool
    _encoder: Encoder
    _copiers: dict[Resolver, Copier]

    def __init__(
        self,
        target: str | os.PathLike[str] | IO[bytes],
        *,
        start: datetime | None = None,
        start_ticks: int = 0,
        chunk_size: int = 16 << 20,
    ) -> None:
        if not 0 < chunk_size <= _MAX_CHUNK_SIZE:
            raise UsageError(f"chunk_size is {chunk_size}; it must be from 1 byte to 1 GiB")
        self._file, self._owns_file = _open(target)
        self._chunk_size = chunk_size
        self._origin = epoch_nanos(start) if start else time.time_ns()
        self._lock = threading.RLock()
        self._schema = Schema()
        self._has_own_start = start is not None or start_ticks != 0
        self._constants = Constants()
        self._declared: dict[type, Type] = {}
        self._admitted: dict[int, Type] = {}
        """The types of other recordings that the schema fits, by their `id()`."""
        self._source_starts: set[int] = set()
        self._metadata = (0, b"")
        self._buffer = bytearray()
        self._latest = start_ticks
        self._closed = False
        self._first_offset = self._file.tell()
        self._begin_chunk(self._first_offset, start_ticks)

    def write(self, event: Any) -> None:
        """Add an instance of a class declared with `@jfr.event`, or an event that was read."""
        with self._lock:
            self._check_open()
            waiting = len(self._buffer) + self._constants.pending_size
            if self._has_events and self._header.size + waiting >= self._chunk_size:
                self.rotate()
            elif waiting >= _BUFFER_BYTES:
                self.flush()
            if isinstance(event, Record):
                encoded, end = self._copier_for(event).event(event)
            else:
                declared = self._declared.get(type(event)) or self._declare(type(event))
                encoded, end = self._encoder.event(declared.name, event)
            self._buffer += encoded
            self._latest = max(self._latest, end)
            self._has_events = self._has_own_start = True

    def type_id(self, event_class: type) -> int:
        """The id of an event type, which is hereby declared even if it gets no event.

        It may change when an event from another recording is written.
        """
        with self._lock:
            return (self._declared.get(event_class) or self._declare(event_class)).id

    def flush(self) -> None:
        """Make all events so far readable, also if this process is then killed."""
        with self._lock:
            self._check_open()
            self._flush(last=False)

    def rotate(self) -> None:
        """Finish this chunk, and begin the next."""
        with self._lock:
            self.flush()
            # JMC drops a chunk that starts at the same time as another.
            start_ticks = max(self._latest, self._header.start_ticks + 1)
            self._begin_chunk(self._offset + self._header.size, start_ticks)

    def close(self) -> None:
        """Finish the file. A file object that was passed in stays open."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
            try:
                self._flush(last=True)
            finally:
                if self._owns_file:
                    self._file.close()

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._closed:
            raise JfrError("this writer is closed; write inside its `with` block")

    def _declare(self, event_class: type) -> Type:
        wanted = (*struct_types(event_class), declared_type(event_class))
        if self._admitted and not all(map(self._schema.admits, wanted)):
            self._change_schema(())
        *_, self._declared[event_class] = map(self._schema.add, wanted)
        return self._declared[event_class]

    def _copier_for(self, record: Record) -> Copier:
        source, declared = record._layout.resolver, record.jfr_type
        if source is None or not declared.is_event:
            what = "was unpickled, and has lost its chunk" if declared.is_event else "is no event"
            raise UsageError(f"this {declared.name} {what}; write what `events()` yields")
        if source not in self._copiers or id(declared) not in self._admitted:
            self._follow_chunks_of(source)
            self._admit(source, declared)
        if source not in self._copiers:
            types = self._schema.types
            self._copiers[source] = Copier(source, types, self._constants, self._origin)
        return self._copiers[source]

    def _follow_chunks_of(self, source: Resolver) -> None:
        """Where a chunk begins says something: our agent lists all that is live there."""
        start = source.clock.start_nanos
        if start in self._source_starts:
            return
        self._source_starts.add(start)
        earlier = self._header.start_ticks
        if self._has_events or self._header.size > HEADER_SIZE:
            self.rotate()
            start_ticks = max(start - self._origin, earlier + 1)
        elif self._has_own_start:
            return
        else:
            self._origin = source.origin
            start_ticks = self._latest = start - self._origin
        self._begin_chunk(self._offset, start_ticks)

    def _admit(self, source: Resolver, declared: Type) -> None:
        if id(declared) in self._admitted:
            return
        theirs = {**source.pools.decoder.types, declared.name: declared}.values()
        if self._admitted and all(map(self._schema.admits, theirs)):
            for each in theirs:
                self._schema.add(each)
        else:
            self._change_schema(theirs)
        self._admitted |= {id(each): each for each in theirs}

    def _change_schema(self, taken_over: Iterable[Type]) -> None:
        if self._has_events or self._header.size > HEADER_SIZE:
            self.rotate()
        used = self._schema.last_id if self._offset > self._first_offset else 0
        schema = Schema(taken_over=_with_pools_above(used, list(taken_over)), last_id=used)
        self._schema, self._declared, self._admitted, self._metadata = schema, {}, {}, (0, b"")
        self._begin_chunk(self._offset, self._header.start_ticks)

    def _begin_chunk(self, offset: int, start_ticks: int) -> None:
        self._offset = offset
        self._encoder = Encoder(self._schema.types, self._constants, self._origin)
        self._copiers = {}
        self._has_events = False
        self._types_written = 0
        self._constants.start_chunk()
        self._header = ChunkHeader(
            major=2,
            minor=1,
            size=HEADER_SIZE,
            checkpoint=0,
            metadata=0,
            start_nanos=min(self._origin + start_ticks, FOREVER),
            duration_nanos=0,
            start_ticks=start_ticks,
            ticks_per_second=NANOS_PER_SECOND,
            state=0,
            flags=FLAG_COMPRESSED_INTEGERS,
        )

    def _flush(self, *, last: bool) -> None:
        old, type_count = self._header, len(self._schema.types)
        data, metadata = bytes(self._buffer), old.metadata
        if self._types_written != type_count:
            if self._metadata[0] != type_count:
                self._metadata = type_count, self._schema.metadata_event()
            data, metadata = self._metadata[1] + data, old.size
        checkpoint = old.size + len(data)
        delta = old.checkpoint - checkpoint if old.checkpoint else 0
        pools = {self._schema.types[n].id: each for n, each in self._constants.pending.items()}
        data += checkpoint_event(pools, self._latest, delta)
        header = old._replace(
            size=old.size + len(data),
            checkpoint=checkpoint,
            metadata=metadata,
            duration_nanos=max(min(self._latest - old.start_ticks, FOREVER - old.start_nanos), 0),
            flags=old.flags | (FLAG_LAST_CHUNK if last else 0),
        )
        # The header goes last, so that it never promises what is not there yet. Nothing here
        # changes before that, so that a flush which fails can be tried again.
        if old.size == HEADER_SIZE:
            self._put(0, old.build())
        self._put(old.size, data)
        self._put(0, header.build())
        self._header, self._types_written = header, type_count
        self._buffer.clear()
        self._constants.mark_written()

    def _put(self, offset: int, data: bytes) -> None:
        try:
            self._file.seek(self._offset + offset)
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
            self._file.flush()
            self._file.seek(0, os.SEEK_END)
        except OSError as error:
            name = getattr(self._file, "name", "the recording")
            raise JfrError(f"cannot write {name}: {error.strerror or error}") from error


def _with_pools_above(used: int, types: list[Type]) -> list[Type]:
    """The JDK mixes up the constants of two types of one file that share an id.

    The other types keep theirs: whether it reads some of Datadog's depends on their order.
    """
    pooled = {field.type for each in types for field in each.fields if field.pooled}
    shift = max([used, *(each.id for each in types)])
    return [replace(e, id=e.id + shift) if e.name in pooled and e.id <= used else e for e in types]


def _open(target: str | os.PathLike[str] | IO[bytes]) -> tuple[IO[bytes], bool]:
    is_path = isinstance(target, (str, os.PathLike))
    if isinstance(target, (str, os.PathLike)) and Path(target).is_fifo():  # `open` would wait.
        raise UsageError(f"{target} is a pipe, and a chunk's header is written last; give a file")
    try:
        file = open(target, "wb", 0) if isinstance(target, (str, os.PathLike)) else target  # noqa: SIM115
    except OSError as error:
        raise JfrError(f"cannot write {target}: {error.strerror}") from error
    if not (hasattr(file, "seekable") and file.seekable()) or "a" in str(getattr(file, "mode", "")):
        if is_path:
            file.close()
        raise UsageError("a chunk's header is written last; give a path or a seekable 'wb' file")
    return file, is_path
