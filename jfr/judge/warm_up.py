"""Tells growth that a healthy JVM has too, for some minutes, from growth far beyond that."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from jfr.judge import thresholds
from jfr.judge.causes import COMPILER_ARENAS, MONITORS, SWEPT_TABLES, is_jvms_own
from jfr.judge.trend import Trend
from jfr.model.history import History
from jfr.model.observed import Observed

_POOL = re.compile(r"Pool|Executor")
_FRAMES_OF_A_START = 6
# Each class that is loaded brings symbols, but few strings and no monitors.
_MOST_IN_WARM_UP: dict[str | None, int] = {
    MONITORS: thresholds.NOTABLE_BYTES,
    "interned-strings": thresholds.NOTABLE_BYTES,
    "symbols": thresholds.JVM_WARM_UP_BYTES,
}


class Sweeps(NamedTuple):
    """What a recording shows of the JVM's clean-ups."""

    monitor_seconds: float | None
    """The most between two sweeps of monitors: 0 without a timer, None where safepoints do it."""
    has_collected: bool
    """So early that growth which a collection ends would have been seen to stop."""

    @classmethod
    def of(cls, observed: Observed) -> Sweeps:
        interval = observed.resident[-1][1].monitorInterval if observed.resident else -1
        first, latest = observed.first_collection, (1 - thresholds.STOPPED_SHARE) * observed.end
        return cls(
            interval / 1000 if interval >= 0 else None, first is not None and first <= latest
        )


def seconds_to_tell(history: History, cause: str | None, trend: Trend, sweeps: Sweeps) -> float:
    """How long a recording must be before this growth is known to be no warm-up or saw-tooth."""
    if history.kind.only_growth_counts:
        is_beyond = (
            history.description.children or _outgrows_a_pool(history) or _repeats_classes(history)
        )
        return 0 if is_beyond else thresholds.JVM_CYCLE_SECONDS
    if not is_jvms_own(cause):
        return 0
    most = _MOST_IN_WARM_UP.get(cause, thresholds.JVM_SWING_BYTES)
    if trend.bytes <= most or cause == COMPILER_ARENAS:
        return thresholds.JVM_CYCLE_SECONDS
    # Without its symbols, any site of the JVM's may be that of monitors.
    if cause not in SWEPT_TABLES and sweeps.monitor_seconds is not None:
        return min(thresholds.AGREEMENT * sweeps.monitor_seconds, thresholds.JVM_CYCLE_SECONDS)
    return 0 if sweeps.has_collected else thresholds.JVM_CYCLE_SECONDS


def _outgrows_a_pool(history: History) -> bool:
    threads = history.description.threads
    if threads is None:
        return False
    java = islice((frame for frame in history.stack if frame.kind == "java"), _FRAMES_OF_A_START)
    may_be_filling = threads.pools < thresholds.LEAST_GAINS and any(
        _POOL.search(frame.class_name) for frame in java
    )
    most = thresholds.LARGEST_POOL if may_be_filling else thresholds.FEW_THREADS
    return history.live.count > most


def _repeats_classes(history: History) -> bool:
    classes = history.description.classes
    return classes is not None and (
        classes.copies > thresholds.FEW_COPIES
        or classes.names[0][1] > thresholds.MOST_GENERATED_CLASSES
    )
