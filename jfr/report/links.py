"""Says which sites belong together, and whose job it is to close what piles up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from jfr.model.frames import NamedFrame
from jfr.model.judgements import Link, Maker
from jfr.model.libraries import KnownCause, KnownLibraries
from jfr.model.sites import Cause, Site
from jfr.report.units import size
from jfr.stacks.frames import label


def with_links(
    sites: Sequence[Site],
    links: Sequence[Link],
    makers: Mapping[int, Maker],
    known: KnownLibraries,
    *,
    is_sampled: bool,
) -> list[Site]:
    """Of the links to one site, the first names the handle that leads."""
    told = list(sites)
    # Their advice says what bounds them, and closing is no part of it.
    explained = {cause.code for cause in known.causes if cause.advice}
    for index, maker in makers.items():
        cause = told[index].cause
        if not cause or cause.code not in explained:
            told[index] = replace(told[index], cause=_cause_by(maker, told[index]))
        if maker.who == "closed-owner":
            told[index] = replace(told[index], library_frame=maker.frame)
    holding: defaultdict[int, list[Link]] = defaultdict(list)
    held_by: defaultdict[int, list[Link]] = defaultdict(list)
    for link in links:
        holding[link.handle].append(link)
        held_by[link.held].append(link)
    remedies = {cause.code: f"{cause.advice} {cause.remedy}".strip() for cause in known.causes}
    for index, its in holding.items():
        handle = told[index]
        if handle.cause and not handle.cause.remedy:  # The link is the evidence that it lacked.
            cause = replace(handle.cause, remedy=remedies.get(handle.cause.code, ""))
            handle = replace(handle, cause=cause)
        told[index] = _as_handle(handle, [sites[link.held] for link in its], its[0])
    for index, its in held_by.items():
        told[index] = _as_held(told[index], [told[link.handle] for link in its], its[0])
    caveats = {cause.code: _caveat(cause, is_sampled) for cause in known.causes}
    for index, site in enumerate(told):
        is_alone = site.verdict == "growing" and not site.held_by
        if is_alone and site.cause and (caveat := caveats.get(site.cause.code)):
            told[index] = replace(site, caveat=caveat, details=(*site.details, caveat))
    return told


def _caveat(cause: KnownCause, is_sampled: bool) -> str | None:
    """For a site that grows, and that nothing was seen to hold."""
    reasons = []
    if cause.bounded:
        reasons.append(f"It fills {cause.name}, which should stop at a configured size.")
    if cause.held_by and not cause.partly_held and is_sampled:
        reasons.append(
            "Handles from another line can keep such memory alive, and may be too small to get a "
            "sample; recorder diagnose would show them."
        )
    return " ".join(["That line may not be at fault.", *reasons]) if reasons else None


def _as_handle(site: Site, held: Sequence[Site], link: Link) -> Site:
    related = _frames(held, site)
    nbytes, where = size(sum(each.bytes for each in held)), _listed(related)
    if link.reason == "constructor":
        said = f"The objects that are made here take another {nbytes} when used, at {where}."
    else:
        said = f"Such handles keep alive memory like that from {where}, which holds {nbytes}."
    return replace(site, related=related, details=(*site.details, said))


def _as_held(site: Site, handles: Sequence[Site], link: Link) -> Site:
    related, lead = _frames(handles, site), replace(handles[0], timeline=None)
    if link.reason == "constructor":
        said = f"This line only uses objects that pile up. They are made at {_listed(related)}."
        site = replace(site, cause=lead.cause)
    else:
        said = f"Handles from {_listed(related)} stay open meanwhile, and keep such memory alive."
    return replace(site, related=related, held_by=lead, details=(*site.details, said))


def _frames(others: Sequence[Site], site: Site) -> tuple[NamedFrame, ...]:
    """The place of each. Where that is the site's own, the library's frame tells them apart."""
    frames = (
        each.place if each.place != site.place else each.library_frame or each.place
        for each in others
    )
    return tuple(dict.fromkeys(filter(None, frames)))


def _listed(frames: Sequence[NamedFrame]) -> str:
    more = f" and {len(frames) - 2:,} more" if len(frames) > 2 else ""
    return (", " if more else " and ").join(map(label, frames[:2])) + more


def _cause_by(maker: Maker, site: Site) -> Cause:
    cause, made, where = site.cause, _short(maker.made), label(maker.frame)
    if maker.who == "closed-owner":
        owner = _short(maker.frame.class_name)
        return Cause(
            "a leak inside the library",
            f"{where} makes this {made} for itself. The rest of each {owner} is freed, so it "
            "seems to be closed. This part stays, and no caller can close it. Try another version "
            f"of the library, or reuse one {owner}.",
            "inside-library",
        )
    if maker.who == "library":
        remedy = (
            f"The library makes this {made}, at {where}. Close what your call returns or fills. "
            "If there is nothing to close, or you close it already, the leak is inside the "
            "library: try another version."
        )
    elif cause and cause.remedy:
        return cause
    else:
        line = label(site.place or maker.frame)
        remedy = f"Each {made} from {line} has native memory. Close or dispose of it, or reuse one."
    return replace(cause, remedy=remedy) if cause else Cause(f"{made} objects", remedy, "objects")


def _short(class_name: str) -> str:
    return class_name.rpartition(".")[2]
