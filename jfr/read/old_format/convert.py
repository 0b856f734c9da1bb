"""Converts a file of format 0.9, chunk by chunk, into one of today's format."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

import construct as cs

from jfr.errors import FormatError, JfrError
from jfr.format.codec import Codec
from jfr.format.header import FLAG_COMPRESSED_INTEGERS, HEADER_SIZE, MAGIC, ChunkHeader
from jfr.format.parts import checkpoint_event
from jfr.format.primitives import encode_varint, with_size
from jfr.format.schema import Schema
from jfr.read import limits
from jfr.read.old_format.constants import OldConstants
from jfr.read.old_format.layout import CHECKPOINT, EVENT_HEAD, HEADER, METADATA, METADATA_BODY
from jfr.read.old_format.settings import SETTING, split_settings
from jfr.read.old_format.types import Cursor, OldTypes
from jfr.read.storage import Storage

_MALFORMED = (cs.ConstructError, struct.error, LookupError, ValueError, OverflowError, JfrError)
_NANOS_PER_MILLI = 1_000_000


def converted_chunks(storage: Storage) -> Iterator[bytes]:
    """A chunk's metadata is its last part, so nothing is left of one that is cut."""
    offset, count = 0, 0
    while offset < storage.size():
        try:
            data, metadata_at = _read_chunk(storage, offset)
            yield _convert(data, metadata_at, storage, offset)
        except _MALFORMED as error:
            problem = f"a chunk of format 0.9 is cut or damaged ({error})".splitlines()[0]
            if not count:
                raise FormatError(f"nothing can be read from {storage.name}: {problem}") from error
            storage.warn(offset, f"{problem}; the rest was left out")
            return
        offset, count = offset + len(data), count + 1


def _read_chunk(storage: Storage, offset: int) -> tuple[bytes, int]:
    head = storage.read(offset, HEADER.size)
    *version, metadata_at = HEADER.unpack(head)
    if not head.startswith(MAGIC) or version != [0, 9]:
        raise ValueError("it has no header")
    if not HEADER.size <= metadata_at <= min(storage.size() - offset, limits.MAX_EVENT_BYTES):
        raise ValueError("its metadata is missing")
    size, _ = EVENT_HEAD.unpack(storage.read(offset + metadata_at, EVENT_HEAD.size))
    left = storage.size() - offset - metadata_at
    if not EVENT_HEAD.size < size <= min(left, limits.MAX_METADATA_BYTES):
        raise ValueError("its metadata is missing")
    return storage.read(offset, metadata_at + size), metadata_at


def _convert(data: bytes, metadata_at: int, storage: Storage, offset: int) -> bytes:
    metadata = METADATA_BODY.parse(data[metadata_at + EVENT_HEAD.size :])
    if metadata.ticks_per_second <= 0:
        raise ValueError("its clock stands still")
    types = OldTypes(metadata.producers)
    schema, constants = Schema.of_others([*types.declared(), SETTING]), OldConstants(types)
    events = list(_events(data, metadata_at, storage, offset))
    for _, _, body in sorted(each for each in events if each[1] == CHECKPOINT):
        constants.index(body)
    parts: list[bytes] = []
    unsound = []
    for at, type_id, body in events:
        try:
            if type_id not in (METADATA, CHECKPOINT):
                parts += map(with_size, _converted(type_id, body, types, schema, constants))
        except _MALFORMED:
            unsound.append(at)
    if unsound:
        storage.warn(offset + unsound[0], f"skipped {len(unsound)} of its events as unsound")
    pools = {schema.types[name].id: each for name, each in constants.converted().items()}
    # The JDK's reader keeps an earlier chunk's constants unless the metadata's id changes.
    body = schema.metadata_event(offset % (1 << 31), marks_end=False) + b"".join(parts)
    checkpoint = checkpoint_event(pools, metadata.start_ticks, 0)
    return _header(metadata, len(body), len(checkpoint)) + body + checkpoint


def _events(
    data: bytes, end: int, storage: Storage, offset: int
) -> Iterator[tuple[int, int, bytes]]:
    at = HEADER.size
    while at < end:
        size, type_id = EVENT_HEAD.unpack_from(data, at)
        if not EVENT_HEAD.size <= size <= end - at:
            storage.warn(
                offset + at, f"an event has an impossible size; {end - at} bytes were skipped"
            )
            return
        yield at, type_id, data[at + EVENT_HEAD.size : at + size]
        at += size


def _converted(
    type_id: int, body: bytes, types: OldTypes, schema: Schema, constants: OldConstants
) -> list[bytes]:
    shape, has_start = types.events[type_id]
    (end,) = struct.unpack_from(">q", body)
    cursor = Cursor(body, 8, constants.keys_at(end))
    start = cursor.number("q") if has_start else end
    head = b"".join(map(encode_varint, [schema.types[shape.type.name].id, start]))
    if shape.type.name != SETTING.name:
        return [head + encode_varint(end - start) * has_start + shape.convert(cursor)]
    codec, stored = Codec(schema.types), shape.type.fields[1 + has_start :]
    old = {
        f.name: codec.of_field(f).parse(part(cursor))
        for f, part in zip(stored, shape.parts, strict=True)
    }
    of_type = types.events.get(old["id"])
    new_id = schema.types[of_type.shape.type.name].id if of_type else 0
    return [head + each for each in split_settings(old, new_id)]


def _header(metadata: Any, body_size: int, checkpoint_size: int) -> bytes:
    return ChunkHeader(
        major=2,
        minor=0,
        size=HEADER_SIZE + body_size + checkpoint_size,
        checkpoint=HEADER_SIZE + body_size,
        metadata=HEADER_SIZE,
        start_nanos=metadata.start_millis * _NANOS_PER_MILLI,
        duration_nanos=(metadata.end_millis - metadata.start_millis) * _NANOS_PER_MILLI,
        start_ticks=metadata.start_ticks,
        ticks_per_second=metadata.ticks_per_second,
        state=0,
        flags=FLAG_COMPRESSED_INTEGERS,
    ).build()
