"""A recording's types, as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from jfr.format.text import printable
from jfr.format.types import ANNOTATION, CATEGORY, DESCRIPTION, LABEL, Annotation, Field, Type


def metadata_json(types: Iterable[Type]) -> str:
    return json.dumps({"types": [_type_json(each) for each in _ordered(types)]})


def metadata_text(types: Iterable[Type]) -> str:
    shown = [each for each in _ordered(types) if each.fields and each.supertype != ANNOTATION]
    return "\n\n".join("\n".join(map(printable, _type_lines(each))) for each in shown)


def _ordered(types: Iterable[Type]) -> list[Type]:
    return sorted(types, key=lambda each: (not each.is_event, each.name))


def _type_json(declared: Type) -> dict[str, Any]:
    return {
        "name": declared.name,
        "id": declared.id,
        "event": declared.is_event,
        "category": declared.category,
        **_annotations_json(declared),
        "fields": [
            {
                "name": each.name,
                "type": each.type,
                "array": each.array,
                "constant": each.pooled,
                "unit": each.unit.name.lower() if each.unit else None,
                **_annotations_json(each),
            }
            for each in declared.fields
        ],
    }


def _annotations_json(annotated: Type | Field) -> dict[str, Any]:
    return {
        "label": annotated.label,
        "description": annotated.description,
        "annotations": {each.type: dict(each.values) for each in annotated.annotations},
    }


def _type_lines(declared: Type) -> Iterator[str]:
    yield f"{'event' if declared.is_event else 'type'} {declared.name}{_notes(declared)}"
    if declared.category:
        yield f"  in {' / '.join(declared.category)}"
    rows = [(each.type + "[]" * each.array, each.name, _notes(each)) for each in declared.fields]
    type_width, name_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for type_name, name, notes in rows:
        yield f"    {type_name:<{type_width}}  {name:<{name_width}}{notes}".rstrip()


def _notes(annotated: Type | Field) -> str:
    others = [a for a in annotated.annotations if a.type not in (LABEL, DESCRIPTION, CATEGORY)]
    words = ": ".join(filter(None, [annotated.label, annotated.description]))
    return "".join(f"  {each}" for each in [words, *map(_annotation, others)] if each)


def _annotation(annotation: Annotation) -> str:
    values = [each if isinstance(each, str) else ", ".join(each) for _, each in annotation.values]
    return f"@{annotation.type.rpartition('.')[2]}" + (f"({'; '.join(values)})" if values else "")
