"""What the scan at a program's exit made of the blocks that were left."""

from __future__ import annotations

from array import array
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from jfr.analysis.context import context_events
from jfr.analysis.model import BLOCK_CLASSES, BlockClass

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk


class Reachability:
    def __init__(self) -> None:
        self._addresses = {kind: array("Q") for kind in BLOCK_CLASSES}
        self._bytes = dict.fromkeys(BLOCK_CLASSES, 0)

    def read(self, chunk: Chunk) -> None:
        for event in context_events(chunk, "profiler.Reachability"):
            if (kind := event.kind) in BLOCK_CLASSES:
                self._addresses[kind].append(event.raw("address") & (2**64 - 1))
                self._bytes[kind] += event.raw("size")

    def totals(self) -> tuple[BlockClass, ...]:
        """Exact, whatever was sampled."""
        counts = {kind: len(addresses) for kind, addresses in self._addresses.items()}
        return tuple(BlockClass(kind, self._bytes[kind], n) for kind, n in counts.items() if n)

    def by_row(self, blocks: NDArray[np.void]) -> dict[int, list[BlockClass]]:
        """The classes of the correlator's live blocks."""
        classes = defaultdict(list)
        for kind, addresses in self._addresses.items():
            if addresses:
                own = blocks[np.isin(blocks["address"], np.frombuffer(addresses, np.uint64))]
                nbytes, counts = (np.bincount(own["site"], own[by]) for by in ("bytes", "weight"))
                for row in np.flatnonzero(counts).tolist():
                    classes[row].append(BlockClass(kind, round(nbytes[row]), round(counts[row])))
        return classes
