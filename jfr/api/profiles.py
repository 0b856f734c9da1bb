"""Makes the report of a profile, which is that of `--allocs` in another unit."""

from __future__ import annotations

from dataclasses import replace

from jfr.api.sites import grouped_sites
from jfr.combine.selection import in_order
from jfr.errors import JfrError
from jfr.model.estimate import Estimate
from jfr.model.query import Query
from jfr.model.report import Report
from jfr.replay.grouping import group
from jfr.replay.profiles import ProfileReplay
from jfr.report.profiles import profile_notes
from jfr.report.sites import site_of
from jfr.report.units import duration
from jfr.stacks.libraries import built_in
from jfr.stacks.ownership import OwnCode


def profile_report(replay: ProfileReplay, query: Query) -> Report:
    profile, facts = replay.profile(), replay.facts
    if query.begin and query.begin >= facts.end:
        raise JfrError(f"{replay.name} ends after {duration(facts.end)}, before the time range")
    groups, suppressed, unused = group(replay.histories(query), query)
    process = replace(facts.process(), interval=None, records_frees=False)
    stacks = [each.history.stack for each in groups]
    code = OwnCode(query.own, process, stacks, query.libraries or built_in())
    sites = [site_of(each, place=code.place(each.history.stack)) for each in groups]
    sites = [site for site in grouped_sites(sites, groups, query.group_by) if site.bytes]
    return Report(
        view="allocs",
        sites=in_order(sites, query.order_by),
        total=Estimate.sum(site.estimate for site in sites),
        begin=query.begin or 0.0,
        times=replay.times(),
        processes=(process,),
        notes=tuple(profile_notes(profile, unused)),
        group_by=query.group_by,
        order_by=query.order_by,
        suppressed=suppressed,
        profile=profile,
    )
