"""What the scan at a program's exit made of the blocks that were left."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from jfr.analysis.context import context_events
from jfr.analysis.model import BLOCK_CLASSES, BlockClass

if TYPE_CHECKING:
    from jfr.analysis.correlator import Correlator
    from jfr.read.chunk import Chunk

_WHOLE_PROCESS = -1


class Reachability:
    def __init__(self) -> None:
        # The bytes and the blocks, by the correlator's row and by class.
        self._sums: defaultdict[tuple[int, str], list[float]] = defaultdict(lambda: [0, 0])

    def read(self, chunk: Chunk, correlator: Correlator) -> None:
        """Call it once the correlator has read the chunk."""
        for event in context_events(chunk, "profiler.Reachability"):
            kind = event.kind
            self._add(_WHOLE_PROCESS, kind, event.raw("size"), 1)
            if block := correlator.block_at(event.raw("address")):
                self._add(block.site, kind, block.bytes, block.weight)

    def classes(self, row: int = _WHOLE_PROCESS) -> tuple[BlockClass, ...]:
        """Those of the whole process are exact, whatever was sampled."""
        return tuple(
            BlockClass(kind, *map(round, self._sums[row, kind]))
            for kind in BLOCK_CLASSES
            if (row, kind) in self._sums
        )

    def _add(self, row: int, kind: str, nbytes: float, blocks: float) -> None:
        sums = self._sums[row, kind]
        sums[0] += nbytes
        sums[1] += blocks
