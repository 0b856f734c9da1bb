"""Writes a copy of a recording whose native frames carry their lines and inlined callees."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cache, partial

from jfr.format import builtin
from jfr.format.codec import Codec
from jfr.format.parts import EncodedPools
from jfr.format.primitives import encode_varint
from jfr.format.schema import Schema
from jfr.format.stacks import Frame, StackTrace
from jfr.format.types import Type
from jfr.model.frames import NamedFrame, Stack
from jfr.model.processes import Library
from jfr.model.report import Note
from jfr.read.chunk import Chunk
from jfr.read.recording import Recording
from jfr.replay.identity import libraries_in
from jfr.report.symbols import symbol_notes
from jfr.stacks.naming import StackNamer
from jfr.symbols.symbolizer import DebugInfo, lacks_source
from jfr.write.constants import Constants
from jfr.write.encoder import Encoder
from jfr.write.members import FieldValues, method_members
from jfr.write.repair import encoded_pools, rewrite

_Row = tuple[int, int, int, int]
"""A frame as it is stored: method, line, bytecode index and type."""


@dataclass(frozen=True)
class Embedded:
    """How many distinct native addresses the copy has, and how many of them have their source."""

    addresses: int
    resolved: int
    libraries_without_lines: tuple[str, ...]
    notes: tuple[Note, ...]


def embed_symbols(
    recording: Recording, target: str | os.PathLike[str], debug_info: DebugInfo
) -> Embedded:
    """Events and stack keys stay as they are; only the stacks' frames change."""
    libraries = [each for chunk in recording.chunks() for each in libraries_in(chunk)]
    embedder = _Embedder(debug_info, libraries)
    rewrite(recording, target, embedder.pools_of)
    frames = list(embedder.outcomes.values())
    resolved = {frame.library for frame in frames if not lacks_source(frame)}
    return Embedded(
        addresses=len(frames),
        resolved=sum(not lacks_source(frame) for frame in frames),
        libraries_without_lines=tuple(sorted({f.library or "" for f in frames} - resolved)),
        notes=tuple(symbol_notes(frames, libraries, debug_info)),
    )


class _Embedder:
    def __init__(self, debug_info: DebugInfo, libraries: list[Library]) -> None:
        self._namer = StackNamer()
        self._symbolize = debug_info.symbolizer(libraries)
        self._schema = Schema()
        self._codec = Codec(self._schema.types)
        self.outcomes: dict[tuple[str, int], NamedFrame] = {}

    def pools_of(self, chunk: Chunk) -> EncodedPools:
        pools = encoded_pools(chunk)
        if not _has_our_constants(chunk):
            return pools
        added = Constants(_first_key(chunk))
        method_key = partial(Encoder(self._schema.types, added).key, builtin.METHOD)
        encode_row = self._codec.of(builtin.STACK_FRAME).build

        @cache
        def encoded_rows(row: _Row, frame: Frame) -> list[bytes]:
            rows = [
                (method_key(_as_recorded(frame, source)), source.line or -1, *row[2:])
                for source in self._sources(frame)
            ]
            return [encode_row(each) for each in rows or [row]]

        pool = pools.get(chunk.types[builtin.STACK_TRACE].id, {})
        for key in pool:
            truncated, rows = chunk.pools.raw(builtin.STACK_TRACE, key)
            trace = chunk.stack(key)
            assert trace is not None
            frames = [each for rows in map(encoded_rows, rows, trace.frames) for each in rows]
            pool[key] = b"".join([bytes([truncated]), encode_varint(len(frames)), *frames])
        for declared in builtin.CONSTANT_TYPES:
            constants = added.pending.get(declared.name, {})
            pools.setdefault(chunk.types[declared.name].id, {}).update(constants)
        return pools

    def _sources(self, recorded: Frame) -> Stack:
        """The frames that take this one's place, or none if it stays as it is."""
        (frame,) = self._namer.stack(StackTrace((recorded,)))
        if not frame.build_id or frame.offset is None:
            return ()
        sources = self._symbolize(frame)
        self.outcomes[frame.build_id, frame.offset] = sources[0]
        return () if sources == (frame,) else sources


def _as_recorded(frame: Frame, source: NamedFrame) -> FieldValues:
    modifiers = frame.modifiers | source.modifiers
    return method_members(
        replace(frame, method=source.name, source_file=source.file, modifiers=modifiers)
    )


def _has_our_constants(chunk: Chunk) -> bool:
    """Other producers lay their frames out differently, and give them no address."""
    return all(
        ours.name in chunk.types and _layout(chunk.types[ours.name]) == _layout(ours)
        for ours in builtin.CONSTANT_TYPES
    )


def _layout(declared: Type) -> list[tuple[str, str, bool, bool]]:
    return [(field.name, field.type, field.pooled, field.array) for field in declared.fields]


def _first_key(chunk: Chunk) -> int:
    """Far from any other chunk's keys: the JDK mixes up the constants of chunks that share one."""
    digest = hashlib.blake2b(chunk.header.build(), digest_size=7).digest()
    return 1 << 62 | int.from_bytes(digest, "big") << 5
