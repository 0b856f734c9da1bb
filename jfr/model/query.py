"""What a view is asked for: which allocations, grouped and ordered how."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal, TypedDict

from jfr.errors import UsageError
from jfr.model.frames import Symbolizer
from jfr.model.libraries import KnownLibraries
from jfr.model.processes import RecordedProcess

GROUPINGS = ("stack", "caller", "code", "library", "thread")
PROFILES = ("cpu", "wall", "alloc", "lock", "live")
ORDERS = ("bytes", "count")
_PACKAGE = re.compile(r"[\w$]+(\.[\w$]+)*")


class QueryOptions(TypedDict, total=False):
    """The keyword arguments of `jfr.leaks` and its like. `Query` says what each means."""

    begin: float | None
    end: float | None
    include: str | Iterable[str]
    exclude: str | Iterable[str]
    suppress: str | Iterable[str]
    min_alloc_size: int | None
    max_alloc_size: int | None
    group_by: str
    order_by: Literal["bytes", "count"]
    skip_size: int
    skip_count: int
    top: int | None
    symbolizer: Callable[[RecordedProcess], Symbolizer] | None
    own: str | Iterable[str]
    libraries: KnownLibraries | None
    profile: str | None
    keeps_bundles: bool


@dataclass(frozen=True)
class Query:
    """Options that were checked."""

    begin: float | None = None
    """Only blocks allocated from this many seconds into the recording; for a peak, its moment."""
    end: float | None = None
    """Only up to this many seconds. A block that is freed later is still no leak."""
    include: tuple[str, ...] = ()
    """Only stacks with a frame that matches one of these patterns."""
    exclude: tuple[str, ...] = ()
    suppress: tuple[str, ...] = ()
    """Like `exclude`, but the report says how much these patterns took away."""
    min_alloc_size: int | None = None
    max_alloc_size: int | None = None
    group_by: str = "stack"
    order_by: Literal["bytes", "count"] = "bytes"
    skip_size: int = 0
    """Leave out of `sites` those with fewer bytes. They still count in the total."""
    skip_count: int = 0
    top: int | None = None
    symbolizer: Callable[[RecordedProcess], Symbolizer] | None = None
    own: tuple[str, ...] = ()
    """The packages or classes of the user's code. Without any, the recording is searched for it."""
    libraries: KnownLibraries | None = None
    """From `jfr.read_libraries`. None stands for the built-in knowledge alone."""
    profile: str | None = None
    """For the allocs view: other events to count, as `jfr.profile` takes them."""
    keeps_bundles: bool = False
    """Lets the many small stacks of a very large recording stay in a few sites, which is faster."""
    keeps_samples: ClassVar[bool] = False
    is_only_drawn: ClassVar[bool] = False

    @classmethod
    def of(cls, options: QueryOptions) -> Query:
        return cls(**options)  # type: ignore[arg-type]  # __post_init__ makes tuples of patterns

    def __post_init__(self) -> None:
        for name in ("include", "exclude", "suppress"):
            given = getattr(self, name)
            patterns = (given,) if isinstance(given, str) else tuple(given)
            if not all(pattern.strip() for pattern in patterns):
                raise UsageError(f"a pattern to {name} is empty; use * to match every frame")
            object.__setattr__(self, name, patterns)
        named = (self.own,) if isinstance(self.own, str) else self.own
        try:
            own = [package_prefix(name) for each in named for name in each.split(",")]
        except ValueError as error:
            raise UsageError(f"cannot tell your own code: {error}") from error
        object.__setattr__(self, "own", tuple(own))
        for name in ("begin", "end", "min_alloc_size", "max_alloc_size", "top"):
            if not (getattr(self, name) or 0) >= 0:
                raise UsageError(f"{name} must not be negative")
        if self.profile is not None:
            name = self.profile.strip()
            if not name:
                raise UsageError("say what to profile: cpu, wall, alloc, lock, live or an event")
            object.__setattr__(self, "profile", name.lower() if name.lower() in PROFILES else name)
        if self.group_by not in GROUPINGS:
            raise UsageError(f"cannot group by {self.group_by!r}: use {', '.join(GROUPINGS)}")
        if self.order_by not in ORDERS:
            raise UsageError(f"cannot order by {self.order_by!r}: use bytes or count")
        if self.end is not None and self.end <= (self.begin or 0):
            raise UsageError("the time range is empty: its end must come after its start")
        if self.max_alloc_size is not None and self.max_alloc_size < (self.min_alloc_size or 0):
            raise UsageError("the size range is empty: its maximum is below its minimum")

    @property
    def takes_whole_stacks(self) -> bool:
        """Whether a stack's blocks stay together, so that totals for the stack apply."""
        narrows = self.begin or self.min_alloc_size or self.max_alloc_size is not None
        return not narrows and self.group_by != "thread"

    @property
    def takes_every_site(self) -> bool:
        by_size = self.min_alloc_size or self.max_alloc_size is not None
        return not (self.include or self.exclude or self.suppress or by_size)


class QueryForSamples(Query):
    """Gives each site its `kept_samples`. They do not survive grouping or adding up."""

    keeps_samples = True


class QueryForDrawing(Query):
    """Lets all stacks stay in one bundle, where no site is shown."""

    is_only_drawn = True


def package_prefix(text: str) -> str:
    """`com.shop.`, from that or from `com.shop`, `com.shop.*` or `com/shop/`."""
    name = text.strip().replace("/", ".").rstrip("*.")
    if not _PACKAGE.fullmatch(name):
        raise ValueError(f"{text!r} is no Java package or class, such as com.shop")
    return f"{name}."
