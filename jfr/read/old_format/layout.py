"""construct schemas for the metadata of format 0.9, which ends each chunk. All is big-endian."""

import struct
from enum import IntEnum

import construct as cs

from jfr.format.text import decode_utf8

#: The magic, the version, and the offset of the metadata.
HEADER = struct.Struct(">4x2Hq")
#: An event's size, which counts itself, and its type.
EVENT_HEAD = struct.Struct(">2i")
METADATA, CHECKPOINT, LOST_BUFFER = 0, 1, 2


class Form(IntEnum):
    """How a value is stored, if it is no plain number."""

    UTF8 = 11
    CHARS = 12
    ARRAY = 13
    STRUCT = 14
    STRUCT_ARRAY = 15


#: For each number's storage: its format for `struct`, and its type. Java reads all as signed.
NUMBER_FORMS = {
    0: ("?", "boolean"),
    **dict.fromkeys((1, 2), ("b", "byte")),
    **dict.fromkeys((3, 4), ("h", "short")),
    **dict.fromkeys((5, 6), ("i", "int")),
    **dict.fromkeys((7, 8), ("q", "long")),
    9: ("f", "float"),
    10: ("d", "double"),
}

_TEXT = cs.ExprAdapter(cs.Prefixed(cs.Int16ub, cs.GreedyBytes), lambda b, _: decode_utf8(b), None)


def _many(*members: cs.Construct) -> cs.Construct:
    return cs.PrefixedArray(cs.Int32ub, cs.Struct(*members))


_NAMED = ("name" / _TEXT, "label" / _TEXT, "description" / _TEXT)
# `inner` is the index of a struct, or the storage of an array's elements.
_VALUES = _many(
    *_NAMED,
    cs.Padding(1),
    "storage" / cs.Int8ub,
    "content" / cs.Int32ub,
    "inner" / cs.Int32ub,
    cs.Padding(4),
)
_EVENTS = _many(
    "id" / cs.Int32ub,
    "label" / _TEXT,
    "description" / _TEXT,
    "path" / _TEXT,
    "has_start" / cs.Flag,
    "has_thread" / cs.Flag,
    "has_stack" / cs.Flag,
    cs.Padding(1),
    "struct" / cs.Int32ub,
    cs.Padding(4),
)
_POOLS = _many(
    "id" / cs.Int32ub, "name" / _TEXT, "label" / _TEXT, "key" / cs.Int8ub, "struct" / cs.Int32ub
)

METADATA_BODY = cs.Struct(
    "producers"
    / _many(
        cs.Padding(4),
        "name" / _TEXT,
        "description" / _TEXT,
        "uri" / _TEXT,
        cs.PrefixedArray(cs.Int32ub, _TEXT),
        "structs" / cs.PrefixedArray(cs.Int32ub, _VALUES),
        "events" / _EVENTS,
        "pools" / _POOLS,
    ),
    "start_millis" / cs.Int64sb,
    "end_millis" / cs.Int64sb,
    "start_ticks" / cs.Int64sb,
    "ticks_per_second" / cs.Int64sb,
    "last_checkpoint" / cs.Int64sb,
)
