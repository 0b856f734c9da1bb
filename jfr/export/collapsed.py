"""Collapsed stacks, as flamegraph.pl, speedscope and most other viewers read them."""

from __future__ import annotations

from collections import Counter
from functools import cache

from jfr.export.stacks import drawn_stack, sites_with_rest
from jfr.format.text import printable
from jfr.model.report import Report


def render(report: Report) -> bytes:
    """A line for each stack: function names from the outermost, then bytes."""
    name_of = cache(lambda name: printable(name).replace(";", ":"))
    totals: Counter[str] = Counter()
    for site in sites_with_rest(report):
        totals[";".join(name_of(frame.name) for frame in reversed(drawn_stack(site)))] += site.bytes
    return "".join(f"{stack} {size}\n" for stack, size in totals.most_common() if size).encode()
