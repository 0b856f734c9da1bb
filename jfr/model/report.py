"""The one result model: every view computes a `Report`, and every output renders one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from jfr.model.answer import Answer
from jfr.model.estimate import Estimate
from jfr.model.figures import Figure
from jfr.model.holders import Inspection
from jfr.model.memory import ResidentMemory
from jfr.model.processes import RecordedProcess
from jfr.model.profiles import Profile, ProfileUnit
from jfr.model.sites import BlockClass, Change, Site

ViewName = Literal["leaks", "allocs", "peak", "memory", "diagnose", "holders"]
#: The views that explain one process, and do with whatever its recording has.
OF_PROCESS = ("memory", "diagnose", "holders")


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the recording could not see, or that limits what the report can say."""

    code: str
    message: str


@dataclass(frozen=True, slots=True, order=True)
class Skipped:
    """A file of a fleet that could not be used."""

    file: str
    reason: str


@dataclass(frozen=True, slots=True)
class Report:
    view: ViewName
    """In the memory, diagnose and holders views, the sites are those of the leaks view."""
    sites: tuple[Site, ...]
    """Largest first, by `order_by`."""
    total: Estimate
    """Of all the sites that the filters chose, also those that are unlisted."""
    begin: float = 0.0
    """Where the first step of the timelines starts, in seconds since the recording began."""
    times: tuple[float, ...] = ()
    """Where each step ends. At most 64, evenly spaced, but the last may be shorter."""
    released: tuple[Site, ...] = field(default=(), repr=False)
    """The sites that allocated, but have nothing that this view counts."""
    processes: tuple[RecordedProcess, ...] = ()
    notes: tuple[Note, ...] = ()
    group_by: str = "stack"
    order_by: Literal["bytes", "count"] = "bytes"
    peak_time: float | None = None
    unlisted: tuple[Site, ...] = field(default=(), repr=False)
    """Left out of `sites` for being small, or beyond the top."""
    suppressed: Estimate = field(default_factory=Estimate)
    """Matched by a suppression, and in no other figure."""
    change: Change | None = None
    """Of the total, when the report was compared with a base."""
    skipped: tuple[Skipped, ...] = ()
    classes: tuple[BlockClass, ...] = ()
    """Of the whole process and exact, whatever was sampled or chosen."""
    memory: ResidentMemory | None = field(default=None, repr=False)
    """The parts of RSS. The memory view has them, once the recording holds a snapshot."""
    answer: Answer | None = field(default=None, repr=False)
    """Why the process grows. The diagnose view has it, and so has a whole process's leaks view."""
    inspection: Inspection | None = field(default=None, repr=False)
    """Who holds the memory, if `recorder inspect` has written into the recording."""
    profile: Profile | None = None
    """What the allocs view counts in the place of native allocations."""
    figures: tuple[Figure, ...] = field(default=(), repr=False)
    """The JVM's own, from a recording by the JDK or async-profiler."""
    base_processes: tuple[RecordedProcess, ...] = field(default=(), repr=False)
    """What it was compared with."""

    @property
    def unit(self) -> ProfileUnit:
        """Of the sites' `bytes`."""
        return self.profile.unit if self.profile else "bytes"

    @property
    def total_bytes(self) -> int:
        return self.total.bytes

    @property
    def records_frees(self) -> bool:
        """If not, nothing is known of what is in use, and every `live` figure is 0."""
        return all(process.records_frees for process in self.processes)

    @property
    def omitted(self) -> Estimate:
        return Estimate.sum(site.estimate for site in self.unlisted)

    @property
    def omitted_sites(self) -> int:
        return len(self.unlisted)

    @property
    def duration(self) -> float:
        return self.times[-1] - self.begin if self.times else 0.0
