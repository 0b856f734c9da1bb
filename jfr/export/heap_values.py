"""The four figures that heap profile formats hold for each stack."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from jfr.export.stacks import drawn_stack, sites_with_rest
from jfr.model.frames import Stack
from jfr.model.report import Report


class HeapValues(NamedTuple):
    """In pprof's order, and under its names."""

    alloc_objects: int
    alloc_space: int
    inuse_objects: int
    inuse_space: int


def heap_samples(report: Report) -> Iterator[tuple[Stack, HeapValues]]:
    """Every stack that allocated. The pair that the view counts adds up to the report's total."""
    for site in (*sites_with_rest(report), *report.released):
        allocated, in_use = site.allocated, site.estimate
        if report.view == "allocs":
            allocated, in_use = site.estimate, site.live
        values = HeapValues(
            round(allocated.count), allocated.bytes, round(in_use.count), in_use.bytes
        )
        if any(values):
            yield drawn_stack(site), values
