"""Takes chunks as they come, and runs the stages on them whenever a report is wanted."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, get_args

from jfr.api.bundles import unbundled
from jfr.api.sites import grouped, sites_of, with_holders
from jfr.combine.selection import in_order, select
from jfr.compat import Unpack
from jfr.errors import JfrError, UsageError
from jfr.format.header import HEADER_SIZE
from jfr.judge.answer import judge_growth
from jfr.judge.causes import cause_of
from jfr.judge.pools import PoolChunks
from jfr.judge.sites import is_too_short, is_worth_listing, judge_sites
from jfr.model.estimate import Estimate
from jfr.model.query import Query, QueryOptions
from jfr.model.report import OF_PROCESS, Report, ViewName
from jfr.read.chunk import Chunk
from jfr.read.recording import Recording, Sources, open_each
from jfr.replay.identity import recording_event
from jfr.replay.kinds import MALLOC
from jfr.replay.order import OrderedChunk
from jfr.replay.replay import Replay
from jfr.report import units
from jfr.report.answer import answer_of, growth_notes
from jfr.report.holders import inspection_notes
from jfr.report.notes import chunk_notes, no_frees_sentence, notes_on
from jfr.stacks.libraries import built_in

if TYPE_CHECKING:
    from jfr.model.answer import Answer
    from jfr.model.judgements import Judgement
    from jfr.model.observed import Observed
    from jfr.model.sites import Site
    from jfr.replay.jvm_readings import JvmReader
    from jfr.replay.profiles import ProfileReplay

_SAMPLES = (*MALLOC.taken, "io.netty.AllocateBuffer", "profiler.View")


class Analysis:
    """One view of what it has been given so far. Asking for a report changes nothing in it.

        analysis = jfr.Analysis("leaks")
        with jfr.Follower("out.jfr") as follower:
            for chunk in follower.poll():
                analysis.feed(chunk)
            report = analysis.report()

    The options are those of `jfr.leaks`. One thread at a time may use it.
    """

    def __init__(self, view: ViewName = "leaks", **options: Unpack[QueryOptions]) -> None:
        if view not in get_args(ViewName):
            raise UsageError(
                f"there is no view {view!r}; use diagnose, leaks, allocs, peak, memory or holders"
            )
        self._view, self._query = view, Query.of(options)
        self._replays: dict[Hashable, Replay] = {}
        self._profiles: dict[Hashable, ProfileReplay] = {}
        self._others: JvmReader | None = None
        """The JDK's and async-profiler's own events, for the views of one process."""
        self._current: Hashable = None
        """The recording of the last chunk. Only some chunks say which they belong to."""

    @classmethod
    def of(cls, view: ViewName, query: Query) -> Analysis:
        analysis = cls(view)
        analysis._query = query
        return analysis

    def feed(self, chunk: Chunk) -> None:
        """Take the next chunk, or a follower's next part of one. Nothing is counted twice."""
        self._feed(chunk, chunk.region.storage.name)

    def read(self, sources: Sources) -> None:
        """Take whole recordings, the oldest first."""
        with open_each(sources) as recordings:
            if not recordings:
                raise UsageError("no recording was given")
            if len(recordings) > 1:
                recordings.sort(key=_reading_order)
            for recording in recordings:
                self._current = None  # Other producers' files do not say which belong together.
                for chunk in recording.chunks():
                    self._feed(chunk, recording.name)

    def report(self) -> Report:
        """One for all. Several recordings are added up, as the processes of a fleet are."""
        return select(self.whole_report(), self._query)

    def whole_report(self) -> Report:
        """With every site listed, whatever `top`, `skip_size` and `skip_count` are."""
        reports = self.reports_by_recording()
        if self._others:
            from jfr.api.figures import with_figures

            return with_figures(next(iter(reports), None), self._others, self._view, self._query)
        if not reports and self._view == "memory":
            return Report("memory", (), Estimate())
        if not reports:
            raise JfrError("no part of a recording has been read yet")
        if len(reports) == 1:
            return reports[0]
        from jfr.combine.merge import merge_reports  # It needs numpy, whose import is slow.

        return merge_reports(reports)

    def reports_by_recording(self) -> list[Report]:
        """Each with every site. The rotated files of a recording make one."""
        query = self._query
        if len(self._profiles) + len(self._replays) > 1:  # They are added up stack by stack.
            query = replace(query, keeps_bundles=False)
        if self._profiles:
            from jfr.api.profiles import profile_report

            return [profile_report(each, query) for each in self._profiles.values()]
        return [self._report(replay, query) for replay in self._replays.values()]

    def _feed(self, chunk: Chunk, name: str) -> None:
        if self._query.profile:
            self._feed_profile(chunk, name, self._query.profile)
            return
        ordered = OrderedChunk(chunk, MALLOC)  # First, since its pass also counts the events.
        ours = recording_event(chunk)
        self._current = ours.id if ours else self._current or chunk.clock.start_nanos
        replay = self._replays.get(self._current)
        goes_on = chunk.begin > HEADER_SIZE and replay is not None and replay.facts.is_ours
        if not (ours or goes_on) and self._view in ("memory", "diagnose"):
            self._feed_others(chunk, name)
            has_samples = not chunk.counts().keys().isdisjoint(_SAMPLES)
            if self._current not in self._replays and (self._view == "memory" or not has_samples):
                return
        if self._current not in self._replays:
            if self._view in OF_PROCESS and self._replays:
                raise UsageError(
                    f"{name} holds another recording, and the {self._view} view explains "
                    "one process: name one file, or the rotated files of one recording"
                )
            self._replays[self._current] = Replay(name, self._view, self._query)
        self._replays[self._current].read(ordered, ours)

    def _feed_profile(self, chunk: Chunk, name: str, profile: str) -> None:
        from jfr.replay.profiles import ProfileReplay

        if self._view != "allocs":
            raise UsageError(f"a profile goes with the allocs view, and not with {self._view}")
        ours = recording_event(chunk)
        self._current = ours.id if ours else self._current or chunk.clock.start_nanos
        if self._current not in self._profiles:
            self._profiles[self._current] = ProfileReplay(name, profile, self._query)
        self._profiles[self._current].read(chunk, ours)

    def _feed_others(self, chunk: Chunk, name: str) -> None:
        from jfr.replay.jvm_readings import JvmReader

        self._others = self._others or JvmReader(name)
        self._others.read(chunk)

    def _report(self, replay: Replay, query: Query) -> Report:
        # Without frees, the parts of RSS still have something to say.
        if self._view not in OF_PROCESS or not replay.facts.is_ours:
            _check_answerable(replay, self._view, query)
        if self._view in OF_PROCESS:
            return _of_process(replay.observed(), self._view, query)
        return _of_sites(replay.observed(), self._view, query)


