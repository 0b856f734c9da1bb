"""Follows the processes that the recorded one has started. Their sizes change while they live."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jfr.events.container import Child, ChildEnded
from jfr.model.history import Children, Description
from jfr.read.declared import declared_events, key_of
from jfr.replay.runtime import patterns

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.replay.resource import Ledger


class ChildTracker:
    reserved_bytes = 0

    def __init__(self) -> None:
        self._live: dict[int, Child] = {}

    def read(self, chunk: Chunk, facts: Facts, ledger: Ledger) -> None:
        if facts.begins_later_file:  # It states all that is live, and earlier files may be missing.
            for key in self._live:
                ledger.forget(key, chunk.clock.start_ticks)
            self._live = {}
        events: Iterator[Child | ChildEnded] = declared_events(chunk, Child, ChildEnded)
        for event in sorted(events, key=lambda each: each.startTime):
            if isinstance(event, Child):
                self._measure(event, ledger)
            elif self._live.pop(event.id, None):
                ledger.free(event.id, event.startTime, 0)

    def describe(self, keys: Sequence[int]) -> Description:
        alive = [self._live[key] for key in keys]
        names = patterns((each.name or "", 1) for each in alive)
        return Description(children=Children(names, sum(each.isZombie for each in alive)))

    def _measure(self, event: Child, ledger: Ledger) -> None:
        if event.id in self._live:
            ledger.forget(event.id, event.startTime)
        self._live[event.id] = event
        block = event.id, event.startTime, event.size
        origin = key_of(event.stackTrace), key_of(event.eventThread)
        if event.isRepeated:
            ledger.keep(*block, *origin, event.allocationTime)
        else:
            ledger.allocate(*block, *origin)
