"""Copies what is whole in a recording from any producer to a file that JMC and the JDK open."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from jfr.errors import JfrError
from jfr.format.header import FLAG_COMPRESSED_INTEGERS, FLAG_LAST_CHUNK, HEADER_SIZE
from jfr.read.chunk import Chunk
from jfr.read.recording import Recording
from jfr.read.sources import Source
from jfr.write.files import replacing
from jfr.write.parts import EncodedPools, checkpoint_event, metadata_event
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
    starts: set[int] = set()
    events = 0
    with replacing(target) as file:
        for chunk in recording.chunks():
            events += sum(chunk.counts().values())
            _copy_chunk(chunk, pools_of(chunk), file, starts, recording)
        return Copied(len(starts), events, file.tell())


def _copy_chunk(
    chunk: Chunk, pools: EncodedPools, file: IO[bytes], starts: set[int], recording: Recording
) -> None:
    start, header = file.tell(), chunk.header
    file.write(bytes(HEADER_SIZE) + metadata_event(chunk.metadata.body))
    file.writelines(chunk.runs())
    checkpoint = file.tell() - start
    file.write(checkpoint_event(pools, header.start_ticks, 0))
    start_nanos = header.start_nanos
    while start_nanos in starts:  # JMC drops a chunk that starts at the same time as another
        start_nanos -= 1
    starts.add(start_nanos)
    # A copy with something missing must not pass for a finished recording.
    is_last = header.is_last and chunk.finished and not recording.warnings
    header = header._replace(
        size=file.tell() - start,
        checkpoint=checkpoint,
        metadata=HEADER_SIZE,
        start_nanos=start_nanos,
        duration_nanos=max(header.duration_nanos, 0),
        state=0,
        flags=FLAG_COMPRESSED_INTEGERS | (FLAG_LAST_CHUNK if is_last else 0),
    )
    file.seek(start)
    file.write(header.build())
    file.seek(0, os.SEEK_END)
