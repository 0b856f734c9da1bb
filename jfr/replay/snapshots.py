"""Gathers a recording's snapshots of its process, in memory that does not grow with its length."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

from jfr.events.allocation import AllocatorTotals
from jfr.events.container import ContainerMemory
from jfr.events.process import HeapSurvivors, MappedFolder, ProcessMemory, ResidentParts
from jfr.model.memory import Folder
from jfr.model.observed import Snapshots
from jfr.read.declared import declared_events

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

_Event = TypeVar(
    "_Event",
    bound=ResidentParts | ProcessMemory | AllocatorTotals | ContainerMemory | HeapSurvivors,
)

_MOST_POINTS = 600


class EventSeries(Generic[_Event]):
    """Events of one type, thinned evenly. The first and the last always stay.

    They may come in any order, and more than once: a rotated file repeats earlier ones.
    """

    def __init__(self, event_class: type[_Event]) -> None:
        self._class = event_class
        self._by_time: dict[float, _Event] = {}

    def read(self, chunk: Chunk) -> None:
        for event in declared_events(chunk, self._class):
            self.add(event, chunk)

    def add(self, event: _Event, chunk: Chunk) -> None:
        self._by_time[event.startTime / chunk.clock.ticks_per_second] = event
        if len(self._by_time) > 1.5 * _MOST_POINTS:
            self._by_time = dict(self.points())

    def points(self) -> list[tuple[float, _Event]]:
        """Seconds since the recording began, and the event."""
        points = sorted(self._by_time.items())
        if len(points) <= _MOST_POINTS:
            return points
        first, last = points[0][0], points[-1][0]
        step = (last - first) / (_MOST_POINTS - 2)
        earliest_by_step = {int((time - first) / step): (time, e) for time, e in points[-2::-1]}
        return [*reversed(earliest_by_step.values()), points[-1]]

    @property
    def last(self) -> _Event | None:
        return self._by_time[max(self._by_time)] if self._by_time else None


class Folders:
    """The mapped folders at the latest snapshot that names any."""

    def __init__(self) -> None:
        self._time = -1.0
        self._by_path: dict[str, Folder] = {}

    def read(self, chunk: Chunk) -> None:
        for event in declared_events(chunk, MappedFolder):
            time = event.startTime / chunk.clock.ticks_per_second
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


class SnapshotReader:
    def __init__(self) -> None:
        self._parts = EventSeries(ResidentParts)
        self._counters = EventSeries(ProcessMemory)
        self._totals = EventSeries(AllocatorTotals)
        self._container = EventSeries(ContainerMemory)
        self._survivors = EventSeries(HeapSurvivors)
        self._folders = Folders()

    def read(self, chunk: Chunk) -> None:
        for each in (self._parts, self._counters, self._totals, self._container, self._survivors):
            each.read(chunk)
        self._folders.read(chunk)

    def snapshots(self, allocator: str | None) -> Snapshots | None:
        """None until RSS has been split into parts."""
        if parts := tuple(self._parts.points()):
            counters, totals = tuple(self._counters.points()), tuple(self._totals.points())
            others = tuple(self._container.points()), tuple(self._survivors.points())
            return Snapshots(parts, counters, totals, self._folders.all(), allocator, *others)
        return None
