"""The constants of one chunk of format 0.9, where a key may stand for several in turn."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from jfr.format.primitives import encode_varint
from jfr.read.old_format.types import JAVA_THREADS, OS_THREADS, Cursor, OldTypes


class _Entry(NamedTuple):
    """It holds for what happened up to the time of its checkpoint."""

    ticks: int
    at: int
    checkpoint: bytes


class OldConstants:
    """Only those that an event needs are converted."""

    def __init__(self, types: OldTypes) -> None:
        self._types = types
        self._entries: defaultdict[tuple[int, int], list[_Entry]] = defaultdict(list)
        self._keys: dict[tuple[int, int, int], int] = {}
        self._waiting: list[tuple[int, int, _Entry, int]] = []
        #: For each thread of the system: the times and ids of its Java threads.
        self._java_threads: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def index(self, checkpoint: bytes) -> None:
        """Takes an event from its time on. The oldest comes first."""
        cursor = Cursor(checkpoint, 0, lambda _pool, _key: 0)
        ticks, _previous = cursor.number("q"), cursor.number("q")
        while cursor.at < len(checkpoint):
            pool_id, count = cursor.number("I"), cursor.number("I")
            pool = self._types.pools[pool_id]
            for _ in range(count):
                key = cursor.number(pool.key_form)
                entry = _Entry(ticks, cursor.at, checkpoint)
                self._entries[pool_id, key].append(entry)
                pool.shape.convert(cursor)
                if pool_id == JAVA_THREADS:
                    self._java_threads[self._thread_fields(entry)[0]].append((ticks, key))

    def keys_at(self, ticks: int) -> Callable[[int, int], int]:
        return lambda pool, key: self._key(pool, key, ticks)

    def converted(self) -> dict[str, dict[int, bytes]]:
        pools: defaultdict[str, dict[int, bytes]] = defaultdict(dict)
        while self._waiting:
            pool, old_key, entry, key = self._waiting.pop()
            shape = self._types.pools[pool].shape
            value = shape.convert(Cursor(entry.checkpoint, entry.at, self.keys_at(entry.ticks)))
            if pool == OS_THREADS:
                value = self._thread(old_key, value, entry.ticks)
            pools[shape.type.name][key] = value
        return pools

    def _key(self, pool: int, old_key: int, ticks: int) -> int:
        entries = self._entries.get((pool, old_key), ())
        index = bisect_left(entries, (ticks,))
        if index == len(entries) or (pool, old_key) == (OS_THREADS, 0):
            return 0
        if pool == JAVA_THREADS:
            entry = entries[index]
            return self._key(OS_THREADS, self._thread_fields(entry)[0], entry.ticks)
        if (pool, old_key, index) not in self._keys:
            key = self._keys[pool, old_key, index] = len(self._keys) + 1
            self._waiting.append((pool, old_key, entries[index], key))
        return self._keys[pool, old_key, index]

    def _thread_fields(self, java_thread: _Entry) -> tuple[int, ...]:
        """The old keys in it: its thread of the system comes first."""
        found: list[int] = []

        def note(_pool: int, key: int) -> int:
            found.append(key)
            return 0

        cursor = Cursor(java_thread.checkpoint, java_thread.at, note)
        self._types.pools[JAVA_THREADS].shape.convert(cursor)
        return (*found, 0)

    def _thread(self, os_id: int, name: bytes, ticks: int) -> bytes:
        java_ids = [key for time, key in self._java_threads.get(os_id, ()) if time >= ticks]
        java = name + encode_varint(java_ids[0]) if java_ids else bytes(2)
        return name + encode_varint(os_id) + java
