"""Maps addresses in one build of a library to functions, files and lines."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from symbolic.debuginfo import Archive
from symbolic.exceptions import SymbolicError
from symbolic.symcache import SymCache

from jfr.stacks.native_names import readable_name

if TYPE_CHECKING:
    from jfr.symbols.elf_file import ElfFile


@dataclass(frozen=True)
class SourceLine:
    """A place in the source. Any part may be unknown."""

    function: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True)
class LineTable:
    """An index of DWARF, whose own addresses count from the first loaded segment."""

    index: SymCache
    load_address: int

    @classmethod
    def read(cls, file: ElfFile) -> LineTable | None:
        """Index a file's debug information, unless it is damaged. For libjvm this takes seconds."""
        try:
            debug_object = next(Archive.open(bytes(file.path)).iter_objects())
            return cls(debug_object.make_symcache(), file.load_address)
        except (SymbolicError, StopIteration):
            return None

    def lookup(self, address: int) -> tuple[SourceLine, ...]:
        """The source of the instruction at an ELF address: inlined functions first."""
        if not 0 <= address - self.load_address < 1 << 32:
            return ()
        places = self.index.lookup(address - self.load_address)
        # With no file at all, the answer is only a guess from the nearest symbol.
        if not any(place.full_path for place in places):
            return ()
        return tuple(
            SourceLine(
                function=readable_name(place.symbol) if place.symbol not in ("", "?") else None,
                file=place.full_path,
                line=place.line or None,
            )
            for place in places
        )
