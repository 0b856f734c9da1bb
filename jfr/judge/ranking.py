"""Chooses the parts that deserve a finding, and puts them in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jfr.judge.findings import Evidence, is_confirmed_leak
from jfr.model.memory import Part

_MIB = 1 << 20
_MOST_FINDINGS = 4
# These two stop by themselves, so a slower growth of another part matters more.
_BOUNDED = {"java_heap": 0.25, "agent": 0.1}
# The share of RSS at which a part is worth a word even if it is level.
_LARGE = {"malloc_retained": 0.15, "unexplained": 0.1, "thread_stacks": 0.25}
_LARGE |= dict.fromkeys(("malloc_in_use", "mappings"), 0.5)
_LEAST_LARGE = 16 * _MIB
_PILE_OF_MAPPINGS = 500
_PILE_OF_DELETED = 16


def notable_parts(parts: Sequence[Part], evidence: Evidence) -> list[Part]:
    """Those that grow, then those that grew or pile up or are too large."""
    rss = evidence.last.rss

    def rate(part: Part) -> float:
        return part.bytes_per_second * _BOUNDED.get(part.name, 1)

    def excess(part: Part) -> float:
        is_large = part.bytes > max(_LARGE.get(part.name, 1) * rss, _LEAST_LARGE)
        gained = part.bytes - part.history[0]
        if part.name in ("malloc_retained", "agent") and gained < _LEAST_LARGE:
            gained = 0  # Every program leaves a few freed pages, and every recording needs some.
        return part.bytes if is_large else gained * _BOUNDED.get(part.name, 1)

    growing = sorted((part for part in parts if part.growing), key=rate, reverse=True)
    leaks = [part for part in growing if is_confirmed_leak(part, evidence)]
    growing = [part for part in growing if part in leaks or rate(part) >= rate(growing[0]) / 10]
    level = sorted((p for p in parts if excess(p) > max(rss / 20, 4 * _MIB)), key=excess)[::-1]
    piles = [part for part in parts if part.name in set(_piles(evidence))]
    chosen = list(dict.fromkeys([*growing, *level, *piles]))
    # What merely trickles must not lead a report on a part that is many times its gain.
    if growing and level and excess(level[0]) > 10 * max(excess(growing[0]), _MIB):
        leads = level[0].name == "malloc_retained" or growing[0].name in (*_BOUNDED, "jvm", "files")
        chosen.sort(key=lambda part: leads and part is not level[0])
    if chosen and chosen[0].name in _BOUNDED:
        chosen.sort(key=lambda part: part not in (*leaks, *piles))
    return [part for at, part in enumerate(chosen) if at < _MOST_FINDINGS or part in piles]


def _piles(evidence: Evidence) -> Iterator[str]:
    """Mappings can run out long before memory does."""
    first, last = evidence.first, evidence.last
    if sum(folder.deleted_count for folder in evidence.folders) >= _PILE_OF_DELETED:
        yield "files"
    is_near_limit = 0 < last.mappingLimit < 2 * last.mappingCount
    if is_near_limit or last.mappingCount - first.mappingCount > _PILE_OF_MAPPINGS:
        counts = {
            "files": sum(folder.count for folder in evidence.folders),
            "thread_stacks": 2 * last.stackCount,
        }
        counts["mappings"] = last.mappingCount - sum(counts.values())
        yield max(counts, key=counts.__getitem__)
