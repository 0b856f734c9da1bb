"""Turns a correlator's sums into the history of a row, or of some rows together."""

from __future__ import annotations

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from jfr.format.stacks import Thread
from jfr.lib import ffi, lib
from jfr.model.estimate import Estimate
from jfr.model.history import Bundle, Frees, History
from jfr.model.kinds import Kind
from jfr.model.sites import Sample, SizeClass, Timeline
from jfr.replay.carried import CarriedHistory
from jfr.replay.correlator import Correlator

_DOUBLE = ffi.sizeof("double")
# Where each member of a site lies, when the site is read as an array of doubles.
_AT = {
    name: member.offset // _DOUBLE for name, member in ffi.typeof("struct correlate_site").fields
}
_FIGURES = len(("bytes", "count", "samples", "sampled_bytes", "variance"))
_SIZE_CLASSES = 64
_CELL = struct.Struct("IIdd")
_MANY_FREES = 16  # The sizes of fewer could rise by chance.
_NOTHING = Estimate()


class RowSums:
    """For a recording that ends at `end`, or has come that far. Valid until it goes on."""

    def __init__(
        self,
        correlator: Correlator,
        kind: Kind,
        times: tuple[float, ...],
        end: float,
        carried: CarriedHistory | None = None,
    ) -> None:
        self.origins = list(correlator.origins)
        self._namer, self._kind, self._times = correlator.namer, kind, times
        self._carried = carried or CarriedHistory()
        self._sites = correlator.sum_up(end)
        self._counts_allocated = self._sites.counts_allocated
        self._site = ffi.new("struct correlate_site *")
        self._site_bytes = ffi.buffer(self._site)
        self._names = [e.name if isinstance(e, Thread) else e for e in correlator.threads]
        most_keys = max(_SIZE_CLASSES, len(self._names))
        self._places = ffi.new("uint32_t[]", most_keys)
        self._cells = ffi.new("struct correlate_cell[]", most_keys)
        self._cell_bytes = ffi.buffer(self._cells)
        self._samples = _samples(self._sites, correlator)
        # Most stacks of a large recording have one sample, and so little to differ in.
        self._figures = lru_cache(maxsize=1 << 12)(partial(_figures_of, self._carried, times))

    def histories(self) -> Iterator[History]:
        return (self.history((row,)) for row in range(len(self.origins)))

    def bytes_by_row(self) -> tuple[Any, Any]:
        import numpy as np

        row = ffi.typeof("struct correlate_row")
        stored = ffi.buffer(self._sites.rows, len(self.origins) * ffi.sizeof(row))
        figures = np.frombuffer(stored).reshape(len(self.origins), -1)
        allocated, live = (figures[:, _AT[name]] for name in ("allocated", "live"))
        return allocated if self._counts_allocated else live, np.maximum(allocated, live)

    def counted_steps(self, rows: Any) -> Any:
        import numpy as np

        figures = np.empty((len(rows), len(self._times)))
        given, out = ffi.from_buffer("uint32_t[]", rows), ffi.from_buffer("double[]", figures)
        lib.correlate_counted_read(self._sites, given, len(rows), len(self._times), out)
        return figures

    def history(self, rows: Sequence[int]) -> History:
        count, carried = len(rows), self._carried
        given = ffi.from_buffer("uint32_t[]", rows) if isinstance(rows, memoryview) else rows
        counting = lib.correlate_sites_read(self._sites, given, count, len(self._times), self._site)
        figures = self._figures(self._site_bytes[:], carried.key(rows))
        allocated, live, timeline, byte_seconds, frees, largest_sizes, lifetimes = figures
        sizes = self._read_cells(lib.CORRELATE_SIZE_CLASSES, given, count)
        threads = self._read_cells(lib.CORRELATE_THREADS, given, count)
        names = self._names
        code, thread = self.origins[rows[0]]
        return History(
            kind=self._kind,
            stack=self._namer.stack_at(code >> 1),
            truncated=bool(code & 1),
            thread=thread,
            counted=allocated if self._counts_allocated else live,
            allocated=allocated,
            live=live,
            histogram=_histogram(sizes),
            timeline=timeline,
            threads=tuple(
                (names[key], round(nbytes))
                for _, key, _, nbytes in sorted(
                    _CELL.iter_unpack(threads), key=lambda cell: (-cell[3], names[cell[1]])
                )
            ),
            byte_seconds=byte_seconds,
            frees=frees,
            largest_sizes=largest_sizes,
            lifetimes=lifetimes,
            samples=tuple(self._samples.get(rows[0], ())),
            bundle=Bundle(counting, partial(self._members, rows)) if count > 1 else None,
        )

    def _members(self, rows: Sequence[int]) -> Iterator[History]:
        return (self.history((row,)) for row in rows)

    def _read_cells(self, table: int, rows: Any, count: int) -> bytes:
        found = lib.correlate_cells_read(self._sites, table, rows, count, self._places, self._cells)
        cells: bytes = self._cell_bytes[: found * _CELL.size]
        return cells


def _figures_of(
    carried: CarriedHistory, times: tuple[float, ...], site: bytes, carried_rows: tuple[int, ...]
) -> tuple[Any, ...]:
    numbers, steps = array("d", site), len(times)

    def part(name: str, count: int = steps) -> array[float]:
        return numbers[_AT[name] : _AT[name] + count]

    allocated, live = (_estimate(*part(name, _FIGURES)) for name in ("allocated", "live"))
    levels, largest_sizes = part("live_steps"), part("largest_sizes")
    carried.fill(carried_rows, levels, times)
    carried.fill(carried_rows, largest_sizes, times)
    frees = Frees(*numbers[_AT["frees"] : _AT["byte_seconds"]], *carried.freed(carried_rows))
    return (
        allocated,
        live,
        Timeline(levels, part("allocated_steps"), part("counted_steps")),
        numbers[_AT["byte_seconds"]],
        frees,
        largest_sizes if frees.freed_samples >= _MANY_FREES else (),
        part("lifetimes", lib.CORRELATE_STEPS) if frees.freed_samples else (),
    )


def _estimate(
    nbytes: float, count: float, samples: float, seen: float, variance: float
) -> Estimate:
    if not samples:
        return _NOTHING
    return Estimate(round(nbytes), count, round(samples), round(seen), variance)


@lru_cache(maxsize=1 << 10)
def _histogram(cells: bytes) -> tuple[SizeClass, ...]:
    return tuple(
        SizeClass(1 << highest_bit, count, round(nbytes))
        for _, highest_bit, count, nbytes in sorted(_CELL.iter_unpack(cells))
    )


def _samples(sites: Any, correlator: Correlator) -> dict[int, list[Sample]]:
    threads = [each if isinstance(each, Thread) else None for each in correlator.threads]
    samples = defaultdict(list)
    for index in range(sites.counted_count):
        each = sites.counted[index]
        figures = each.born, round(each.size), round(each.bytes), each.weight
        samples[each.site].append(Sample(each.address, *figures, threads[each.thread]))
    return samples
