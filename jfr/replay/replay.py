"""One view of one recording: takes its chunks in order, and says at any time what it has seen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jfr.model.observed import Coverage, Observed
from jfr.model.report import OF_PROCESS
from jfr.replay.account import Account
from jfr.replay.bundled import told_apart
from jfr.replay.bundles import bundled_histories
from jfr.replay.carried import CarriedHistory
from jfr.replay.correlator import Correlator
from jfr.replay.exit_scan import ClassesByRow
from jfr.replay.facts import Facts
from jfr.replay.grouping import group
from jfr.replay.inspection import read_inspection
from jfr.replay.kinds import MALLOC, OTHER_KINDS
from jfr.replay.order import OrderedChunk
from jfr.replay.row_sums import RowSums
from jfr.replay.snapshots import SnapshotReader
from jfr.replay.touched import TouchedShares
from jfr.stacks.naming import StackNamer

if TYPE_CHECKING:
    from jfr.events.recorder import RecordingEvent
    from jfr.model.history import History
    from jfr.model.holders import Inspection
    from jfr.model.query import Query
    from jfr.model.report import ViewName
    from jfr.read.chunk import Chunk


class Replay:
    def __init__(self, name: str, view: ViewName, query: Query) -> None:
        self.name, self._view, self._query = name, view, query
        self._namer = StackNamer()
        # Only malloc's blocks have a history in rotated files, and classes from a scan at exit.
        self._malloc = Correlator(view, query, self._namer)
        self._carried, self._classes = CarriedHistory(), ClassesByRow()
        self._touched = TouchedShares()
        self._inspection: Inspection | None = None
        # A peak is one moment of one total, and that total is malloc's.
        others = OTHER_KINDS if view != "peak" else []
        if view == "allocs":
            others = [each for each in others if not each.only_growth_counts]
        self._accounts = [Account(each, view, query, self._namer) for each in others]
        self._taking = [name for each in (MALLOC, *others) for name in each.taken]
        giving_back = [name for each in (MALLOC, *others) for name in each.given_back]
        self.facts = Facts(MALLOC.taken, giving_back)
        self._snapshots = SnapshotReader() if view not in ("allocs", "peak") else None
        self._starts: set[int] = set()
        self._open_end: tuple[int, int] | None = None
        """The start and the size of the last chunk, to which its writer may have added since."""
        self._library_count = -1

    @property
    def has_allocations(self) -> bool:
        return any(self.facts.counts[name] for name in self._taking)

    def read(self, ordered: OrderedChunk, recording: RecordingEvent | None) -> None:
        """Take the next chunk. What was read before, as from a copy of its file, is skipped."""
        unread = self._unread_part(ordered.chunk)
        if unread is None:
            return
        if unread is not ordered.chunk:
            ordered = OrderedChunk(unread, MALLOC)
        chunk, facts = unread, self.facts
        self._starts.add(chunk.clock.start_nanos)
        if self._snapshots:
            self._snapshots.read(chunk)
        if recording and facts.is_ours and recording.fileIndex < facts.file_index:
            facts.notices["out-of-order", None] = None
            return
        is_whole = chunk.region.size == chunk.header.size
        self._open_end = (chunk.clock.start_nanos, chunk.region.size) if is_whole else None
        facts.read(chunk, recording)
        if self._query.symbolizer and len(facts.libraries) != self._library_count:
            self._library_count = len(facts.libraries)
            self._namer.symbolizer = self._query.symbolizer(facts.process())
        self._read_malloc(ordered)
        for account in self._accounts:
            account.read(chunk, facts)
        self._namer.leave_chunk()

    def observed(self) -> Observed:
        """More chunks may follow."""
        facts, malloc = self.facts, self._malloc
        times = malloc.times(facts.end)
        histories = self._malloc_histories(times)
        for account in self._accounts:
            histories += account.histories(times, facts.end)
        groups, suppressed, unused_patterns = group(histories, self._query)
        allocator = facts.recording.allocator if facts.recording else None
        return Observed(
            process=facts.process(),
            begin=self._query.begin or 0.0,
            times=times,
            end=facts.end,
            groups=tuple(each for each in groups if each.history.counted.bytes),
            released=tuple(each for each in groups if not each.history.counted.bytes),
            suppressed=suppressed,
            allocator_readings=tuple(facts.allocator_readings),
            resident=tuple(facts.resident.points()),
            has_every_site=self._query.takes_every_site,
            first_collection=facts.first_collection,
            last_collection=facts.last_collection,
            peak_time=malloc.peak_time,
            classes=self._classes.classes(),
            coverage=self._coverage(unused_patterns),
            snapshots=self._snapshots.snapshots(allocator) if self._snapshots else None,
            measured_shares=dict(self._touched.shares),
            inspection=self._inspection,
        )

    def _unread_part(self, chunk: Chunk) -> Chunk | None:
        if chunk.clock.start_nanos not in self._starts:
            return chunk
        start, size = self._open_end or (None, 0)
        if start != chunk.clock.start_nanos or chunk.region.size <= size:
            return None
        if chunk.begin >= size:
            return chunk
        # Only of our agent is it known that a chunk grows by events that are added at its end.
        return chunk.after(size) if self.facts.is_ours else None

    def _read_malloc(self, ordered: OrderedChunk) -> None:
        chunk, facts, malloc = ordered.chunk, self.facts, self._malloc
        malloc.enter(chunk, facts)
        if facts.follows_gap and self._query.takes_whole_stacks:
            self._carried.read(chunk, facts, malloc.row_of)
        if facts.begins_later_file:
            malloc.forget_blocks()
        if self._view not in OF_PROCESS or facts.settings.get("nofree") != "true":
            malloc.read(ordered, facts.interval or 0)
        malloc.leave()
        if self._view in ("leaks", *OF_PROCESS):
            self._classes.read(chunk, malloc)
            self._touched.read(chunk, self._namer)
            self._inspection = read_inspection(chunk, facts, self._namer) or self._inspection

    def _malloc_histories(self, times: tuple[float, ...]) -> list[History]:
        facts = self.facts
        sums = RowSums(self._malloc, MALLOC, times, facts.end, self._carried)
        if not self._classes.classes():
            bundled = bundled_histories(sums, self._namer, self._query, facts.process())
            return told_apart(bundled, facts.other_allocators)
        histories = told_apart(sums.histories(), facts.other_allocators)
        classes = self._classes.classes
        return [each._replace(classes=classes(row)) for row, each in enumerate(histories)]

    def _coverage(self, unused_patterns: tuple[str, ...]) -> Coverage:
        facts = self.facts
        # A tracker's blocks are its own to check.
        counting = [self._malloc, *(a.correlator for a in self._accounts if a.resource.taken)]
        return Coverage(
            notices=tuple(facts.notices),
            settings=dict(facts.settings),
            statistics=facts.statistics,
            gaps=tuple(facts.gaps),
            is_unfinished=facts.is_ours and not facts.is_complete,
            lacks_weights=facts.lacks_weights,
            unseen_frees=sum(each.unseen_frees for each in counting),
            invalid_events=sum(each.invalid_events for each in counting),
            unused_patterns=unused_patterns,
            reserved_bytes=sum(each.reserved_bytes for each in self._accounts),
            usual_interval=facts.usual_interval,
            unpatched_allocators=tuple(
                name for name, is_patched in facts.other_allocators.items() if not is_patched
            ),
        )
