"""The encodings of a string in a recording, and how each becomes a Python string."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class StringEncoding(IntEnum):
    """The byte that starts every string."""

    NULL = 0
    EMPTY = 1
    POOLED = 2
    UTF8 = 3
    CHARS = 4
    LATIN1 = 5


class PooledString(NamedTuple):
    """A string that is given by its key in the pool of java.lang.String."""

    key: int


def decode_utf8(encoded: bytes) -> str:
    """Decode UTF-8, or the JVM's variant of it, in which HotSpot writes its symbols."""
    try:
        return encoded.decode()
    except UnicodeDecodeError:
        pass
    try:
        halves = encoded.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return encoded.decode("utf-8", "replace")
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def decode_chars(chars: Sequence[int]) -> str:
    """Decode Java chars. A lone surrogate stays what it is, as in Java."""
    return struct.pack(f"<{len(chars)}H", *chars).decode("utf-16-le", "surrogatepass")


def printable(text: str) -> str:
    """Text with escapes for whatever could end a line, steer a terminal or reorder the screen."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def inert(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
