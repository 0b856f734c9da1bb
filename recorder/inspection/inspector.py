"""The steps of one inspection, in their order."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jfr.model.holders import Holder, Inspection
from recorder.agent.channel import Channel
from recorder.inspection.arrays import Array, words
from recorder.inspection.java.dumping import DumpPlan, metaspace_by_loader, take_dump
from recorder.inspection.java.fields import JavaFields
from recorder.inspection.java.heap import JavaHeap
from recorder.inspection.java.holders import heap_holders, loader_holders
from recorder.inspection.java.paths import RootPaths
from recorder.inspection.native import tables
from recorder.inspection.native.holders import BlockHolders
from recorder.inspection.native.libraries import Libraries
from recorder.inspection.native.marking import (
    MarkedMemory,
    Marking,
    State,
    read_memory,
    still_unheld,
    unheld_natively,
)
from recorder.inspection.native.pages import Pages
from recorder.inspection.survey import take_survey
from recorder.target.process import Process

# A busy program reuses addresses, so a block may seem lost by chance. Further readings go on for as
# long as they take a noticeable share away.
_MOST_CHECKS, _SETTLED, _NEGLIGIBLE = 3, 0.95, 0.005
_LEAST_SECONDS_BETWEEN = 0.5


class _Java(NamedTuple):
    fields: JavaFields | None = None
    holders: Sequence[Holder] = ()
    live_bytes: int = 0
    pause: float | None = None


class Inspector:
    def __init__(
        self,
        process: Process,
        channel: Channel,
        pages: Pages,
        progress: Callable[[int, int], None],
    ) -> None:
        self._process, self._channel, self._pages = process, channel, pages
        self._progress = progress
        self._libraries = Libraries(process, pages)
        self._last_read = 0.0
        self._swapped_bytes = 0

    def close(self) -> None:
        self._libraries.close()

    def run(
        self, allocator: str, in_use: int, plan: DumpPlan | None, *, with_content: bool
    ) -> tuple[Inspection, list[tuple[int, int, int]]]:
        """Also gives the address, the bytes and the holder's index of each sampled block."""
        is_jvm = self._process.is_jvm()
        # A block from after the dump is in no field of it, so only older ones can be lost.
        unheld = unheld_natively(self._read()) if plan or not is_jvm else words([])
        reading, java = self._read_with_dump(plan, in_use) if plan else (self._read(), _Java())
        survey, pages = reading.survey, self._pages
        marking = self._mark(reading, java.fields, unheld)
        blocks = BlockHolders(marking, pages, survey, self._libraries, java.fields)
        holders = [*blocks.holders(with_content=with_content), *java.holders]
        holders.sort(key=lambda each: (each.noun.startswith("other "), -each.bytes))
        indexes = {id(each): index for index, each in enumerate(holders)}
        held = [
            (address, size, indexes[id(holder)])
            for address, size in survey.samples.items()
            if (holder := blocks.holder_at(address))
        ]
        counts = tables.block_counts(reading.blocks) or survey.size_classes
        inspection = Inspection(
            allocator=allocator,
            is_jvm=is_jvm,
            has_blocks=survey.has_blocks,
            pause=java.pause,
            malloc_bytes=sum(size * count for size, count in counts.items()) or in_use,
            block_count=sum(counts.values()),
            heap_bytes=java.live_bytes,
            classes_bytes=sum(each.bytes for each in holders if each.kind == "classes"),
            unread_bytes=sum(pages.resident_bytes(*each) for each in reading.blocks.unread),
            swapped_bytes=self._swapped_bytes,
            holders=tuple(holders),
            sizes=tuple(tables.size_rows(counts)),
            types=tuple(blocks.types()) if survey.has_blocks else (),
            mappings=tuple(tables.mapping_rows(pages, survey, with_content=with_content)),
            threads=tuple(tables.thread_rows(self._process)),
        )
        self._process.require_running()  # What was read of a process that died is not whole.
        return inspection, held

    def _read(self) -> MarkedMemory:
        time.sleep(max(0.0, self._last_read + _LEAST_SECONDS_BETWEEN - time.monotonic()))
        survey = take_survey(self._channel)
        reading = read_memory(self._pages, survey, self._libraries, self._progress)
        self._swapped_bytes = max(self._swapped_bytes, reading.swapped_bytes)
        self._last_read = time.monotonic()
        return reading

    def _read_with_dump(self, plan: DumpPlan, in_use: int) -> tuple[MarkedMemory, _Java]:
        file, pause = take_dump(self._process, plan)
        with file:
            reading = self._read()  # At once, while the dump's addresses still hold.
            ranges, lacks_blocks = reading.survey.malloc_ranges, not reading.survey.has_blocks
            heap = JavaHeap(file, ranges, self._progress, with_capacities=lacks_blocks)
        paths, whole = RootPaths(heap), in_use + heap.live_bytes
        holders = list(heap_holders(heap, paths, whole))
        if heap.loader_marks:
            holders += loader_holders(heap, paths, metaspace_by_loader(self._process), whole)
        return reading, _Java(JavaFields(heap, paths), holders, heap.live_bytes, pause)

    def _mark(self, reading: MarkedMemory, java: JavaFields | None, unheld: Array) -> Marking:
        blocks = java.direct_buffers() if java and not reading.survey.has_blocks else reading.blocks
        marking = Marking(blocks)
        marking.claim_by_roots(reading.roots, java.roots(blocks) if java else None)
        rest = marking.unclaimed()
        lost = self._confirm(marking, rest, unheld)
        # A block that is new, as after a realloc, may be what holds the ones that lie still.
        marking.claim_rest(State.UNKNOWN, np.setdiff1d(rest, lost, assume_unique=True))
        marking.claim_rest(State.LOST, marking.unclaimed())
        marking.graph.finish()
        return marking

    def _confirm(self, marking: Marking, rest: Array, unheld: Array) -> Array:
        """The blocks that every reading found unheld, and the same."""
        whole = marking.bytes_of(slice(None))
        lost, before = still_unheld(marking.blocks, rest, unheld), marking.bytes_of(rest)
        for _ in range(_MOST_CHECKS):
            if not _NEGLIGIBLE * whole < (now := marking.bytes_of(lost)) < _SETTLED * before:
                break
            lost, before = still_unheld(marking.blocks, lost, unheld_natively(self._read())), now
        # A page that is swapped out may point to any of them.
        return lost[:0] if self._swapped_bytes else lost
