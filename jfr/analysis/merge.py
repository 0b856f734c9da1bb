"""Adds up the reports of several processes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from jfr.analysis.model import SizeClass


def add_histograms(histograms: Iterable[tuple[SizeClass, ...]]) -> tuple[SizeClass, ...]:
    sums: dict[int, SizeClass] = {}
    for histogram in histograms:
        for each in histogram:
            before = sums.get(each.size, SizeClass(each.size, 0, 0))
            sums[each.size] = SizeClass(
                each.size, before.count + each.count, before.bytes + each.bytes
            )
    return tuple(sums[size] for size in sorted(sums))


def add_threads(tables: Iterable[tuple[tuple[str, int], ...]]) -> tuple[tuple[str, int], ...]:
    sums: Counter[str] = Counter()
    for table in tables:
        sums.update(dict(table))
    return tuple(sorted(sums.items(), key=lambda item: (-item[1], item[0])))
