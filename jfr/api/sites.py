"""Makes a report's sites from the judged stacks: places them, links them, and groups them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from jfr.judge.bounds import known_bounds
from jfr.judge.causes import cause_of, is_cleaned
from jfr.judge.links import find_links, find_makers
from jfr.judge.residency import resident_shares
from jfr.model.frames import Stack
from jfr.model.judgements import Judgement
from jfr.model.observed import Group, Observed
from jfr.model.query import Query
from jfr.model.report import Note
from jfr.model.sites import Site
from jfr.report.holders import with_holder
from jfr.report.links import with_links
from jfr.report.references import REFERENCES_NOTICE, with_receiver
from jfr.report.sites import site_of
from jfr.report.verdicts import diagnosis
from jfr.stacks.libraries import built_in
from jfr.stacks.ownership import OwnCode, Place, nearest_library_frame


def sites_of(
    observed: Observed,
    query: Query,
    causes: Sequence[str | None],
    judgements: Sequence[Judgement] | None,
) -> tuple[list[Site], list[Site], list[Note]]:
    """The sites that the view counts, the released ones, and notes on the query's `own`."""
    known = query.libraries or built_in()
    if query.libraries:  # Only now, so that a user's file hides no known cause from the judge.
        causes = [cause_of(group.history, known) for group in observed.groups]
    stacks = [group.history.stack for group in (*observed.groups, *observed.released)]
    code = OwnCode(query.own, observed.process, stacks, known)
    judged: Sequence[Judgement | None] = judgements or [None] * len(causes)
    shares = resident_shares(observed) if judgements else [None] * len(causes)
    of_chunks = {cause.code for cause in known.causes if cause.pool}

    def place(stack: Stack, cause: str | None) -> Place:
        # Whoever made a pool take a chunk need not be who keeps the buffers.
        return Place(nearest_library_frame(stack)) if cause in of_chunks else code.place(stack)

    sites = [
        site_of(group, cause, judgement, place(group.history.stack, cause), known, share)
        for group, cause, judgement, share in zip(
            observed.groups, causes, judged, shares, strict=True
        )
    ]
    released = [site_of(each, place=code.place(each.history.stack)) for each in observed.released]
    if judgements:
        links, makers = find_links(sites, known), find_makers(sites, released)
        is_coarse = not observed.coverage.sees_small_blocks
        sites = with_links(sites, links, makers, known, is_sampled=is_coarse)
        if REFERENCES_NOTICE in dict(observed.coverage.notices):
            sites = [
                with_receiver(site) if site.verdict == "growing" and is_cleaned(cause) else site
                for site, cause in zip(sites, causes, strict=True)
            ]
        for index, reason in list(known_bounds(sites, observed, known)):
            judgement = judgements[index]._replace(
                verdict="recent", reason=reason, conclusive=False, seconds_needed=None
            )
            kind = observed.groups[index].history.kind
            sites[index] = replace(sites[index], diagnosis=diagnosis(judgement, kind))
    notes = [
        Note("unused-pattern", f"No frame is in {name[:-1]}, which was named as your own code.")
        for name in code.unused(stacks)
    ]
    return sites, released, notes


def with_holders(
    observed: Observed, sites: list[Site], query: Query
) -> tuple[Observed, list[Site]]:
    """Joins an inspection with the sites: each holder gets its place, and each site its holder."""
    found = observed.inspection
    if found is None or not found.of_stacks:
        return observed, sites
    stacks = [group.history.stack for group in (*observed.groups, *observed.released)]
    code = OwnCode(query.own, observed.process, stacks, query.libraries or built_in())
    placed = {id(e): replace(e, place=code.place(e.stack).frame) for e in found.holders}
    sites = [
        with_holder(site, placed[id(holder)])
        if site.kind == "malloc" and (holder := found.of_stacks.get(id(site.stack)))
        else site
        for site in sites
    ]
    found = replace(found, holders=tuple(placed.values()), of_stacks={})
    return observed._replace(inspection=found), sites


def grouped(
    sites: list[Site], released: list[Site], observed: Observed, group_by: str
) -> tuple[list[Site], list[Site]]:
    """Both lists of `sites_of`, added up. Whatever judges them must have seen them before."""
    if group_by == "stack":
        return sites, released
    groups = grouped_sites([*sites, *released], (*observed.groups, *observed.released), group_by)
    return [each for each in groups if each.bytes], [each for each in groups if not each.bytes]


def grouped_sites(sites: list[Site], stacks: Sequence[Group], group_by: str) -> list[Site]:
    if group_by == "stack":
        return sites
    from jfr.combine.regroup import regroup  # It needs numpy, whose import is slow.

    return regroup(sites, stacks, group_by)
