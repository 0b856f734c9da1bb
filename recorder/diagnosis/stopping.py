"""When to look at a running recording, and when its answer is settled.

The judge's error rates are for one look. Stopping at the first conclusive one of many would give
chance many tries, so looks are few, and two that are well apart must agree.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jfr.model.answer import Answer

#: As long as someone will watch. The answer says how much longer would settle it.
LONGEST = "5m"
#: Looks come at 5, 10, 15, 20, 25, 31, 39, 49, 61 s and so on: 16 in five minutes.
_LEAST_WAIT_SECONDS, _GROWTH = 5.0, 1.25
#: Judging shares the machine with the process, so it gets at most this share of one core.
_JUDGING_SHARE = 0.05
#: Of two looks that agree, the later covers this many times as long. A third of it is then new.
_WELL_APART = 1.5
#: A small cache fills within seconds, and looks like a leak until then. A leak may come from a job
#: that runs once a minute, so it takes longer to rule one out.
_LEAST_SECONDS = {"leak": 20.0, "no-leak": 60.0}


@dataclass(frozen=True)
class Look:
    """What the answer was after `seconds` of recording."""

    seconds: float
    status: str
    conclusive: bool
    finding: Hashable

    @classmethod
    def at(cls, seconds: float, answer: Answer) -> Look:
        first = next(((each.cause, each.place) for each in answer.findings), None)
        return cls(seconds, answer.status, answer.conclusive, first)


def next_look(seconds: float = 0, cpu_seconds: float = 0) -> float:
    """The time of the look after one at `seconds`, which took `cpu_seconds` to judge."""
    return max(
        seconds + _LEAST_WAIT_SECONDS, seconds * _GROWTH, seconds + cpu_seconds / _JUDGING_SHARE
    )


def is_settled(looks: Sequence[Look]) -> bool:
    """Two leaks of like size may take turns to come first, so only the status must never waver."""
    *earlier, last = looks
    if not last.conclusive or last.seconds < _LEAST_SECONDS.get(last.status, float("inf")):
        return False
    for look in reversed(earlier):
        if look.status != last.status:
            return False
        if look.finding == last.finding and look.seconds * _WELL_APART <= last.seconds:
            return True
    return False
