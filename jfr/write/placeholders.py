"""Stands in for the methods, classes and names that a damaged chunk has lost.

`jfr print` crashes on a frame without a method, and on a method without a class or descriptor.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from jfr.format.codec import Codec
from jfr.format.types import PRIMITIVES, STRING_TYPE, Field, Type
from jfr.read.chunk import Chunk
from jfr.read.stacks import UNKNOWN

#: The fields that must lead somewhere, by the last part of their type's name.
_REQUIRED = {
    "StackTrace": ("frames",),
    "StackFrame": ("method",),
    "Method": ("descriptor", "type", "name"),
    "Class": ("name",),
}


def add_placeholders(chunk: Chunk, pools: dict[int, dict[int, bytes]]) -> None:
    """Add to a chunk's encoded pools a constant for each key that is needed and missing."""
    filler = _Filler(chunk, pools)
    for name in chunk.pools.names():
        if _required(chunk.types[name]):
            for key in chunk.pools.encoded(name):
                for field, needed in filler.references(name, chunk.pools.raw(name, key)):
                    filler.provide(field, needed)


def _required(declared: Type) -> tuple[str, ...]:
    return _REQUIRED.get(declared.name.rpartition(".")[2], ())


class _Filler:
    def __init__(self, chunk: Chunk, pools: dict[int, dict[int, bytes]]) -> None:
        self._types = chunk.types
        self._codec = Codec(chunk.types)
        self._pools = pools
        # Far from the counters and addresses that producers use as keys.
        self._next_key = (1 << 62) + (chunk.region.offset << 8)

    def references(self, type_name: str, raw: Any) -> Iterator[tuple[Field, int]]:
        declared = self._types[type_name]
        required = _required(declared)
        for field, value in zip(declared.fields, raw if required else (), strict=False):
            if field.name in required:
                for each in value if field.array else [value]:
                    if field.pooled:
                        yield field, each
                    else:
                        yield from self.references(field.type, each)

    def provide(self, field: Field, key: int, depth: int = 0) -> None:
        """Key 0 is left alone: it means "none" in other fields too."""
        declared = self._types[field.type]
        pool = self._pools.setdefault(declared.id, {})
        is_flat = all(f.pooled or f.type in PRIMITIVES for f in declared.fields)
        is_struct = declared.fields and declared.name not in PRIMITIVES
        if key and key not in pool and is_flat and is_struct and depth < len(_REQUIRED):
            text = "()V" if field.name == "descriptor" else UNKNOWN
            values = [self._value(declared, each, text, depth) for each in declared.fields]
            pool[key] = self._codec.of(declared.name).build(values)

    def _value(self, declared: Type, field: Field, text: str, depth: int) -> Any:
        if field.array:
            return []
        if not field.pooled:
            return text if field.type == STRING_TYPE else 0
        if field.name not in _required(declared):
            return 0
        key = self._next_key = self._next_key + 1
        self.provide(field, key, depth + 1)
        return key
