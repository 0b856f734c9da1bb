"""Decodes the instructions around a native frame's call."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import capstone

from jfr.errors import JfrError
from jfr.model.frames import NamedFrame
from jfr.symbols.elf_file import ElfFile
from jfr.symbols.line_table import SourceLine
from jfr.symbols.symbolizer import DebugInfo

Syntax = Literal["att", "intel"]

_BEFORE, _AFTER = 8, 4
_LONGEST_INSTRUCTION = 15


class NoCodeError(JfrError):
    """The instructions of a frame cannot be shown."""


@dataclass(frozen=True)
class Instruction:
    address: int
    mnemonic: str
    operands: str
    is_call: bool
    """Whether this is the call that the frame made."""
    source: SourceLine | None


def disassemble(
    frame: NamedFrame, path: Path | None, debug_info: DebugInfo, syntax: Syntax
) -> list[Instruction]:
    """The frame's call, with a few instructions of its function before and after."""
    if not frame.build_id or frame.offset is None:
        raise NoCodeError(f"{frame.library} has no build id: link it with -Wl,--build-id")
    binary = debug_info.locator().binary(frame.build_id, path)
    if binary is None:
        raise NoCodeError(
            f"no copy of {frame.library} with build id {frame.build_id} was found: "
            "give --debug-dir a folder that holds one"
        )
    table = debug_info.line_table(frame.build_id, path)
    return [
        Instruction(
            address,
            mnemonic,
            operands,
            is_call=address + size == frame.offset,
            source=next(iter(table.lookup(address)), None) if table else None,
        )
        for address, size, mnemonic, operands in _around(binary, frame.offset, syntax)
    ]


def _around(
    binary: ElfFile, return_address: int, syntax: Syntax
) -> list[tuple[int, int, str, str]]:
    # x86 cannot be decoded backwards, so start at the function's first instruction.
    starts = binary.function_starts()
    following = bisect_left(starts, return_address)
    if following == 0:
        raise NoCodeError(f"{binary.path} has no unwind entry for {return_address:#x}")
    start, end = starts[following - 1], return_address + _AFTER * _LONGEST_INSTRUCTION
    if following < len(starts):
        end = min(end, starts[following])
    decoded = _decode(binary, start, end, syntax)
    window: deque[tuple[int, int, str, str]] = deque(maxlen=_BEFORE + 1)
    for instruction in decoded:
        window.append(instruction)
        if instruction[0] + instruction[1] == return_address:
            return [*window, *islice(decoded, _AFTER)]
    raise NoCodeError(f"no instruction of {binary.path} ends at {return_address:#x}")


def _decode(
    binary: ElfFile, start: int, end: int, syntax: Syntax
) -> Iterator[tuple[int, int, str, str]]:
    if binary.machine == "EM_X86_64":
        decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
        if syntax == "att":
            decoder.syntax = capstone.CS_OPT_SYNTAX_ATT
    elif binary.machine == "EM_AARCH64":
        decoder = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)
        decoder.skipdata = True  # Instructions have one length, so an unknown one does no harm.
    else:
        raise NoCodeError(f"{binary.path} is for neither x86-64 nor aarch64")
    yield from decoder.disasm_lite(binary.read_code(start, end), start)
