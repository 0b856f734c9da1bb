"""Holds the distinct stacks of a recording as numbers, in C."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from jfr.errors import JfrError
from jfr.format.types import Field
from jfr.lib import ffi, lib
from jfr.read.stacks import FrameParts, frame_from

if TYPE_CHECKING:
    from jfr.format.stacks import Frame
    from jfr.read.chunk import Chunk

MOST_STACKS = 4_000_000
_NO_FIELD = 2**32 - 1
_FRAMES_AT_ONCE = 4096

#: A frame's number, and one that it shares with the frames that people take for the same.
FrameName = tuple[int, int]
#: Always the same for one table. Its owner passes it each time, or the two would form a cycle.
_Naming = Callable[["Frame"], FrameName]


class StackTable:
    """Stacks whose frames are all of one kin are one stack, with the frames that it first had."""

    def __init__(self) -> None:
        self._names: dict[FrameParts, FrameName] = {}
        self._memory = ffi.new("struct jfr_stack_table *")
        self._c = ffi.gc(self._memory, lib.jfr_stack_table_clear)
        self._chunk: Chunk | None = None
        self._frame: Field | None = None
        """How the chunk stores frames. None where its stacks are of no known shape."""

    def __len__(self) -> int:
        return int(self._c.stacks.ends.count)

    @property
    def frame_count(self) -> int:
        return int(self._c.frames.count)

    def add(self, names: Sequence[FrameName]) -> int:
        numbers, kins = [number for number, _ in names], [kin for _, kin in names]
        return _checked(lib.jfr_stack_add(self._c, numbers, kins, len(names)))

    def read(self, chunk: Chunk, key: int, name: _Naming) -> int:
        """Twice the number of a chunk's stack, plus 1 if it is truncated."""
        if chunk is not self._chunk:
            self._enter(chunk)
        c, stored = self._c, chunk.stored_stack(key)
        if stored is None or self._frame is None:
            trace = chunk.stack(key)
            number = self.add(list(map(name, trace.frames)) if trace else [])
            return 2 * number + bool(trace and trace.truncated)
        code: int = lib.jfr_stack_read(c, stored, len(stored))
        if code == lib.JFR_STACK_NEEDS_NAMES:
            self._name_frames(chunk, self._frame, name)
            code = lib.jfr_stack_read(c, stored, len(stored))
        return code if 0 <= code < 2 * MOST_STACKS else _checked(code >> 1)

    def read_many(self, chunk: Chunk, keys: Sequence[int], name: _Naming) -> list[int]:
        """As `read` for each, and faster, since all their new frames are decoded at once."""
        if chunk is not self._chunk:
            self._enter(chunk)
        if self._frame is None:
            return [self.read(chunk, key, name) for key in keys]
        c, read, stored = self._c, lib.jfr_stack_read, chunk.stored_stacks(keys)
        codes = [read(c, each, len(each)) if each else -1 for each in stored]
        self._name_frames(chunk, self._frame, name)
        codes = [
            read(c, each, len(each)) if each and code < 0 else code
            for each, code in zip(stored, codes, strict=True)
        ]
        return [
            code if 0 <= code < 2 * MOST_STACKS else self.read(chunk, key, name)
            for code, key in zip(codes, keys, strict=True)
        ]

    def leave_chunk(self) -> None:
        lib.jfr_stack_leave_chunk(self._c)
        self._chunk = None

    def forget_stacks(self) -> None:
        """Their numbers start again. The frames keep theirs."""
        lib.jfr_stack_forget(self._c)

    def frames(self, stack: int) -> list[int]:
        ends = ffi.cast("uint64_t *", self._c.stacks.ends.items)
        begin, end = ends[stack - 1] >> 2 if stack else 0, ends[stack] >> 2
        items = ffi.cast("uint32_t *", self._c.frames.items)
        return ffi.unpack(items + begin, end - begin) if end > begin else []

    def arrays(self, *, of_kins: bool) -> tuple[Any, Any]:
        """The frames of all stacks in a row, and where each ends. Valid until a stack is added."""
        import numpy as np

        stacks = self._c.stacks
        items = stacks.bytes.items if of_kins else self._c.frames.items
        frames = np.frombuffer(ffi.buffer(items, stacks.bytes.count), np.uint32)
        return frames, np.frombuffer(ffi.buffer(stacks.ends.items, 8 * len(self)), np.int64) // 4

    def _name_frames(self, chunk: Chunk, field: Field, name: _Naming) -> None:
        c, known = self._c, self._names
        while (first := c.names.count) < c.stored_frames.ends.count:
            count = min(c.stored_frames.ends.count - first, _FRAMES_AT_ONCE)
            ends = ffi.cast("uint64_t *", c.stored_frames.ends.items)
            stored = ffi.buffer(c.stored_frames.bytes.items, ends[first + count - 1])
            frames = chunk.stacks.frames(field, count, stored[ends[first - 1] if first else 0 :])
            names = [known.get(e) or known.setdefault(e, name(frame_from(e))) for e in frames]
            _checked(lib.jfr_stack_add_names(c, names, count) - 1)

    def _enter(self, chunk: Chunk) -> None:
        self.leave_chunk()
        self._chunk, self._frame = chunk, None
        c, decoder = self._c, chunk.pools.decoder
        declared = decoder.types.get(chunk.stacks.stack_type)
        c.truncated_field = _NO_FIELD
        for index, field in enumerate(declared.fields if declared else ()):
            if field.name == "frames" and field.array:
                c.schema, c.stack_type = decoder.c, decoder.indexes[chunk.stacks.stack_type]
                c.frames_field, self._frame = index, field
            elif field.name == "truncated" and field.type == "boolean":
                c.truncated_field = _NO_FIELD if field.array or field.pooled else index


def _checked(number: int) -> int:
    if number < 0:
        raise JfrError("out of memory for the stacks; read a part, with --from and --to")
    if number >= MOST_STACKS:
        raise JfrError(
            f"the recording has over {MOST_STACKS:,} distinct stacks, which is the limit; read a "
            "part with --from, --to or --min-alloc-size, or record with a lower depth"
        )
    return number
