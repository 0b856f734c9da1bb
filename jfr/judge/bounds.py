"""Finds the sites whose growth has a known bound: a library's cache, or the kernel's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jfr.judge import thresholds
from jfr.judge.resident import is_page_cache
from jfr.model.history import History
from jfr.model.judgements import SiteReason
from jfr.model.libraries import KnownLibraries
from jfr.model.observed import Observed
from jfr.model.sites import Site


def known_bounds(
    sites: Sequence[Site], observed: Observed, known: KnownLibraries
) -> Iterator[tuple[int, SiteReason]]:
    """The indexes of the growing sites that are no leak. `sites` are those of the groups."""
    caches = {cause.code: cause for cause in known.causes if cause.bounded}
    for index, (site, group) in enumerate(zip(sites, observed.groups, strict=True)):
        if site.verdict != "growing" or site.held_by:
            continue
        if cache := caches.get(site.cause.code if site.cause else ""):
            # One that has begun to give memory back has reached its size, and should be level.
            is_past_size = group.history.frees.freed_samples
            may_be_held = is_past_size or not observed.coverage.sees_small_blocks
            may_be_held = may_be_held and not cache.partly_held
            yield index, "cache-or-held" if cache.held_by and may_be_held else "cache-fills"
        elif _maps_files_in_use(group.history) and is_page_cache(observed.resident):
            yield index, "page-cache"


def _maps_files_in_use(history: History) -> bool:
    """As an index does. A leak maps deleted files, or one file again, or many and unmaps none."""
    files, count = history.description.files, history.live.count
    if files is None:
        return False
    deleted = sum(deleted for _, _, deleted in files.deleted)
    return deleted * thresholds.AGREEMENT < count < len(files.paths) * thresholds.AGREEMENT and (
        count < thresholds.ENOUGH_SAMPLES or history.frees.freed_samples > 0
    )
