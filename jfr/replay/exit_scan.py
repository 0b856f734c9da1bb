"""What the scan at a program's exit made of the blocks that were left."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from jfr.model.estimate import Estimate
from jfr.model.sites import BLOCK_CLASSES, BlockClass, Site
from jfr.read.declared import declared_events, key_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    from jfr.events.heap import Reachability
    from jfr.model.frames import Stack
    from jfr.read.chunk import Chunk
    from jfr.replay.correlator import Correlator
    from jfr.stacks.naming import StackNamer
    from jfr.stacks.patterns import Patterns

_WHOLE_PROCESS = -1


class ClassesByRow:
    """The classes of the blocks that a correlator holds."""

    def __init__(self) -> None:
        # The bytes and the blocks, by the correlator's row and by class.
        self._sums: defaultdict[tuple[int, str], list[float]] = defaultdict(lambda: [0, 0])

    def read(self, chunk: Chunk, correlator: Correlator) -> None:
        """Call it once the correlator has read the chunk."""
        for event in _scanned(chunk):
            kind = event.kind
            self._add(_WHOLE_PROCESS, kind, event.size, 1)
            if block := correlator.block_at(event.address):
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


class BlocksLeft:
    """Every block that the scan found, by the stack that the scan gave it."""

    def __init__(self, suppress: Patterns) -> None:
        self._suppress = suppress
        self._sums: defaultdict[tuple[str, Stack], list[int]] = defaultdict(lambda: [0, 0])

    def read(self, chunk: Chunk, namer: StackNamer) -> None:
        sizes = defaultdict(list)
        for event in _scanned(chunk):
            sizes[event.kind, key_of(event.stackTrace)].append(event.size)
        for (kind, key), found in sizes.items():
            trace = chunk.stack(key)
            stack = namer.stack(trace) if trace else ()
            sums = self._sums["suppressed" if self._suppress.match(stack) else kind, stack]
            sums[0] += sum(found)
            sums[1] += len(found)

    def sites(self) -> list[Site]:
        """One for each class of each stack. The gravest class first, and in it the largest."""
        sites = [
            Site(stack, exact, live=exact, classes=(BlockClass(kind, nbytes, blocks),))
            for (kind, stack), (nbytes, blocks) in self._sums.items()
            if kind in BLOCK_CLASSES
            for exact in [Estimate(nbytes, blocks, blocks, nbytes)]
        ]
        return sorted(sites, key=lambda s: (BLOCK_CLASSES.index(s.classes[0].kind), -s.bytes))


def _scanned(chunk: Chunk) -> Iterable[Reachability]:
    if "profiler.Reachability" not in chunk.counts():
        return ()
    from jfr.events.heap import Reachability

    return declared_events(chunk, Reachability)
