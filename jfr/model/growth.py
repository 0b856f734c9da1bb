"""What the judge returns for the joined answer: codes and figures, without words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from jfr.model.answer import GrowthCause, GrowthStatus
    from jfr.model.memory import Limit
    from jfr.model.sites import Site

GrowthReason = Literal[
    # At sites
    "grows",
    "trickles",
    "may-grow",
    "waits",
    "waits-and-grows",
    "fills",
    "fills-or-is-held",
    "levelled",
    "pool-grows",
    "own-allocator",
    "jvm-rises",
    # In a part of RSS, beyond its sites
    "unsampled",
    "filtered",
    "frees-not-recorded",
    "spread",
    "touched",
    "retained",
    "more-threads",
    "deeper-stacks",
    "huge-pages",
    "more-classes",
    "code-cache",
    "jvm-spaces",
    "file-pages",
    "pinned-pages",
    "ownerless",
    # On the Java heap
    "survives",
    "may-survive",
    # In the container, beyond this process
    "larger-children",
    "tmpfs",
    "kernel",
    "cached-files",
]


class Growth(NamedTuple):
    """Rates are of resident bytes, as far as those are known."""

    cause: GrowthCause
    reason: GrowthReason
    status: GrowthStatus
    part: str
    bytes: float
    resident_bytes: float
    rate: float
    interval: tuple[float, float]
    conclusive: bool = True
    sites: tuple[Site, ...] = ()
    """The one that adds most comes first."""
    seconds_needed: float | None = None

    @property
    def lead(self) -> Site | None:
        """The site to change: that of the handles, if the memory is only held by them."""
        return next((site.held_by for site in self.sites if site.held_by), None) or next(
            iter(self.sites), None
        )


class JudgedGrowth(NamedTuple):
    status: GrowthStatus
    conclusive: bool
    findings: tuple[Growth, ...]
    """The one to act on comes first."""
    explained: float | None
    seconds_needed: float | None
    slowest_seen: float
    limit: Limit | None
    warm_up: tuple[tuple[str, int], ...]
