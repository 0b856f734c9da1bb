"""Read, write and analyse JDK Flight Recorder files, without a JVM.

Each name is imported when it is first used: commands start fast, and the build can load the
schemas before the decoder is compiled.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from jfr import forwards

if TYPE_CHECKING:
    from jfr.api.analysis import Analysis
    from jfr.api.views import (
        allocs,
        diagnose,
        explain_memory,
        holders,
        leaks,
        lost_blocks,
        peak,
        profile,
    )
    from jfr.errors import (
        DamageWarning,
        DeclarationError,
        FormatError,
        JfrError,
        MissingExtraError,
        UnknownTypeWarning,
        UsageError,
    )
    from jfr.events.allocation import Free, Malloc
    from jfr.export.html import html_report
    from jfr.fleet.run import analyze_fleet
    from jfr.format.declare import Address, Bytes, Float32, Int32, Label, Percentage, Ticks, event
    from jfr.format.stacks import Frame, JavaClass, JavaMethod, StackTrace, Thread
    from jfr.format.times import Duration, Instant
    from jfr.format.types import Annotation, Field, Type, Unit
    from jfr.model.answer import Answer, GrowthFinding
    from jfr.model.estimate import Estimate
    from jfr.model.figures import Figure
    from jfr.model.frames import NamedFrame
    from jfr.model.holders import Holder, InspectedRow, Inspection
    from jfr.model.libraries import KnownLibraries
    from jfr.model.memory import Finding, Folder, Limit, Part, ResidentMemory
    from jfr.model.processes import JavaCode, Library, RecordedProcess
    from jfr.model.profiles import Profile
    from jfr.model.query import QueryOptions
    from jfr.model.report import Note, Report, Skipped, ViewName
    from jfr.model.sites import (
        BlockClass,
        Cause,
        Change,
        Diagnosis,
        Site,
        SizeClass,
        Spread,
        Timeline,
        Verdict,
    )
    from jfr.read.chunk import Chunk
    from jfr.read.follow import Follower
    from jfr.read.record import Record
    from jfr.read.recording import Recording
    from jfr.read.recording import open_recording as open
    from jfr.read.stacks import class_of, method_of, stack_of, thread_of
    from jfr.read.summary import Summary
    from jfr.report.json import json_report
    from jfr.report.text import TextOptions, text_report
    from jfr.stacks.libraries import read_libraries
    from jfr.symbols.symbolizer import DebugInfo
    from jfr.write.repair import Copied, repair
    from jfr.write.rewrite import rewrite
    from jfr.write.writer import Writer

_EXPORTS = {
    "api.analysis": "Analysis",
    "api.views": "allocs diagnose explain_memory holders leaks lost_blocks peak profile",
    "errors": "DamageWarning DeclarationError FormatError JfrError MissingExtraError UsageError "
    "UnknownTypeWarning",
    "events.allocation": "Free Malloc",
    "fleet.run": "analyze_fleet",
    "format.declare": "Address Bytes Float32 Int32 Label Percentage Ticks event",
    "format.stacks": "Frame JavaClass JavaMethod StackTrace Thread",
    "format.times": "Duration Instant",
    "format.types": "Annotation Field Type Unit",
    "model.answer": "Answer GrowthFinding",
    "model.estimate": "Estimate",
    "model.figures": "Figure",
    "model.profiles": "Profile",
    "model.frames": "NamedFrame",
    "model.holders": "Holder InspectedRow Inspection",
    "model.libraries": "KnownLibraries",
    "model.memory": "Finding Folder Limit ResidentMemory Part",
    "model.processes": "JavaCode Library RecordedProcess",
    "model.query": "QueryOptions",
    "model.report": "Note Report Skipped ViewName",
    "model.sites": "BlockClass Cause Change Diagnosis Site SizeClass Spread Timeline Verdict",
    "read.chunk": "Chunk",
    "read.follow": "Follower",
    "read.record": "Record",
    "read.recording": "Recording open",
    "read.stacks": "class_of method_of stack_of thread_of",
    "read.summary": "Summary",
    "export.html": "html_report",
    "report.json": "json_report",
    "report.text": "TextOptions text_report",
    "stacks.libraries": "read_libraries",
    "symbols.symbolizer": "DebugInfo",
    "write.repair": "Copied repair",
    "write.rewrite": "rewrite",
    "write.writer": "Writer",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = [
    "Address",
    "Analysis",
    "Annotation",
    "Answer",
    "BlockClass",
    "Bytes",
    "Cause",
    "Change",
    "Chunk",
    "Copied",
    "DamageWarning",
    "DebugInfo",
    "DeclarationError",
    "Diagnosis",
    "Duration",
    "Estimate",
    "Field",
    "Figure",
    "Finding",
    "Float32",
    "Folder",
    "Follower",
    "FormatError",
    "Frame",
    "Free",
    "GrowthFinding",
    "Holder",
    "InspectedRow",
    "Inspection",
    "Instant",
    "Int32",
    "JavaClass",
    "JavaCode",
    "JavaMethod",
    "JfrError",
    "KnownLibraries",
    "Label",
    "Library",
    "Limit",
    "Malloc",
    "MissingExtraError",
    "NamedFrame",
    "Note",
    "Part",
    "Percentage",
    "Profile",
    "QueryOptions",
    "Record",
    "RecordedProcess",
    "Recording",
    "Report",
    "ResidentMemory",
    "Site",
    "SizeClass",
    "Skipped",
    "Spread",
    "StackTrace",
    "Summary",
    "TextOptions",
    "Thread",
    "Ticks",
    "Timeline",
    "Type",
    "Unit",
    "UnknownTypeWarning",
    "UsageError",
    "Verdict",
    "ViewName",
    "Writer",
    "allocs",
    "analyze_fleet",
    "class_of",
    "diagnose",
    "event",
    "explain_memory",
    "holders",
    "html_report",
    "json_report",
    "leaks",
    "lost_blocks",
    "method_of",
    "open",
    "peak",
    "profile",
    "read_libraries",
    "repair",
    "rewrite",
    "stack_of",
    "text_report",
    "thread_of",
]  # fmt: skip

forwards.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jfr' has no attribute {name!r}")
    module = importlib.import_module(f"jfr.{_HOMES[name]}")
    value = globals()[name] = getattr(module, "open_recording" if name == "open" else name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
