"""Holds the distinct stacks of a recording as numbers, in C."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from jfr.errors import JfrError
from jfr.format.types import Field
from jfr.lib import ffi, lib

if TYPE_CHECKING:
    from jfr.format.stacks import Frame
    from jfr.read.chunk import Chunk

MOST_STACKS = 4_000_000
_NO_FIELD = 2**32 - 1

#: A frame's number, and one that it shares with the frames that people take for the same.
FrameName = tuple[int, int]


class StackTable:
    """Stacks whose frames are all of one kin are one stack, with the frames that it first had."""

    def __init__(self) -> None:
        self._memory = ffi.new("struct jfr_stack_table *")
        self._c = ffi.gc(self._memory, lib.jfr_stack_table_clear)
        self._chunk: Chunk | None = None
        self._frame: Field | None = None
        """How the chunk stores a frame. None where its stacks are of no known shape."""

    def __len__(self) -> int:
        return int(self._c.stacks.ends.count)

    @property
    def frame_count(self) -> int:
        return int(self._c.frames.count)

    def add(self, names: Sequence[FrameName]) -> int:
        numbers, kins = [number for number, _ in names], [kin for _, kin in names]
        return _checked(lib.jfr_stack_add(self._c, numbers, kins, len(names)))

    def read(self, chunk: Chunk, key: int, name: Callable[[Frame], FrameName]) -> int:
        """Twice the number of a chunk's stack, plus 1 if it is truncated."""
        if chunk is not self._chunk:
            self._enter(chunk)
        c, stored = self._c, chunk.stored_stack(key)
        if stored is None or self._frame is None:
            trace = chunk.stack(key)
            number = self.add([name(frame) for frame in trace.frames] if trace else [])
            return 2 * number + bool(trace and trace.truncated)
        code: int = lib.jfr_stack_read(c, stored, len(stored))
        if code == lib.JFR_STACK_NEEDS_NAMES:
            unnamed = _strings(c.stored_frames, c.names.count)
            names = [name(chunk.stacks.frame(self._frame, each)) for each in unnamed]
            _checked(lib.jfr_stack_add_names(c, names, len(names)) - 1)
            code = lib.jfr_stack_read(c, stored, len(stored))
        return code if 0 <= code < 2 * MOST_STACKS else _checked(code >> 1)

    def leave_chunk(self) -> None:
        lib.jfr_stack_leave_chunk(self._c)
        self._chunk = None

    def frames(self, stack: int) -> list[int]:
        ends = ffi.cast("uint64_t *", self._c.stacks.ends.items)
        begin, end = ends[stack - 1] >> 2 if stack else 0, ends[stack] >> 2
        items = ffi.cast("uint32_t *", self._c.frames.items)
        return ffi.unpack(items + begin, end - begin) if end > begin else []

    def arrays(self) -> tuple[Any, Any]:
        """The kins of all stacks in a row, and where each stack ends. Valid until one is added."""
        import numpy as np

        stacks = self._c.stacks
        kins = np.frombuffer(ffi.buffer(stacks.bytes.items, stacks.bytes.count), np.uint32)
        return kins, np.frombuffer(ffi.buffer(stacks.ends.items, 8 * len(self)), np.int64) // 4

    def _enter(self, chunk: Chunk) -> None:
        self.leave_chunk()
        self._chunk, self._frame = chunk, None
        c, decoder = self._c, chunk.pools.decoder
        declared = decoder.types.get(chunk.stacks.stack_type)
        c.truncated_field = _NO_FIELD
        for index, field in enumerate(declared.fields if declared else ()):
            if field.name == "frames" and field.array:
                c.schema, c.stack_type = decoder.c, decoder.indexes[chunk.stacks.stack_type]
                c.frames_field, self._frame = index, Field("", field.type, field.pooled)
            elif field.name == "truncated" and field.type == "boolean":
                c.truncated_field = _NO_FIELD if field.array or field.pooled else index


def _strings(interner: Any, first: int) -> list[bytes]:
    stored = ffi.buffer(interner.bytes.items, interner.bytes.count)
    every = ffi.cast("uint64_t *", interner.ends.items)
    ends = ffi.unpack(every + first, interner.ends.count - first)
    begins = [every[first - 1] if first else 0, *ends]
    return [stored[begin:end] for begin, end in zip(begins, ends, strict=False)]


def _checked(number: int) -> int:
    if number < 0:
        raise JfrError("out of memory for the stacks; read a part, with --from and --to")
    if number >= MOST_STACKS:
        raise JfrError(
            f"the recording has over {MOST_STACKS:,} distinct stacks, which is the limit; read a "
            "part with --from, --to or --min-alloc-size, or record with a lower depth"
        )
    return number
