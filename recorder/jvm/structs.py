"""Reads a JVM's flags and state from its memory, by the tables that it exports for debuggers."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from recorder.target.memory import Memory, find_symbol
from recorder.target.process import Process

_MOST_ROWS = 10_000
_LONGEST_NAME = 64
_UNREADABLE = (OSError, LookupError)


@dataclass(frozen=True)
class ThreadCounts:
    all: int
    not_daemons: int


def switches_in_memory(process: Process, names: set[str]) -> dict[str, bool] | None:
    """The values in force of those boolean flags that the JVM has. None if they cannot be read."""
    with contextlib.suppress(*_UNREADABLE), contextlib.closing(Memory(process)) as memory:
        tables = _Tables(process, memory)
        values = {name: memory.number(at, 1) for name, at in tables.flags(names).items()}
        if values and set(values.values()) <= {0, 1}:
            return {name: bool(value) for name, value in values.items()}
    return None


def text_flag_in_memory(process: Process, name: str) -> str | None:
    """Empty if the flag is not set, or the JVM has no such flag. None if it cannot be read."""
    with contextlib.suppress(*_UNREADABLE), contextlib.closing(Memory(process)) as memory:
        tables = _Tables(process, memory)
        address = tables.flags({name}).get(name)
        pointer = memory.number(address) if address else 0
        return memory.text(pointer) if pointer else ""
    return None


def java_threads(process: Process) -> ThreadCounts | None:
    """With the JVM's own that run Java code. None if it cannot be read."""
    with contextlib.suppress(*_UNREADABLE), contextlib.closing(Memory(process)) as memory:
        tables = _Tables(process, memory)
        fields = ("_number_of_threads", "_number_of_non_daemon_threads")
        return ThreadCounts(*(memory.number(tables.static_field(f, "Threads"), 4) for f in fields))
    return None


class _Tables:
    """Raises OSError without ptrace's permission, and LookupError for what is not listed."""

    def __init__(self, process: Process, memory: Memory) -> None:
        self._memory = memory
        self._mappings = process.mappings("/libjvm.so")

    def _field_row(self, name: str, *types: str) -> int:
        """The address of the row that describes a field of one of these types."""
        column = self._exported("StructEntryFieldNameOffset")
        for row in self._rows("Struct", types):
            if self._text(row + column) == name:
                return row
        raise LookupError(name)

    def static_field(self, name: str, *types: str) -> int:
        row = self._field_row(name, *types)
        return self._memory.number(row + self._exported("StructEntryAddressOffset"))

    def flags(self, names: set[str]) -> dict[str, int]:
        """The address of each one's value."""
        number, types = self._memory.number, ("JVMFlag", "Flag")
        name_column, offset, address = (
            self._exported(f"StructEntry{column}Offset")
            for column in ("FieldName", "Offset", "Address")
        )
        rows = {self._text(row + name_column): row for row in self._rows("Struct", types)}
        first, count = (number(number(rows[name] + address)) for name in ("flags", "numFlags"))
        name_at, value_at = (number(rows[name] + offset) for name in ("_name", "_addr"))
        type_rows = list(self._rows("Type", types))
        size = number(type_rows[0] + self._exported("TypeEntrySizeOffset"))
        flags = (first + index * size for index in range(min(count, _MOST_ROWS)))
        return {
            name: number(flag + value_at)
            for flag in flags
            if (name := self._text(flag + name_at)) in names
        }

    def _exported(self, name: str) -> int:
        library = self._mappings[0].path
        address = find_symbol(self._memory, self._mappings, library, f"gHotSpotVM{name}")
        if address is None:
            raise LookupError(name)
        return self._memory.number(address)

    def _rows(self, table: str, types: tuple[str, ...]) -> Iterator[int]:
        first, stride = self._exported(f"{table}s"), self._exported(f"{table}EntryArrayStride")
        type_name = self._exported(f"{table}EntryTypeNameOffset")
        for row in (first + index * stride for index in range(_MOST_ROWS)):
            if not (name := self._text(row + type_name)):
                return
            if name in types:
                yield row

    def _text(self, pointer_address: int) -> str:
        pointer = self._memory.number(pointer_address)
        return self._memory.text(pointer, _LONGEST_NAME) if pointer else ""
