"""Gives threads and stacks their keys, and gathers the constants that a chunk still lacks."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from jfr.format import builtin
from jfr.format.codec import Codec
from jfr.format.schema import Schema
from jfr.format.stacks import Frame, StackTrace, Thread

_NULL = 0


class Constants:
    """Keys are never reused, since the JDK keeps an earlier chunk's value for a key."""

    def __init__(self, schema: Schema, codec: Codec, first_key: int = _NULL + 1) -> None:
        self._schema = schema
        self._codec = codec
        self._next_key = first_key
        self._keys: dict[Hashable, int] = {}
        self._frames: dict[Frame, tuple[int, int, int, int]] = {}
        self._stacks_by_identity: dict[int, tuple[StackTrace, int]] = {}
        self.pending: dict[int, dict[int, bytes]] = {}
        self.pending_size = 0

    def mark_written(self) -> None:
        self.pending, self.pending_size = {}, 0

    def start_chunk(self) -> None:
        self._keys.clear()
        self._frames.clear()
        self._stacks_by_identity.clear()

    def thread(self, thread: Thread | None) -> int:
        if thread is None:
            return _NULL
        values = thread.os_name, thread.os_id, thread.java_name, thread.java_id
        return self._key(builtin.THREAD, *values)

    def stack(self, stack: StackTrace | None) -> int:
        if stack is None:
            return _NULL
        # Hashing a stack costs a call for each frame, and callers mostly pass the same objects.
        if known := self._stacks_by_identity.get(id(stack)):
            return known[1]
        unused_key = self._next_key
        key = self._key(builtin.STACK_TRACE, stack.truncated, tuple(map(self._frame, stack.frames)))
        if key >= unused_key:
            self._stacks_by_identity[id(stack)] = stack, key
        return key

    def _frame(self, frame: Frame) -> tuple[int, int, int, int]:
        if frame not in self._frames:
            frame_type = self._key(builtin.FRAME_TYPE, frame.type)
            line = -1 if frame.line is None else frame.line  # None in a report's frame
            self._frames[frame] = self.method(frame), line, frame.bytecode_index, frame_type
        return self._frames[frame]

    def method(self, frame: Frame) -> int:
        if not frame.descriptor.startswith("(") or ")" not in frame.descriptor:
            raise ValueError(f"{frame.descriptor!r} is no method descriptor, such as '()V'")
        name, descriptor = self._symbol(frame.method), self._symbol(frame.descriptor)
        values = self._class(frame), name, descriptor, frame.modifiers, frame.hidden
        return self._key(builtin.METHOD, *values)

    def _class(self, frame: Frame) -> int:
        name = frame.class_name if frame.is_native else frame.class_name.replace(".", "/")
        return self._key(builtin.CLASS, self._loader(frame), self._symbol(name), _NULL, 0)

    def _loader(self, frame: Frame) -> int:
        source = _NULL
        if frame.source_file and frame.is_native:
            source = self._key(builtin.CLASS, _NULL, self._symbol(frame.source_file), _NULL, 0)
        name = _NULL if frame.loader is None else self._symbol(frame.loader)
        return self._key(builtin.CLASS_LOADER, source, name) if source or name else _NULL

    def _symbol(self, text: str) -> int:
        return self._key(builtin.SYMBOL, text)

    def _key(self, type_name: str, *values: Any) -> int:
        key = self._keys.get((type_name, values))
        if key is None:
            encoded = self._codec.of(type_name).build(values)
            key = self._keys[type_name, values] = self._next_key
            self._next_key += 1
            self.pending.setdefault(self._schema.types[type_name].id, {})[key] = encoded
            self.pending_size += len(encoded)
        return key
