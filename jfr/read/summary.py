"""What is in some recordings: chunks, events by type, and whether anything is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from jfr.errors import DamageWarning

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk, ChunkSource


@dataclass(frozen=True)
class Summary:
    """`events` and `event_bytes` have the types with any event, the most frequent first."""

    chunks: int
    size: int
    versions: tuple[str, ...]
    start_nanos: int
    end_nanos: int
    #: The distinct command lines of the recorded processes, where the files have them.
    commands: tuple[str, ...]
    events: dict[str, int]
    event_bytes: dict[str, int]
    #: Samples that the agent declined because its buffers were full.
    dropped: int
    #: Every file was finished by its writer, and is undamaged.
    complete: bool
    #: What the agent says that it could not see.
    notices: tuple[str, ...]
    warnings: tuple[DamageWarning, ...]


def summarize(recordings: Iterable[ChunkSource]) -> Summary:
    events: Counter[str] = Counter()
    event_bytes: Counter[str] = Counter()
    headers, versions = [], set()
    size = 0
    dropped: dict[object, int] = {}
    finished: dict[str, bool] = {}
    notices: dict[str, None] = {}
    commands: dict[str, None] = {}
    warnings: list[DamageWarning] = []
    for recording in recordings:
        for chunk in recording.chunks():
            headers.append(header := chunk.header)
            versions.add(chunk.region.storage.original_format or f"{header.major}.{header.minor}")
            size += chunk.region.size
            for name, tally in chunk.tallies().items():
                events[name] += tally.events
                event_bytes[name] += tally.size
            chunk.pools.names()  # damage to the constants shows only when they are read
            finished[chunk.region.storage.name] = chunk.finished
            # Totals run on through a recording's chunks and rotated files.
            identity = str(
                _values(chunk, "profiler.Recording", "id")[:1] or chunk.region.storage.name
            )
            declined = [
                n
                for n in _values(chunk, "profiler.Statistics", "declinedSamples")
                if type(n) is int
            ]
            dropped[identity] = max([dropped.get(identity, 0), *declined])
            notices |= dict.fromkeys(map(str, _values(chunk, "profiler.Notice", "message")))
            command = _values(chunk, "profiler.Recording", "commandLine")
            command = command or _values(chunk, "JVMInformation", "javaArguments")
            commands |= {each: None for each in command[:1] if each and isinstance(each, str)}
        warnings += recording.warnings
    ordered = sorted(events, key=lambda name: (-events[name], name))
    return Summary(
        chunks=len(headers),
        size=size,
        versions=tuple(sorted(versions)),
        start_nanos=min(each.start_nanos for each in headers),
        end_nanos=max(each.start_nanos + max(each.duration_nanos, 0) for each in headers),
        commands=tuple(commands),
        events={name: events[name] for name in ordered},
        event_bytes={name: event_bytes[name] for name in ordered},
        dropped=sum(dropped.values()),
        complete=all(finished.values()) and not warnings,
        notices=tuple(notices),
        warnings=tuple(warnings),
    )


def _values(chunk: Chunk, type_name: str, field: str) -> list[object]:
    return [event[field] for event in chunk.events(type_name) if field in event]
