"""The instructions around each site's native call, with their source, as text for a terminal."""

from __future__ import annotations

import linecache
import os
from collections.abc import Callable, Iterator

from jfr.format.text import printable
from jfr.model.frames import NamedFrame
from jfr.model.report import Report
from jfr.model.sites import Site
from jfr.stacks.frames import allocating_frame, native_top
from jfr.symbols.disassemble import Instruction, NoCodeError, Syntax, disassemble
from jfr.symbols.symbolizer import DebugInfo, library_paths


def listing(report: Report, debug_info: DebugInfo, syntax: Syntax) -> Callable[[Site], list[str]]:
    """A function that gives the lines to put under a site of this report."""
    paths = library_paths(each for process in report.processes for each in process.libraries)

    def lines_of(site: Site) -> list[str]:
        frame = _calling_frame(site)
        if frame is None:
            return ["No instructions: the stack has no native frame with an address."]
        try:
            instructions = disassemble(frame, paths.get(frame.build_id or ""), debug_info, syntax)
        except NoCodeError as error:
            return [printable(f"No instructions: {error}.")]
        heading = f"The call in {frame.name}, in {frame.library}:"
        return [printable(line) for line in (heading, *_annotated(instructions))]

    return lines_of


def _calling_frame(site: Site) -> NamedFrame | None:
    return allocating_frame(tuple(f for f in native_top(site.stack) if f.offset is not None))


def _annotated(instructions: list[Instruction]) -> Iterator[str]:
    place = None
    for each in instructions:
        source = each.source
        if source and source.file and source.line and place != (source.file, source.line):
            place = source.file, source.line
            yield f"  {os.path.basename(source.file)}:{source.line}  {_text(*place)}".rstrip()
        marker = "=>" if each.is_call else ""
        yield f"  {marker:>4} {each.address:8x}  {each.mnemonic:<7} {each.operands}".rstrip()


def _text(file: str, line: int) -> str:
    """The line of source, where this machine has the file."""
    is_here = os.path.isabs(file) and os.path.isfile(file)
    return linecache.getline(file, line).strip().expandtabs(4) if is_here else ""
