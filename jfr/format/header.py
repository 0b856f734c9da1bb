"""A chunk's header as a value, with the clock that it defines."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import NamedTuple

MAGIC = b"FLR\0"
HEADER_SIZE = 68
METADATA_TYPE_ID = 0
CHECKPOINT_TYPE_ID = 1

FLAG_COMPRESSED_INTEGERS = 1
FLAG_LAST_CHUNK = 2

NANOS_PER_SECOND = 1_000_000_000

# layout.CHUNK_HEADER again, so that a command which only reads need not import construct.
_FIELDS = struct.Struct(">4x2H7qB2xB")


class Clock(NamedTuple):
    """Turns a chunk's ticks into real time."""

    start_nanos: int
    start_ticks: int
    ticks_per_second: int

    def span_nanos(self, ticks: int) -> int:
        """The length of so many ticks, rounded as the JDK rounds it."""
        if self.ticks_per_second == NANOS_PER_SECOND:
            return ticks
        return int(ticks / (self.ticks_per_second / NANOS_PER_SECOND))

    def epoch_nanos(self, ticks: int) -> int:
        """The moment of a time stamp, in nanoseconds since 1970."""
        return self.start_nanos + self.span_nanos(ticks - self.start_ticks)

    def to_epoch_nanos(self) -> Callable[[int], int]:
        """`epoch_nanos`, for many time stamps."""
        if self.ticks_per_second == NANOS_PER_SECOND:
            return (self.start_nanos - self.start_ticks).__add__
        return self.epoch_nanos

    def ticks_at(self, epoch_nanos: int) -> int:
        """The first time stamp that is not before a moment."""
        low, high = -(1 << 63), 1 << 63
        while low < high:
            middle = (low + high) // 2
            if self.epoch_nanos(middle) < epoch_nanos:
                low = middle + 1
            else:
                high = middle
        return low


class ChunkHeader(NamedTuple):
    """The fields of `layout.CHUNK_HEADER`. Offsets count from the chunk's start."""

    major: int
    minor: int
    size: int
    checkpoint: int
    metadata: int
    start_nanos: int
    duration_nanos: int
    start_ticks: int
    ticks_per_second: int
    state: int
    flags: int

    @property
    def clock(self) -> Clock:
        return Clock(self.start_nanos, self.start_ticks, self.ticks_per_second)

    @property
    def is_last(self) -> bool:
        return bool(self.flags & FLAG_LAST_CHUNK)

    @classmethod
    def parse(cls, encoded: bytes) -> ChunkHeader:
        return cls(*_FIELDS.unpack(encoded))

    def build(self) -> bytes:
        return MAGIC + _FIELDS.pack(*self)[len(MAGIC) :]
