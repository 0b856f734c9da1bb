"""Sets one group of processes against another of a different size."""

from __future__ import annotations

from dataclasses import replace

from jfr.combine.diff import diff
from jfr.combine.merge import ReportSum
from jfr.model.estimate import Estimate
from jfr.model.report import Report
from jfr.report.combined import scaled_base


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
    note = scaled_base(base.process_count, chosen.process_count)
    return replace(report, notes=(note, *report.notes))


def _scaled(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(
        bytes=round(estimate.bytes * factor),
        count=estimate.count * factor,
        samples=estimate.samples,
        sampled_bytes=round(estimate.sampled_bytes * factor),
        variance=estimate.variance * factor**2,
    )
