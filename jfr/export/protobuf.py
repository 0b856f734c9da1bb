"""Encodes the three kinds of protocol buffer field that a pprof profile has."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

_VARINT, _LENGTH_DELIMITED = 0, 2


def number(field: int, value: int) -> bytes:
    return _varint(field << 3 | _VARINT) + _varint(value) if value else b""


def nested(field: int, *parts: bytes) -> bytes:
    """A string, or a message made of these fields."""
    body = b"".join(parts)
    return _varint(field << 3 | _LENGTH_DELIMITED) + _varint(len(body)) + body


def packed(field: int, values: Iterable[int]) -> bytes:
    return nested(field, *map(_varint, values))


@lru_cache(maxsize=1 << 16)
def _varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)
