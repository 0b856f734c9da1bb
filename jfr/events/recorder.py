"""What the agent says about a recording and about itself."""

from dataclasses import dataclass

from jfr.events import RECORDER
from jfr.format.declare import Address, Bytes, EpochMillis, Ticks, event


@event("profiler.Recording", category=RECORDER)
@dataclass(frozen=True)
class RecordingEvent:
    """Who recorded what; in each chunk. Rotated files share `id` and count up `fileIndex`."""

    startTime: Ticks
    id: str
    formatVersion: int
    fileIndex: int
    host: str
    pid: int
    processStart: EpochMillis
    recordingStart: EpochMillis
    commandLine: str
    allocator: str
    agentVersion: str


@event("profiler.Statistics", label="Agent Statistics", category=RECORDER)
@dataclass(frozen=True)
class Statistics:
    """Totals since the recording began; at each flush. `memory` may be 10 s old."""

    startTime: Ticks
    samples: int = 0
    liveSamples: int = 0
    declinedSamples: int = 0
    declinedSize: Bytes = 0
    thinnedSamples: int = 0
    truncatedStacks: int = 0
    stacklessSamples: int = 0
    unseenFrees: int = 0
    interval: Bytes = 0
    highestInterval: Bytes = 0
    memory: Bytes = 0


@event("profiler.Notice", category=RECORDER)
@dataclass(frozen=True)
class NoticeEvent:
    """Something that the recording could not see; repeated in each chunk."""

    startTime: Ticks
    code: str
    message: str


@event("profiler.OtherAllocator", label="Other Allocator", category=RECORDER)
@dataclass(frozen=True)
class OtherAllocator:
    """A library with an allocator that is not the process's; repeated in each chunk."""

    startTime: Ticks
    library: str
    patched: bool


@event("profiler.Library", category=RECORDER)
@dataclass(frozen=True)
class LibraryEvent:
    """A library that frames refer to."""

    startTime: Ticks
    name: str
    path: str
    buildId: str
    baseAddress: Address
