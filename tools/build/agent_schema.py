"""Generates the agent's schema.h and schema.c from the declarations in jfr/events."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from jfr.events import FORMAT_VERSION, agent_events
from jfr.format import header
from jfr.format.builtin import CONSTANT_TYPES
from jfr.format.declare import declared_type
from jfr.format.layout import CHUNK_HEADER
from jfr.format.schema import Schema
from jfr.format.types import REST_LENGTH, STRING_TYPE, Field, Type

_BANNER = "/* Generated from jfr/events by tools/build/agent_schema.py. Do not edit. */"

#: For each JFR type: how a member is declared, and the call that writes it.
_MEMBERS = {
    "long": ("int64_t {}", "put_varint(at, (uint64_t)event->{})"),
    "int": ("int32_t {}", "put_varint(at, (uint32_t)event->{})"),
    "float": ("float {}", "put_float(at, event->{})"),
    "boolean": ("bool {}", "put_byte(at, event->{})"),
    STRING_TYPE: ("const char *{}", "buffer_string(out, event->{})"),
}
_POOL_KEY = ("uint64_t {}", "put_varint(at, event->{})")


def generate(folder: Path | str) -> None:
    """Write both files. One that is up to date is left alone, so that builds stay incremental."""
    schema = Schema(map(declared_type, agent_events()))
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, lines in (("schema.h", _header(schema)), ("schema.c", _source(schema))):
        path, text = Path(folder, name), "\n".join([_BANNER, *lines, ""])
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


def _header(schema: Schema) -> Iterator[str]:
    yield "#pragma once\n\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
    yield "struct buffer;\n\nenum {"
    yield from (f"    {name} = {value}," for name, value in _constants(schema))
    yield "};\n\n/* The whole metadata event, with its size. */"
    yield "extern const uint8_t schema_metadata[];\nextern const size_t schema_metadata_size;"
    for event in _events(schema):
        yield f"\n/* {event.name} */\nstruct {_snake(event.name)}_event {{"
        members = (each for each in event.fields if each.name != REST_LENGTH)
        yield from (f"    {_member(each)[0].format(_snake(each.name))};" for each in members)
        yield f"}};\n{_signature(event)};"


def _constants(schema: Schema) -> Iterator[tuple[str, int]]:
    yield "SCHEMA_FORMAT_VERSION", FORMAT_VERSION
    yield "CHUNK_HEADER_SIZE", CHUNK_HEADER.sizeof()
    offset = 0
    for part in CHUNK_HEADER.subcons:
        if part.name:
            yield f"CHUNK_{part.name.upper()}_OFFSET", offset
        offset += part.sizeof()
    yield "CHUNK_FLAG_COMPRESSED_INTEGERS", header.FLAG_COMPRESSED_INTEGERS
    yield "CHUNK_FLAG_LAST_CHUNK", header.FLAG_LAST_CHUNK
    yield "TYPE_METADATA", header.METADATA_TYPE_ID
    yield "TYPE_CHECKPOINT", header.CHECKPOINT_TYPE_ID
    for each in (*CONSTANT_TYPES, *_events(schema)):
        yield f"TYPE_{_snake(each.name).upper()}", schema.types[each.name].id


def _source(schema: Schema) -> Iterator[str]:
    metadata = schema.metadata_event()
    yield '#include "schema.h"\n\n#include "output/buffer.h"\n\nconst uint8_t schema_metadata[] = {'
    yield textwrap.indent(textwrap.fill(", ".join(map(str, metadata)), 96), "    ")
    yield "};\nconst size_t schema_metadata_size = sizeof schema_metadata;"
    for event in _events(schema):
        yield f"\n{_signature(event)} {{"
        yield f"    size_t mark = buffer_begin_event(out, TYPE_{_snake(event.name).upper()});"
        yield from _field_writes(event)
        yield "    buffer_end_event(out, mark);\n}"


def _field_writes(event: Type) -> Iterator[str]:
    """Room is made once for each run of numbers, since a sample's event is all numbers."""
    for is_text, run in groupby(event.fields, lambda each: _member(each) == _MEMBERS[STRING_TYPE]):
        calls = [_member(each)[1].format(_snake(each.name)) for each in run]
        if is_text:
            yield from (f"    {call};" for call in calls)
        else:
            yield f"    if (buffer_reserve(out, {len(calls)} * VARINT_MAX_SIZE)) {{"
            yield "        uint8_t *at = out->bytes + out->size;"
            rest = f"put_varint(at, (uint32_t)event->{_snake(REST_LENGTH)})"
            for call in calls:
                yield "        uint8_t *rest = at++;" if call == rest else f"        at = {call};"
            if rest in calls:
                yield "        *rest = (uint8_t)(at - rest);"
            yield "        out->size = (size_t)(at - out->bytes);\n    }"


def _events(schema: Schema) -> list[Type]:
    return [each for each in schema.types.values() if each.is_event]


def _signature(event: Type) -> str:
    name = _snake(event.name)
    return f"void emit_{name}(struct buffer *out, const struct {name}_event *event)"


def _member(field: Field) -> tuple[str, str]:
    if not field.pooled and field.type not in _MEMBERS:
        raise TypeError(f"the agent writes no doubles; declare {field.name} as Float32")
    return _POOL_KEY if field.pooled else _MEMBERS[field.type]


def _snake(name: str) -> str:
    """`jdk.JVMInformation` becomes `jvm_information`."""
    boundary = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
    return re.sub(boundary, "_", name.rpartition(".")[2]).lower()
