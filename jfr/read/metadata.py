"""Parses a metadata event into types. Chunks with equal metadata share the result."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from jfr.errors import FormatError
from jfr.format.types import MARKS_END, STRING_TYPE, Annotation, Field, Type
from jfr.read import limits
from jfr.read.decoder import Decoder

# layout.METADATA_EVENT from its strings on, as types for the C decoder: construct would take
# a third of a second over the JDK's metadata.
_BOOTSTRAP = Decoder(
    [
        Type("long", id=1),
        Type(STRING_TYPE, id=2),
        Type("Pair", (Field("key", "long"), Field("value", "long")), id=3),
        Type(
            "Element",
            (
                Field("name", "long"),
                Field("attributes", "Pair", array=True),
                Field("children", "Element", array=True),
            ),
            id=4,
        ),
        Type("Body", (Field("strings", STRING_TYPE, array=True), Field("root", "Element")), id=5),
    ]
)


class Metadata(NamedTuple):
    """`body` is the event from its strings on."""

    decoder: Decoder
    marks_end: bool
    body: bytes


class _Element(NamedTuple):
    name: str
    attributes: dict[str, str]
    children: list[_Element]

    def named(self, name: str) -> Iterator[_Element]:
        return (child for child in self.children if child.name == name)


@lru_cache(maxsize=8)
def parse_metadata(body: bytes) -> Metadata:
    """Raises FormatError, with a message that fits after "the metadata is unreadable: "."""
    strings, tree = _BOOTSTRAP.decode(Field("body", "Body"), body)
    try:
        root = _element(tree, {i: s for i, s in enumerate(strings) if isinstance(s, str)})
        classes = [each for part in root.named("metadata") for each in part.named("class")]
        if not 0 < len(classes) <= limits.MAX_TYPES:
            raise FormatError(f"it has {len(classes)} types, not 1 to {limits.MAX_TYPES}")
        names = {each.attributes["id"]: each.attributes["name"] for each in classes}
        types = _distinct([_type(each, names) for each in classes])
    except (KeyError, ValueError) as error:
        raise FormatError(f"it lacks a part that it refers to ({error})") from error
    marks_end = any(MARKS_END in region.attributes for region in root.named("region"))
    return Metadata(Decoder(types), marks_end, body)


def _element(raw: Any, strings: dict[int, str]) -> _Element:
    name, pairs, children = raw
    attributes = {strings[key]: strings.get(value, "") for key, value in pairs}
    return _Element(strings[name], attributes, [_element(child, strings) for child in children])


def _type(element: _Element, names: dict[str, str]) -> Type:
    attributes = element.attributes
    fields = tuple(_field(each, names) for each in element.named("field"))
    if len(fields) > limits.MAX_FIELDS:
        raise FormatError(f"a type has over {limits.MAX_FIELDS} fields")
    return Type(
        attributes["name"],
        fields,
        attributes.get("superType"),
        attributes.get("simpleType") == "true" and len(fields) == 1,
        _annotations(element, names),
        int(attributes["id"]) % (1 << 64),
    )


def _field(element: _Element, names: dict[str, str]) -> Field:
    attributes = element.attributes
    dimension = int(attributes.get("dimension", 0))
    if dimension not in (0, 1):
        raise FormatError(f"a field has {dimension} dimensions")
    return Field(
        attributes["name"],
        names[attributes["class"]],
        attributes.get("constantPool") == "true",
        dimension == 1,
        _annotations(element, names),
    )


def _annotations(element: _Element, names: dict[str, str]) -> tuple[Annotation, ...]:
    found = []
    for child in element.named("annotation"):
        values: dict[str, str | tuple[str, ...]] = {}
        arrays: dict[str, dict[int, str]] = {}
        for key, value in child.attributes.items():
            name, _, index = key.rpartition("-")
            if name and index.isdecimal():
                arrays.setdefault(name, {})[int(index)] = value
            elif key != "class":
                values[key] = value
        values |= {name: tuple(v for _, v in sorted(each.items())) for name, each in arrays.items()}
        found.append(Annotation(names[child.attributes["class"]], tuple(values.items())))
    return tuple(found)


def _distinct(types: list[Type]) -> list[Type]:
    """One type for each id. Two class loaders may give two event types the same name."""
    by_id = {each.id: each for each in types}
    if any(by_id[each.id] != each for each in types):
        raise FormatError("two types share an id")
    # Fields and pools refer to a type by its name, which must therefore have one meaning.
    used = {field.type for each in types for field in each.fields}
    by_name = {each.name: each for each in types}
    for each in types:
        may_differ = each.is_event and by_name[each.name].is_event and each.name not in used
        if by_name[each.name].fields != each.fields and not may_differ:
            raise FormatError("two types share a name")
    return list(by_id.values())