def _of_sites(observed: Observed, view: ViewName, query: Query) -> Report:
    causes = [cause_of(group.history) for group in observed.groups]
    judgements = None
    if view == "leaks":
        observed, causes, judgements = _listed(observed, causes, judge_sites(observed, causes))
    judged = dict(zip((id(e.history) for e in observed.groups), judgements or (), strict=False))
    sites, released, notes = sites_of(observed, query, causes, judgements)
    observed, sites = with_holders(observed, sites, query)
    is_whole = view == "leaks" and observed.has_every_site
    answer = _answer(observed, sites, query) if is_whole else None
    notes += growth_notes(answer) if answer else ()
    notes += notes_on(observed, view, is_too_short=is_too_short(observed, sites))
    pools = PoolChunks(observed, query.libraries or built_in())
    if pools.are_followed and view != "peak":
        notes += chunk_notes([each for each in sites if pools.has_chunks(each)], view)
        observed, sites, released = _without_chunks(observed, sites, released, pools)
    if query.group_by == "stack" and not query.keeps_bundles:
        sites, released = unbundled(sites, released, observed, judged)
    sites, released = grouped(sites, released, observed, query.group_by)
    return Report(
        view=view,
        sites=in_order(sites, query.order_by),
        total=Estimate.sum(site.estimate for site in sites),
        begin=observed.begin,
        times=observed.times,
        released=tuple(released),
        processes=(observed.process,),
        notes=tuple(notes),
        group_by=query.group_by,
        order_by=query.order_by,
        peak_time=observed.peak_time,
        suppressed=observed.suppressed,
        classes=observed.classes,
        answer=answer,
        inspection=observed.inspection,
    )


