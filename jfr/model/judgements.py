"""What the judge returns: codes and figures, which `jfr.report` puts into words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from jfr.model.frames import NamedFrame
    from jfr.model.memory import Folder, Limit, Part
    from jfr.model.sites import Site, Verdict

SiteReason = Literal[
    # growing
    "piles-up",
    "piles-up-beside-frees",
    "piles-up-without-collection",
    "piles-up-despite-collection",
    "outlives-collections",
    "level-rises",
    "sizes-rise",
    "total-rises",
    "paused",
    # gc-bound
    "freed-by-collections",
    # recent
    "too-young",
    "few-samples",
    "no-trend",
    "may-grow",
    "saw-tooth",
    "warm-up",
    "cache-fills",
    "cache-or-held",
    "page-cache",
    "awaits-unloading",
    # steady
    "replaced",
    "stopped",
    "levels-off",
    "total-is-level",
    # steady or recent
    "unseen-frees",
    "turnover",
]


class Judgement(NamedTuple):
    """A site's verdict, and the figures that its reason rests on."""

    verdict: Verdict
    reason: SiteReason
    bytes_per_second: float
    interval: tuple[float, float]
    conclusive: bool
    bytes: float = 0
    seconds: float = 0
    began: float = 0
    seconds_needed: float | None = None
    """About how much longer to record."""
    number: float = 0
    """Of samples or of frees."""
    apparent_rate: float = 0
    allocator_rate: float = 0
    similar_stacks: int = 0
    """How many others it was judged with, for lack of samples of its own."""

    def scaled(self, share: float) -> Judgement:
        low, high = self.interval
        rate = self.bytes_per_second * share
        return self._replace(bytes_per_second=rate, interval=(low * share, high * share))


class Link(NamedTuple):
    """Two sites, by their indexes, of which one keeps the other's memory alive."""

    handle: int
    held: int
    reason: Literal["known", "constructor"]


class Maker(NamedTuple):
    """Who makes the objects that pile up at a site."""

    who: Literal["caller", "library", "closed-owner"]
    """The site's own line; a library's method; the constructor of an object that is closed."""
    frame: NamedFrame
    made: str
    """Their class."""


PartReason = Literal[
    "java-heap",
    "jvm",
    "code-cache",
    "threads",
    "deep-stacks",
    "huge-pages",
    "unjoined-threads",
    "malloc",
    "malloc-leak",
    "malloc-by-jvm",
    "malloc-without-frees",
    "malloc-before-recording",
    "retention",
    "mappings",
    "mapping-leak",
    "files",
    "page-cache",
    "recorder",
    "no-allocator-totals",
    "mappings-not-recorded",
    "unseen-mappings",
]


class PartJudgement(NamedTuple):
    """Why a part of RSS deserves a finding, and what stands behind it."""

    part: Part
    reason: PartReason
    site: Site | None = None
    folders: tuple[Folder, ...] = ()
    ended_threads: int = 0
    """That still have their stacks, where they are more than libc keeps."""


class MemoryJudgement(NamedTuple):
    course: Literal["grows", "changed", "level", "unknown"]
    """Of RSS as a whole."""
    bytes_per_second: float
    parts: tuple[Part, ...]
    findings: tuple[PartJudgement, ...]
    """The weightiest first."""
    only_heap_grows: bool
    warms_up: bool
    """Whether some part grows, but by no more than a JVM that loads and compiles explains."""
    limit: Limit | None
    sees_malloc: bool
    """Whether malloc's memory is in its own parts, and not among the unexplained."""
    malloc_handed_out: int | None
    malloc_before_recording: int | None
