"""A chunk's constant pools: finds each constant's bytes, and decodes it on demand."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from jfr.lib import lib
from jfr.read import limits
from jfr.read.decoder import Decoder, taped
from jfr.read.region import Landmark, Region


class Pools:
    """Keys are signed here, as in raw columns. The first checkpoint to give a key holds."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self._encoded: dict[str, dict[int, bytes]] = {}
        self._unindexed: dict[str, list[tuple[bytes, list[int]]]] = {}
        self._size = 0

    def load(self, region: Region, checkpoints: Iterable[Landmark]) -> None:
        """Add checkpoints, oldest first. A malformed one is left out whole."""
        for checkpoint in checkpoints:
            self._size += checkpoint.size
            if self._size > limits.MAX_EVENT_BYTES:
                limit = limits.MAX_EVENT_BYTES >> 20
                region.warn(checkpoint.offset, f"constants beyond {limit} MiB were left out")
                return
            data = region.read(checkpoint.offset, checkpoint.size)
            index = taped(lib.jfr_index_pools, self.decoder.c, data, len(data))
            if index is None:
                region.warn(checkpoint.offset, "a checkpoint is malformed; its constants are lost")
                continue
            position = 0
            while position < len(index):
                type_index, count = index[position : position + 2]
                entries = index[position + 2 : (position := position + 2 + 3 * count)]
                name = self.decoder.ordered[type_index].name
                self._unindexed.setdefault(name, []).append((data, entries))

    def names(self) -> list[str]:
        """The types that have constants."""
        return [name for name in self.decoder.types if self.encoded(name)]

    def encoded(self, type_name: str) -> dict[int, bytes]:
        """The bytes of each constant of a type, by key."""
        pool = self._encoded.setdefault(type_name, {})
        for data, entries in self._unindexed.pop(type_name, ()):
            rows = zip(entries[::3], entries[1::3], entries[2::3], strict=True)
            pool.update({key: data[begin:end] for key, begin, end in rows if key not in pool})
        return pool

    def raw(self, type_name: str, key: int) -> Any:
        """A constant's raw value, or None if the key is missing."""
        data = self.encoded(type_name).get(key)
        return None if data is None else self.decoder.constant(type_name, data)
