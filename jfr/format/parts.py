"""Builds the checkpoint and metadata events of a chunk from parts that are already encoded."""

from __future__ import annotations

import zlib
from collections.abc import Mapping

from jfr.format.header import METADATA_TYPE_ID
from jfr.format.layout import CHECKPOINT_EVENT
from jfr.format.primitives import encode_varint, with_size

#: The encoded constants of each type, by the type's id and their keys.
EncodedPools = Mapping[int, Mapping[int, bytes]]


def checkpoint_event(pools: EncodedPools, ticks: int, delta: int) -> bytes:
    """`delta` leads back to the checkpoint before, or is 0."""
    filled = {type_id: pool for type_id, pool in pools.items() if pool}  # the JDK fails on others
    parts = []
    for type_id, pool in filled.items():
        parts += [encode_varint(type_id), encode_varint(len(pool))]
        parts += [encode_varint(key) + value for key, value in pool.items()]
    fields = {"start_ticks": ticks, "duration": 0, "delta": delta, "purpose": 0}
    fields_and_pools = {**fields, "pool_count": len(filled), "pools": b"".join(parts)}
    return bytes(CHECKPOINT_EVENT.build(fields_and_pools))


def metadata_event(body: bytes, serial: int = 0) -> bytes:
    """A metadata event around the strings and the tree of another, with an id of their own."""
    head = (METADATA_TYPE_ID, 0, 0, zlib.crc32(body, serial) >> 1)
    return with_size(b"".join(map(encode_varint, head)) + body)
