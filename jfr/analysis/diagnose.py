"""Gives each site of a recording its verdict, with what only the sites together can show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import takewhile

from jfr.analysis import units
from jfr.analysis.causes import COMPILER_ARENAS, JVM_INTERNAL
from jfr.analysis.frames import allocating_frame, own_frame
from jfr.analysis.history import History, add_histories
from jfr.analysis.model import Cause, Diagnosis
from jfr.analysis.turnover import AllocatorTrend
from jfr.analysis.verdict import Circumstances, judge

# A site with fewer samples than this may be too thin to show the trend that it is part of.
_THIN_SAMPLES = 12


def diagnose(
    histories: Sequence[History],
    causes: Sequence[Cause | None],
    around: Circumstances,
    allocator: AllocatorTrend | None,
) -> list[Diagnosis]:
    diagnoses = [judge(each, cause, around) for each, cause in zip(histories, causes, strict=True)]

    def is_thin(index: int) -> bool:
        return (
            diagnoses[index].verdict in ("steady", "recent")
            and histories[index].live.samples < _THIN_SAMPLES
            and causes[index] not in (JVM_INTERNAL, COMPILER_ARENAS)
        )

    def judge_together(members: Sequence[int]) -> None:
        thin = [index for index in members if is_thin(index)]
        if not thin or len(members) < 2:
            return
        together = add_histories([histories[index] for index in members])
        joint = judge(together, causes[thin[0]], around)
        if joint.verdict not in ("growing", "gc-bound"):
            return
        evidence = f"Judged with {units.plural(len(members) - 1, 'similar stack')}: "
        evidence += joint.evidence[0].lower() + joint.evidence[1:]
        for index in thin:
            share = histories[index].live.bytes / together.live.bytes
            diagnoses[index] = Diagnosis(joint.verdict, evidence, joint.bytes_per_second * share)

    # One leak that is reached by many paths leaves each stack only a few samples.
    candidates = [i for i, each in enumerate(diagnoses) if is_thin(i) or each.verdict != "steady"]
    for members in _alike(histories, candidates, _same_line):
        judge_together(members)
    for members in _alike(histories, list(filter(is_thin, candidates)), _same_entry):
        if sum(histories[index].live.samples for index in members) >= _THIN_SAMPLES:
            judge_together(members)
    _excuse_unseen_frees(histories, diagnoses, allocator)
    if allocator:
        _excuse_turnover(histories, diagnoses, allocator)
    return diagnoses


def _excuse_unseen_frees(
    histories: Sequence[History], diagnoses: list[Diagnosis], allocator: AllocatorTrend | None
) -> None:
    """Where a site's frees bypass the agent, a block looks live until its address is sampled."""
    for index, (history, diagnosis) in enumerate(zip(histories, diagnoses, strict=True)):
        unseen = history.frees.unseen_frees
        if diagnosis.verdict != "growing" or unseen <= max(
            history.frees.freed_samples, history.live.samples
        ):
            continue
        is_confirmed = allocator and allocator.growth > diagnosis.bytes_per_second / 2
        if not is_confirmed or history.live.samples < _THIN_SAMPLES:
            evidence = (
                f"Its frees bypass the recorder, as those through JNA's or dlsym's pointer to free "
                f"do: {unseen:,.0f} of its blocks had their address used again."
            )
            diagnoses[index] = Diagnosis("steady", evidence, 0.0)


def _excuse_turnover(
    histories: Sequence[History], diagnoses: list[Diagnosis], allocator: AllocatorTrend
) -> None:
    growing = [
        index
        for index, each in enumerate(diagnoses)
        if each.verdict == "growing" and histories[index].kind == "malloc"
    ]
    # The parts of a cache's entry come from one line, and stand or fall together.
    for members in _alike(histories, growing, lambda each: own_frame(each.stack)):
        bytes_per_second = sum(diagnoses[index].bytes_per_second for index in members)
        if allocator.is_turnover(bytes_per_second):
            total = units.rate(allocator.growth) if allocator.growth > 0 else "nothing"
            evidence = (
                "It replaces blocks from before the recording: it seems to add "
                f"{units.rate(bytes_per_second)}, but the allocator's own total adds {total}."
            )
            for index in members:
                diagnoses[index] = Diagnosis("steady", evidence, 0.0)


def _alike(
    histories: Sequence[History], indexes: Sequence[int], key: Callable[[History], Hashable]
) -> list[list[int]]:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in indexes:
        groups[key(histories[index])].append(index)
    return list(groups.values())


def _same_line(history: History) -> Hashable:
    return history.kind, allocating_frame(history.stack), own_frame(history.stack)


def _same_entry(history: History) -> Hashable:
    """The native frames, and the native Java method that leads to them."""
    frames = takewhile(lambda frame: frame.kind == "native" or frame.line is None, history.stack)
    return history.kind, tuple(frames)
