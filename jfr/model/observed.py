"""What the replay of one recording has found so far: the judge's input.

Times are seconds since the recording began.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from jfr.events.allocation import AllocatorTotals
    from jfr.events.container import ContainerMemory
    from jfr.events.process import HeapSurvivors, ProcessMemory, ResidentParts
    from jfr.events.recorder import Statistics
    from jfr.model.estimate import Estimate
    from jfr.model.history import History
    from jfr.model.holders import Inspection
    from jfr.model.memory import Folder
    from jfr.model.processes import RecordedProcess
    from jfr.model.sites import BlockClass

_Event = TypeVar("_Event")


class Group(NamedTuple):
    """What becomes one site. The replay gives one for each stack, without a name."""

    name: str | None
    history: History
    threads: tuple[History, ...] = ()
    """Its parts, when the report is to be grouped by thread."""


class Coverage(NamedTuple):
    """What the recording did and did not see."""

    notices: tuple[tuple[str, str | None], ...]
    """The code and message of each of the agent's. One that the replay adds has no message."""
    settings: Mapping[str, str]
    statistics: Statistics | None
    gaps: tuple[tuple[float, float], ...]
    """The times that lie in rotated files which were not read."""
    is_unfinished: bool
    lacks_weights: bool
    unseen_frees: int
    invalid_events: int
    unused_patterns: tuple[str, ...]
    reserved_bytes: int
    """Address space that is in no figure."""
    usual_interval: float
    """The geometric mean over time of the bytes between samples, which a burst hardly moves."""
    unpatched_allocators: tuple[str, ...]
    """The libraries that hold an allocator whose blocks were not recorded."""

    def number(self, setting: str) -> int | None:
        return setting_number(self.settings, setting)

    @property
    def interval(self) -> int:
        """The most bytes that there were between samples, on average."""
        widened = self.statistics.highestInterval if self.statistics else 0
        return max(self.number("nativemem") or 0, widened)

    @property
    def sees_small_blocks(self) -> bool:
        """Whether handles of a few bytes get samples beside the large blocks that they hold."""
        return self.settings.get("nativemem") in ("0", "auto")

    @property
    def follows_pools(self) -> bool:
        """Whether the buffers of every known pool were sampled."""
        codes = {code for code, _ in self.notices}
        misses_some = not codes.isdisjoint(("pool-not-understood", "pools-unavailable"))
        return self.settings.get("pools") == "true" and not misses_some

    @property
    def is_filtered(self) -> bool:
        unset = (None, "", "0", "*", "off", str(2**64 - 1))
        names = ("minsize", "maxsize", "function")
        return any(self.settings.get(name) not in unset for name in names)


class Snapshots(NamedTuple):
    """The process as a whole. Each series holds times with their events, oldest first."""

    parts: tuple[tuple[float, ResidentParts], ...]
    """Never empty."""
    counters: tuple[tuple[float, ProcessMemory], ...]
    totals: tuple[tuple[float, AllocatorTotals], ...]
    folders: tuple[Folder, ...]
    allocator: str | None
    container: tuple[tuple[float, ContainerMemory], ...]
    survivors: tuple[tuple[float, HeapSurvivors], ...]


class Observed(NamedTuple):
    process: RecordedProcess
    begin: float
    times: tuple[float, ...]
    """Where the steps of the timelines end."""
    end: float
    """Of the recording, which may go on after the last of `times`."""
    groups: tuple[Group, ...]
    """Those that have something that the view counts."""
    released: tuple[Group, ...]
    suppressed: Estimate
    allocator_readings: tuple[tuple[float, int], ...]
    """The bytes in use by the allocator's own count."""
    resident: tuple[tuple[float, ResidentParts], ...]
    has_every_site: bool
    """If not, growth that no site explains may be that of one which the query left out."""
    first_collection: float | None
    last_collection: float | None
    peak_time: float | None
    classes: tuple[BlockClass, ...]
    coverage: Coverage
    snapshots: Snapshots | None
    measured_shares: Mapping[int, float]
    """How much of its large blocks is resident, by the `id` of a stack."""
    inspection: Inspection | None = None

    @property
    def duration(self) -> float:
        return max(self.times[-1] - self.begin, 1e-9)

    @property
    def snapshots_in_range(self) -> list[tuple[float, ResidentParts]]:
        return self.in_range(self.resident)

    def in_range(self, points: Iterable[tuple[float, _Event]]) -> list[tuple[float, _Event]]:
        return [each for each in points if self.begin <= each[0] <= self.times[-1]]


def setting_number(settings: Mapping[str, str], name: str) -> int | None:
    text = settings.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 20 else None
