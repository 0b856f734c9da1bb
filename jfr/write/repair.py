"""Copies what is whole in a recording from any producer to a file that JMC and the JDK open."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO

from jfr.errors import JfrError
from jfr.format.header import FLAG_COMPRESSED_INTEGERS, FLAG_LAST_CHUNK, HEADER_SIZE
from jfr.format.parts import EncodedPools, checkpoint_event, metadata_event
from jfr.format.times import FOREVER
from jfr.read.chunk import Chunk
from jfr.read.recording import Recording
from jfr.read.sources import Source
from jfr.write.files import replacing
from jfr.write.placeholders import add_placeholders


@dataclass(frozen=True)
class Copied:
    """What a copy holds."""

    chunks: int
    events: int
    size: int


def encoded_pools(chunk: Chunk) -> dict[int, dict[int, bytes]]:
    """A chunk's constants as they are stored, by type id and key."""
    return {chunk.types[name].id: dict(chunk.pools.encoded(name)) for name in chunk.pools.names()}


def repair(source: Source | Recording, target: str | os.PathLike[str]) -> Copied:
    """Write every whole event and constant of `source` to `target`, uncompressed."""
    recording = source if isinstance(source, Recording) else Recording(source)

    def mended_pools(chunk: Chunk) -> EncodedPools:
        pools = encoded_pools(chunk)
        if recording.warnings:
            add_placeholders(chunk, pools)
        return pools

    return rewrite(recording, target, mended_pools)


def rewrite(
    recording: Recording,
    target: str | os.PathLike[str],
    pools_of: Callable[[Chunk], EncodedPools] = encoded_pools,
) -> Copied:
    """Copy the events chunk by chunk, each with the constants that `pools_of` gives for it.

    `target` appears only once it is whole.
    """
    if recording.reads(target):
        raise JfrError(f"{target} is the recording itself; give the output another name")
    with replacing(target) as file:
        writer = ChunkWriter(file)
        for chunk in recording.chunks():
            count, pools = sum(chunk.counts().values()), pools_of(chunk)
            writer.add(chunk, chunk.runs(), pools, count, is_whole=not recording.warnings)
        return writer.copied


class ChunkWriter:
    """Puts chunks from anywhere into one file, as both JMC and the JDK need them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._starts: set[int] = set()
        self.copied = Copied(0, 0, 0)

    def add(
        self,
        chunk: Chunk,
        events: Iterable[bytes],
        pools: EncodedPools,
        count: int,
        ticks: range | None = None,
        *,
        is_whole: bool = True,
    ) -> None:
        file, start, header = self._file, self._file.tell(), chunk.header
        # The JDK keeps the clock and the constants of the chunk before, unless this id changes.
        file.write(bytes(HEADER_SIZE) + metadata_event(chunk.metadata.body, self.copied.chunks))
        file.writelines(events)
        checkpoint = file.tell() - start
        file.write(checkpoint_event(pools, header.start_ticks, 0))
        start_nanos, duration = header.start_nanos, header.duration_nanos
        if ticks is not None and ticks.stop < FOREVER:
            duration = min(duration, chunk.clock.epoch_nanos(ticks.stop) - start_nanos)
        while start_nanos in self._starts:  # JMC drops a chunk that starts as another does.
            start_nanos -= 1
        self._starts.add(start_nanos)
        # A copy with something missing must not pass for a finished recording.
        is_last = header.is_last and chunk.finished and is_whole
        header = header._replace(
            size=file.tell() - start,
            checkpoint=checkpoint,
            metadata=HEADER_SIZE,
            start_nanos=start_nanos,
            duration_nanos=max(duration, 0),
            state=0,
            flags=FLAG_COMPRESSED_INTEGERS | (FLAG_LAST_CHUNK if is_last else 0),
        )
        file.seek(start)
        file.write(header.build())
        file.seek(0, os.SEEK_END)
        self.copied = Copied(len(self._starts), self.copied.events + count, file.tell())
