"""How much of each stack's large blocks was resident when the agent last looked."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from jfr.read.declared import declared_events, key_of

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.stacks.naming import StackNamer


class TouchedShares:
    def __init__(self) -> None:
        self.shares: dict[int, float] = {}
        """By the `id` of a stack, of which the namer keeps one copy."""

    def read(self, chunk: Chunk, namer: StackNamer) -> None:
        if "profiler.TouchedBlock" not in chunk.counts():
            return
        from jfr.events.allocation import TouchedBlock

        # The time, the bytes and the resident ones. Each look replaces the one before it.
        looks: defaultdict[int, tuple[int, int, int]] = defaultdict(lambda: (0, 0, 0))
        for event in declared_events(chunk, TouchedBlock):
            trace = chunk.stack(key_of(event.stackTrace))
            key = id(namer.stack(trace) if trace else ())
            _, size, resident = looks[key] if looks[key][0] == event.startTime else (0, 0, 0)
            looks[key] = event.startTime, size + event.estimatedSize, resident + event.residentSize
        for key, (_, size, resident) in looks.items():
            if 0 <= resident <= size > 0:
                self.shares[key] = resident / size
