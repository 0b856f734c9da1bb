"""Read, write and analyse JDK Flight Recorder files, without a JVM.

Each name is imported when it is first used: commands start fast, and the build can load the
schemas before the decoder is compiled.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jfr.analysis.views import allocs, leaks, peak
    from jfr.errors import DamageWarning, FormatError, JfrError
    from jfr.events.allocation import Free, Malloc
    from jfr.fleet.run import analyze_fleet
    from jfr.format.declare import Address, Bytes, Float32, Int32, Label, Percentage, Ticks, event
    from jfr.format.stacks import Frame, StackTrace, Thread
    from jfr.format.times import Duration, Instant
    from jfr.format.types import Annotation, Field, Type, Unit
    from jfr.read.chunk import Chunk
    from jfr.read.follow import Follower
    from jfr.read.record import Record
    from jfr.read.recording import Recording
    from jfr.read.recording import open_recording as open
    from jfr.read.stacks import stack_of, thread_of
    from jfr.write.repair import repair
    from jfr.write.writer import Writer

_EXPORTS = {
    "analysis.views": "allocs leaks peak",
    "errors": "DamageWarning FormatError JfrError",
    "events.allocation": "Free Malloc",
    "fleet.run": "analyze_fleet",
    "format.declare": "Address Bytes Float32 Int32 Label Percentage Ticks event",
    "format.stacks": "Frame StackTrace Thread",
    "format.times": "Duration Instant",
    "format.types": "Annotation Field Type Unit",
    "read.chunk": "Chunk",
    "read.follow": "Follower",
    "read.record": "Record",
    "read.recording": "Recording open",
    "read.stacks": "stack_of thread_of",
    "write.repair": "repair",
    "write.writer": "Writer",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = [
    "Address", "Annotation", "Bytes", "Chunk", "DamageWarning", "Duration", "Field", "Float32",
    "Follower", "FormatError", "Frame", "Free", "Instant", "Int32", "JfrError", "Label", "Malloc",
    "Percentage", "Record", "Recording", "StackTrace", "Thread", "Ticks", "Type", "Unit", "Writer",
    "allocs", "analyze_fleet", "event", "leaks", "open", "peak", "repair", "stack_of", "thread_of",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jfr' has no attribute {name!r}")
    module = importlib.import_module(f"jfr.{_HOMES[name]}")
    value = globals()[name] = getattr(module, "open_recording" if name == "open" else name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
