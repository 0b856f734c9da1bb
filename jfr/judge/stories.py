"""Joins the sites of each line of code into one story, told in resident bytes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from jfr.judge import thresholds
from jfr.judge.causes import (
    COMPILER_ARENAS,
    JNI_REFERENCES,
    has_own_limit,
    is_jvms_own,
    is_temporary,
)
from jfr.judge.levelled import with_levelled
from jfr.judge.pools import POOL, PoolChunks
from jfr.judge.resident import is_warm_up
from jfr.judge.trend import Trend, least_span, level_trend, rate_of
from jfr.model.answer import GrowthCause
from jfr.model.estimate import Estimate
from jfr.model.growth import Growth, GrowthReason
from jfr.model.libraries import KnownLibraries
from jfr.model.observed import Observed
from jfr.model.sites import Site
from jfr.model.sums import add_series
from jfr.stacks.frames import allocating_frame, native_top, place_of

_CAUSE_BY_PART: dict[str, GrowthCause] = {
    "malloc_in_use": "malloc",
    "mappings": "mapping",
    "files": "mapping",
    "thread_stacks": "threads",
    "jvm": "classes",
    "children": "children",
}
_SHARED_FRAMES = 4
_BY_SITE_REASON: dict[str | None, GrowthReason] = {
    "freed-by-collections": "waits",
    "cache-fills": "fills",
    "page-cache": "fills",
    "cache-or-held": "fills-or-is-held",
    "paused": "may-grow",
}


def stories(
    observed: Observed, sites: Sequence[Site], known: KnownLibraries, pools: PoolChunks
) -> list[Growth]:
    """Every site that gained memory is in one, buffers apart. Most are too small to tell."""
    sites = [site for site in sites if site.kind != POOL]
    bounded = {cause.code for cause in known.causes if cause.bounded}
    told = _stories(observed, sites, known, pools)
    unpooled = [site for site in sites if not pools.has_chunks(site)]
    return with_levelled(told, unpooled, bounded, observed.snapshots_in_range)


def buffer_stories(
    observed: Observed, sites: Sequence[Site], known: KnownLibraries, pools: PoolChunks
) -> list[Growth]:
    buffers = [site for site in sites if site.kind == POOL and not pools.has_chunks(site)]
    return [each._replace(cause="pool") for each in _stories(observed, buffers, known, pools)]


def _stories(
    observed: Observed, sites: Sequence[Site], known: KnownLibraries, pools: PoolChunks
) -> list[Growth]:
    bounded = {cause.code for cause in known.causes if cause.bounded}
    members: defaultdict[tuple[GrowthReason, Hashable], list[Site]] = defaultdict(list)
    for site in sites:
        if site.verdict != "steady" and site.reason not in ("turnover", "unseen-frees"):
            library = _allocator_behind(site, observed)
            members[
                ("own-allocator", library) if library else _story_of(site, bounded, pools)
            ].append(site)
    # The thinly sampled stacks of a line belong with those of it that have a verdict.
    for reason, subject in list(members):
        if reason in ("grows", "waits"):
            members[reason, subject] += members.pop(("may-grow", subject), [])
    _join_workers(members)
    partly_held = {cause.code for cause in known.causes if cause.partly_held}
    return [_growth(reason, its, observed, partly_held) for (reason, _), its in members.items()]


def _allocator_behind(site: Site, observed: Observed) -> str | None:
    """Whoever made a library's own allocator map more need not be who keeps the blocks."""
    frame = allocating_frame(site.stack) if site.part == "mappings" else None
    return (
        frame.library if frame and frame.library in observed.coverage.unpatched_allocators else None
    )


def _story_of(site: Site, bounded: set[str], pools: PoolChunks) -> tuple[GrowthReason, Hashable]:
    code = _code(site)
    if pools.has_chunks(site):  # Whoever made it take a chunk need not be who keeps the buffers.
        return "pool-grows", code
    if site.verdict != "growing" and is_jvms_own(code):
        return "jvm-rises", code
    reason = _BY_SITE_REASON.get(site.reason, "grows" if site.verdict == "growing" else "may-grow")
    if reason == "may-grow" and not site.held_by and (code in bounded or site.part == "files"):
        reason = "fills"
    if reason in ("fills", "fills-or-is-held"):
        return reason, code
    lead = site.held_by or site
    return reason, (place_of(lead), _CAUSE_BY_PART[lead.part])


def _join_workers(members: dict[tuple[GrowthReason, Hashable], list[Site]]) -> None:
    """A library's own threads do part of a call's work, through the same functions."""
    callers = {
        site.stack[:_SHARED_FRAMES]: key
        for key, sites in members.items()
        for site in sites
        if key[0] == "grows" and _SHARED_FRAMES < len(native_top(site.stack)) < len(site.stack)
    }
    for key, sites in list(members.items()):
        stack = max(sites, key=_resident).stack
        caller = callers.get(stack[:_SHARED_FRAMES], key)
        if key[0] == "grows" and caller != key and all(map(_is_native, sites)):
            members[caller] += members.pop(key)


