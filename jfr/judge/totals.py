"""Checks the sites against the allocator's own total, which is exact and counts older blocks too.

A full cache that replaces its entries looks like a leak, because the frees of the old entries are
not recorded. A slow leak has too few samples to look like one. The total tells both.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence

from jfr.judge import thresholds
from jfr.judge.causes import is_jvms_own
from jfr.judge.resident import is_warm_up, total_trend
from jfr.judge.trend import Trend
from jfr.judge.verdict import judgement_of
from jfr.model.judgements import Judgement
from jfr.model.observed import Observed
from jfr.stacks.frames import is_called_by_address, own_frame


def allocator_trend(observed: Observed, since: float = 0.0) -> Trend | None:
    """From `since` to the end. None unless there are readings for most of that time."""
    readings, end = observed.allocator_readings, observed.times[-1]
    since = max(since, observed.begin)
    within = readings[bisect_left(readings, (since,)) : bisect_right(readings, (end, 1 << 63))]
    if len(within) < thresholds.LEAST_GAINS or within[-1][0] - within[0][0] <= (end - since) / 2:
        return None
    return total_trend([time for time, _ in within], [used for _, used in within])


def check_against_totals(
    observed: Observed, causes: Sequence[str | None], judgements: list[Judgement]
) -> None:
    histories = [group.history for group in observed.groups]
    counted = [index for index, each in enumerate(histories) if each.kind.is_in_allocator_totals]
    readings = observed.allocator_readings
    recorded = sum(histories[index].live.bytes for index in counted)
    # Totals far below what was recorded are those of another allocator.
    applies = bool(readings) and readings[-1][1] * thresholds.AGREEMENT >= recorded
    total = allocator_trend(observed) if applies else None
    _doubt_unseen_frees(observed, judgements, total)
    if total is None:
        return
    growing = [index for index in counted if judgements[index].verdict == "growing"]
    _doubt_foreign_calls(observed, judgements, growing, total)
    _deny_turnover(
        observed, judgements, [k for k in growing if judgements[k].verdict == "growing"], total
    )
    thin = [
        index
        for index in counted
        if judgements[index].reason in ("few-samples", "too-young", "may-grow")
    ]
    if (
        max(total.high, -total.low) <= thresholds.MATTERS_BYTES_PER_SECOND
        and not total.is_established()
    ):
        level = Trend(0.0, 0.0, max(total.high, 0.0), total.began, total.ended)
        for index in thin:
            if judgements[index].reason == "few-samples":
                judgements[index] = judgement_of("steady", "total-is-level", level)
    elif observed.has_every_site and not growing:
        _confirm_slow_leak(observed, causes, judgements, thin, total)


def _doubt_unseen_frees(
    observed: Observed, judgements: list[Judgement], total: Trend | None
) -> None:
    """Where a site's frees bypass the agent, a block looks live until its address is sampled."""
    for index, history in enumerate(group.history for group in observed.groups):
        found, unseen = judgements[index], history.frees.unseen_frees
        if unseen <= max(history.frees.freed_samples, history.live.samples):
            continue
        own = total if history.kind.is_in_allocator_totals else None
        if own and own.rate * thresholds.AGREEMENT > found.bytes_per_second > 0:
            continue
        if found.verdict == "growing":
            judgements[index] = _denied(found, own, 0.0)._replace(
                reason="unseen-frees", number=unseen
            )


def _doubt_foreign_calls(
    observed: Observed, judgements: list[Judgement], growing: Sequence[int], total: Trend
) -> None:
    """What `strdup` allocates is seen, but a `free` that is called by its address is not."""
    if observed.coverage.settings.get("entries") == "true":
        return
    foreign = [k for k in growing if is_called_by_address(observed.groups[k].history.stack)]
    least = sum(judgements[index].interval[0] for index in foreign)
    if least * (1 - thresholds.MATTERS_SHARE) > total.high:
        for index in foreign:
            judgements[index] = _denied(judgements[index], total, 0.0)._replace(
                reason="unseen-frees"
            )


def _deny_turnover(
    observed: Observed, judgements: list[Judgement], growing: Sequence[int], whole: Trend
) -> None:
    # The parts of a cache's entry come from one line, and stand or fall together.
    lines: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in growing:
        lines[own_frame(observed.groups[index].history.stack)].append(index)
    totals: dict[int, Trend | None] = {0: whole}
    denied: list[tuple[list[int], Trend, float]] = []
    confirmed = 0.0
    for members in lines.values():
        rate = sum(judgements[index].bytes_per_second for index in members)
        step = bisect_right(observed.times, min(judgements[index].began for index in members))
        if step not in totals:
            totals[step] = allocator_trend(observed, observed.times[step - 1])
        total = totals[step]
        low = sum(judgements[index].interval[0] for index in members)
        if total and max(total.high, 0) * thresholds.AGREEMENT <= low:
            denied.append((members, total, rate))
        else:
            confirmed += rate
    for members, total, rate in denied:
        for index in members:
            judgements[index] = _denied(judgements[index], total, confirmed, rate)


def _denied(found: Judgement, total: Trend | None, of_others: float, rate: float = 0) -> Judgement:
    """Steady, if the total leaves no room for even a part of it to be a leak."""
    rate = rate or found.bytes_per_second
    room = found.interval[1]
    # A total that falls fast could hide a leak.
    if total and total.low > -rate:
        room = max((total.rate if total.is_established() else total.high) - of_others, 0.0)
    share = thresholds.MATTERS_SHARE * rate
    is_unexplained = total is not None and total.is_established() and not of_others
    is_steady = room <= share and not is_unexplained
    return Judgement(
        *("steady" if is_steady else "recent", "turnover", 0.0, (0.0, room), is_steady),
        seconds_needed=None if is_steady else found.seconds,
        apparent_rate=rate,
        allocator_rate=total.rate if total else 0.0,
    )


def _confirm_slow_leak(
    observed: Observed,
    causes: Sequence[str | None],
    judgements: list[Judgement],
    thin: Sequence[int],
    total: Trend,
) -> None:
    """Samples that stay are drawn from the total's growth. If one site has most, it is the leak."""
    if not total.is_established() or total.is_paused or is_warm_up(observed.resident, total):
        return
    first = bisect_right(observed.times, total.began)
    kept = [
        sum(each.timeline.series[2][first:]) if each.kind.is_in_allocator_totals else 0
        for each in (group.history for group in observed.groups)
    ]
    index = max(thin, key=kept.__getitem__, default=None)
    if index is None or is_jvms_own(causes[index]):
        return
    history, found = observed.groups[index].history, judgements[index]
    leads = kept[index] > thresholds.AGREEMENT * (sum(kept) - kept[index])
    is_thin = history.live.samples < thresholds.ENOUGH_SAMPLES
    may_have_stayed = found.reason == "may-grow" or not history.frees.freed_samples
    could_be_all = total.low <= thresholds.AGREEMENT * found.interval[1]
    if not (leads and is_thin and may_have_stayed and could_be_all):
        return
    is_sure = history.live.samples >= thresholds.LEAST_GAINS or not history.live.variance
    judgements[index] = judgement_of("growing", "total-rises", total)._replace(
        interval=(min(total.low, found.interval[0]), total.high),
        conclusive=is_sure,
        number=history.live.samples,
        seconds_needed=None if is_sure else found.seconds_needed,
    )
