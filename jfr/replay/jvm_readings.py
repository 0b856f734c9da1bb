"""Gathers what a recording by the JDK or async-profiler has on memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from jfr.format.times import Instant
from jfr.model.figures import NMT, JvmReadings, OldObjects
from jfr.model.frames import Stack
from jfr.read.paths import java_name, value_at
from jfr.read.record import Record
from jfr.read.stacks import stack_of
from jfr.replay.facts import Facts
from jfr.stacks.collections import is_collection
from jfr.stacks.naming import StackNamer

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

_MOST_POINTS = 1200
_LONGEST_PATH = 10_000
_SIMPLE = {
    "ResidentSetSize": ("rss", "size"),
    "DirectBufferStatistics": ("direct_buffers", "memoryUsed"),
    "JavaThreadStatistics": ("threads", "activeCount"),
}
_OTHERS = ("GCHeapSummary", "ClassLoadingStatistics", "NativeMemoryUsage", "GarbageCollection")
_YOUNG_COLLECTORS = ("DefNew", "ParNew", "ParallelScavenge", "G1New", "ZGC Minor")

_Kin = tuple[str, Stack, tuple[str, ...]]


class JvmReader:
    """Of the chunks of one process, from any number of producers."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.facts = Facts((), ())
        self.pids: set[int] = set()
        self.span = (float("inf"), 0.0)
        """In seconds since 1970, as are all times here."""
        self._namer = StackNamer()
        self._series: defaultdict[str, dict[float, int]] = defaultdict(dict)
        self._collections: set[float] = set()
        self._old: dict[str, defaultdict[_Kin, list[float]]] = {}

    def read(self, chunk: Chunk) -> None:
        self.facts.read(chunk, None)
        start = chunk.clock.start_nanos / 1e9
        end = start + max(chunk.header.duration_nanos, 0) / 1e9
        self.span = min(self.span[0], start), max(self.span[1], end)
        self.pids.update(filter(None, (e.get("pid") for e in chunk.events("JVMInformation"))))
        for event in chunk.events(*_SIMPLE, *_OTHERS):
            if isinstance(time := event.get("startTime"), Instant):
                self._take(event, time.nanos / 1e9)
        for name in ("OldObjectSample", "LiveObject"):
            found: defaultdict[_Kin, list[float]] = defaultdict(list)
            for event in chunk.events(name):
                born = event.get("allocationTime")
                found[self._kin(event)].append(
                    born.nanos / 1e9 if isinstance(born, Instant) else end
                )
            if found:  # Each dump lists them all anew.
                self._old[name] = found
        self._namer.leave_chunk()

    def readings(self) -> JvmReadings:
        start, end = self.span
        series = {
            name: tuple((time - start, value) for time, value in sorted(points.items()))
            for name, points in self._series.items()
        }
        old = self._old.get("OldObjectSample") or self._old.get("LiveObject")
        groups = [
            OldObjects(name, stack, path, len(times), (min(times) - start, max(times) - start))
            for (name, stack, path), times in (old.items() if old else ())
        ]
        collections = tuple(sorted(time - start for time in self._collections))
        return JvmReadings(start, end - start, series, collections, tuple(groups))

    def _take(self, event: Record, time: float) -> None:
        kind = event.jfr_type.name.rpartition(".")[2]
        if kind in _SIMPLE:
            self._add(_SIMPLE[kind][0], time, event.get(_SIMPLE[kind][1]))
        elif kind == "GCHeapSummary" and event.get("when") == "After GC":
            self._add("heap", time, event.get("heapUsed"))
            self._add("heap_committed", time, value_at(".committedSize", event.get("heapSpace")))
        elif kind == "ClassLoadingStatistics":
            loaded, unloaded = event.get("loadedClassCount"), event.get("unloadedClassCount")
            if isinstance(loaded, int) and isinstance(unloaded, int):
                self._add("classes", time, loaded - unloaded)
        elif kind == "NativeMemoryUsage":
            self._add(f"{NMT}{event.get('type')}", time, event.get("committed"))
        elif kind == "GarbageCollection" and event.get("name") not in _YOUNG_COLLECTORS:
            self._collections.add(round(time, 1))

    def _add(self, name: str, time: float, value: Any) -> None:
        if isinstance(value, int) and 0 <= value < 1 << 56:
            points = self._series[name]
            points[time] = value
            if len(points) > 2 * _MOST_POINTS:
                self._series[name] = _thinned(points)

    def _kin(self, event: Record) -> _Kin:
        stack = event.get("stackTrace")
        trace = stack_of(stack) if isinstance(stack, Record) else None
        held = event.get("object")
        of_class = value_at(".type.name", held) or value_at(".name", event.get("objectClass"))
        path = tuple(dict.fromkeys(reversed(list(_referrers(held)))))
        return java_name(str(of_class or "")), self._namer.stack(trace) if trace else (), path


def _thinned(points: dict[float, int]) -> dict[float, int]:
    times = sorted(points)
    step = (times[-1] - times[0]) / _MOST_POINTS
    kept = {int((time - times[0]) / step): time for time in reversed(times)}
    return {time: points[time] for time in (*kept.values(), times[-1])}


def _referrers(held: Any) -> Iterator[str]:
    """The fields that lead to an object, the nearest first. A collection's own say nothing."""
    for _ in range(_LONGEST_PATH):
        owner, field = value_at(".referrer.object", held), value_at(".referrer.field.name", held)
        if not isinstance(owner, Record):
            return
        name = java_name(str(value_at(".type.name", owner) or ""))
        if name == "java.lang.Class" and field:
            yield f"{str(owner.get('description')).removeprefix('Class Name: ')}.{field}"
            return
        if field and not is_collection(name):
            yield f"{name}.{field}"
        held = owner
