"""A numbered set of types, and the metadata event that describes it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from jfr.errors import DeclarationError
from jfr.format.builtin import BUILTIN_TYPES
from jfr.format.header import CHECKPOINT_TYPE_ID
from jfr.format.layout import METADATA_EVENT
from jfr.format.types import MARKS_END, Annotation, Field, Type


class Schema:
    """The built-in types, and those that are added. A type keeps its id for good."""

    def __init__(self, types: Iterable[Type] = ()) -> None:
        self.types: dict[str, Type] = {}
        for declared in (*BUILTIN_TYPES, *types):
            self.add(declared)

    def add(self, declared: Type) -> Type:
        """Give a type its id, unless it has one here."""
        next_id = CHECKPOINT_TYPE_ID + 1 + len(self.types)
        numbered = self.types.setdefault(declared.name, replace(declared, id=next_id))
        if replace(declared, id=numbered.id) != numbered:
            raise DeclarationError(f"two different types are named {declared.name}; rename one")
        return numbered

    def metadata_event(self, metadata_id: int | None = None) -> bytes:
        """The whole event. By default its id changes whenever a type is added."""
        tree = _Tree(self.types)
        classes = [tree.type(each) for each in self.types.values()]
        region = tree.element("region", {"locale": "en_US", "gmtOffset": "0", MARKS_END: "true"})
        root = tree.element("root", {}, [tree.element("metadata", {}, classes), region])
        fields = {
            "start_ticks": 0,
            "duration": 0,
            "metadata_id": len(self.types) if metadata_id is None else metadata_id,
            "strings": list(tree.strings),
            "root": root,
        }
        return bytes(METADATA_EVENT.build(fields))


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
