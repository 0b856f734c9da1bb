"""Keeps the chunks that live pooled buffers lie in, to say how much a site pins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from jfr.model.history import Description, Pinned
from jfr.read.decoder import is_number

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.replay.resource import Ledger

_TRACKED = ("profiler.PoolBuffer", "profiler.LivePoolBuffer")
_NETTYS = "io.netty.AllocateBuffer"
_OFFSET_BITS = 32


class PoolTracker:
    reserved_bytes = 0

    def __init__(self) -> None:
        self._chunk_sizes: dict[int, int] = {}
        """By the id of a buffer."""
        self._count_when_pruned = 0

    def read(self, chunk: Chunk, facts: Facts, ledger: Ledger) -> None:
        if _NETTYS in chunk.counts() and _lacks_addresses(chunk):
            facts.lacks_buffer_addresses = True
        for name in _TRACKED:
            for ids, sizes in _columns(chunk, name, "id", "chunkSize"):
                by_id = dict(zip(ids.tolist(), sizes.tolist(), strict=True))
                self._chunk_sizes |= _of_live(by_id, ledger)
        if len(self._chunk_sizes) > 2 * self._count_when_pruned:
            self._chunk_sizes = _of_live(self._chunk_sizes, ledger)
            self._count_when_pruned = len(self._chunk_sizes)

    def describe(self, keys: Sequence[int]) -> Description:
        chunks = {key >> _OFFSET_BITS: size for key in keys if (size := self._chunk_sizes[key])}
        return Description(pinned=Pinned(len(chunks), sum(chunks.values())))


def _columns(chunk: Chunk, event: str, *names: str) -> Iterator[list[Any]]:
    for batch in chunk.batches({event: list(names)}):
        fields = batch[event].fields if event in batch else {}
        if all(name in fields and is_number(fields[name]) for name in names):
            yield [batch[event][name] for name in names]


def _lacks_addresses(chunk: Chunk) -> bool:
    """Netty's pooled allocator writes the event before it sets the address.

    That is then 0 for a new object, and for a recycled one that of its last use.
    """
    return any(
        ((is_direct != 0) & (size > 0) & (address == 0)).any()
        for is_direct, size, address in _columns(chunk, _NETTYS, "direct", "size", "address")
    )


def _of_live(sizes: dict[int, int], ledger: Ledger) -> dict[int, int]:
    return {key: size for key, size in sizes.items() if ledger.follow(key)}
