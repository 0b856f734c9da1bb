"""Where a process's resident memory went: `Report.memory`."""

from __future__ import annotations

from dataclasses import dataclass

#: Each part's name in JSON and its name for people, in the order in which charts stack them.
PART_LABELS = {
    "java_heap": "Java heap",
    "jvm": "JVM",
    "thread_stacks": "Thread stacks",
    "malloc_in_use": "malloc, in use",
    "malloc_retained": "malloc, retained",
    "mappings": "Anonymous mappings",
    "files": "Mapped files",
    "agent": "Recorder",
    "unexplained": "Unexplained",
}


@dataclass(frozen=True)
class Part:
    """One owner's resident bytes. `history` has a value for each of the report's `seconds`."""

    name: str
    bytes: int
    history: tuple[int, ...]
    bytes_per_second: float
    growing: bool
    #: The 95% interval of `bytes_per_second`.
    interval: tuple[float, float] | None = None

    @property
    def label(self) -> str:
        return PART_LABELS[self.name]


@dataclass(frozen=True)
class Folder:
    """The file mappings from one folder."""

    path: str
    example: str
    count: int
    deleted_count: int
    bytes: int
    resident_bytes: int


@dataclass(frozen=True)
class Finding:
    """What one part's size or growth means. `stack` is its site, innermost frame first."""

    part: str
    summary: str
    evidence: tuple[str, ...]
    remedy: str
    stack: tuple[str, ...] = ()
    #: The code of what it says.
    reason: str = ""


@dataclass(frozen=True)
class Limit:
    """The memory that the process may have: its container's, or else the machine's."""

    bytes: int
    of_container: bool
    #: From the last snapshot. None unless growth is established, and no known bound stops it first.
    seconds_left: float | None
    #: The same at the two ends of the rate's interval. The slower may never get there.
    seconds_left_low: float | None = None
    seconds_left_high: float | None = None


@dataclass(frozen=True)
class Container:
    """What the process's memory cgroup is charged for, in bytes, and the parts beyond RSS."""

    charged: int
    #: The kernel can drop this.
    page_cache: int
    shared_memory: int
    kernel: int
    #: Anonymous memory of the process's descendants, and of the group's other processes.
    children: int
    others: int


@dataclass(frozen=True)
class Buffers:
    """By the JVM's own count, resident or not."""

    count: int
    bytes: int


@dataclass(frozen=True)
class ResidentMemory:
    """The parts of RSS at the last snapshot and over time. The parts add up to `rss`."""

    rss: int
    parts: tuple[Part, ...]
    #: When each snapshot was taken, since the recording began; at most 600, evenly chosen.
    seconds: tuple[float, ...]
    bytes_per_second: float
    conclusion: str
    #: The weightiest first.
    findings: tuple[Finding, ...]
    limit: Limit | None
    swap: int
    threads: int
    mapping_count: int
    mapping_limit: int
    #: Address space that recorded mappings reserve without committing it. It is not memory.
    reserved_bytes: int
    #: Of what malloc has handed out, the bytes from before the recording. None when not known.
    malloc_before_recording: int | None
    folders: tuple[Folder, ...]
    notes: tuple[str, ...]
    #: By the allocator's own count, which includes pages that were never touched.
    malloc_handed_out: int | None = None
    #: Each of these is None where it could not be read.
    container: Container | None = None
    direct_buffers: Buffers | None = None
    mapped_buffers: Buffers | None = None

    def part(self, name: str) -> Part:
        return next(each for each in self.parts if each.name == name)
