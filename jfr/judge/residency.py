"""How much of each site is resident. A large block takes memory only as its pages are touched."""

from __future__ import annotations

from collections import defaultdict

from jfr.judge import thresholds
from jfr.judge.pools import POOL
from jfr.judge.resident import part_gain
from jfr.model.estimate import Estimate
from jfr.model.history import History
from jfr.model.memory import PART_LABELS
from jfr.model.observed import Observed


def resident_shares(observed: Observed) -> list[float | None]:
    """One for each of `observed.groups`. None where the recording cannot tell."""
    histories = [group.history for group in observed.groups]
    if not observed.resident:
        return [None] * len(histories)
    shares = [_known_share(history, observed) for history in histories]
    if observed.measured_shares:  # The agent passes over only those that are too small to matter.
        shares = [
            1.0 if share is None and _is_block(each) else share
            for each, share in zip(histories, shares, strict=True)
        ]
    if not observed.has_every_site or observed.begin or observed.times[-1] < observed.end:
        return shares
    unknown: defaultdict[str, list[int]] = defaultdict(list)
    for index, history in enumerate(histories):
        if shares[index] is None:
            unknown[history.description.part or history.kind.part].append(index)
    for part, members in unknown.items():
        if part not in PART_LABELS:
            continue
        live = Estimate.sum(histories[index].live for index in members)
        untouched = _untouched_by_totals(observed, part, live)
        if part == "malloc_in_use":
            measured = zip(histories, shares, strict=True)
            untouched -= sum(each.live.bytes * (1 - share) for each, share in measured if share)
            untouched = min(untouched, live.bytes - live.count * thresholds.PAGE_BYTES)
        for index in members:
            shares[index] = min(max(1 - untouched / max(live.bytes, 1), 0.0), 1.0)
    return shares


def _is_block(history: History) -> bool:
    return history.kind.name == "malloc"


def _known_share(history: History, observed: Observed) -> float | None:
    # Their sizes are measured, or stand for more.
    if history.kind.only_growth_counts or history.kind.name == POOL:
        return 1.0
    if not _is_block(history):
        return None
    large = sum(each.bytes for each in history.histogram if each.size > thresholds.PAGE_BYTES)
    measured = observed.measured_shares.get(id(history.stack)) if large else 1.0
    if measured is None:
        return None
    return 1 - (1 - measured) * min(large / max(history.live.bytes, 1), 1)


def _untouched_by_totals(observed: Observed, part: str, live: Estimate) -> float:
    """What was taken, less what the part gained. The allocator knows the first exactly."""
    readings, gained = observed.allocator_readings, part_gain(observed.resident, part)
    if part != "malloc_in_use":
        return live.bytes - gained if gained < live.interval[0] else 0.0
    return readings[-1][1] - readings[0][1] - gained if readings else 0.0
