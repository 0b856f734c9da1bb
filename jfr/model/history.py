"""All that the replay learned of a site, in a form that adds up when sites are grouped."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from jfr.model.estimate import Estimate
from jfr.model.frames import Stack
from jfr.model.kinds import Kind
from jfr.model.members import Members
from jfr.model.sites import BlockClass, Sample, SizeClass, Timeline
from jfr.model.sums import add_classes, add_histograms, add_series, add_threads


class Frees(NamedTuple):
    """How a site's freed blocks ended, in the order of `struct correlate_frees`."""

    freed_samples: float = 0
    freed_after_collection: float = 0
    """The samples that lived through one."""
    freed_promptly: float = 0
    """Those of them that were freed soon after one."""
    freeing_collections: float = 0
    """The collections after which any of them was freed."""
    held: float = 0
    """The sum of bytes times lifetime."""
    held_until_cleaned: float = 0
    """The same, of the blocks that a cleaner's thread freed."""
    youngest_collected: float = 0
    """The latest birth of a block that was freed after a collection."""
    unseen_frees: float = 0
    """The blocks whose address was handed out again without a free."""
    earlier_samples: float = 0
    """Freed in rotated files that were not read."""
    earlier_after_collection: float = 0


_LATEST_OF_FREES = ("youngest_collected",)


class MappedFiles(NamedTuple):
    """The files that a site still has mapped."""

    paths: tuple[str, ...]
    """The most often mapped first."""
    deleted: tuple[tuple[str, int, int], ...]
    """Their folders that have mappings of deleted files: the path, all mappings, and those."""
    mapping_count: int
    """Of the whole process."""
    mapping_limit: int
    """0 where it is not known."""


class Threads(NamedTuple):
    """The threads that a site has alive."""

    names: tuple[tuple[str, int], ...]
    """With `*` for each number that differs, and how many have that name. The commonest first."""
    pools: int
    """How many names there are, without the number that each ends with."""


class Classes(NamedTuple):
    """The classes that a site has loaded. Of a new loader's, only the first has its name known."""

    names: tuple[tuple[str, int], ...]
    """As those of `Threads`."""
    loaders: tuple[tuple[str, int], ...]
    """The classes of their loaders, the commonest first, and how many new loaders each has."""
    copies: int
    """The most new loaders that began with a class of the very same name."""
    collected: float | None
    """Classes from before this time have outlived a collection that could unload them."""


class Children(NamedTuple):
    """The processes that a site has started, and that have not been reaped."""

    names: tuple[tuple[str, int], ...]
    """As those of `Threads`."""
    zombies: int


class Pinned(NamedTuple):
    """The chunks of a pool in which a site's sampled buffers lie."""

    chunks: int
    bytes: int


class Description(NamedTuple):
    """What a kind's tracker knows of a site, beyond its figures."""

    cause: str | None = None
    """A code."""
    part: str | None = None
    """Where that is not its kind's."""
    files: MappedFiles | None = None
    threads: Threads | None = None
    classes: Classes | None = None
    children: Children | None = None
    pinned: Pinned | None = None


_UNDESCRIBED = Description()


class Bundle(NamedTuple):
    """Many small stacks that differ only in the callers of their place."""

    stacks: int
    """Those that have something that the view counts."""
    histories: Callable[[], Iterator[History]]
    """Of each stack. It works only until the next chunk is read."""
    members: Members | None = None
    """Only if the report is to keep its bundles."""


class History(NamedTuple):
    kind: Kind
    stack: Stack
    truncated: bool
    thread: str | None
    """Only when sites are told apart by thread."""
    counted: Estimate
    allocated: Estimate
    live: Estimate
    histogram: tuple[SizeClass, ...]
    timeline: Timeline
    threads: tuple[tuple[str, int], ...]
    byte_seconds: float
    """The sum of bytes times age over `live`."""
    frees: Frees
    largest_sizes: Sequence[float] = ()
    """Of the blocks that were allocated in each step. Only kept where many were freed."""
    description: Description = _UNDESCRIBED
    classes: tuple[BlockClass, ...] = ()
    lifetimes: Sequence[float] = ()
    """The freed bytes, by how many whole steps they lived. Empty where none was freed."""
    samples: tuple[Sample, ...] = ()
    bundle: Bundle | None = None
    """If it is the sum of one. Its stack is then that of the largest member."""

    @property
    def stacks(self) -> int:
        return max(self.bundle.stacks, 1) if self.bundle else 1


def add_histories(histories: Sequence[History]) -> History:
    """The history of all of them together, with the stack of the largest."""
    if len(histories) == 1:
        return histories[0]
    largest = max(histories, key=lambda each: each.counted.bytes)
    frees = (
        (max if name in _LATEST_OF_FREES else sum)(getattr(each.frees, name) for each in histories)
        for name in Frees._fields
    )
    series = zip(*(each.timeline.series for each in histories), strict=True)
    return History(
        kind=largest.kind,
        stack=largest.stack,
        truncated=largest.truncated,
        thread=largest.thread,
        counted=Estimate.sum(each.counted for each in histories),
        allocated=Estimate.sum(each.allocated for each in histories),
        live=Estimate.sum(each.live for each in histories),
        histogram=add_histograms(each.histogram for each in histories),
        timeline=Timeline(*map(add_series, series)),
        threads=add_threads(each.threads for each in histories),
        byte_seconds=sum(each.byte_seconds for each in histories),
        frees=Frees(*frees),
        largest_sizes=largest.largest_sizes,
        description=largest.description,
        classes=add_classes(each.classes for each in histories),
        lifetimes=add_series(each.lifetimes for each in histories if each.lifetimes),
        samples=tuple(sample for each in histories for sample in each.samples),
    )
