"""The few facts about an ELF file that finding and using debug information needs."""

import os
import struct
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section

# Version 1, with a table of 32-bit offsets from its own start: what every linker writes.
_UNWIND_INDEX_FORMAT = b"\x01\x1b\x03\x3b"


@dataclass(frozen=True)
class Segment:
    """A loaded range of the file."""

    address: int
    offset: int
    size: int


@dataclass(frozen=True)
class ElfFile:
    """A library, a program or a separate debug file."""

    path: Path
    size: int
    build_id: str
    machine: str
    has_lines: bool
    debug_link: str | None
    load_address: int
    code: tuple[Segment, ...]
    unwind_index: Segment | None

    def read_code(self, start: int, end: int) -> bytes:
        """The instructions from `start` up to `end`, cut at the end of their section."""
        for segment in self.code:
            skip = start - segment.address
            if 0 <= skip < segment.size:
                return self._read(segment.offset + skip, min(end - start, segment.size - skip))
        return b""

    def function_starts(self) -> list[int]:
        """Sorted addresses from `.eh_frame_hdr`, which even stripped files keep."""
        index = self.unwind_index
        data = self._read(index.offset, index.size) if index else b""
        if not index or not data.startswith(_UNWIND_INDEX_FORMAT) or len(data) % 8 != 4:
            return []
        return [index.address + start for start, _ in struct.iter_unpack("<ii", data[12:])]

    def _read(self, offset: int, size: int) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(offset)
            return stream.read(size)


def inspect(path: Path) -> ElfFile | None:
    """Describe the file, or return None when it is missing or is not sound ELF."""
    try:
        # Paths come from recordings, and opening a pipe or a device could block.
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return _describe(path, ELFFile(stream))
    except Exception:  # pyelftools raises nearly anything on a damaged file
        return None


def _describe(path: Path, elf: ELFFile) -> ElfFile:
    sections = {section.name: section for section in elf.iter_sections()}
    build_ids = [
        note["n_desc"]
        for section in sections.values()
        if section.name == ".note.gnu.build-id"
        for note in section.iter_notes()  # type: ignore[attr-defined]
        if note["n_type"] == "NT_GNU_BUILD_ID"
    ]
    link = sections.get(".gnu_debuglink")
    return ElfFile(
        path=path,
        size=elf.stream_len,
        build_id=build_ids[0] if build_ids else "",
        machine=elf["e_machine"],
        has_lines=".debug_line" in sections or ".zdebug_line" in sections,
        debug_link=Path(os.fsdecode(link.data().partition(b"\0")[0])).name
        if link is not None
        else None,
        load_address=next(elf.iter_segments("PT_LOAD"))["p_vaddr"],
        code=tuple(
            _segment(section)
            for section in sections.values()
            if section["sh_type"] == "SHT_PROGBITS" and section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
        ),
        unwind_index=_segment(sections[".eh_frame_hdr"]) if ".eh_frame_hdr" in sections else None,
    )


def _segment(section: Section) -> Segment:
    return Segment(section["sh_addr"], section["sh_offset"], section["sh_size"])
