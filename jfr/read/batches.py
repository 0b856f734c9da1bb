"""Raw columns: what the C decoder writes, in batches of bounded size."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from jfr.format.types import Field, Type
from jfr.lib import ffi, lib
from jfr.read.decoder import Decoder, allocate, is_number, kind_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: The fields that are wanted of each event type; None means all.
Selection = Mapping[str, Iterable[str] | None]

# No power of two, so that the columns of a row do not compete for one cache set.
_MOST_ROWS = 32_760
_MOST_VALUES = 1 << 21


class Columns:
    """Some events of one type, by field.

    Floats are float64. Every other number is int64: integers, booleans, ticks, and the keys of
    constants. A wanted field that the type lacks is left out.
    """

    def __init__(
        self, decoder: Decoder, declared: Type, memory: dict[str, Any], rows: int, window: bytes
    ) -> None:
        self.type = declared
        self.fields = {each.name: each for each in declared.fields if each.name in memory}
        self._decoder = decoder
        self._memory = memory
        self._rows = rows
        self._window = window

    def __len__(self) -> int:
        return self._rows

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A column as a numpy array, without a copy."""
        import numpy as np

        return np.asarray(self.view(name))

    def view(self, name: str) -> memoryview[Any]:
        """A column of numbers, without numpy."""
        octets = memoryview(ffi.buffer(self._numbers(name), 8 * self._rows))
        return octets.cast("d") if _is_float(self.fields[name]) else octets.cast("q")

    def pointer(self, name: str) -> Any:
        """A column of numbers for C. It is valid while this object lives."""
        element = "double *" if _is_float(self.fields[name]) else "int64_t *"
        return ffi.cast(element, self._numbers(name))

    def values(self, name: str) -> list[Any]:
        """The raw values of a field of any kind: strings, structs and arrays too."""
        field = self.fields[name]
        if is_number(field):
            return list(self.view(name))
        offsets = ffi.unpack(self._memory[name], self._rows)
        return [self._decoder.decode(field, self._window, offset) for offset in offsets]

    def _numbers(self, name: str) -> Any:
        if not is_number(self.fields[name]):
            raise TypeError(f"{self.type.name}.{name} is no number; use values({name!r})")
        return self._memory[name]


def _is_float(field: Field) -> bool:
    return kind_of(field) in (lib.JFR_FLOAT, lib.JFR_DOUBLE)


class Tables:
    """The `struct jfr_table`s of one pass. Each batch takes its memory away with it."""

    def __init__(self, decoder: Decoder, selection: Selection, size: int, scale: int) -> None:
        self._decoder = decoder
        self._wanted = {
            index: _wanted_names(each, selection[each.name])
            for index, each in enumerate(decoder.ordered)
            if each.name in selection and each.is_event
        }
        self.need_window = any(
            field.name in names and not is_number(field)
            for index, names in self._wanted.items()
            for field in decoder.ordered[index].fields
        )
        """Whether a column points into the bytes at hand, and must be taken before the next."""
        columns = sum(map(len, self._wanted.values())) + 1
        self._capacity = max(min(scale * min(_MOST_ROWS, _MOST_VALUES // columns), size // 2), 1)
        self._discard = allocate("int64_t[]", self._capacity)
        self._memory: dict[int, tuple[dict[str, Any], Any]] = {}
        self.c = ffi.new("struct jfr_table[]", len(decoder.ordered))
        for index in self._wanted:
            self._renew(index)

    def take(self, window: bytes) -> Iterator[dict[str, Columns]]:
        batch: dict[str, Columns] = {}
        for index in self._wanted:
            if rows := self.c[index].rows:
                declared, memory = self._decoder.ordered[index], self._memory[index][0]
                if declared.name in batch:  # two class loaders declared the same name
                    yield batch
                    batch = {}
                batch[declared.name] = Columns(self._decoder, declared, memory, rows, window)
                self._renew(index)
        if batch:
            yield batch

    def _renew(self, index: int) -> None:
        memory = {name: allocate("int64_t[]", self._capacity) for name in self._wanted[index]}
        fields = self._decoder.ordered[index].fields
        columns = [memory.get(each.name, self._discard) for each in fields]
        pointers = ffi.new("int64_t *[]", [*columns, ffi.NULL])
        self._memory[index] = memory, pointers
        self.c[index] = pointers, self._capacity, 0


def _wanted_names(declared: Type, names: Iterable[str] | None) -> set[str]:
    present = {each.name for each in declared.fields}
    return present if names is None else present.intersection(names)
