"""Says why native frames have no lines, where the user can do something about it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from jfr.errors import MissingExtraError
from jfr.model.frames import NamedFrame
from jfr.model.processes import Library
from jfr.model.report import Note, Report
from jfr.symbols.symbolizer import DebugInfo, is_installed, lacks_source, library_paths


def with_symbol_notes(report: Report, used: DebugInfo) -> Report:
    """The report, with notes on why native frames of its sites have no lines."""
    frames = {id(frame): frame for site in report.sites for frame in site.stack}.values()
    libraries = (each for process in report.processes for each in process.libraries)
    return replace(report, notes=(*report.notes, *symbol_notes(frames, libraries, used)))


def symbol_notes(
    frames: Iterable[NamedFrame], libraries: Iterable[Library], debug_info: DebugInfo
) -> list[Note]:
    """Notes on the frames that are left without a line after symbolizing."""
    resolved, unresolved = set(), set()
    for frame in frames:
        if frame.build_id and lacks_source(frame):
            unresolved.add(frame.build_id)
        elif frame.build_id and frame.file:
            resolved.add(frame.build_id)
    if resolved.issuperset(unresolved):
        return []
    if not is_installed():
        message = MissingExtraError.of("Showing the files and lines of native frames", "symbols")
        return [Note("symbols-extra", str(message))]
    return [
        note
        for build_id, path in library_paths(libraries).items()
        if build_id in unresolved and build_id not in resolved
        if (note := _why_unresolved(build_id, path, debug_info))
    ]


def _why_unresolved(build_id: str, path: Path, debug_info: DebugInfo) -> Note | None:
    locator = debug_info.locator()
    if file := locator.debug_file(build_id, path):
        if debug_info.line_table(build_id, path):
            return None
        return Note("symbols-damaged", f"The debug information in {file.path} cannot be read.")
    if locator.was_replaced(build_id, path):
        return Note(
            "symbols-other-build",
            f"{path} is not the build that was recorded, and was not used. For lines, "
            f"give --debug-dir a folder that holds build {build_id}.",
        )
    return None
