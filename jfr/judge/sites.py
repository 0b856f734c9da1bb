"""Gives each site of a recording its verdict, with what only the sites together can show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import takewhile

from jfr.judge import thresholds
from jfr.judge.causes import cause_of, is_jvms_own
from jfr.judge.totals import check_against_totals
from jfr.judge.trend import Trend
from jfr.judge.verdict import Case, Circumstances
from jfr.model.history import History, add_histories
from jfr.model.judgements import Judgement
from jfr.model.observed import Observed
from jfr.model.sites import Site
from jfr.stacks.frames import allocating_frame, own_frame

_SHORT_SECONDS = 10


def judge_sites(observed: Observed, causes: Sequence[str | None]) -> list[Judgement]:
    """One for each of `observed.groups`, whose causes are given."""
    around = Circumstances.of(observed)
    decided: dict[int, Judgement] = {}
    rising: dict[int, Case] = {}
    for index, (group, cause) in enumerate(zip(observed.groups, causes, strict=True)):
        case = Case(group.history, cause, around)
        if case.rises:
            rising[index] = case
        else:
            decided[index] = case.judgement(1)
    rivals = _rivals([case.strongest for case in rising.values()])
    decided |= {index: case.judgement(rivals) for index, case in rising.items()}
    judgements = [decided[index] for index in range(len(causes))]
    # One leak that is reached by many paths leaves each stack only a few samples.
    for key in (_same_line, _same_entry):
        _judge_together(observed, causes, judgements, key, rivals)
    check_against_totals(observed, causes, judgements)
    return judgements


def is_worth_listing(history: History, judgement: Judgement) -> bool:
    """Every healthy process starts threads and defines classes, and warms up by loading them."""
    if not history.kind.only_growth_counts or judgement.verdict == "growing":
        return True
    if judgement.reason == "warm-up":
        return history.description.classes is None
    return judgement.reason in ("awaits-unloading", "saw-tooth")


def is_too_short(observed: Observed, sites: Iterable[Site]) -> bool:
    """Whether what grows may as well be a cache that is still filling."""
    is_doubtful = (site.verdict == "growing" and not site.classes for site in sites)
    return observed.end < _SHORT_SECONDS and any(is_doubtful)


def _rivals(trends: Sequence[Trend]) -> float:
    """The sites that were tested for each one that passes, after Benjamini and Hochberg.

    One rise among a thousand sites may be chance. Five hundred are not.
    """
    ranked = enumerate(sorted(trends, key=lambda each: -each.evidence), 1)
    passed = (rank for rank, each in ranked if each.is_established(len(trends) / rank))
    return len(trends) / max(passed, default=1)


def _judge_together(
    observed: Observed,
    causes: Sequence[str | None],
    judgements: list[Judgement],
    key: Callable[[History], Hashable],
    tested: float,
) -> None:
    histories = [group.history for group in observed.groups]
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    thin = {
        index
        for index, found in enumerate(judgements)
        if found.verdict in ("steady", "recent")
        and histories[index].live.samples < thresholds.ENOUGH_SAMPLES
        and not is_jvms_own(causes[index])
        and not histories[index].kind.only_growth_counts  # Warm-up, too, comes by many paths.
    }
    for index, found in enumerate(judgements if thin else ()):
        # A stack that grows speaks for others from its line, but not for all that share an entry.
        if index in thin or (key is _same_line and found.verdict in ("growing", "gc-bound")):
            alike[key(histories[index])].append(index)
    pools = {
        name: [histories[index] for index in members]
        for name, members in alike.items()
        if len(members) > 1 and not thin.isdisjoint(members)
    }
    # Without the stacks whose blocks were all freed, the rest would seem never to free any.
    for history in (group.history for group in observed.released if pools):
        if (pool := pools.get(key(history))) and not is_jvms_own(cause_of(history)):
            pool.append(history)
    around = Circumstances.of(observed)
    for name, pool in pools.items():
        members = alike[name]
        case = Case(add_histories(pool), causes[members[0]], around)
        joint = case.judgement(tested + len(pools))
        if joint.verdict not in ("growing", "gc-bound"):
            continue
        steps = _steps_of_growth(joint, case)
        parts = {index: sum(histories[index].timeline.series[2][steps]) for index in members}
        whole = sum(parts.values())
        stacks = {index: histories[index].stacks for index in members}
        every = sum(stacks.values())
        for index in thin.intersection(members):
            if parts[index]:
                judgements[index] = joint.scaled(parts[index] / whole)._replace(
                    similar_stacks=every - stacks[index]
                )


def _steps_of_growth(joint: Judgement, case: Case) -> slice:
    """A joint rate is shared out among the stacks that have bytes from these steps."""
    if joint.verdict != "growing" or joint.reason in ("level-rises", "sizes-rise"):
        return slice(None)
    first = sum(edge <= joint.began for edge in case.around.edges[1:])
    return slice(first, len(case.lasting.gains))


def judge_members(
    bundle: History, joint: Judgement, site: Site, observed: Observed
) -> Callable[[History], tuple[float, Judgement | None]]:
    """Gives a stack's share of the bundle's rate. One with no share has a judgement of its own."""
    around, cause = Circumstances.of(observed), site.cause.code if site.cause else None
    steps = _steps_of_growth(joint, Case(bundle, cause, around))
    whole = sum(bundle.timeline.series[2][steps])

    def judge(member: History) -> tuple[float, Judgement | None]:
        part = sum(member.timeline.series[2][steps])
        return (part / whole, None) if part else (0.0, Case(member, cause, around).not_growing())

    return judge


def _same_line(history: History) -> Hashable:
    return history.kind.name, allocating_frame(history.stack), own_frame(history.stack)


def _same_entry(history: History) -> Hashable:
    """The native frames, and the native Java method that leads to them."""
    frames = takewhile(lambda frame: frame.kind == "native" or frame.line is None, history.stack)
    return history.kind.name, tuple(frames)
