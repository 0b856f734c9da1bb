"""One kind of resource in one recording: what is live, and the sums for each stack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jfr.replay.correlator import Correlator
from jfr.replay.order import COLLECTION, OrderedChunk
from jfr.replay.row_sums import RowSums

if TYPE_CHECKING:
    from jfr.model.history import History
    from jfr.model.query import Query
    from jfr.model.report import ViewName
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.replay.resource import Resource, Tracker
    from jfr.stacks.naming import StackNamer


class Account:
    """It has a correlator of its own, so its keys cannot meet those of another kind."""

    def __init__(self, resource: Resource, view: ViewName, query: Query, namer: StackNamer) -> None:
        self.resource = resource
        self.correlator = Correlator(view, query, namer)
        self._tracker: Tracker | None = None

    @property
    def reserved_bytes(self) -> int:
        return self._tracker.reserved_bytes if self._tracker else 0

    def read(self, chunk: Chunk, facts: Facts) -> None:
        resource, correlator = self.resource, self.correlator
        correlator.enter(chunk, facts)
        if resource.taken:
            # What is not carried over a gap may have been given back in it.
            if facts.follows_gap or (facts.begins_later_file and resource.carried):
                correlator.forget_blocks()
            wanted = (*resource.event_names, *([COLLECTION] if correlator.origins else []))
            if not chunk.counts().keys().isdisjoint(wanted):
                correlator.read(OrderedChunk(chunk, resource))
        if resource.tracker and not chunk.counts().keys().isdisjoint(resource.tracked):
            self._tracker = self._tracker or resource.tracker()
        if self._tracker:
            self._tracker.read(chunk, facts, correlator)
        correlator.leave()

    def histories(self, times: tuple[float, ...], end: float) -> Iterator[History]:
        correlator, tracker = self.correlator, self._tracker
        keys: defaultdict[int, list[int]] = defaultdict(list)
        for key in sorted(correlator.keys):
            if block := correlator.block_at(key):
                keys[block.site].append(key)
        for row, history in enumerate(RowSums(correlator, self.resource, times, end).histories()):
            if tracker and row in keys:
                yield history._replace(description=tracker.describe(keys[row]))
            else:
                yield history
