"""Threads, stacks, classes and methods by the names of the fields in which JFR stores them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from jfr.format import builtin
from jfr.format.stacks import Frame, JavaClass, JavaMethod, StackTrace, Thread
from jfr.read.record import Record
from jfr.read.stacks import class_of, method_of, stack_of, thread_of

FieldValues = Mapping[str, Any]

#: For each type: the class of its plain values, and what makes one from a record that was read.
PLAIN: dict[str, tuple[type, Any]] = {
    builtin.THREAD: (Thread, thread_of),
    builtin.STACK_TRACE: (StackTrace, stack_of),
    builtin.CLASS: (JavaClass, class_of),
    builtin.METHOD: (JavaMethod, method_of),
}


def members_of(value: Any, type_name: str) -> FieldValues:
    """A dictionary is taken to hold them already."""
    if isinstance(value, dict):
        return value
    if type_name in PLAIN:
        plain, from_record = PLAIN[type_name]
        is_its_record = isinstance(value, Record) and value.jfr_type.name.endswith(
            type_name[type_name.rindex(".") :]
        )
        value = from_record(value) if is_its_record else value
        if not isinstance(value, plain):
            raise TypeError(f"it takes a jfr.{plain.__name__}")
    return _members(value)


def _members(value: Any) -> FieldValues:
    match value:
        case Thread():
            return {
                "osName": value.os_name,
                "osThreadId": value.os_id,
                "javaName": value.java_name,
                "javaThreadId": value.java_id,
            }
        case StackTrace():
            return {"truncated": value.truncated, "frames": value.frames}
        case Frame():
            return {
                "method": method_members(value),
                "lineNumber": -1 if value.line is None else value.line,  # None in a report's frame
                "bytecodeIndex": value.bytecode_index,
                "type": value.type,
            }
        case JavaClass():
            return _class(value.name.replace(".", "/"), value.loader, value.modifiers)
        case JavaMethod():
            return _method(_members(value.type), value.name, value.descriptor, value.modifiers)
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def method_members(frame: Frame) -> FieldValues:
    name = frame.class_name if frame.is_native else frame.class_name.replace(".", "/")
    owner = _class(name, frame.loader, source=frame.source_file if frame.is_native else None)
    return _method(owner, frame.method, frame.descriptor, frame.modifiers, frame.hidden)


def _method(
    owner: FieldValues, name: str, descriptor: str, modifiers: int, hidden: bool = False
) -> FieldValues:
    if not descriptor.startswith("(") or ")" not in descriptor:
        raise ValueError(f"{descriptor!r} is no method descriptor, such as '()V'")
    return {
        "type": owner,
        "name": name,
        "descriptor": descriptor,
        "modifiers": modifiers,
        "hidden": hidden,
    }


def _class(
    name: str, loader: str | None, modifiers: int = 0, source: str | None = None
) -> FieldValues:
    has_loader = source or loader is not None
    of_loader = {"type": {"name": source} if source else None, "name": loader}
    return {"classLoader": of_loader if has_loader else None, "name": name, "modifiers": modifiers}
