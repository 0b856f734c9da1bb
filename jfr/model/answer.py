"""The joined answer to why a process grows: `Report.answer`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from jfr.model.frames import NamedFrame, Stack
from jfr.model.memory import Limit
from jfr.model.sites import Site

GrowthStatus = Literal["leak", "no-leak", "undecided"]
GrowthCause = Literal[
    "malloc",
    "mapping",
    "pool",
    "gc-bound",
    "cache",
    "retention",
    "threads",
    "classes",
    "jvm",
    "java-heap",
    "page-cache",
    "shared-memory",
    "children",
    "kernel",
    "unseen",
]


@dataclass(frozen=True)
class GrowthFinding:
    """One reason why the process grew. Its bytes are those gained while recording."""

    cause: GrowthCause
    #: What this finding alone would make of the process.
    status: GrowthStatus
    conclusive: bool
    #: Allocated or mapped, whether touched or not.
    bytes: int
    #: None if the recording does not say what is resident. The rate is then of `bytes`.
    resident_bytes: int | None
    bytes_per_second: float
    #: The 95% interval of that rate.
    interval: tuple[float, float]
    #: The frame to change.
    place: NamedFrame | None
    related: tuple[NamedFrame, ...]
    stack: Stack
    summary: str
    evidence: tuple[str, ...]
    #: Empty where the evidence supports none.
    remedy: str
    #: The code of what it says.
    reason: str
    #: The site that `stack` is from.
    site: Site | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Answer:
    status: GrowthStatus
    #: False where a longer recording may well give another answer.
    conclusive: bool
    #: The headline first.
    sentences: tuple[str, ...]
    #: The resident growth that has no known bound: of the leaks, or else of what is undecided.
    bytes_per_second: float
    interval: tuple[float, float]
    #: The share of the resident growth that has a cause, warm-up and the recorder aside.
    explained: float | None
    #: The one to act on comes first.
    findings: tuple[GrowthFinding, ...]
    #: About how much longer to record, where that would settle it.
    seconds_needed: float | None
    #: Whether something grew that the recording could not see.
    is_blind: bool
    #: A leak of malloc's blocks that is slower than this may have gone unnoticed.
    slowest_seen: float
    limit: Limit | None
    #: Resident bytes at the first snapshot and at the last, if there are any.
    rss: tuple[int, int] | None
    #: The growth that any JVM has, by the name of its part of RSS.
    warm_up: tuple[tuple[str, int], ...]

    @property
    def conclusion(self) -> str:
        return " ".join(self.sentences)
