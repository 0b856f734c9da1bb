"""The frames and stacks of a report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from jfr.format.stacks import INLINED_MODIFIER, Frame, FrameKind


@dataclass(frozen=True, slots=True)
class _Named:
    name: str
    """`java.util.zip.Deflater.<init>`, or a demangled native function."""
    kind: FrameKind
    library: str | None = None
    file: str | None = None
    line: int | None = None
    build_id: str | None = field(default=None, compare=False)
    offset: int | None = field(default=None, compare=False)
    """The return address, as a virtual address in the library's ELF file."""
    inlined: bool = field(default=False, compare=False)
    """A native function that was inlined into the next frame."""

    def __hash__(self) -> int:
        return hash(self.name) + (self.line or 0)


class NamedFrame(_Named, Frame):  # type: ignore[misc]  # `line` is None here, not -1
    """A `Frame` as people know it: equal whatever the load address, and however it was compiled.

    It is made from its name. The fields that a recording stores follow from that.
    """

    __slots__ = ()

    @property
    def class_name(self) -> str:
        return self.name.rpartition(".")[0] if self.kind == "java" else self.library or ""

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2] if self.kind == "java" else self.name

    @property
    def type(self) -> str:
        return "Interpreted" if self.kind == "java" else "Native"

    @property
    def bytecode_index(self) -> int:
        return -1 if self.offset is None else (self.offset ^ 1 << 31) - (1 << 31)  # Java's int

    @property
    def loader(self) -> str | None:
        return self.build_id

    @property
    def modifiers(self) -> int:
        return INLINED_MODIFIER * self.inlined

    @property
    def source_file(self) -> str | None:
        return self.file


Stack = tuple[NamedFrame, ...]
"""Innermost frame first."""

Symbolizer = Callable[[NamedFrame], Stack]
"""Gives a native frame its file and line, after the frames that were inlined at its offset."""
