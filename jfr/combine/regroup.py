"""Adds up the sites of one recording by caller, line, library or thread.

Each stack was judged before, so a grouping changes no verdict.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from jfr.combine.merge_sites import SiteSum
from jfr.model.history import History, add_histories
from jfr.model.observed import Group
from jfr.model.sites import Site, Verdict
from jfr.report.combined import in_stacks
from jfr.report.conclusion import stack_count
from jfr.report.sites import site_of
from jfr.stacks.frames import allocating_frame, label, place_of

_NO_STACK = "(no stack)"
_Member = tuple[Site, History]


def regroup(sites: Iterable[Site], stacks: Iterable[Group], group_by: str) -> list[Site]:
    """`stacks` are what the sites were made from, in the same order."""
    groups: defaultdict[tuple[str, str], list[_Member]] = defaultdict(list)
    for whole, stack in zip(sites, stacks, strict=True):
        for site, history in _parts(whole, stack):
            groups[_NAMES[group_by](site, history), site.kind].append((site, history))
    return [_sum(name, members) for (name, _), members in groups.items()]


def _parts(site: Site, stack: Group) -> Iterator[_Member]:
    """Each thread's part of a stack has the stack's verdict, and its share of the rate."""
    for part in stack.threads or (stack.history,):
        diagnosis = site.diagnosis if part.counted.bytes else None
        if diagnosis and part.counted.bytes != site.bytes:
            diagnosis = diagnosis.scaled(part.counted.bytes / site.bytes)
        yield replace(site, estimate=part.counted, diagnosis=diagnosis), part


def _sum(name: str, members: Sequence[_Member]) -> Site:
    sites = [site for site, _ in members if site.bytes] or [members[0][0]]
    total = site_of(Group(name, add_histories([history for _, history in members])))
    judged = SiteSum(sites[0], name, None, name)
    for site in sites[1:]:
        judged.add(SiteSum(site, name, None, name))
    diagnosis = judged.diagnosis()
    alike = [site for site in sites if diagnosis and site.verdict == diagnosis.verdict]
    if diagnosis and len(sites) > 1:
        evidence = in_stacks(
            diagnosis.evidence, diagnosis.verdict, stack_count(alike), stack_count(sites)
        )
        diagnosis = replace(diagnosis, evidence=evidence)
    verdict_bytes: Counter[Verdict] = Counter()
    for site in sites:
        if site.verdict:
            verdict_bytes[site.verdict] += site.bytes
    # What is said of the group is said of one stack, so that its evidence and remedy agree.
    shown = max(alike or sites, key=lambda site: site.bytes)
    return replace(
        total,
        stack=shown.stack,
        truncated=shown.truncated,
        diagnosis=diagnosis,
        verdict_bytes=tuple(sorted(verdict_bytes.items())),
        cause=shown.cause,
        details=shown.details,
        place=shown.place,
        library_frame=shown.library_frame,
        related=shown.related,
        held_by=shown.held_by,
        caveat=shown.caveat,
        resident_share=judged.resident_share(),
        pinned_bytes=shown.pinned_bytes,
    )


def _caller(site: Site, _history: History) -> str:
    frame = allocating_frame(site.stack)
    return label(frame, with_line=False, in_full=True) if frame else _NO_STACK


def _code(site: Site, _history: History) -> str:
    frame = place_of(site)
    return label(frame) if frame else _NO_STACK


def _library(site: Site, _history: History) -> str:
    frame = allocating_frame(site.stack)
    return (frame.library or "(unknown library)") if frame else _NO_STACK


_NAMES: dict[str, Callable[[Site, History], str]] = {
    "caller": _caller,
    "code": _code,
    "library": _library,
    "thread": lambda _site, history: history.thread or "(unknown thread)",
}
