"""Gives constants their keys, and gathers those that a chunk still lacks."""

from __future__ import annotations

from jfr.format import builtin
from jfr.format.primitives import encode_text

NULL = 0
# async-profiler's converter reads a frame's type as one byte, and takes the keys to be its own.
_FRAME_TYPES = ("Interpreted", "JIT compiled", "Inlined", "Native", "C++", "Kernel", "C1 compiled")


class Constants:
    """Keys are never reused, since the JDK keeps an earlier chunk's value for a key."""

    def __init__(self, first_key: int = NULL + 1) -> None:
        self._first_key = first_key
        self._last_keys = {builtin.FRAME_TYPE: len(_FRAME_TYPES)}
        self._frame_types = {encode_text(name): key for key, name in enumerate(_FRAME_TYPES)}
        self._keys: dict[tuple[str, bytes], int] = {}
        self.pending: dict[str, dict[int, bytes]] = {}
        self.pending_size = 0

    def mark_written(self) -> None:
        self.pending, self.pending_size = {}, 0

    def start_chunk(self) -> None:
        self._keys.clear()
        self.mark_written()

    def key_of(self, type_name: str, encoded: bytes) -> int:
        """Equal constants get one key in a chunk."""
        key = self._keys.get((type_name, encoded))
        if key is None:
            if type_name != builtin.FRAME_TYPE:
                key = self.new_key(type_name)
            elif (key := self._frame_types.get(encoded)) is None:
                key = self._frame_types[encoded] = self.new_key(type_name)
            self._keys[type_name, encoded] = key
            self.put(type_name, key, encoded)
        return key

    def new_key(self, type_name: str) -> int:
        """For a constant that may refer to itself. `put` must follow."""
        key = self._last_keys[type_name] = self._last_keys.get(type_name, self._first_key - 1) + 1
        return key

    def put(self, type_name: str, key: int, encoded: bytes) -> None:
        self.pending.setdefault(type_name, {})[key] = encoded
        self.pending_size += len(encoded)