def _listed(
    observed: Observed, causes: Sequence[str | None], judgements: Sequence[Judgement]
) -> tuple[Observed, list[str | None], list[Judgement]]:
    kept = [
        is_worth_listing(g.history, j) for g, j in zip(observed.groups, judgements, strict=True)
    ]
    released = (each for each in observed.released if not each.history.kind.only_growth_counts)
    observed = observed._replace(
        groups=tuple(compress(observed.groups, kept)), released=tuple(released)
    )
    return observed, list(compress(causes, kept)), list(compress(judgements, kept))


def _without_chunks(
    observed: Observed, sites: list[Site], released: list[Site], pools: PoolChunks
) -> tuple[Observed, list[Site], list[Site]]:
    kept, kept_released = ([not pools.has_chunks(s) for s in each] for each in (sites, released))
    observed = observed._replace(
        groups=tuple(compress(observed.groups, kept)),
        released=tuple(compress(observed.released, kept_released)),
    )
    return observed, list(compress(sites, kept)), list(compress(released, kept_released))


def _answer(observed: Observed, sites: Sequence[Site], query: Query) -> Answer:
    return answer_of(judge_growth(observed, sites, query.libraries or built_in()), observed)


def _of_process(observed: Observed, view: ViewName, query: Query) -> Report:
    from jfr.judge.memory import judge_memory
    from jfr.report.memory import memory_of

    if observed.coverage.settings.get("nofree") == "true":
        answer, sites = _answer(observed, (), query), None
        report = Report(view, (), Estimate(), processes=(observed.process,), answer=answer)
    else:
        report = replace(_of_sites(observed, "leaks", query), view=view)
        sites = report.sites
    report = replace(report, inspection=report.inspection or observed.inspection)
    if view == "holders" and report.inspection:
        report = replace(report, notes=tuple(inspection_notes(report.inspection)))
    if observed.snapshots is None:
        return report
    judged = judge_memory(observed.snapshots, observed, sites, report.answer)
    return replace(
        report, memory=memory_of(judged, observed.snapshots, observed.coverage, report.answer)
    )


def _check_answerable(replay: Replay, view: ViewName, query: Query) -> None:
    facts, name = replay.facts, replay.name
    if facts.counts["profiler.View"] and view != "allocs":
        raise JfrError(
            f"{name} holds only the samples of one view, too little for a verdict; "
            "list them with --allocs, or read the recording that it was made from"
        )
    is_enabled = (
        facts.is_ours or facts.counts["profiler.View"] or facts.settings.get("enabled") == "true"
    )
    if not replay.has_allocations and not is_enabled:
        raise JfrError(
            f"{name} holds no native allocations; record them with "
            "'recorder attach --jvm PID', or async-profiler's nativemem option"
        )
    if facts.lacks_buffer_addresses:
        raise JfrError(
            f"the buffer events in {name} cannot be paired, since Netty's pooled allocator writes "
            "them without the right address; record with 'recorder attach --jvm PID pools'"
        )
    needs_frees = view != "allocs" and (replay.has_allocations or "nofree" in facts.settings)
    if needs_frees and not facts.records_frees:
        raise JfrError(no_frees_sentence(name))
    if query.begin and query.begin >= facts.end:
        raise JfrError(
            f"{name} ends after {units.duration(facts.end)}, before the time range starts"
        )


def _reading_order(recording: Recording) -> tuple[int, int]:
    """Oldest first. Of two copies of a file that was still growing, the longer comes first."""
    for chunk in recording.chunks():
        return chunk.clock.start_nanos, -chunk.header.size
    return 0, 0
