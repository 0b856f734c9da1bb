"""Lists each stack of the sites that were judged as bundles."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from jfr.judge.sites import judge_members
from jfr.model.history import History
from jfr.model.judgements import Judgement
from jfr.model.observed import Observed
from jfr.model.sites import Site
from jfr.report.verdicts import diagnosis, judged_with


def unbundled(
    sites: Sequence[Site],
    released: Sequence[Site],
    observed: Observed,
    judgements: Mapping[int, Judgement],
) -> tuple[list[Site], list[Site]]:
    """`judgements` are by the `id` of a history. The others are beside the groups of `observed`."""
    every: list[Site] = []
    groups = (*observed.groups, *observed.released)
    for site, (_, history, _) in zip((*sites, *released), groups, strict=True):
        if history.bundle is None:
            every.append(site)
        else:
            every += _members(site, history, observed, judgements.get(id(history)))
    return [each for each in every if each.bytes], [each for each in every if not each.bytes]


def _members(
    site: Site, bundle: History, observed: Observed, joint: Judgement | None
) -> Iterator[Site]:
    """They have its place, cause and links, and their shares of its rate."""
    assert bundle.bundle is not None
    judge = joint and judge_members(bundle, joint, site, observed)
    scaled = None
    if joint and site.diagnosis:
        evidence = judged_with(site.diagnosis.evidence, site.stacks - 1)
        shared = (
            site.diagnosis if joint.similar_stacks else replace(site.diagnosis, evidence=evidence)
        )
        scaled = cache(shared.scaled)
    for each in bundle.bundle.histories():
        said = None
        if judge and scaled and each.counted.bytes:
            share, own = judge(each)
            said = diagnosis(own, each.kind) if own else scaled(share)
        yield replace(
            site,
            stack=each.stack,
            stacks=1,
            members=None,
            truncated=each.truncated,
            estimate=each.counted,
            allocated=each.allocated,
            live=each.live,
            histogram=each.histogram,
            timeline=each.timeline,
            threads=each.threads,
            age=each.byte_seconds / each.live.bytes if each.live.bytes else None,
            diagnosis=said,
        )
