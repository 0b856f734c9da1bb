"""Threads that were started and classes that were defined while recording."""

from dataclasses import dataclass

from jfr.events import NATIVE_MEMORY
from jfr.events.allocation import Weight
from jfr.events.carried import CARRIED_OVER
from jfr.format.declare import Bytes, Ticks, event
from jfr.format.stacks import StackTrace, Thread

RUNTIME = (*NATIVE_MEMORY, "Threads and Classes")


@event("profiler.ThreadStarted", category=RUNTIME)
@dataclass(frozen=True)
class ThreadStarted:
    """A thread that has lasted a fifth of a second. `size` is what its stack has resident by then.

    The event's thread and stack are those that started it.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    size: Bytes
    name: str


@event("profiler.ThreadEnded", category=RUNTIME)
@dataclass(frozen=True)
class ThreadEnded:
    """When the agent found it gone."""

    startTime: Ticks
    id: int


@event("profiler.LiveThread", category=CARRIED_OVER)
@dataclass(frozen=True)
class LiveThread:
    """A started thread that was alive at the end of the file before."""

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    size: Bytes
    name: str
    allocationTime: Ticks


@event("profiler.ClassDefined", category=RUNTIME)
@dataclass(frozen=True)
class ClassDefined:
    """For ten seconds, a new loader's classes all have the stack of its first. Others are sampled.

    `size` is that of its class file: the mean of those that its loader defined in one flush.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    size: Bytes
    weight: Weight


@event("profiler.ClassNames", category=RUNTIME)
@dataclass(frozen=True)
class ClassNames:
    """Of a defined class that has a stack of its own. `isFirst` says that it began a loader."""

    startTime: Ticks
    id: int
    name: str | None
    loaderClass: str | None
    isFirst: bool
    weight: Weight


@event("profiler.ClassUnloaded", category=RUNTIME)
@dataclass(frozen=True)
class ClassUnloaded:
    """When the agent found its loader gone."""

    startTime: Ticks
    id: int


@event("profiler.LiveClass", category=CARRIED_OVER)
@dataclass(frozen=True)
class LiveClass:
    """A defined class that was loaded at the end of the file before."""

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    size: Bytes
    weight: Weight
    allocationTime: Ticks


@event("profiler.ClassCollection", category=RUNTIME)
@dataclass(frozen=True)
class ClassCollection:
    """A collection that unloads classes has ended. Those from before `covered` had their chance."""

    startTime: Ticks
    covered: Ticks
