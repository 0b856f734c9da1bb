"""The classes of a heap dump, and what the passes over its objects do with each field."""

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from jfr.lib import lib
from recorder.inspection.java.records import DamagedDumpError, Records

OBJECT, LONG = 2, 11
_TYPE_SIZES = {OBJECT: 8, 4: 1, 5: 2, 6: 4, 7: 8, 8: 1, 9: 2, 10: 4, LONG: 8}
ARRAY_TYPES = {
    f"{name}[]": code
    for code, name in enumerate(
        ["boolean", "char", "float", "double", "byte", "short", "int", "long"], 4
    )
}
_HEAD = struct.Struct(">Q4xQQ8xQ20xHH")
_FIELD = struct.Struct(">QB")
_UNSAFES = ("jdk.internal.misc.Unsafe", "sun.misc.Unsafe")
_BUILT_IN_LOADERS = (
    ("jdk.internal.loader.ClassLoaders", "APP_LOADER"),
    ("jdk.internal.loader.ClassLoaders", "PLATFORM_LOADER"),
    ("java.lang.ClassLoader", "scl"),
    ("sun.misc.Launcher$ExtClassLoader", "instance"),
)
_LONGEST_ANCESTRY = 1000


class Use(IntEnum):
    """What a field means. The referent of a weak reference holds nothing, and has none."""

    REFERENCE = 0
    SOFT_REFERENT = 1
    CLEANED_REFERENT = 2
    ADDRESS = 3
    BOXED_ADDRESS = 4
    CAPACITY = 5


_ROLES = np.array(
    [
        lib.JFR_ROLE_REFERENCE,
        *[lib.JFR_ROLE_REFERENT] * 2,
        *[lib.JFR_ROLE_ADDRESS] * 2,
        lib.JFR_ROLE_CAPACITY,
    ]
)
_REFERENTS = {
    "java.lang.ref.SoftReference": Use.SOFT_REFERENT,
    "java.lang.ref.PhantomReference": Use.CLEANED_REFERENT,
    "java.lang.ref.FinalReference": Use.CLEANED_REFERENT,
}
# The JVM's own list of references, and its own thread, which leads to all of its memory.
_IGNORED = {("java.lang.ref.Reference", "discovered"), ("java.lang.Thread", "eetop")}


class Static(NamedTuple):
    name: str
    type: int
    value: int


@dataclass(slots=True)
class DumpedClass:
    id: int
    name: str
    parent: int
    loader: int
    domain: int
    statics: list[Static]
    fields: list[tuple[str, int]]


class DumpedClasses:
    """In order of id."""

    def __init__(self, records: Records, places: list[tuple[int, int]], *, sizes: bool) -> None:
        """With `sizes`, the capacities of buffers are wanted."""
        try:
            parsed = [_parse(records, os.pread(records.fd, size, at)) for at, size in places]
        except (struct.error, KeyError):
            raise DamagedDumpError("has a damaged class") from None
        self._by_id = {each.id: each for each in parsed}
        self.all = sorted(self._by_id.values(), key=lambda each: each.id)
        self._by_name = {each.name: each for each in self.all if not each.loader}
        if "java.lang.Object" not in self._by_name:
            raise DamagedDumpError("lacks its classes")
        self.built_in_loaders = {0, *(self._static(*each) for each in _BUILT_IN_LOADERS)}
        self.reference_size = self._of_unsafe("ARRAY_OBJECT_INDEX_SCALE") or 4
        self.array_header = self._of_unsafe("ARRAY_BYTE_BASE_OFFSET") or 16
        self._wants_sizes = sizes
        self.field_names: list[str] = []
        self.layouts: list[tuple[int, int, int, int]] = []
        """For each class: its first field, their count, its size in the dump and on the heap."""
        uses: list[Use] = []
        offsets = []
        for each in self.all:
            first, offset, size = len(uses), 0, self.array_header - 4
            for name, kind, use in self._fields_of(each):
                if use is not None:
                    self.field_names.append(name)
                    uses.append(use)
                    offsets.append(offset)
                offset += _TYPE_SIZES[kind]
                size += self.reference_size if kind == OBJECT else _TYPE_SIZES[kind]
            self.layouts.append((first, len(uses) - first, offset, size))
        self.uses = np.array(uses, np.uint8)
        self.fields = np.column_stack([offsets, _ROLES[self.uses]]).astype(np.uint32)

    def _fields_of(self, of: DumpedClass) -> Iterator[tuple[str, int, Use | None]]:
        """In the order of the dump: its own, and then those that it inherits."""
        ancestry = [of]
        while (parent := self._by_id.get(ancestry[-1].parent)) is not None:
            ancestry.append(parent)
            if len(ancestry) > _LONGEST_ANCESTRY:
                raise DamagedDumpError("has a class that extends itself")
        referent = next((_REFERENTS[e.name] for e in ancestry if e.name in _REFERENTS), None)
        for owner in ancestry:
            for name, kind in owner.fields:
                is_referent = name == "referent" and owner.name == "java.lang.ref.Reference"
                yield name, kind, referent if is_referent else self._use(owner.name, name, kind)

    def _use(self, owner: str, name: str, kind: int) -> Use | None:
        if (owner, name) in _IGNORED:
            return None
        if kind == LONG:
            return Use.BOXED_ADDRESS if owner == "java.lang.Long" else Use.ADDRESS
        if self._wants_sizes and (owner, name) == ("java.nio.Buffer", "capacity"):
            return Use.CAPACITY if _TYPE_SIZES[kind] == 4 else None
        return Use.REFERENCE if kind == OBJECT else None

    def _static(self, class_name: str, name: str) -> int:
        statics = self._by_name[class_name].statics if class_name in self._by_name else ()
        return next((each.value for each in statics if each.name == name), 0)

    def _of_unsafe(self, name: str) -> int:
        return next((v for each in _UNSAFES if 4 <= (v := self._static(each, name)) <= 32), 0)


def _parse(records: Records, body: bytes) -> DumpedClass:
    class_id, parent, loader, domain, constants, count = _HEAD.unpack_from(body)
    if constants:  # HotSpot writes none.
        raise KeyError(constants)
    at, statics = _HEAD.size, []
    for _ in range(count):
        name, kind = _FIELD.unpack_from(body, at)
        at += _FIELD.size + _TYPE_SIZES[kind]
        value = int.from_bytes(body[at - _TYPE_SIZES[kind] : at], "big")
        statics.append(Static(records.text(name), kind, value))
    fields = [(records.text(name), kind) for name, kind in _FIELD.iter_unpack(body[at + 2 :])]
    if any(kind not in _TYPE_SIZES for _, kind in fields):
        raise KeyError(fields)
    name = records.class_name(class_id)
    return DumpedClass(class_id, name, parent, loader, domain, statics, fields)
