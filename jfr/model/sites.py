"""A site, which is the allocations that share a stack, and all that a report says of one."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from jfr.format.stacks import Thread
from jfr.model.estimate import Estimate
from jfr.model.frames import NamedFrame, Stack

if TYPE_CHECKING:
    from array import array

    import numpy as np
    from numpy.typing import NDArray

    from jfr.model.holders import Holder
    from jfr.model.members import Members

    Series = array[float] | NDArray[np.float64]

Verdict = Literal["growing", "steady", "gc-bound", "recent"]

LOST = ("definitely_lost", "indirectly_lost")
BLOCK_CLASSES = (*LOST, "possibly_lost", "still_reachable", "suppressed")


@dataclass(frozen=True, slots=True)
class SizeClass:
    """The blocks of at least `size` bytes, a power of two, and less than twice that."""

    size: int
    count: float
    bytes: int


@dataclass(frozen=True, slots=True)
class BlockClass:
    """Blocks that the scan at exit found `definitely_lost`, `still_reachable`, and so on."""

    kind: str
    bytes: int
    blocks: int


class Sample(NamedTuple):
    """One sampled block, which stands for `bytes`."""

    key: int
    seconds: float
    size: int
    bytes: int
    weight: float
    thread: Thread | None


class Timeline:
    """A site's bytes in each step of `Report.times`, as three arrays of that length."""

    __slots__ = ("series",)

    def __init__(self, live: Series, allocated: Series, counted: Series) -> None:
        self.series = live, allocated, counted
        """The three as they were given. Unlike the properties, this does not import numpy."""

    @property
    def live(self) -> NDArray[np.float64]:
        """Live at the end of the step. Blocks that lived for less than one count by their mean."""
        return self._array(0)

    @property
    def allocated(self) -> NDArray[np.float64]:
        """Allocated during the step."""
        return self._array(1)

    @property
    def counted(self) -> NDArray[np.float64]:
        """The part of `Site.bytes` allocated during the step: a slice sums to a time range's."""
        return self._array(2)

    def _array(self, index: int) -> NDArray[np.float64]:
        import numpy as np

        return np.asarray(self.series[index], np.float64)


@dataclass(frozen=True, slots=True)
class Diagnosis:
    verdict: Verdict
    evidence: str
    """One sentence that says why."""
    bytes_per_second: float
    reason: str = ""
    """The code of that sentence."""
    conclusive: bool = True
    """False where a longer recording may well give another verdict."""
    interval: tuple[float, float] | None = None
    """The 95% interval of `bytes_per_second`."""
    seconds_needed: float | None = None
    """About how much longer to record, where that would settle it."""

    def scaled(self, share: float) -> Diagnosis:
        """The diagnosis of a part of the site."""
        interval = self.interval and (self.interval[0] * share, self.interval[1] * share)
        return replace(self, bytes_per_second=self.bytes_per_second * share, interval=interval)


@dataclass(frozen=True, slots=True)
class Cause:
    """A well-known source of native memory, and what usually helps."""

    name: str
    remedy: str
    """Empty where the evidence supports none."""
    code: str = ""


@dataclass(frozen=True, slots=True)
class Change:
    """How a figure differs from the base's, with the 95% interval of the difference."""

    base: Estimate
    bytes: int
    bytes_low: int
    bytes_high: int

    @property
    def significant(self) -> bool:
        """Whether the difference is more than sampling noise."""
        return self.bytes_low > 0 or self.bytes_high < 0


@dataclass(frozen=True, slots=True)
class Spread:
    """How a site is spread over the processes of a merged report."""

    processes: int
    growing_in: int
    worst: str
    """The name of the process in which it holds most, of those in which it grows if it does."""
    verdict_bytes: tuple[tuple[Verdict, int], ...] = ()
    """The site's bytes by the verdict that they got in their own process."""


