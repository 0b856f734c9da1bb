"""Reads a JVM's flags from its memory, through the tables that it exports for debuggers."""

import contextlib

from recorder.target.memory import Memory, find_symbol
from recorder.target.process import Process

_FLAG_TYPES = ("JVMFlag", "Flag")
_MOST_ROWS = 10_000
_LONGEST_NAME = 64


def flags_in_memory(process: Process, names: set[str]) -> dict[str, bool]:
    """The values in force. Empty without ptrace's permission, or if the tables are not there."""
    try:
        with contextlib.closing(Memory(process)) as memory:
            return _FlagTable(process, memory).read(names)
    except (OSError, KeyError, StopIteration):
        return {}


class _FlagTable:
    def __init__(self, process: Process, memory: Memory) -> None:
        self._memory = memory
        self._mappings = process.mappings("/libjvm.so")
        self._library = next(m.path for m in self._mappings if m.name == "libjvm.so")

    def read(self, names: set[str]) -> dict[str, bool]:
        number, text = self._memory.number, self._text
        field_name, offset, address = (
            self._exported(f"StructEntry{column}Offset")
            for column in ("FieldName", "Offset", "Address")
        )
        fields = {text(row + field_name): row for row in self._rows("Struct")}
        size = number(self._rows("Type")[0] + self._exported("TypeEntrySizeOffset"))
        first, count = (number(number(fields[name] + address)) for name in ("flags", "numFlags"))
        name_at, value_at = (number(fields[name] + offset) for name in ("_name", "_addr"))
        flags = (first + index * size for index in range(min(count, _MOST_ROWS)))
        return {
            name: bool(number(number(flag + value_at), 1))
            for flag in flags
            if (name := text(flag + name_at)) in names
        }

    def _rows(self, table: str) -> list[int]:
        """The rows of a table that describe the type of a flag; at least one."""
        first, stride = self._exported(f"{table}s"), self._exported(f"{table}EntryArrayStride")
        type_name = self._exported(f"{table}EntryTypeNameOffset")
        rows = []
        for row in (first + index * stride for index in range(_MOST_ROWS)):
            if not (name := self._text(row + type_name)):
                break
            if name in _FLAG_TYPES:
                rows.append(row)
        if not rows:
            raise KeyError(table)
        return rows

    def _exported(self, name: str) -> int:
        address = find_symbol(self._memory, self._mappings, self._library, f"gHotSpotVM{name}")
        if address is None:
            raise KeyError(name)
        return self._memory.number(address)

    def _text(self, pointer_address: int) -> str:
        pointer = self._memory.number(pointer_address)
        return self._memory.text(pointer, _LONGEST_NAME) if pointer else ""
