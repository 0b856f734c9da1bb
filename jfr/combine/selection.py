"""Orders a report's sites, and leaves out those that the query does not want listed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby

from jfr.model.query import Query
from jfr.model.report import Report
from jfr.model.sites import Site


def in_order(sites: Iterable[Site], order_by: str) -> tuple[Site, ...]:
    """Largest first. Ties go by name, so that the order does not depend on how files were read."""
    rank = partial(_rank, order_by=order_by)
    ordered: list[Site] = []
    for _, group in groupby(sorted(sites, key=rank, reverse=True), rank):
        tied = list(group)
        ordered += sorted(tied, key=_names) if len(tied) > 1 else tied
    return tuple(ordered)


def select(report: Report, query: Query) -> Report:
    """Apply `skip_size`, `skip_count` and `top`."""
    kept: list[Site] = []
    omitted: list[Site] = []
    for site in report.sites:
        nbytes, count = _magnitudes(site)
        is_large = nbytes >= query.skip_size and round(count) >= query.skip_count
        has_room = query.top is None or len(kept) < query.top
        (kept if is_large and has_room else omitted).append(site)
    return replace(report, sites=tuple(kept), unlisted=(*omitted, *report.unlisted))


def _names(site: Site) -> tuple[str, list[str], list[int]]:
    return site.group or "", [f.name for f in site.stack], [f.line or 0 for f in site.stack]


def _magnitudes(site: Site) -> tuple[int, float]:
    if site.change:
        return abs(site.change.bytes), abs(site.estimate.count - site.change.base.count)
    return site.bytes, site.estimate.count


def _rank(site: Site, order_by: str) -> tuple[float, ...]:
    nbytes, count = _magnitudes(site)
    sizes = (count, nbytes) if order_by == "count" else (nbytes, count)
    if site.change:
        return site.change.significant, site.change.significant and site.change.bytes > 0, *sizes
    return sizes
