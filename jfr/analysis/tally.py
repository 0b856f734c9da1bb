"""Turns a correlator's tables and blocks into one history for each of its rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from jfr.analysis.carried import CarriedHistory
from jfr.analysis.correlator import SUMS, Correlator
from jfr.analysis.estimate import Estimate
from jfr.analysis.history import Frees, History
from jfr.analysis.model import SiteKind, SizeClass, Timeline, View

_ESTIMATE = slice(SUMS.index("bytes"), SUMS.index("variance") + 1)
_FREES = slice(SUMS.index("freed_samples"), SUMS.index("unseen_frees") + 1)
_NOTHING = Estimate()


def tally(
    correlator: Correlator,
    kind: SiteKind,
    view: View,
    times: tuple[float, ...],
    moment: float,
    carried: CarriedHistory | None = None,
) -> Iterator[History]:
    """`moment` is when the counted blocks were live: the recording's end, or its peak."""
    carried = carried or CarriedHistory()
    rows, steps = len(correlator.origins), len(times)
    blocks = correlator.blocks()
    site, weight, size, nbytes = (blocks[name] for name in ("site", "weight", "size", "bytes"))

    def by_site(values: NDArray[np.float64] | None) -> list[float]:
        sums: list[float] = np.bincount(site, values, rows).tolist()
        return sums

    columns = (nbytes, weight, None, size, size * size * weight * (weight - 1))
    live_sums = list(zip(*map(by_site, columns), strict=True))
    byte_seconds = by_site(nbytes * np.maximum(moment - blocks["born"], 0))
    threads = _threads(blocks, list(correlator.threads))
    allocated = _in_steps(correlator.allocated[:rows], steps)
    live = _in_steps(correlator.live_change[:rows], steps)
    np.cumsum(live, axis=1, out=live)
    carried.fill(live, times)
    if view == "allocs":
        counted, histograms = allocated, _allocated_classes(correlator.size_classes[:rows])
    else:
        cell = site.astype(np.intp) * steps + np.searchsorted(times[:-1], blocks["born"], "right")
        counted = np.bincount(cell, nbytes, rows * steps).astype(float).reshape(rows, steps)
        histograms = _live_classes(blocks)

    for origin, row in correlator.origins.items():
        sums = correlator.sums[row].tolist()
        all_allocated, still_live = _estimate(*sums[_ESTIMATE]), _estimate(*live_sums[row])
        yield History(
            kind=kind,
            stack=origin.stack,
            truncated=origin.truncated,
            thread=origin.thread,
            counted=all_allocated if view == "allocs" else still_live,
            allocated=all_allocated,
            live=still_live,
            histogram=tuple(histograms.get(row, ())),
            timeline=Timeline(live[row], allocated[row], counted[row]),
            threads=tuple(threads.get(row, ())),
            byte_seconds=byte_seconds[row],
            frees=Frees(*sums[_FREES], *carried.frees.get(row, ())),
        )


def _estimate(
    nbytes: float, count: float, samples: float, seen: float, variance: float
) -> Estimate:
    if not samples:
        return _NOTHING
    return Estimate(round(nbytes), count, round(samples), round(seen), variance)


def _in_steps(table: NDArray[np.float64], steps: int) -> NDArray[np.float64]:
    """An event can be stamped just after its chunk's end; it belongs to the last step."""
    table[:, steps - 1] += table[:, steps:].sum(axis=1)
    return table[:, :steps]


def _sum_pairs(
    site: NDArray[np.uint32], other: NDArray[np.integer], *columns: NDArray[np.float64]
) -> Iterator[tuple[int, int, list[float]]]:
    """The sums of `columns` for each pair of `site` and `other`, in the order of the pairs."""
    pairs, index = np.unique(site.astype(np.int64) << 32 | other, return_inverse=True)
    sums = (np.bincount(index, column, len(pairs)).tolist() for column in columns)
    for pair, *values in zip(pairs.tolist(), *sums, strict=True):
        yield pair >> 32, pair & 0xFFFFFFFF, values


def _threads(blocks: NDArray[np.void], names: list[str]) -> dict[int, list[tuple[str, int]]]:
    threads = defaultdict(list)
    for row, thread, (nbytes,) in _sum_pairs(blocks["site"], blocks["thread"], blocks["bytes"]):
        threads[row].append((names[thread], round(nbytes)))
    for table in threads.values():
        table.sort(key=lambda item: (-item[1], item[0]))
    return threads


def _live_classes(blocks: NDArray[np.void]) -> dict[int, list[SizeClass]]:
    histograms = defaultdict(list)
    powers = np.frexp(blocks["size"])[1] - 1
    sums = _sum_pairs(blocks["site"], powers, blocks["weight"], blocks["bytes"])
    for row, power, (count, nbytes) in sums:
        histograms[row].append(SizeClass(1 << power, count, round(nbytes)))
    return histograms


def _allocated_classes(table: NDArray[np.float64]) -> dict[int, list[SizeClass]]:
    histograms = defaultdict(list)
    rows, powers = np.nonzero(table[:, :, 0])
    cells = zip(rows.tolist(), powers.tolist(), table[rows, powers].tolist(), strict=True)
    for row, power, (count, nbytes) in cells:
        histograms[row].append(SizeClass(1 << power, count, round(nbytes)))
    return histograms