def _growth(
    reason: GrowthReason, sites: list[Site], observed: Observed, partly_held: set[str]
) -> Growth:
    sites.sort(key=lambda site: (site.verdict != "growing", _is_native(site), -_resident(site)))
    first, seconds = sites[0], max(observed.times[-1] - observed.begin, 1e-9)
    code = _code(first)
    rising = [site for site in sites if site.verdict == "growing"]
    trend = _rate(sites, observed)
    surely = [site for site in sites if not (site.held_by and _code(site) in partly_held)]
    if len(surely) < len(sites):  # The rest may only be a cache that fills beside the handles.
        trend = trend._replace(low=_rate(surely, observed).low if surely else 0.0)
    needed = (site.diagnosis.seconds_needed for site in sites if site.diagnosis)
    found = Growth(
        cause="jvm" if is_jvms_own(code) or code in JNI_REFERENCES else _CAUSE_BY_PART[first.part],
        reason=reason,
        status="undecided",
        part=first.part,
        bytes=sum(site.bytes for site in sites),
        resident_bytes=sum(map(_resident, sites)),
        rate=trend.rate,
        interval=(trend.low, trend.high),
        conclusive=False,
        sites=tuple(sites),
        seconds_needed=min(filter(None, needed), default=seconds),
    )
    match reason:
        case "grows" | "pool-grows" if rising:
            found = found._replace(cause="pool" if reason == "pool-grows" else found.cause)
            return _of_leak(found, rising)
        case "own-allocator":
            found = found._replace(cause="unseen")
            return _of_leak(found, rising) if rising else found
        case "pool-grows":
            return found._replace(cause="pool")
        case "waits":
            return _of_waiting(found._replace(cause="gc-bound"), code, observed)
        case "fills":
            cause: GrowthCause = "page-cache" if first.part == "files" else "cache"
            return _settled(found._replace(cause=cause, status="no-leak"))
        case "fills-or-is-held":
            return found._replace(cause="cache")
        case "jvm-rises" if code == COMPILER_ARENAS or is_warm_up(observed.resident, trend):
            return _settled(found._replace(status="no-leak"))
    return found


def _of_leak(found: Growth, rising: Sequence[Site]) -> Growth:
    """A trickle is a leak only beyond doubt: any library's tables gain a little as its data do."""
    if sum(site.bytes_per_second or 0 for site in rising) < thresholds.MATTERS_BYTES_PER_SECOND:
        kept = sum(site.samples for site in rising if _keeps_every_handle(site))
        if kept < thresholds.ENOUGH_SAMPLES:
            return found._replace(reason="trickles")
    found = found._replace(status="leak")
    return _settled(found) if any(site.conclusive for site in rising) else found


def _keeps_every_handle(site: Site) -> bool:
    is_small = site.bytes <= thresholds.HANDLE_BYTES * site.count
    return is_small and site.samples == site.allocated.samples


def _of_waiting(found: Growth, code: str, observed: Observed) -> Growth:
    """Collections follow the Java heap, so nothing need stop what waits for them from rising."""
    edges = (observed.begin, *observed.times)
    level = [0.0, *add_series(_scaled(site, 0) for site in found.sites)]
    variance = sum(site.live.variance * site.touched**2 for site in found.sites)
    trend = level_trend(edges, level, least_span(edges[-1] - edges[0]), variance)
    # The wait for the next collection is often the longest yet, so a small pile proves nothing.
    rss = observed.resident[-1][1].rss if observed.resident else 0
    is_large = found.resident_bytes >= thresholds.MATTERS_SHARE * rss
    if trend.is_established() and not trend.is_paused and is_large:
        return found._replace(
            reason="waits-and-grows",
            status="undecided" if has_own_limit(code) or is_temporary(code) else "leak",
            rate=trend.rate,
            interval=(trend.low, trend.high),
        )
    found = found._replace(rate=0.0, interval=(0.0, found.interval[1]))
    if all(site.conclusive for site in found.sites if site.verdict == "gc-bound"):
        return _settled(found._replace(status="no-leak"))
    return found


def _settled(found: Growth) -> Growth:
    return found._replace(conclusive=True, seconds_needed=None)


def _rate(sites: Sequence[Site], observed: Observed) -> Trend:
    rising = [_resident_rate(site) for site in sites if site.verdict == "growing"]
    others = [site for site in sites if site.verdict != "growing"]
    return _sum([*rising, _late_rate(others, observed)] if others else rising)


def _resident_rate(site: Site) -> Trend:
    rate, low, high = site.bytes_per_second, site.bytes_per_second_low, site.bytes_per_second_high
    return Trend(rate or 0.0, low or 0.0, high or 0.0).scaled(site.touched)


def _sum(trends: Sequence[Trend]) -> Trend:
    """Their errors are independent, so they add up as squares."""
    rate = sum(each.rate for each in trends)
    below = math.hypot(*(each.rate - each.low for each in trends))
    above = math.hypot(*(each.high - each.rate for each in trends))
    return trends[-1]._replace(rate=rate, low=max(rate - below, 0.0), high=rate + above)


def _late_rate(sites: Sequence[Site], observed: Observed) -> Trend:
    """Of what came in the last half, and has stayed for longer than a request takes.

    Sites whose blocks are all younger than that have only what is in use at any moment.
    """
    edges = (observed.begin, *observed.times)
    half, young = len(edges) // 2 - 1, least_span(edges[-1] - edges[0]) / 2
    aged = (site for site in sites if (site.age or 0) >= young)
    gained = sum(sum(_scaled(site, 2)[half:]) for site in aged)
    live = Estimate.sum(site.live for site in sites)
    return rate_of(gained, live.variance / live.bytes, edges[half], edges[-1])


def _scaled(site: Site, series: int) -> list[float]:
    assert site.timeline
    return list(map(site.touched.__mul__, site.timeline.series[series]))


def _is_native(site: Site) -> bool:
    return all(frame.kind == "native" for frame in site.stack)


def _code(site: Site) -> str:
    return site.cause.code if site.cause else ""


def _resident(site: Site) -> float:
    return site.bytes * site.touched
