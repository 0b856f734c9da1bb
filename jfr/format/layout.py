"""construct schemas for the parts of a chunk: header, metadata event and checkpoint event."""

from __future__ import annotations

from typing import Any

import construct as cs

from jfr.format.header import CHECKPOINT_TYPE_ID, MAGIC, METADATA_TYPE_ID
from jfr.format.primitives import LONG, STRING, UNSIGNED, Sized

CHUNK_HEADER = cs.Struct(
    "magic" / cs.Const(MAGIC),
    "major" / cs.Int16ub,
    "minor" / cs.Int16ub,
    "size" / cs.Int64sb,
    "checkpoint" / cs.Int64sb,
    "metadata" / cs.Int64sb,
    "start_nanos" / cs.Int64sb,
    "duration_nanos" / cs.Int64sb,
    "start_ticks" / cs.Int64sb,
    "ticks_per_second" / cs.Int64sb,
    "state" / cs.Int8ub,
    cs.Padding(2),
    "flags" / cs.Int8ub,
)

#: A node of the metadata tree. Names and values are indexes into the event's strings.
ELEMENT: Any = cs.Struct(
    "name" / UNSIGNED,
    "attributes" / cs.PrefixedArray(UNSIGNED, cs.Sequence(UNSIGNED, UNSIGNED)),
    "children" / cs.PrefixedArray(UNSIGNED, cs.LazyBound(lambda: ELEMENT)),
)

METADATA_EVENT = Sized(
    cs.Struct(
        "type_id" / cs.Const(METADATA_TYPE_ID, UNSIGNED),
        "start_ticks" / LONG,
        "duration" / LONG,
        "metadata_id" / LONG,
        "strings" / cs.PrefixedArray(UNSIGNED, STRING),
        "root" / ELEMENT,
    )
)

#: `delta` leads to the checkpoint before, or is 0. Each pool is a type id, a count, and that
#: many pairs of a key and a value; only the chunk's metadata says how long a value is.
CHECKPOINT_EVENT = Sized(
    cs.Struct(
        "type_id" / cs.Const(CHECKPOINT_TYPE_ID, UNSIGNED),
        "start_ticks" / LONG,
        "duration" / LONG,
        "delta" / LONG,
        "purpose" / cs.Int8ub,
        "pool_count" / UNSIGNED,
        "pools" / cs.GreedyBytes,
    )
)
