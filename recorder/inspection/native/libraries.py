"""Names what lies at an address in a library: a global variable, or the vtable of a C++ type."""

import bisect
import contextlib
import os
import re
import stat
import struct
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jfr.stacks.native_names import demangled, without_templates
from recorder.inspection.arrays import Array
from recorder.inspection.native.pages import PAGE, Pages
from recorder.target.elf import PT_LOAD, read_elf
from recorder.target.files import open_inside
from recorder.target.process import MappedRange, Process

JVM = "libjvm.so"

_SECTION_TABLE = struct.Struct("<40xQ12xH")
_SECTION = struct.Struct("<4xI16xQQI20x")
_SYMBOL = np.dtype(
    [("name", "u4"), ("info", "u1"), ("other", "u1"), ("in", "u2"), ("at", "u8"), ("size", "u8")]
)
_SYMTAB, _DYNSYM, _OBJECT = 2, 11, 1
_LONGEST_NAME = 1024
_CLUTTER = re.compile(r"\(anonymous namespace\)::|\[abi:\w+]")
_TYPE_NAME = re.compile(rb"\*?(\d|N|S|Z)\w+")
# A library that is unpacked from a jar gets a random number in its name.
_RANDOM = re.compile(r"-?\d{8,}")


class _Symbols(NamedTuple):
    rows: Array
    names_at: int


class LoadedLibrary:
    """What it has not made resident is read from its file, if that is still there."""

    def __init__(self, process: Process, pages: Pages, mappings: list[MappedRange]) -> None:
        self._process, self._pages, self._mappings = process, pages, mappings
        self.name = _RANDOM.sub("", mappings[0].name)
        self.start, self.end = mappings[0].start, mappings[-1].end
        self._bias = self.start
        elf = read_elf(lambda offset, size: self.read(self.start + offset, size))
        if loads := [each for each in (elf.segments if elf else ()) if each.type == PT_LOAD]:
            self._bias -= loads[0].address // PAGE * PAGE
            self.end = self._bias + loads[-1].address + loads[-1].memory_size

    def read(self, address: int, size: int) -> bytes:
        content = self._pages.peek(address, size)
        mapping = next((each for each in self._mappings if each.start <= address < each.end), None)
        if len(content) < size and mapping:
            offset = address - mapping.start + mapping.offset + len(content)
            content += self._read_file(offset, size - len(content))
        return content

    def symbol_at(self, address: int) -> str | None:
        rows, names_at = self._symbols
        index = int(np.searchsorted(rows["at"], np.uint64(address - self._bias), "right")) - 1
        if index < 0 or address - self._bias >= int(rows["at"][index] + rows["size"][index]):
            return None
        name = self._read_file(names_at + int(rows["name"][index]), _LONGEST_NAME)
        return name.partition(b"\0")[0].decode(errors="replace")

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)

    @cached_property
    def _file(self) -> int | None:
        """One that has been deleted can still be opened through its mapping, by root."""
        first = self._mappings[0]
        with contextlib.suppress(OSError):
            name = f"/proc/{self._process.pid}/map_files/{first.start:x}-{first.end:x}"
            return os.open(name, os.O_RDONLY)
        with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
            found = open_inside(self._process, first.path)
            opened.callback(os.close, found)
            if stat.S_ISREG(os.fstat(found).st_mode):
                return os.open(f"/proc/self/fd/{found}", os.O_RDONLY)
        return None

    def _read_file(self, offset: int, size: int) -> bytes:
        length = 0 if self._file is None else os.fstat(self._file).st_size
        if self._file is None or offset >= length:
            return b""
        return os.pread(self._file, min(size, length - offset), offset)

    @cached_property
    def _symbols(self) -> _Symbols:
        """Its variables, by address. pyelftools would take seconds for a large library."""
        with contextlib.suppress(struct.error, ValueError, IndexError):
            table, count = _SECTION_TABLE.unpack(self._read_file(0, _SECTION_TABLE.size))
            sections = list(_SECTION.iter_unpack(self._read_file(table, count * _SECTION.size)))
            _, offset, size, link = min(each for each in sections if each[0] in (_SYMTAB, _DYNSYM))
            rows = np.frombuffer(self._read_file(offset, size), _SYMBOL)
            rows = rows[(rows["info"] & 15 == _OBJECT) & (rows["in"] != 0) & (rows["size"] != 0)]
            return _Symbols(rows[np.argsort(rows["at"])], sections[link][1])
        return _Symbols(np.empty(0, _SYMBOL), 0)


class Libraries:
    def __init__(self, process: Process, pages: Pages) -> None:
        loaded: list[list[MappedRange]] = []
        for each in process.mappings("/"):
            # A small library's first page is mapped again for its data.
            is_next = loaded and loaded[-1][0].path == each.path
            if is_next:
                loaded[-1].append(each)
            elif each.offset == 0 and each.permissions.endswith("p"):
                loaded.append([each])
        with_code = (each for each in loaded if any("x" in part.permissions for part in each))
        self._all = [LoadedLibrary(process, pages, each) for each in with_code]
        self._starts = [each.start for each in self._all]
        self._types: dict[int, str | None] = {}

    def close(self) -> None:
        for each in self._all:
            each.close()

    def at(self, address: int) -> LoadedLibrary | None:
        index = bisect.bisect_right(self._starts, address) - 1
        return self._all[index] if index >= 0 and address < self._all[index].end else None

    def variable_at(self, address: int) -> str | None:
        library = self.at(address)
        symbol = library and library.symbol_at(address)
        return _readable(symbol) if symbol else None

    def type_with_vtable(self, address: int) -> str | None:
        if not (library := self.at(address)):
            return None
        if address not in self._types:
            symbol = library.symbol_at(address) or ""
            name = symbol[4:] if symbol.startswith("_ZTV") else None
            name = name if symbol else self._name_in_type_info(address)
            readable = name and demangled(name)
            self._types[address] = without_templates(readable) if readable else None
        return self._types[address]

    def _name_in_type_info(self, vtable: int) -> str | None:
        """For a stripped library. Before a vtable stand a zero and the type's description."""
        if any(self._read(vtable - 16, 8)):
            return None
        name = self._read(self._word(self._word(vtable - 8) + 8), _LONGEST_NAME).partition(b"\0")[0]
        return name.decode().removeprefix("*") if _TYPE_NAME.fullmatch(name) else None

    def _read(self, address: int, size: int) -> bytes:
        library = self.at(address)
        return library.read(address, size) if library else b""

    def _word(self, address: int) -> int:
        return int.from_bytes(self._read(address, 8), "little")


def _readable(symbol: str) -> str:
    name = demangled(symbol) if symbol.startswith("_Z") else symbol.partition(".")[0]
    return _CLUTTER.sub("", without_templates(name or symbol))
