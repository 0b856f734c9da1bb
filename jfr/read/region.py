"""The bytes of one chunk: walks its events in windows, and finds its checkpoints."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from jfr.errors import FormatError
from jfr.format.header import CHECKPOINT_TYPE_ID, HEADER_SIZE, METADATA_TYPE_ID
from jfr.lib import ffi, lib
from jfr.read import limits
from jfr.read.decoder import Tape
from jfr.read.storage import Storage

WINDOW_BYTES = 1 << 19
_HEAD_NUMBERS = 5
_LONGEST_VARINT = 9


class Landmark(NamedTuple):
    """A metadata event or a checkpoint. `link` is the metadata id, or the delta."""

    offset: int
    size: int
    body: int
    link: int


class Landmarks(NamedTuple):
    """What a walk over the events found. `end` is where the last whole event ends."""

    metadata: list[int]
    checkpoints: list[int]
    end: int


class Step(NamedTuple):
    """One call of a C walk: the window that it saw, and how it left the `struct jfr_walk`."""

    window: bytes
    full: bool
    walk: Any


class Region:
    """`size` bytes of storage from `offset` on. The methods' offsets count from there."""

    def __init__(self, storage: Storage, offset: int, size: int) -> None:
        self.storage = storage
        self.offset = offset
        self.size = size

    def read(self, offset: int, size: int) -> bytes:
        size = max(min(size, self.size - offset), 0)
        data = self.storage.read(self.offset + offset, size)
        if len(data) < size:
            raise FormatError(f"{self.storage.name} shrank while it was being read; try again")
        return data

    def warn(self, offset: int, problem: str) -> None:
        self.storage.warn(self.offset + offset, problem)

    def steps(self, call: Callable[[Any], int], walk: Any, until: int) -> Iterator[Step]:
        """Repeat a C walk up to `until`, or to an event with an impossible size."""
        stop, window = lib.JFR_NEEDS_BYTES, b""
        walk.needed = 0
        while walk.position < until and stop != lib.JFR_BAD_SIZE:
            if stop == lib.JFR_NEEDS_BYTES:
                if walk.needed > limits.MAX_EVENT_BYTES:
                    return
                size = min(max(WINDOW_BYTES, walk.needed), walk.end - walk.position)
                window = self.read(walk.position, size)
                walk.window = ffi.from_buffer("uint8_t[]", window)
                walk.window_offset, walk.window_size = walk.position, size
            stop = call(walk)
            yield Step(window, stop == lib.JFR_FULL, walk)

    def landmark(self, offset: int, type_id: int) -> Landmark | None:
        """The whole event of that type at an offset, if there is one."""
        if not HEADER_SIZE <= offset < self.size:
            return None
        numbers, length = _varints(self.read(offset, _HEAD_NUMBERS * _LONGEST_VARINT))
        if len(numbers) < _HEAD_NUMBERS:
            return None
        size, found_type, _, _, link = numbers
        if found_type != type_id or not length < size <= self.size - offset:
            return None
        return Landmark(offset, size, offset + length, link - (link >> 63 << 64))

    def checkpoint_chain(self, last: int, first: int = HEADER_SIZE) -> tuple[list[Landmark], bool]:
        """The checkpoints from offset `last` back to `first`, oldest first; and if none is lost."""
        chain: list[Landmark] = []
        offset, bound = last, self.size
        while offset >= first:
            found = self.landmark(offset, CHECKPOINT_TYPE_ID)
            if not found or offset + found.size > bound or len(chain) >= limits.MAX_CHECKPOINTS:
                return chain[::-1], False
            chain.append(found)
            offset, bound = offset + found.link if found.link else 0, offset
        return chain[::-1], offset == 0 or offset >= HEADER_SIZE

    def search_landmarks(self) -> Landmarks:
        """Walk the events for what the header no longer leads to."""
        found: dict[int, list[int]] = {METADATA_TYPE_ID: [], CHECKPOINT_TYPE_ID: []}
        tape = Tape(1 << 10)
        walk = ffi.new("struct jfr_walk *", {"position": HEADER_SIZE, "end": self.size})
        for _ in self.steps(lambda walk: lib.jfr_find_landmarks(walk, tape.c), walk, self.size):
            values = tape.take()
            for type_id, offset in zip(values[::2], values[1::2], strict=True):
                found[type_id].append(offset)
            if sum(map(len, found.values())) > limits.MAX_CHECKPOINTS:
                break
        return Landmarks(found[METADATA_TYPE_ID], found[CHECKPOINT_TYPE_ID], walk.position)


def _varints(data: bytes) -> tuple[list[int], int]:
    """The numbers that every landmark starts with, and their length in bytes."""
    numbers: list[int] = []
    value = shift = 0
    for length, byte in enumerate(data, 1):
        if byte < 0x80 or shift == 56:
            numbers.append(value | byte << shift)
            value = shift = 0
            if len(numbers) == _HEAD_NUMBERS:
                return numbers, length
        else:
            value |= (byte & 0x7F) << shift
            shift += 7
    return numbers, len(data)
