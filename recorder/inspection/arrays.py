"""Passes arrays between numpy and the inner loops in C, without copying."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from jfr.lib import ffi, lib
from jfr.read.columns import Array as Array

#: How many items to work on at a time, where a temporary copy of all would be too large.
BATCH = 1 << 21


def words(values: ArrayLike) -> Array:
    return np.ascontiguousarray(values, np.uint64)


def pointer(array: Array, item: str = "uint32_t") -> Any:
    """It is valid for as long as the array lives."""
    return ffi.cast(f"{item} *", array.ctypes.data)


def owning_lists(kind: str, *members: str) -> Any:
    """A new structure, with which the lists of these names are freed."""

    def free(structure: Any) -> None:
        for member in members:
            lib.jfr_list_free(ffi.addressof(structure, *member.split(".")))

    return ffi.gc(ffi.new(kind), free)


def take_list(items: Any, dtype: DTypeLike) -> Array:
    """Empties a `struct jfr_list` into an array, which then owns the memory."""
    owned = ffi.new("struct jfr_list *", items)
    size = items.count * np.dtype(dtype).itemsize
    items.items, items.count, items.capacity = ffi.NULL, 0, 0
    memory = ffi.gc(ffi.cast("char *", owned.items), lambda _: lib.jfr_list_free(owned))
    return np.frombuffer(ffi.buffer(memory, size), dtype) if size else np.empty(0, dtype)


def require_memory(has_enough: bool) -> None:
    if not has_enough:
        raise MemoryError


def bounds_of(ranges: list[tuple[int, int]]) -> Array:
    """For a `struct jfr_bounds`. The ranges do not overlap."""
    return words([edge for each in sorted(ranges) for edge in each])


def among(values: Array, sorted_values: Array) -> Array:
    if not len(sorted_values):
        return np.zeros(len(values), bool)
    places = np.minimum(np.searchsorted(sorted_values, values), len(sorted_values) - 1)
    return np.asarray(sorted_values[places] == values)
