"""What a recording says about itself, gathered chunk by chunk."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from jfr.analysis.context import context_events, process_identity
from jfr.analysis.model import Library, Process
from jfr.analysis.order import ALLOCATION_TYPES

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

_REPORTS = (
    *("jdk.JVMInformation", "profiler.Notice", "profiler.Library", "profiler.Statistics"),
    *("profiler.Collection", "profiler.AllocatorTotals"),
)
_MOST_READINGS = 4096
# The end of one chunk and the start of the next need not be the very same instant.
_LONGEST_JOINT_SECONDS = 0.05


class Facts:
    """Times are seconds since the recording began."""

    def __init__(self) -> None:
        self.recording: Any | None = None
        self.statistics: Any | None = None
        self.jvm: Any | None = None
        self.settings: dict[str, str] = {}
        self.labels: dict[str, str] = {}
        self.notices: dict[tuple[str, str], None] = {}
        self.libraries: dict[Library, None] = {}
        self.allocator_readings: list[tuple[float, int]] = []
        self.last_collection: float | None = None
        self.allocations = self.frees = 0
        self.lacks_weights = self.is_thinned = self.is_complete = False
        self.gaps: list[tuple[float, float]] = []
        """The times that lie in rotated files which were not read."""
        self.origin_nanos: int | None = None
        self.covered_until = self.chunk_start = self.end = 0.0
        self.begins_later_file = self.follows_gap = False
        self._reading_spacing = 0.0

    def read(self, chunk: Chunk, recording: Any | None) -> None:
        file_index = self.file_index
        self.recording = recording or self.recording
        if self.origin_nanos is None:
            self.origin_nanos = chunk.clock.epoch_nanos(0) if recording else chunk.clock.start_nanos
        self.covered_until = self.end
        self.chunk_start = self.seconds(chunk, chunk.clock.start_ticks)
        self.end = max(self.end, self.chunk_start + max(0, chunk.header.duration_nanos) / 1e9)
        self.is_complete = chunk.finished
        self.begins_later_file = recording is not None and recording.fileIndex != file_index
        self.follows_gap = self.begins_later_file and (
            self.chunk_start > self.covered_until + _LONGEST_JOINT_SECONDS
            or not self.covered_until
            or (recording is not None and recording.fileIndex != file_index + 1)
        )
        if self.follows_gap:
            self.gaps.append((self.covered_until, self.chunk_start))
        self._read_counts(chunk)
        self._read_settings(chunk)
        self._read_reports(chunk)

    def seconds(self, chunk: Chunk, ticks: int) -> float:
        if self.recording:
            return ticks / chunk.clock.ticks_per_second
        return (chunk.clock.epoch_nanos(ticks) - (self.origin_nanos or 0)) / 1e9

    @property
    def file_index(self) -> int:
        return int(self.recording.fileIndex) if self.recording else 0

    @property
    def is_ours(self) -> bool:
        return self.recording is not None

    @property
    def interval(self) -> int | None:
        return self.number("nativemem")

    @property
    def records_frees(self) -> bool:
        if "nofree" in self.settings:
            return self.settings["nofree"] != "true"
        return self.frees > 0

    def number(self, setting: str) -> int | None:
        text = self.settings.get(setting, "")
        return int(text) if text.isdecimal() and len(text) < 20 else None

    def process(self) -> Process:
        ours, jvm = self.recording, self.jvm
        return Process(
            recording_id=ours.id if ours else None,
            host=ours.host if ours else None,
            pid=ours.pid if ours else getattr(jvm, "pid", None),
            command=ours.commandLine if ours else getattr(jvm, "javaArguments", None),
            start=(self.origin_nanos or 0) / 1e9,
            interval=self.interval,
            labels=tuple(self.labels.items()),
            libraries=tuple(self.libraries),
            identity=process_identity(ours) if ours else None,
            records_frees=self.records_frees,
        )

    def _read_counts(self, chunk: Chunk) -> None:
        counts = chunk.counts()
        self.frees += counts.get("profiler.Free", 0)
        self.is_thinned |= bool(counts.get("profiler.Peak"))
        for name in ALLOCATION_TYPES:
            self.allocations += counts.get(name, 0)
            if counts.get(name) and chunk.types[name].field("weight") is None:
                self.lacks_weights = True

    def _read_settings(self, chunk: Chunk) -> None:
        ids = {chunk.types[name].id for name in ALLOCATION_TYPES if name in chunk.types}
        for setting in context_events(chunk, "jdk.ActiveSetting"):
            if setting.id in ids and setting.name == "label":
                key, _, value = (setting.value or "").partition(":")
                self.labels[key] = value
            elif setting.id in ids:
                self.settings[setting.name] = setting.value or ""

    def _read_reports(self, chunk: Chunk) -> None:
        events = defaultdict(list)
        for event in context_events(chunk, *_REPORTS):
            events[event.jfr_type.name].append(event)
        self.jvm = next(iter(events["jdk.JVMInformation"]), self.jvm)
        for event in events["profiler.Notice"]:
            self.notices[event.code or "", event.message or ""] = None
        for event in events["profiler.Library"]:
            name, path = event.name or "", event.path or ""
            self.libraries[Library(name, path, event.buildId or None, event.baseAddress)] = None
        self.statistics = max(events["profiler.Statistics"], key=_ticks, default=self.statistics)
        self.is_thinned |= bool(self.statistics and self.statistics.thinnedSamples)
        if collections := events["profiler.Collection"]:
            self.last_collection = self.seconds(chunk, max(map(_ticks, collections)))
        for event in sorted(events["profiler.AllocatorTotals"], key=_ticks):
            self._add_reading(self.seconds(chunk, _ticks(event)), event.inUse)

    def _add_reading(self, time: float, in_use: int) -> None:
        readings = self.allocator_readings
        if not readings or time > readings[-1][0] + self._reading_spacing:
            readings.append((time, in_use))
        if len(readings) > _MOST_READINGS:
            self._reading_spacing = 2 * (time - readings[0][0]) / _MOST_READINGS
            del readings[1::2]


def _ticks(event: Any) -> int:
    return int(event.raw("startTime"))
