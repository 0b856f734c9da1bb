"""A numbered set of types, and the metadata event that describes it."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from jfr.errors import DeclarationError
from jfr.format.builtin import BUILTIN_TYPES
from jfr.format.header import CHECKPOINT_TYPE_ID
from jfr.format.layout import METADATA_EVENT
from jfr.format.types import MARKS_END, Annotation, Field, Type

# The first byte of a sample's weight, which must be no type's id: see `skippable_from`.
_RESERVED_IDS = range(0x3F, 0x80)


class Schema:
    """The built-in types, and those that are added. A type keeps its id for good.

    The types in `taken_over` are another recording's. They keep their ids, and take the place of
    built-in ones. Of two with one name, the last holds.
    """

    def __init__(
        self, types: Iterable[Type] = (), taken_over: Iterable[Type] = (), last_id: int = 0
    ) -> None:
        self.types: dict[str, Type] = {each.name: each for each in taken_over}
        self.last_id = max(CHECKPOINT_TYPE_ID, last_id, *(each.id for each in self.types.values()))
        for declared in (*(e for e in BUILTIN_TYPES if e.name not in self.types), *types):
            self.add(declared)

    @classmethod
    def of_others(cls, types: Iterable[Type]) -> Schema:
        """These types, which have no ids yet, take the place of built-in ones."""
        first_id = _RESERVED_IDS.stop
        return cls(taken_over=(replace(e, id=id_) for id_, e in enumerate(types, first_id)))

    def add(self, declared: Type) -> Type:
        """Give a type its id, unless it has one here."""
        if not self.admits(declared):
            raise DeclarationError(f"two different types are named {declared.name}; rename one")
        if declared.name not in self.types:
            self.last_id += 1
            if self.last_id in _RESERVED_IDS:
                self.last_id = _RESERVED_IDS.stop
            self.types[declared.name] = replace(declared, id=self.last_id)
        return self.types[declared.name]

    def admits(self, declared: Type) -> bool:
        """Whether its name is free, or that of a type which is stored in the same way."""
        present = self.types.get(declared.name)
        return present is None or _stored_form(present) == _stored_form(declared)

    def metadata_event(self, metadata_id: int | None = None, *, marks_end: bool = True) -> bytes:
        """The whole event. By default its id follows its content.

        The JDK keeps the metadata of an earlier chunk with the same id, and its constants too.
        """
        tree = _Tree(self.types)
        classes = [tree.type(each) for each in self.types.values()]
        region = tree.element(
            "region",
            {"locale": "en_US", "gmtOffset": "0", MARKS_END: "true" if marks_end else None},
        )
        root = tree.element("root", {}, [tree.element("metadata", {}, classes), region])
        checksum = zlib.crc32(ascii((list(tree.strings), root)).encode()) >> 1
        fields = {
            "start_ticks": 0,
            "duration": 0,
            "metadata_id": checksum if metadata_id is None else metadata_id,
            "strings": list(tree.strings),
            "root": root,
        }
        return bytes(METADATA_EVENT.build(fields))


def _stored_form(declared: Type) -> object:
    fields = [(f.name, f.type, f.pooled, f.array, f.unit, f.unsigned) for f in declared.fields]
    return declared.supertype, declared.simple, fields


class _Tree:
    """Builds elements, and gathers their strings."""

    def __init__(self, types: Mapping[str, Type]) -> None:
        self.types = types
        self.strings: dict[str, int] = {}

    def element(
        self, name: str, attributes: Mapping[str, str | None], children: Sequence[Any] = ()
    ) -> dict[str, Any]:
        # The JDK tests only whether an attribute is present, so a false one is left out.
        pairs = [(self._index(k), self._index(v)) for k, v in attributes.items() if v is not None]
        return {"name": self._index(name), "attributes": pairs, "children": children}

    def type(self, declared: Type) -> dict[str, Any]:
        attributes = {
            "id": str(declared.id),
            "name": declared.name,
            "superType": declared.supertype,
            "simpleType": "true" if declared.simple else None,
        }
        children = [*map(self._field, declared.fields), *map(self._note, declared.annotations)]
        return self.element("class", attributes, children)

    def _field(self, field: Field) -> dict[str, Any]:
        attributes = {
            "name": field.name,
            "class": str(self.types[field.type].id),
            "constantPool": "true" if field.pooled else None,
            "dimension": "1" if field.array else None,
        }
        return self.element("field", attributes, [*map(self._note, field.annotations)])

    def _note(self, annotation: Annotation) -> dict[str, Any]:
        attributes = {"class": str(self.types[annotation.type].id)}
        for name, value in annotation.values:
            if isinstance(value, str):
                attributes[name] = value
            else:
                attributes |= {f"{name}-{index}": each for index, each in enumerate(value)}
        return self.element("annotation", attributes)

    def _index(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))