@dataclass(frozen=True, slots=True)
class Site:
    """The allocations that share a stack, or whatever else the report is grouped by."""

    stack: Stack
    estimate: Estimate
    """What the view counts: bytes never freed, allocated, or live at the peak."""
    kind: str = "malloc"
    """The name of its kind of resource: `malloc` or `mmap`."""
    group: str | None = None
    """The caller, library or thread, when grouped so; `stack` is then that of one member."""
    truncated: bool = False
    allocated: Estimate = field(default_factory=Estimate)
    live: Estimate = field(default_factory=Estimate)
    """In use at the end; in the peak view, at the peak."""
    histogram: tuple[SizeClass, ...] = ()
    """The classes of `estimate` that are not empty, smallest first."""
    timeline: Timeline | None = field(default=None, compare=False, repr=False)
    threads: tuple[tuple[str, int], ...] = ()
    """Bytes of `live` by the name of the thread that allocated them, largest first."""
    age: float | None = None
    """The mean age in seconds of the bytes in `live`."""
    diagnosis: Diagnosis | None = None
    """Only in the leaks view."""
    cause: Cause | None = None
    details: tuple[str, ...] = ()
    """More sentences on this site, such as the files that it has mapped."""
    change: Change | None = None
    spread: Spread | None = None
    classes: tuple[BlockClass, ...] = ()
    """The gravest first. Only where the recording ended with a scan for lost blocks."""
    noun: str = "block"
    """What one of the things that it counts is called."""
    part: str = "malloc_in_use"
    """The name of the part of RSS that they lie in."""
    place: NamedFrame | None = None
    """The frame to change: the user's own where the stack has one, else the library's."""
    library_frame: NamedFrame | None = None
    """The frame of a Java library that allocates for the user's."""
    related: tuple[NamedFrame, ...] = ()
    """Where the sites are that this one keeps alive, or that keep it alive."""
    held_by: Site | None = field(default=None, compare=False, repr=False)
    """The site of the handles that keep this one's memory alive."""
    caveat: str | None = None
    """One of `details` that says why `place` may not be at fault. A conclusion repeats it."""
    verdict_bytes: tuple[tuple[Verdict, int], ...] = field(default=(), repr=False)
    """A group's bytes, by the verdicts of its stacks."""
    resident_share: float | None = None
    """How much of `live` is resident, where that is known. The rest was never touched."""
    pinned_bytes: int | None = None
    """For pooled buffers: at least this much of the pool's chunks cannot be freed without them."""
    holder: Holder | None = field(default=None, compare=False, repr=False)
    """Who held most of its blocks when the process was inspected."""
    kept_samples: tuple[Sample, ...] = field(default=(), compare=False, repr=False)
    """What `estimate` is the sum of. Only kept to write a view as a recording."""
    stacks: int = 1
    """More than one only for a bundle, which has the stack of its largest."""
    members: Members | None = field(default=None, compare=False, repr=False)

    @property
    def bytes(self) -> int:
        return self.estimate.bytes

    @property
    def bytes_low(self) -> int:
        return self.estimate.interval[0]

    @property
    def bytes_high(self) -> int:
        return self.estimate.interval[1]

    @property
    def resident_bytes(self) -> int | None:
        share = self.resident_share
        return None if share is None else round(self.live.bytes * share)

    @property
    def touched(self) -> float:
        """`resident_share`, or all of it where that is not known."""
        return 1.0 if self.resident_share is None else self.resident_share

    @property
    def count(self) -> int:
        return round(self.estimate.count)

    @property
    def samples(self) -> int:
        return self.estimate.samples

    @property
    def verdict(self) -> Verdict | None:
        return self.diagnosis.verdict if self.diagnosis else None

    @property
    def bytes_per_second(self) -> float | None:
        return self.diagnosis.bytes_per_second if self.diagnosis else None

    @property
    def bytes_per_second_low(self) -> float | None:
        interval = self.diagnosis and self.diagnosis.interval
        return interval[0] if interval else self.bytes_per_second

    @property
    def bytes_per_second_high(self) -> float | None:
        interval = self.diagnosis and self.diagnosis.interval
        return interval[1] if interval else self.bytes_per_second

    @property
    def conclusive(self) -> bool | None:
        return self.diagnosis.conclusive if self.diagnosis else None

    @property
    def reason(self) -> str | None:
        """The code of why it has its verdict."""
        return self.diagnosis.reason if self.diagnosis else None

    @property
    def lost_bytes(self) -> int:
        """What the scan at exit found no pointer to."""
        return sum(each.bytes for each in self.classes if each.kind in LOST)

    def bytes_judged(self, verdict: Verdict) -> int:
        """A site that grows in one process, or in one of its stacks, may be steady in others."""
        if shares := (self.spread and self.spread.verdict_bytes) or self.verdict_bytes:
            return dict(shares).get(verdict, 0)
        return self.bytes if self.verdict == verdict else 0

    @property
    def key(self) -> Hashable:
        """What makes sites of different processes the same.

        Libraries are no part of it: many are unpacked from a jar under a random name.
        """
        return self.kind, self.group or tuple((frame.name, frame.line) for frame in self.stack)
