"""One view of one recording: takes its chunks in order, and gives the report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from jfr.analysis import units
from jfr.analysis.carried import CarriedHistory
from jfr.analysis.causes import known_cause
from jfr.analysis.correlator import Correlator
from jfr.analysis.diagnose import diagnose
from jfr.analysis.estimate import Estimate
from jfr.analysis.facts import Facts
from jfr.analysis.grouping import group
from jfr.analysis.history import History
from jfr.analysis.model import Cause, Diagnosis, Report, Site, View
from jfr.analysis.naming import StackNamer
from jfr.analysis.notes import OUT_OF_ORDER, notes_on, short_recording
from jfr.analysis.query import Query
from jfr.analysis.reachability import Reachability
from jfr.analysis.selection import in_order
from jfr.analysis.series import add_series
from jfr.analysis.tally import tally
from jfr.analysis.trackers import Tracker, new_trackers
from jfr.analysis.turnover import allocator_trend
from jfr.analysis.verdict import Circumstances
from jfr.errors import JfrError

if TYPE_CHECKING:
    from jfr.analysis.order import OrderedChunk
    from jfr.read.record import Record


class Analysis:
    def __init__(self, name: str, view: View, query: Query) -> None:
        self._name, self._view, self._query = name, view, query
        self._facts = Facts()
        self._namer = StackNamer()
        self._malloc = Correlator(view, query, self._namer)
        self._carried = CarriedHistory()
        self._reachability = Reachability()
        # A peak is one moment of one total, and that total is malloc's.
        trackers = new_trackers() if view != "peak" else []
        self._others = [(each, Correlator(view, query, self._namer)) for each in trackers]
        self._starts: set[int] = set()
        self._library_count = -1

    def read(self, ordered: OrderedChunk, recording: Record | None) -> None:
        """Take the next chunk. One that was read before, from a copy of its file, is skipped."""
        chunk = ordered.chunk
        if chunk.clock.start_nanos in self._starts:
            return
        self._starts.add(chunk.clock.start_nanos)
        facts = self._facts
        if recording and recording.fileIndex < facts.file_index:
            facts.notices[OUT_OF_ORDER] = None
            return
        facts.read(chunk, recording)
        if self._query.symbolizer and len(facts.libraries) != self._library_count:
            self._library_count = len(facts.libraries)
            self._namer.symbolizer = self._query.symbolizer(facts.process())
        self._malloc.enter(chunk, facts)
        if facts.follows_gap and self._query.takes_whole_stacks:
            self._carried.read(chunk, facts, self._malloc.row_of)
        self._malloc.read(ordered, facts)
        self._malloc.leave()
        self._namer.leave_chunk()
        if self._view == "leaks":
            self._reachability.read(chunk, self._malloc)
        for tracker, ledger in self._others:
            ledger.enter(chunk, facts)
            tracker.read(chunk, ledger)
            ledger.leave()

    def report(self) -> Report:
        """Every site. Call it once, after the last chunk."""
        self._check_answerable()
        facts, query, malloc = self._facts, self._query, self._malloc
        times = malloc.times(facts.end)
        histories = list(tally(malloc, "malloc", times, facts.end, self._carried))
        recorded = add_series([[0] * len(times), *(each.timeline.series[0] for each in histories)])
        if self._reachability.classes():
            classes = map(self._reachability.classes, range(len(histories)))
            histories = [replace(each, classes=next(classes)) for each in histories]
        for tracker, ledger in self._others:
            histories += self._described(tracker, ledger, times)
        groups = group(histories, query)

        counted = [(name, each) for name, each in groups.members if each.counted.bytes]
        causes = [_cause_of(each) for _, each in counted]
        diagnoses: list[Diagnosis] | list[None] = [None] * len(counted)
        if self._view == "leaks":
            around = Circumstances(query.begin or 0.0, times, facts.end, facts.last_collection)
            allocator = allocator_trend(facts.allocator_readings, times, recorded)
            diagnoses = diagnose([each for _, each in counted], causes, around, allocator)
        sites = [
            _site(name, history, cause, diagnosis)
            for (name, history), cause, diagnosis in zip(counted, causes, diagnoses, strict=True)
        ]
        return Report(
            view=self._view,
            sites=in_order(sites, query.order_by),
            total=Estimate.sum(site.estimate for site in sites),
            begin=query.begin or 0.0,
            times=times,
            released=tuple(_site(*each) for each in groups.members if not each[1].counted.bytes),
            processes=(facts.process(),),
            notes=(
                *groups.notes,
                *(note for tracker, _ in self._others for note in tracker.notes()),
                *short_recording(facts, sites),
                *notes_on(facts, self._view, malloc.unseen_frees, malloc.invalid_events),
            ),
            group_by=query.group_by,
            order_by=query.order_by,
            peak_time=malloc.peak_time,
            suppressed=groups.suppressed,
            classes=self._reachability.classes(),
        )

    def _described(
        self, tracker: Tracker, ledger: Correlator, times: tuple[float, ...]
    ) -> Iterator[History]:
        keys: defaultdict[int, list[int]] = defaultdict(list)
        for key in sorted(ledger.keys):
            if block := ledger.block_at(key):
                keys[block.site].append(key)
        for row, each in enumerate(tally(ledger, tracker.kind, times, self._facts.end)):
            yield replace(each, description=tracker.describe(keys[row])) if row in keys else each

    def _check_answerable(self) -> None:
        facts, name = self._facts, self._name
        is_enabled = facts.is_ours or facts.settings.get("enabled") == "true"
        if not facts.allocations and not is_enabled:
            raise JfrError(
                f"{name} holds no native allocations; record them with "
                "'recorder attach --jvm PID', or async-profiler's nativemem option"
            )
        if (
            self._view != "allocs"
            and not facts.records_frees
            and (facts.allocations or "nofree" in facts.settings)
        ):
            raise JfrError(
                f"{name} holds no frees, so it cannot tell what is still allocated; "
                "use --allocs, or record again without 'nofree'"
            )
        if self._query.begin and self._query.begin >= facts.end:
            raise JfrError(
                f"{name} ends after {units.duration(facts.end)}, before the time range starts"
            )


def _cause_of(history: History) -> Cause | None:
    return (history.description and history.description.cause) or known_cause(history.stack)


def _site(
    name: str | None,
    history: History,
    cause: Cause | None = None,
    diagnosis: Diagnosis | None = None,
) -> Site:
    return Site(
        stack=history.stack,
        estimate=history.counted,
        kind=history.kind,
        group=name,
        truncated=history.truncated,
        allocated=history.allocated,
        live=history.live,
        histogram=history.histogram,
        timeline=history.timeline,
        threads=history.threads,
        age=history.byte_seconds / history.live.bytes if history.live.bytes else None,
        diagnosis=diagnosis,
        cause=cause,
        classes=history.classes,
        details=history.description.details if history.description else (),
    )
