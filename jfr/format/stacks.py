"""Threads, classes and stack traces as plain values, for the writer and from the reader."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

FrameKind = Literal["java", "native"]

#: Marks an inlined native function in a symbolized recording. In Java it means `synthetic`.
INLINED_MODIFIER = 0x1000
NATIVE_FRAME_TYPES = frozenset({"Native", "C++", "Kernel"})
_NATIVE_MODIFIER = 0x100
_NO_DESCRIPTOR = "()L;"


@dataclass(frozen=True, slots=True)
class Thread:
    """A thread. JMC tells threads apart by `os_id` alone."""

    os_name: str | None
    os_id: int
    java_name: str | None = None
    java_id: int = 0

    @property
    def name(self) -> str:
        return self.java_name or self.os_name or f"thread {self.os_id}"

    def __lt__(self, other: Thread) -> bool:
        return (self.name, self.os_id, self.java_id) < (other.name, other.os_id, other.java_id)


@dataclass(frozen=True, slots=True)
class JavaClass:
    """`name` has dots, as `Class.getName()` gives it. `loader` is the name of its loader."""

    name: str
    loader: str | None = None
    modifiers: int = 0


@dataclass(frozen=True, slots=True)
class JavaMethod:
    type: JavaClass
    name: str
    descriptor: str = "()V"
    modifiers: int = 0


@dataclass(frozen=True)
class Frame:
    """One frame of a stack.

    A Java class's name has dots, as in `java.util.zip.Deflater`. In a native frame from the
    agent, `class_name` is the library's base name, `loader` its build id, and
    `bytecode_index` the return address within it. `source_file` is for symbolized native
    frames: JFR has no field for it, so it is stored as the name of the loader's class.
    """

    class_name: str
    method: str
    line: int = -1
    type: str = "Interpreted"
    descriptor: str = "()V"
    bytecode_index: int = -1
    loader: str | None = None
    modifiers: int = 0
    hidden: bool = False
    source_file: str | None = None

    @property
    def is_native(self) -> bool:
        """Whether this is machine code from a library, not a Java method.

        The JDK gives the type `Native` to Java's `native` methods. Profilers give it to C
        functions, which have no such modifier or no real descriptor.
        """
        if self.type == "Native" and self.modifiers & _NATIVE_MODIFIER:
            return self.descriptor == _NO_DESCRIPTOR
        return self.type in NATIVE_FRAME_TYPES

    @property
    def name(self) -> str:
        """A Java method with its class, or a native function's symbol."""
        is_qualified = self.class_name and not self.is_native
        return f"{self.class_name}.{self.method}" if is_qualified else self.method

    @property
    def kind(self) -> FrameKind:
        return "native" if self.is_native else "java"

    @property
    def library(self) -> str | None:
        return (self.class_name or None) if self.is_native else None

    @property
    def file(self) -> str | None:
        return self.source_file


@dataclass(frozen=True, slots=True)
class StackTrace:
    """Frames, innermost first."""

    frames: tuple[Frame, ...]
    truncated: bool = False

    def __lt__(self, other: StackTrace) -> bool:
        for ours, theirs in zip(self.frames, other.frames, strict=False):
            if (ours.name, ours.line) != (theirs.name, theirs.line):
                return (ours.name, ours.line or 0) < (theirs.name, theirs.line or 0)
        return len(self.frames) < len(other.frames)
