"""Gives each site of a recording its verdict, with what only the sites together can show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import takewhile

from jfr.judge.causes import COMPILER_ARENAS, JVM_INTERNAL
from jfr.judge.turnover import AllocatorTrend, allocator_trend
from jfr.judge.verdict import Circumstances, judge_alone
from jfr.model.history import History, add_histories
from jfr.model.judgements import Judgement
from jfr.model.observed import Observed
from jfr.model.sites import Site
from jfr.stacks.frames import allocating_frame, own_frame

# A site with fewer samples than this may be too thin to show the trend that it is part of.
_THIN_SAMPLES = 12
_SHORT_SECONDS = 10


def judge_sites(observed: Observed, causes: Sequence[str | None]) -> list[Judgement]:
    """One for each of `observed.groups`, whose causes are given."""
    histories = [group.history for group in observed.groups]
    around = Circumstances(observed.begin, observed.times, observed.end, observed.last_collection)
    allocator = allocator_trend(
        observed.allocator_readings, observed.times, observed.recorded_levels
    )
    judgements = [
        judge_alone(each, cause, around) for each, cause in zip(histories, causes, strict=True)
    ]

    def is_thin(index: int) -> bool:
        return (
            judgements[index].verdict in ("steady", "recent")
            and histories[index].live.samples < _THIN_SAMPLES
            and causes[index] not in (JVM_INTERNAL, COMPILER_ARENAS)
        )

    def judge_together(members: Sequence[int]) -> None:
        thin = [index for index in members if is_thin(index)]
        if not thin or len(members) < 2:
            return
        together = add_histories([histories[index] for index in members])
        joint = judge_alone(together, causes[thin[0]], around)
        if joint.verdict not in ("growing", "gc-bound"):
            return
        for index in thin:
            share = histories[index].live.bytes / together.live.bytes
            judgements[index] = joint._replace(
                bytes_per_second=joint.bytes_per_second * share, similar_stacks=len(members) - 1
            )

    # One leak that is reached by many paths leaves each stack only a few samples.
    candidates = [i for i, each in enumerate(judgements) if is_thin(i) or each.verdict != "steady"]
    for members in _alike(histories, candidates, _same_line):
        judge_together(members)
    for members in _alike(histories, list(filter(is_thin, candidates)), _same_entry):
        if sum(histories[index].live.samples for index in members) >= _THIN_SAMPLES:
            judge_together(members)
    _excuse_unseen_frees(histories, judgements, allocator)
    if allocator:
        _excuse_turnover(histories, judgements, allocator)
    return judgements


def is_too_short(observed: Observed, sites: Iterable[Site]) -> bool:
    """Whether what grows may as well be a cache that is still filling."""
    is_doubtful = (site.verdict == "growing" and not site.classes for site in sites)
    return observed.end < _SHORT_SECONDS and any(is_doubtful)


def _excuse_unseen_frees(
    histories: Sequence[History], judgements: list[Judgement], allocator: AllocatorTrend | None
) -> None:
    """Where a site's frees bypass the agent, a block looks live until its address is sampled."""
    for index, (history, judgement) in enumerate(zip(histories, judgements, strict=True)):
        unseen = history.frees.unseen_frees
        if judgement.verdict != "growing" or unseen <= max(
            history.frees.freed_samples, history.live.samples
        ):
            continue
        totals = allocator if history.kind.is_in_allocator_totals else None
        is_confirmed = totals and totals.growth > judgement.bytes_per_second / 2
        if not is_confirmed or history.live.samples < _THIN_SAMPLES:
            judgements[index] = Judgement("steady", "unseen-frees", 0.0, number=unseen)


def _excuse_turnover(
    histories: Sequence[History], judgements: list[Judgement], allocator: AllocatorTrend
) -> None:
    growing = [
        index
        for index, each in enumerate(judgements)
        if each.verdict == "growing" and histories[index].kind.is_in_allocator_totals
    ]
    # The parts of a cache's entry come from one line, and stand or fall together.
    for members in _alike(histories, growing, lambda each: own_frame(each.stack)):
        bytes_per_second = sum(judgements[index].bytes_per_second for index in members)
        if allocator.is_turnover(bytes_per_second):
            excused = Judgement(
                "steady",
                "turnover",
                0.0,
                apparent_rate=bytes_per_second,
                allocator_rate=allocator.growth,
            )
            for index in members:
                judgements[index] = excused


def _alike(
    histories: Sequence[History], indexes: Sequence[int], key: Callable[[History], Hashable]
) -> list[list[int]]:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in indexes:
        groups[key(histories[index])].append(index)
    return list(groups.values())


def _same_line(history: History) -> Hashable:
    return history.kind.name, allocating_frame(history.stack), own_frame(history.stack)


def _same_entry(history: History) -> Hashable:
    """The native frames, and the native Java method that leads to them."""
    frames = takewhile(lambda frame: frame.kind == "native" or frame.line is None, history.stack)
    return history.kind.name, tuple(frames)
