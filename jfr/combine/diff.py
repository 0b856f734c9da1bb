"""Compares a report with a base, and tells change from sampling noise."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from operator import attrgetter

from jfr.combine.selection import in_order
from jfr.errors import UsageError
from jfr.model.estimate import Estimate
from jfr.model.report import Note, Report
from jfr.model.sites import Change, Site
from jfr.report.combined import in_base, unlike_durations

_LINE = re.compile(r":\d+(?=\)?$)")
_LIKE_DURATIONS = 1.2
# The most bytes, in intervals, that have a fair chance of getting no sample: -ln(0.025).
_UNSEEN_INTERVALS = 3.69


def diff(report: Report, base: Report) -> Report:
    """`report`, with a `change` for the total and each site; real growth comes first.

    A site that only the base has is listed with 0 bytes.
    """
    if (report.view, report.group_by) != (base.view, base.group_by):
        raise UsageError("a report can be compared only with one of the same view and grouping")
    if report.unit != base.unit:
        raise UsageError(
            f"the base counts {base.unit}, which cannot be compared with {report.unit}"
        )
    pairs: list[tuple[Site, Estimate]] = []
    new, old = list(report.sites), list(base.sites)
    new, old = _pair_up(new, old, attrgetter("key"), pairs)
    # An edit moves line numbers, so stacks that differ only in those are matched next.
    if report.group_by in ("stack", "code"):
        new, old = _pair_up(new, old, _without_lines, pairs)
    pairs += ((site, Estimate()) for site in new)
    pairs += ((_emptied(site), site.estimate) for site in old)

    def change(now: Estimate, before: Estimate) -> Change:
        return _change(now, _interval(now, report), before, _interval(before, base))

    sites = (replace(site, change=change(site.estimate, before)) for site, before in pairs)
    return replace(
        report,
        sites=in_order(sites, report.order_by),
        change=change(report.total, base.total),
        base_processes=base.processes,
        notes=(*_duration_note(report, base), *report.notes, *_base_notes(report, base)),
    )


def _emptied(site: Site) -> Site:
    return Site(
        site.stack,
        Estimate(),
        site.kind,
        site.group,
        site.truncated,
        noun=site.noun,
        part=site.part,
        place=site.place,
        library_frame=site.library_frame,
    )


def _without_lines(site: Site) -> Hashable:
    return site.kind, _LINE.sub("", site.group or "") or tuple(frame.name for frame in site.stack)


def _pair_up(
    new: list[Site],
    old: list[Site],
    key: Callable[[Site], Hashable],
    pairs: list[tuple[Site, Estimate]],
) -> tuple[list[Site], list[Site]]:
    """Add the sites with equal keys to `pairs`, the largest together. Return the others."""
    waiting: defaultdict[Hashable, list[Site]] = defaultdict(list)
    for site in sorted(old, key=lambda site: site.bytes):
        waiting[key(site)].append(site)
    unmatched = []
    for site in sorted(new, key=lambda site: -site.bytes):
        if candidates := waiting.get(key(site)):
            pairs.append((site, candidates.pop().estimate))
        else:
            unmatched.append(site)
    return unmatched, [site for sites in waiting.values() for site in sites]


def _interval(estimate: Estimate, report: Report) -> tuple[int, int]:
    if estimate.samples:
        return estimate.interval
    if report.unit == "samples":
        return 0, round(_UNSEEN_INTERVALS)
    sampling = max((process.interval or 0 for process in report.processes), default=0)
    return 0, round(_UNSEEN_INTERVALS * sampling)


def _change(
    now: Estimate, now_range: tuple[int, int], before: Estimate, before_range: tuple[int, int]
) -> Change:
    """Each side of the difference's interval comes from the sides that push it that way."""
    difference = now.bytes - before.bytes
    down = math.hypot(now.bytes - now_range[0], before_range[1] - before.bytes)
    up = math.hypot(now_range[1] - now.bytes, before.bytes - before_range[0])
    return Change(before, difference, difference - round(down), difference + round(up))


def _duration_note(report: Report, base: Report) -> tuple[Note, ...]:
    shorter, longer = sorted((report.duration, base.duration))
    if longer <= shorter * _LIKE_DURATIONS:
        return ()
    return (unlike_durations(report.duration, base.duration),)


def _base_notes(report: Report, base: Report) -> tuple[Note, ...]:
    return tuple(
        in_base(note) for note in base.notes if note not in report.notes and note.code != "short"
    )
