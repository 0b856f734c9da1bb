"""Sets one group of processes against another of a different size."""

from __future__ import annotations

from dataclasses import replace

from jfr.analysis import units
from jfr.analysis.diff import diff
from jfr.analysis.estimate import Estimate
from jfr.analysis.merge import ReportSum
from jfr.analysis.model import Note, Report


def compare(chosen: ReportSum, base: ReportSum, *, scale: bool) -> Report:
    """`scale` makes the base as many processes, or else more of them would look like a leak."""
    if not scale or chosen.process_count == base.process_count:
        return diff(chosen.report(), base.report())
    factor = chosen.process_count / base.process_count
    before = base.report()
    sites = tuple(replace(site, estimate=_scaled(site.estimate, factor)) for site in before.sites)
    report = diff(
        chosen.report(), replace(before, sites=sites, total=_scaled(before.total, factor))
    )
    message = (
        f"The base has {units.plural(base.process_count, 'process')}; its figures are scaled to "
        f"the {chosen.process_count:,} that it is compared with."
    )
    return replace(report, notes=(Note("scaled-base", message), *report.notes))


def _scaled(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(
        bytes=round(estimate.bytes * factor),
        count=estimate.count * factor,
        samples=estimate.samples,
        sampled_bytes=round(estimate.sampled_bytes * factor),
        variance=estimate.variance * factor**2,
    )
