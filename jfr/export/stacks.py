"""The stacks of a report as profile formats want them: complete, and adding up to its total."""

from __future__ import annotations

import hashlib
import math
from dataclasses import replace
from functools import reduce
from operator import add

from jfr.model.estimate import Estimate
from jfr.model.frames import NamedFrame, Stack
from jfr.model.report import Report
from jfr.model.sites import Change, Site, Timeline
from jfr.stacks.frames import is_unnamed, label, place_of

TRUNCATED = NamedFrame("[truncated]", "native")
NO_STACK = NamedFrame("[no stack]", "native")
MANY_CALLERS = NamedFrame("[many callers]", "native")
UNLISTED = NamedFrame("[sites not listed]", "native")


def drawn_stack(site: Site) -> Stack:
    """The frames to which all of the site's bytes belong, innermost first. Never empty."""
    if site.group is not None:
        return (NamedFrame(site.group, "native"),)
    if not site.stack:
        return (NO_STACK,)
    stack = named_frames(site.stack)
    if site.stacks > 1:
        shared = site.stack.index(site.place) + 1 if site.place in site.stack else 1
        return (*stack[:shared], MANY_CALLERS)
    return (*stack, TRUNCATED) if site.truncated else stack


def named_frames(stack: Stack) -> Stack:
    return tuple(map(_named, stack)) if any(map(is_unnamed, stack)) else stack


def _named(frame: NamedFrame) -> NamedFrame:
    """A bare address would merge with the same one in another library."""
    return replace(frame, name=label(frame, with_line=False)) if is_unnamed(frame) else frame


def sites_with_rest(report: Report) -> tuple[Site, ...]:
    """The report's sites, and one for what `--top` and the like left out."""
    if not report.unlisted:
        return report.sites
    timelines = [site.timeline for site in report.unlisted if site.timeline]
    series = zip(*((each.live, each.allocated, each.counted) for each in timelines), strict=True)
    rest = Site(
        (UNLISTED,),
        report.omitted,
        allocated=Estimate.sum(site.allocated for site in report.unlisted),
        live=Estimate.sum(site.live for site in report.unlisted),
        timeline=Timeline(*(reduce(add, arrays) for arrays in series)) if timelines else None,
        change=_change_of(report.unlisted) if report.change else None,
    )
    return (*report.sites, rest)


def _change_of(sites: tuple[Site, ...]) -> Change:
    changes = [site.change for site in sites if site.change]
    total = sum(each.bytes for each in changes)
    down = math.hypot(*(each.bytes - each.bytes_low for each in changes))
    up = math.hypot(*(each.bytes_high - each.bytes for each in changes))
    return Change(
        Estimate.sum(e.base for e in changes), total, total - round(down), total + round(up)
    )


def site_label(site: Site, own: NamedFrame | None = None) -> str:
    """The site's group, or else its frame of the user's own code, which a caller may know."""
    if site.group is not None:
        return site.group
    return label(own or place_of(site) or NO_STACK)


def stack_id(site: Site) -> str:
    """A name for the site that is the same in every report and process that has it."""
    # The letter keeps spreadsheets from reading the digits as a number.
    return "s" + hashlib.blake2b(ascii(site.key).encode(), digest_size=8).hexdigest()


def location(frame: NamedFrame) -> str:
    """Where the frame is, as far as that is known: `cache.c:41`, `line 207`, or nothing."""
    if frame.file:
        return f"{frame.file}:{frame.line}" if frame.line else frame.file
    return f"line {frame.line}" if frame.line else ""
