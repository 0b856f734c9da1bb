"""Gathers a recording's snapshots of its process, in memory that does not grow with its length."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from jfr.analysis.context import context_events
from jfr.memory.model import Folder

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.read.record import Record

_MOST_POINTS = 600


class Series:
    """Events of one type, thinned evenly. The first and the last always stay.

    They may come in any order, and more than once: a rotated file repeats earlier ones.
    """

    def __init__(self) -> None:
        self._by_time: dict[float, Any] = {}

    def read(self, chunk: Chunk, type_name: str) -> None:
        for event in context_events(chunk, type_name):
            # A copy, since the event would keep its chunk's constants alive.
            fields = {name: event.raw(name) for name in event}
            self._by_time[_seconds(chunk, event)] = SimpleNamespace(**fields)
            if len(self._by_time) > 4 * _MOST_POINTS:
                self._by_time = dict(self.points())

    def points(self) -> list[tuple[float, Any]]:
        """Seconds since the recording began, and the event."""
        points = sorted(self._by_time.items())
        if len(points) <= _MOST_POINTS:
            return points
        first, last = points[0][0], points[-1][0]
        step = (last - first) / (_MOST_POINTS - 2)
        earliest_by_step = {int((time - first) / step): (time, e) for time, e in points[-2::-1]}
        return [*reversed(earliest_by_step.values()), points[-1]]

    @property
    def first(self) -> Any | None:
        return self._by_time[min(self._by_time)] if self._by_time else None

    @property
    def last(self) -> Any | None:
        return self._by_time[max(self._by_time)] if self._by_time else None


class Folders:
    """The mapped folders at the latest snapshot that names any."""

    def __init__(self) -> None:
        self._time = -1.0
        self._by_path: dict[str, Folder] = {}

    def read(self, chunk: Chunk) -> None:
        for event in context_events(chunk, "profiler.MappedFolder"):
            time = _seconds(chunk, event)
            if time > self._time:
                self._time, self._by_path = time, {}
            if time == self._time:
                path = event.path or ""
                self._by_path[path] = Folder(
                    path,
                    event.example or "",
                    event.count,
                    event.deletedCount,
                    event.size,
                    event.resident,
                )

    def all(self) -> tuple[Folder, ...]:
        """The one with the most resident bytes first."""
        return tuple(sorted(self._by_path.values(), key=lambda each: -each.resident_bytes))


class Snapshots:
    """What the chunks of one recording say about the process."""

    def __init__(self) -> None:
        self.parts, self.counters, self.totals = Series(), Series(), Series()
        self.folders = Folders()
        self.recording: Any | None = None
        self.settings: dict[str, str] = {}
        self.notices: dict[str, str] = {}

    def read(self, chunk: Chunk) -> None:
        self.parts.read(chunk, "profiler.ResidentParts")
        self.counters.read(chunk, "profiler.ProcessMemory")
        self.totals.read(chunk, "profiler.AllocatorTotals")
        self.folders.read(chunk)
        for event in context_events(chunk, "profiler.Notice"):
            self.notices[event.code or ""] = event.message or ""
        if "unknown-malloc-layout" in self.notices:  # Any totals are from before the check failed.
            self.totals = Series()
        for event in context_events(chunk, "jdk.ActiveSetting") if self.recording else ():
            self.settings[event.name] = event.value

    @property
    def is_fragmented(self) -> bool:
        """The agent stopped asking glibc for its totals, so any that it has are out of date."""
        return "fragmented-heap" in self.notices

    @property
    def sees_malloc(self) -> bool:
        """Whether the allocator's memory is in malloc's parts, and not among the unexplained."""
        has_estimate = self.is_fragmented or "malloc-not-split" in self.notices
        return has_estimate or self.totals.last is not None


def _seconds(chunk: Chunk, event: Record) -> float:
    return float(event.raw("startTime") / chunk.clock.ticks_per_second)
