"""Short texts for the values that a table has no column type for: threads, stacks, classes."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from jfr.format.stacks import Frame, StackTrace, Thread
from jfr.format.times import Instant, exact_nanos, iso_instant
from jfr.read.record import Record
from jfr.read.stacks import stack_of, thread_of

# Constants may refer to one another without end, so only so much of one is shown.
_DEPTH = 2
_ELEMENTS = 64


def simplify(value: Any) -> Any:
    """A Thread or a StackTrace for a record that is one; any other value as it is."""
    if isinstance(value, Record):
        if value.jfr_type.name == "java.lang.Thread":
            return thread_of(value)
        if _is_stack(value):
            return stack_of(value)
    return value


def describe_frame(frame: Frame) -> str:
    name = f"{frame.name} ({frame.library})" if frame.library else frame.name
    return f"{name}:{frame.line}" if frame.line > 0 else name


def describe(value: Any, depth: int = _DEPTH) -> str:
    """A thread is its name, and a stack its frames, one a line and innermost first."""
    value = simplify(value) if depth == _DEPTH or not _is_stack(value) else "..."
    if isinstance(value, Thread):
        return value.name
    if isinstance(value, StackTrace):
        return "\n".join([*map(describe_frame, value.frames), *["..."] * value.truncated])
    if isinstance(value, Record):
        return _describe_record(value, depth)
    if isinstance(value, list):
        shown = value if depth == _DEPTH else value[:_ELEMENTS] if depth > 0 else []
        more = ["..."] * (len(shown) < len(value))
        return f"[{', '.join([*(describe(each, depth - 1) for each in shown), *more])}]"
    if isinstance(value, Instant):
        return iso_instant(value)
    if isinstance(value, timedelta):
        return str(exact_nanos(value))
    return {True: "true", False: "false", None: "null"}[value] if _is_word(value) else str(value)


def _is_word(value: Any) -> bool:
    return value is None or isinstance(value, bool)


def _is_stack(value: Any) -> bool:
    return isinstance(value, Record) and value.jfr_type.name.endswith(".types.StackTrace")


def _describe_record(record: Record, depth: int) -> str:
    kind, name = record.jfr_type.name.rpartition(".")[2], record.get("name")
    if kind in ("Class", "Package") and isinstance(name, str):
        return name.replace("/", ".")
    if depth <= 0:
        return "..."
    if kind == "Method" and "type" in record:
        return f"{describe(record['type'], depth - 1)}.{describe(name, 0)}"
    if kind in ("ClassLoader", "Module", "ThreadGroup"):
        return describe(name or record.get("type"), depth - 1)
    fields = list(record)[:_ELEMENTS]
    return f"{{{', '.join(f'{each}={describe(record[each], depth - 1)}' for each in fields)}}}"
