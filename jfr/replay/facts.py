"""What a recording says about itself, gathered chunk by chunk."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from jfr.events.allocation import AllocatorTotals, Collection
from jfr.events.java_code import ClassSource, MainJar
from jfr.events.jdk import ActiveSetting, JVMInformation
from jfr.events.process import ResidentParts
from jfr.events.recorder import NoticeEvent, OtherAllocator, RecordingEvent, Statistics
from jfr.model.observed import setting_number
from jfr.model.processes import JavaCode, Library, RecordedProcess
from jfr.read.declared import declared_events
from jfr.replay.identity import libraries_in, process_identity
from jfr.replay.java_code import with_events
from jfr.replay.snapshots import EventSeries

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

_REPORTS = JVMInformation, NoticeEvent, Statistics, Collection, AllocatorTotals, ResidentParts
_TICKS = attrgetter("startTime")
_MOST_READINGS = 4096
# The end of one chunk and the start of the next need not be the very same instant.
_LONGEST_JOINT_SECONDS = 0.05


class Facts:
    """Times are seconds since the recording began."""

    def __init__(self, allocation_types: Sequence[str], free_types: Sequence[str]) -> None:
        """The recording's settings are those of its `allocation_types`."""
        self._allocation_types, self._free_types = allocation_types, free_types
        self.recording: RecordingEvent | None = None
        self.statistics: Statistics | None = None
        self.jvm: JVMInformation | None = None
        self.java_code = JavaCode()
        self.settings: dict[str, str] = {}
        self.labels: dict[str, str] = {}
        self.notices: dict[tuple[str, str | None], None] = {}
        self.other_allocators: dict[str, bool] = {}
        self.libraries: dict[Library, None] = {}
        self.allocator_readings: list[tuple[float, int]] = []
        self.resident = EventSeries(ResidentParts)
        self.first_collection: float | None = None
        self.last_collection: float | None = None
        self.counts: Counter[str] = Counter()
        self.lacks_weights = self.is_thinned = self.is_complete = False
        self.lacks_buffer_addresses = False
        self.gaps: list[tuple[float, float]] = []
        """The times that lie in rotated files which were not read."""
        self.origin_nanos: int | None = None
        self.covered_until = self.chunk_start = self.end = 0.0
        self.begins_later_file = self.follows_gap = False
        self._reading_spacing = 0.0
        self._file: str | None = None
        self._flushes, self._log_intervals = 0, 0.0

    def read(self, chunk: Chunk, recording: RecordingEvent | None) -> None:
        file_index = self.file_index
        self.recording = recording or self.recording
        self._file = self._file or chunk.region.storage.name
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
        return self.recording.fileIndex if self.recording else 0

    @property
    def is_ours(self) -> bool:
        return self.recording is not None

    @property
    def interval(self) -> int | None:
        if self.settings.get("nativemem") == "auto":
            highest = self.statistics.highestInterval if self.statistics else 0
            return highest if highest > 1 else 0
        return setting_number(self.settings, "nativemem")

    @property
    def usual_interval(self) -> float:
        if not self._flushes:
            return self.interval or 0
        return math.expm1(self._log_intervals / self._flushes)

    @property
    def records_frees(self) -> bool:
        if "nofree" in self.settings:
            return self.settings["nofree"] != "true"
        return any(self.counts[name] for name in self._free_types)

    def process(self) -> RecordedProcess:
        ours, jvm = self.recording, self.jvm
        return RecordedProcess(
            recording_id=ours.id if ours else None,
            host=ours.host if ours else None,
            pid=ours.pid if ours else jvm.pid if jvm else None,
            command=ours.commandLine if ours else jvm.javaArguments if jvm else None,
            start=(self.origin_nanos or 0) / 1e9,
            interval=self.interval,
            labels=tuple(self.labels.items()),
            libraries=tuple(self.libraries),
            identity=process_identity(ours) if ours else None,
            records_frees=self.records_frees,
            java_command=jvm.javaArguments if jvm else None,
            java_code=self.java_code,
            file=self._file,
        )

    def _read_counts(self, chunk: Chunk) -> None:
        counts = chunk.counts()
        self.counts.update(counts)
        self.is_thinned |= bool(counts.get("profiler.Peak"))
        for name in self._allocation_types:
            if counts.get(name) and chunk.types[name].field("weight") is None:
                self.lacks_weights = True

    def _read_settings(self, chunk: Chunk) -> None:
        ids = {chunk.types[name].id for name in self._allocation_types if name in chunk.types}
        for setting in declared_events(chunk, ActiveSetting):
            if setting.id in ids and setting.name == "label":
                key, _, value = (setting.value or "").partition(":")
                self.labels[key] = value
            elif setting.id in ids:
                self.settings[setting.name] = setting.value or ""

    def _read_reports(self, chunk: Chunk) -> None:
        events: defaultdict[type, list[Any]] = defaultdict(list)
        for event in declared_events(chunk, *_REPORTS, MainJar, ClassSource, OtherAllocator):
            events[type(event)].append(event)
        self.jvm = next(iter(events[JVMInformation]), self.jvm)
        self.java_code = with_events(self.java_code, events[MainJar], events[ClassSource])
        for notice in events[NoticeEvent]:
            self.notices[notice.code or "", notice.message or ""] = None
        for other in events[OtherAllocator]:
            self.other_allocators[other.library or ""] = other.patched
        self.libraries.update(dict.fromkeys(libraries_in(chunk)))
        self.statistics = max(events[Statistics], key=_TICKS, default=self.statistics)
        self._flushes += len(events[Statistics])
        self._log_intervals += sum(math.log1p(max(s.interval, 0)) for s in events[Statistics])
        self.is_thinned |= bool(self.statistics and self.statistics.thinnedSamples)
        if collections := events[Collection]:
            if self.first_collection is None:
                self.first_collection = self.seconds(chunk, min(map(_TICKS, collections)))
            self.last_collection = self.seconds(chunk, max(map(_TICKS, collections)))
        for parts in events[ResidentParts]:
            self.resident.add(parts, chunk)
        for totals in sorted(events[AllocatorTotals], key=_TICKS):
            self._add_reading(self.seconds(chunk, totals.startTime), totals.inUse)

    def _add_reading(self, time: float, in_use: int) -> None:
        readings = self.allocator_readings
        if not readings or time > readings[-1][0] + self._reading_spacing:
            readings.append((time, in_use))
        if len(readings) > _MOST_READINGS:
            self._reading_spacing = 2 * (time - readings[0][0]) / _MOST_READINGS
            del readings[1::2]
