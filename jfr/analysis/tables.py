"""Adds up the small tables that a site has: sizes, threads and classes of blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from jfr.analysis.model import BLOCK_CLASSES, BlockClass, SizeClass


def add_histograms(histograms: Iterable[tuple[SizeClass, ...]]) -> tuple[SizeClass, ...]:
    sums: dict[int, SizeClass] = {}
    for histogram in histograms:
        for each in histogram:
            before = sums.get(each.size, SizeClass(each.size, 0, 0))
            sums[each.size] = SizeClass(
                each.size, before.count + each.count, before.bytes + each.bytes
            )
    return tuple(sums[size] for size in sorted(sums))


def add_classes(tables: Iterable[tuple[BlockClass, ...]]) -> tuple[BlockClass, ...]:
    every = [each for table in tables for each in table]
    return tuple(
        BlockClass(kind, sum(each.bytes for each in own), sum(each.blocks for each in own))
        for kind in (BLOCK_CLASSES if every else ())
        if (own := [each for each in every if each.kind == kind])
    )


def add_threads(tables: Iterable[tuple[tuple[str, int], ...]]) -> tuple[tuple[str, int], ...]:
    sums: Counter[str] = Counter()
    for table in tables:
        sums.update(dict(table))
    return tuple(sorted(sums.items(), key=lambda item: (-item[1], item[0])))
