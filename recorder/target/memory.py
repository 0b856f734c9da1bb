"""Reads another process's memory, and finds the symbols that its libraries export.

Symbols come from memory, not from files, which an upgrade may have replaced since they were loaded.
"""

import os
import struct

from recorder.target.elf import PT_DYNAMIC, PT_LOAD, read_elf
from recorder.target.process import MappedRange, Process

_DYNAMIC = struct.Struct("<qQ")
_SYMBOL = struct.Struct("<I2xHQ8x")
_DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_GNU_HASH = 4, 5, 6, 0x6FFFFEF5
_LARGEST_DYNAMIC_SECTION = 1 << 16
_LONGEST_CHAIN = 1 << 12
_PAGE = 4096


class Memory:
    """Needs the same permission as ptrace, but stops nothing. Every method raises OSError."""

    def __init__(self, process: Process, *, writable: bool = False) -> None:
        self._descriptor = os.open(
            f"/proc/{process.pid}/mem", os.O_RDWR if writable else os.O_RDONLY
        )

    def close(self) -> None:
        os.close(self._descriptor)

    def read(self, address: int, size: int) -> bytes:
        """Up to `size` bytes: fewer where the mapping ends."""
        if not 0 <= address < 1 << 62:
            raise OSError(f"no memory at {address:#x}")
        return os.pread(self._descriptor, size, address)

    def number(self, address: int, size: int = 8) -> int:
        return int.from_bytes(self.read(address, size), "little")

    def text(self, address: int, limit: int = 1024) -> str:
        return self.read(address, limit).partition(b"\0")[0].decode(errors="replace")

    def write(self, address: int, data: bytes) -> None:
        os.pwrite(self._descriptor, data, address)


def find_symbol(memory: Memory, mappings: list[MappedRange], path: str, name: str) -> int | None:
    """The address of what the library loaded from `path` exports under that name."""
    for start in (m.start for m in mappings if m.path == path and m.offset == 0):
        try:
            if address := _find_in_image(memory, start, name):
                return address
        except (OSError, KeyError, struct.error, ZeroDivisionError):
            continue  # Not a loaded library, or one that is being unloaded.
    return None


def _find_in_image(memory: Memory, start: int, name: str) -> int | None:
    elf = read_elf(lambda offset, size: memory.read(start + offset, size))
    segments = {s.type: s for s in reversed(elf.segments)} if elf else {}
    bias = start - segments[PT_LOAD].address // _PAGE * _PAGE
    dynamic = segments[PT_DYNAMIC]
    entries = memory.read(bias + dynamic.address, min(dynamic.size, _LARGEST_DYNAMIC_SECTION))
    # glibc relocates these entries in place, and musl does not.
    tables = {tag: at if at >= start else at + bias for tag, at in _DYNAMIC.iter_unpack(entries)}
    if _DT_GNU_HASH in tables:
        candidates = _gnu_chain(memory, tables[_DT_GNU_HASH], name.encode())
    else:
        candidates = _sysv_chain(memory, tables[_DT_HASH], name.encode())
    for index in candidates:
        entry = memory.read(tables[_DT_SYMTAB] + index * _SYMBOL.size, _SYMBOL.size)
        name_at, section, value = _SYMBOL.unpack(entry)
        if section and memory.text(tables[_DT_STRTAB] + name_at, len(name) + 1) == name:
            return int(bias + value)
    return None


def _gnu_chain(memory: Memory, table: int, name: bytes) -> list[int]:
    code = 5381
    for byte in name:
        code = (code * 33 + byte) & 0xFFFFFFFF
    bucket_count, first_hashed, filter_words = struct.unpack("<III", memory.read(table, 12))
    buckets = table + 16 + 8 * filter_words
    hashes = buckets + 4 * (bucket_count - first_hashed)
    index = memory.number(buckets + 4 * (code % bucket_count), 4)
    chain: list[int] = []
    while index and len(chain) < _LONGEST_CHAIN:
        chain.append(index)
        is_last = memory.number(hashes + 4 * index, 4) & 1
        index = 0 if is_last else index + 1
    return chain


def _sysv_chain(memory: Memory, table: int, name: bytes) -> list[int]:
    code = 0
    for byte in name:
        code = (code << 4) + byte
        code = (code ^ (code >> 24 & 0xF0)) & 0x0FFFFFFF
    bucket_count = memory.number(table, 4)
    index = memory.number(table + 8 + 4 * (code % bucket_count), 4)
    chain: list[int] = []
    while index and len(chain) < _LONGEST_CHAIN:
        chain.append(index)
        index = memory.number(table + 8 + 4 * (bucket_count + index), 4)
    return chain
