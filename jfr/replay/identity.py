"""Which recording and which process a chunk is of, and which libraries it names."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from jfr.errors import FormatError
from jfr.events import FORMAT_VERSION
from jfr.events.recorder import LibraryEvent, RecordingEvent
from jfr.model.processes import Library
from jfr.read.declared import declared_events

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk


def recording_event(chunk: Chunk) -> RecordingEvent | None:
    """The chunk's profiler.Recording, which only our agent writes."""
    recording = next(declared_events(chunk, RecordingEvent), None)
    if recording and (version := recording.formatVersion) > FORMAT_VERSION:
        raise FormatError(
            f"{chunk.region.storage.name} has version {version} of the agent's events, and this "
            f"jfr-recorder knows only up to {FORMAT_VERSION}; upgrade it"
        )
    return recording


def process_identity(recording: RecordingEvent) -> Hashable:
    """Pids are used again, and in containers they are all alike."""
    return recording.host, recording.pid, recording.processStart


def libraries_in(chunk: Chunk) -> Iterator[Library]:
    for event in declared_events(chunk, LibraryEvent):
        yield Library(event.name or "", event.path or "", event.buildId or None, event.baseAddress)
