"""Turns a correlator's sums into one history for each of its rows."""

from __future__ import annotations

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from jfr.format.stacks import Thread
from jfr.lib import ffi, lib
from jfr.model.estimate import Estimate
from jfr.model.history import Frees, History
from jfr.model.kinds import Kind
from jfr.model.sites import Sample, SizeClass, Timeline
from jfr.replay.carried import CarriedHistory
from jfr.replay.correlator import Correlator

_DOUBLE = ffi.sizeof("double")
# Where each member of a site lies, when the site is read as an array of doubles.
_PARTS = {
    name: slice(member.offset // _DOUBLE, (member.offset + ffi.sizeof(member.type)) // _DOUBLE)
    for name, member in ffi.typeof("struct correlate_site").fields
}
_CELL = struct.Struct("IIdd")
_MANY_FREES = 16  # The sizes of fewer could rise by chance.
_NOTHING = Estimate()


def tally(
    correlator: Correlator,
    kind: Kind,
    times: tuple[float, ...],
    end: float,
    carried: CarriedHistory | None = None,
) -> Iterator[History]:
    """For a recording that ends at `end`, or has come that far. The correlator can go on."""
    carried = carried or CarriedHistory()
    sites = correlator.sum_up(end)
    site = ffi.new("struct correlate_site *")
    site_bytes = ffi.buffer(site)
    histograms, threads = _histograms(sites.size_classes), _threads(sites.threads, correlator)
    samples = _samples(sites, correlator)
    for origin, row in correlator.origins.items():
        lib.correlate_sites_read(sites, row, len(times), site)
        numbers = array("d", site_bytes[:])
        allocated, live = (_estimate(*numbers[_PARTS[name]]) for name in ("allocated", "live"))
        steps = [
            numbers[_PARTS[name]][: len(times)]
            for name in ("live_steps", "allocated_steps", "counted_steps")
        ]
        carried.fill(row, steps[0], times)
        frees = Frees(*numbers[_PARTS["frees"]], *carried.frees.get(row, ()))
        largest_sizes = numbers[_PARTS["largest_sizes"]][: len(times)]
        carried.fill(row, largest_sizes, times)
        yield History(
            kind=kind,
            stack=origin.stack,
            truncated=origin.truncated,
            thread=origin.thread,
            counted=allocated if sites.counts_allocated else live,
            allocated=allocated,
            live=live,
            histogram=tuple(histograms.get(row, ())),
            timeline=Timeline(*steps),
            threads=tuple(threads.get(row, ())),
            byte_seconds=numbers[_PARTS["byte_seconds"].start],
            frees=frees,
            largest_sizes=largest_sizes if frees.freed_samples >= _MANY_FREES else (),
            lifetimes=numbers[_PARTS["lifetimes"]] if frees.freed_samples else (),
            samples=tuple(samples.get(row, ())),
        )


def _estimate(
    nbytes: float, count: float, samples: float, seen: float, variance: float
) -> Estimate:
    if not samples:
        return _NOTHING
    return Estimate(round(nbytes), count, round(samples), round(seen), variance)


def _cells(table: Any) -> list[tuple[int, int, float, float]]:
    """The row, key, count and bytes of each."""
    data = ffi.buffer(table.cells, table.count * _CELL.size) if table.count else b""
    return list(_CELL.iter_unpack(data))


def _histograms(table: Any) -> dict[int, list[SizeClass]]:
    histograms = defaultdict(list)
    for row, highest_bit, count, nbytes in sorted(_cells(table)):
        histograms[row].append(SizeClass(1 << highest_bit, count, round(nbytes)))
    return histograms


def _threads(table: Any, correlator: Correlator) -> dict[int, list[tuple[str, int]]]:
    names = [each.name if isinstance(each, Thread) else each for each in correlator.threads]
    threads = defaultdict(list)
    for row, thread, _, nbytes in sorted(_cells(table), key=lambda c: (-c[3], names[c[1]])):
        threads[row].append((names[thread], round(nbytes)))
    return threads


def _samples(sites: Any, correlator: Correlator) -> dict[int, list[Sample]]:
    threads = [each if isinstance(each, Thread) else None for each in correlator.threads]
    samples = defaultdict(list)
    for index in range(sites.counted_count):
        each = sites.counted[index]
        figures = each.born, round(each.size), round(each.bytes), each.weight
        samples[each.site].append(Sample(each.address, *figures, threads[each.thread]))
    return samples
