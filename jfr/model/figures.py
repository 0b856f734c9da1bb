"""What the JDK's or async-profiler's own events say of a JVM's memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from jfr.model.frames import Stack

#: Each series, and its name for people. Those of the JVM's own tracking begin with `NMT`.
FIGURE_LABELS = {
    "rss": "Resident memory",
    "heap": "Java heap after collections",
    "heap_committed": "Java heap, committed",
    "direct_buffers": "Direct buffers",
    "threads": "Threads",
    "classes": "Loaded classes",
}
NMT = "nmt:"
COUNTS = ("threads", "classes")

Readings = tuple[tuple[float, int], ...]


class OldObjects(NamedTuple):
    """Sampled objects that were still alive, of one stack and one way from a root."""

    class_name: str
    stack: Stack
    path: tuple[str, ...]
    samples: int
    born: tuple[float, float]
    """When the first and the last were allocated."""


class JvmReadings(NamedTuple):
    """Times are seconds since `start`, which is in seconds since 1970."""

    start: float
    seconds: float
    series: dict[str, Readings]
    whole_collections: tuple[float, ...]
    """When the whole heap was collected, or a cycle over it ended."""
    old_objects: tuple[OldObjects, ...]


@dataclass(frozen=True)
class Figure:
    """One series: bytes, or a count. Only `rss` is of resident memory."""

    name: str
    first: int
    last: int
    per_second: float
    interval: tuple[float, float]
    growing: bool

    @property
    def label(self) -> str:
        return FIGURE_LABELS.get(self.name) or f"{self.name.removeprefix(NMT)}, committed"

    @property
    def unit(self) -> Literal["bytes", "count"]:
        return "count" if self.name in COUNTS else "bytes"


class JudgedFigure(NamedTuple):
    figure: Figure
    status: Literal["leak", "undecided"]
    reason: str
