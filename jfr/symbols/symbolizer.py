"""Gives native frames their file, line and inlined callees."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from jfr.model.frames import NamedFrame, Stack, Symbolizer
from jfr.model.processes import Library, RecordedProcess

if TYPE_CHECKING:
    from jfr.symbols.line_table import LineTable
    from jfr.symbols.locate import Locator

# A smaller file is indexed in a few hundredths of a second.
_SMALLEST_CACHED_FILE = 1 << 20
_SMALLEST_SLOW_FILE = 16 << 20


@cache
def is_installed() -> bool:
    """Whether the `symbols` extra is there."""
    return all(find_spec(package) for package in ("symbolic", "elftools"))


@dataclass(frozen=True)
class DebugInfo:
    """Where to look for debug information. Calling it with a process gives a `Symbolizer`.

    It holds no open file, so it can be sent to a worker in another process.
    """

    debug_dirs: tuple[Path, ...] = ()
    announce: Callable[[Path], None] | None = field(default=None, compare=False)
    """Called before a debug file is read that will take seconds."""

    def __call__(self, process: RecordedProcess) -> Symbolizer:
        return self.symbolizer(process.libraries)

    def symbolizer(self, libraries: Iterable[Library]) -> Symbolizer:
        """Resolve frames in these libraries. A frame that cannot be resolved stays as it is."""
        paths = library_paths(libraries)

        @cache
        def table_of(build_id: str) -> LineTable | None:
            return self.line_table(build_id, paths.get(build_id)) if is_installed() else None

        def symbolize(frame: NamedFrame) -> Stack:
            if not lacks_source(frame):
                return (frame,)
            table = table_of(frame.build_id)
            return _expand(frame, table) if table else (frame,)

        return symbolize

    def locator(self) -> Locator:
        return _locator(self.debug_dirs)

    def line_table(self, build_id: str, path: Path | None) -> LineTable | None:
        """The table of this build, from the cache or from a file with the same build id."""
        from jfr.symbols import cache as saved_tables
        from jfr.symbols.line_table import LineTable

        if table := saved_tables.load(build_id):
            return table
        file = self.locator().debug_file(build_id, path)
        if file is None:
            return None
        if file.size < _SMALLEST_CACHED_FILE:
            return LineTable.read(file)
        with saved_tables.turn_to_index():
            if table := saved_tables.load(build_id):
                return table
            if self.announce and file.size >= _SMALLEST_SLOW_FILE:
                self.announce(path or file.path)
            if table := LineTable.read(file):
                saved_tables.save(build_id, table)
            return table


def lacks_source(frame: NamedFrame) -> bool:
    """Whether debug information could say more about this frame."""
    known = frame.file is not None or frame.line is not None
    return bool(frame.build_id) and frame.offset is not None and not known


def library_paths(libraries: Iterable[Library]) -> dict[str, Path]:
    """Where each build was in the recorded process."""
    return {library.build_id: Path(library.path) for library in libraries if library.build_id}


@lru_cache(maxsize=4)
def _locator(debug_dirs: tuple[Path, ...]) -> Locator:
    from jfr.symbols.locate import Locator

    return Locator(debug_dirs)


def _expand(frame: NamedFrame, table: LineTable) -> Stack:
    assert frame.offset is not None
    # The return address may already belong to the next line; the byte before is in the call.
    places = table.lookup(frame.offset - 1)
    return tuple(
        replace(
            frame,
            name=place.function or (frame.name if place is places[-1] else "[inlined]"),
            file=place.file,
            line=place.line,
            inlined=place is not places[-1],
        )
        for place in places
    ) or (frame,)
