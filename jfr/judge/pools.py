"""A pool's bytes are seen twice: as chunks, and as buffers. This lets them count once."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from jfr.judge import thresholds
from jfr.model.growth import Growth
from jfr.model.libraries import KnownLibraries
from jfr.model.observed import Observed
from jfr.model.sites import Site
from jfr.stacks.frames import RECEIVED

POOL = "pool"


class PoolChunks:
    """Tells which sites only supply a pool."""

    def __init__(self, observed: Observed, known: KnownLibraries) -> None:
        self._chunk_causes = {cause.code for cause in known.causes if cause.pool}
        self.are_followed = observed.coverage.follows_pools
        histories = (group.history for group in chain(observed.groups, observed.released))
        tops = {each.stack[0] for each in histories if each.kind.name == POOL and each.stack}
        self._probed = {top.class_name for top in tops if top.method != RECEIVED}

    def has_chunks(self, site: Site) -> bool:
        """Whether it allocated for a pool. So may a pool, as Netty's does for Arrow's."""
        if site.cause and site.cause.code in self._chunk_causes:
            return True
        if not self._probed or not site.stack or site.kind not in ("malloc", POOL):
            return False
        outer = self._probed - {site.stack[0].class_name}
        return any(frame.class_name in outer for frame in site.stack)


def joined(told: Sequence[Growth], of_buffers: Sequence[Growth], pools: PoolChunks) -> list[Growth]:
    """Buffers that pile up take the place of the chunks that they make the pool take."""
    chunks = [each for each in told if each.reason == "pool-grows"]
    others = [each for each in told if each.reason != "pool-grows"]
    leaks = [each for each in of_buffers if each.status == "leak"]
    if not leaks:
        doubted = [_doubted(each) if pools.are_followed else each for each in chunks]
        return [*others, *of_buffers, *doubted]
    held = sum(site.pinned_bytes or site.bytes for each in leaks for site in each.sites)
    # From JDK 24 on, Netty may call malloc by its address. The JVM's own calls under the pool's
    # code still get a sample now and then, and pass for chunks.
    lacks_chunks = sum(each.bytes for each in chunks) * thresholds.AGREEMENT < held
    if lacks_chunks and any(each.reason == "unsampled" for each in others):
        others = [kept for each in others for kept in _beside_unseen_chunks(each, held)]
        chunks = []
    rest = [each for each in of_buffers if each.status != "leak"]
    return [*others, *_as_resident(leaks, chunks), *rest]


def _beside_unseen_chunks(found: Growth, held: float) -> list[Growth]:
    if found.reason != "unsampled":
        return [found]
    return [_doubted(found)] if found.bytes > thresholds.AGREEMENT * held else []


def _doubted(found: Growth) -> Growth:
    return found._replace(status="undecided", conclusive=False)


def _as_resident(leaks: Sequence[Growth], chunks: Sequence[Growth]) -> Sequence[Growth]:
    """A few buffers can pin whole chunks, and large ones may be mostly untouched."""
    rising = [each for each in chunks if each.status == "leak"]
    low, high = (sum(each.interval[end] for each in rising) for end in (0, 1))
    asked = sum(each.rate for each in leaks)
    if not rising or not asked or low <= asked <= high:
        return leaks
    rate, resident = sum(c.rate for c in rising), sum(c.resident_bytes for c in rising)
    return [
        each._replace(
            resident_bytes=resident * each.rate / asked,
            rate=rate * each.rate / asked,
            interval=(low * each.rate / asked, high * each.rate / asked),
        )
        for each in leaks
    ]
