"""Reads an ELF file's header and segments. pyelftools alone would double the time to attach."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

MAGIC = b"\x7fELF"
PT_LOAD, PT_DYNAMIC, PT_INTERP = 1, 2, 3

_HEADER = struct.Struct("<4sBB10x2xH4x8xQ8x4x2xHH6x")
_SEGMENT = struct.Struct("<I4xQQ8xQQ8x")
_CLASS_64, _LITTLE_ENDIAN = 2, 1
_ARCHITECTURES = {62: "x86_64", 183: "aarch64"}
_LONGEST_PATH = 4096

Reader = Callable[[int, int], bytes]
"""Takes an offset and a size."""


class ProgramHeader(NamedTuple):
    type: int
    offset: int
    address: int
    size: int
    memory_size: int


@dataclass(frozen=True)
class Elf:
    """What decides whether, and how, the agent can be loaded."""

    arch: str | None
    """None for a processor or a word size that the agent is not built for."""
    segments: tuple[ProgramHeader, ...] = ()
    interpreter: str | None = None
    """The dynamic loader; a static program has none."""


def read_elf(read: Reader) -> Elf | None:
    """None if this is no ELF file, or one that is cut short."""
    try:
        magic, word, order, machine, table, entry_size, count = _HEADER.unpack(
            read(0, _HEADER.size)
        )
        if magic != MAGIC:
            return None
        if (word, order) != (_CLASS_64, _LITTLE_ENDIAN):
            return Elf(arch=None)
        entries = read(table, _SEGMENT.size * count) if entry_size == _SEGMENT.size else b""
        segments = tuple(ProgramHeader(*values) for values in _SEGMENT.iter_unpack(entries))
        names = [
            read(s.offset, min(s.size, _LONGEST_PATH)) for s in segments if s.type == PT_INTERP
        ]
    except (struct.error, OverflowError, OSError):
        return None
    interpreter = names[0].rstrip(b"\0").decode(errors="replace") if names else None
    return Elf(_ARCHITECTURES.get(machine), segments, interpreter)
