"""Writes a recording from arrays, about a hundred times as fast as `jfr.Writer` would."""

import io
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import jfr
from jfr.events.allocation import AllocatorTotals, Free, Malloc
from jfr.events.jdk import ActiveSetting
from jfr.events.recorder import RecordingEvent
from jfr.format.header import HEADER_SIZE, ChunkHeader
from stress.verdicts.shapes import Times

_Bytes = NDArray[np.uint8]
_LIBRARY_FUNCTIONS = 20


class Samples(NamedTuple):
    """One row for each sampled block. Times are seconds."""

    site: NDArray[np.int64]
    born: Times
    dies: Times
    size: NDArray[np.float64]
    weight: NDArray[np.float64]


class _Template(NamedTuple):
    """A chunk with the types, settings and stacks, to which events can be added."""

    data: bytes
    type_ids: tuple[int, ...]
    thread: int
    stacks: NDArray[np.int64]


def recording(
    seconds: float, samples: Samples, totals: tuple[Times, Times] | None, interval: int
) -> bytes:
    """`totals` are the times and the bytes of the allocator's own count."""
    template = _template(1 << int(samples.site.max(initial=1)).bit_length(), interval)
    malloc, free, total = template.type_ids
    address = 16 * (1 + np.arange(len(samples.site)))
    freed = samples.dies < seconds
    events = _events(
        malloc,
        samples.born,
        *map(_numbers, (template.thread, template.stacks[samples.site], address, samples.size)),
        _numbers(0),  # restLength, which only async-profiler's converter reads
        samples.weight.astype(">f4").view(np.uint8).reshape(-1, 4),
        _numbers(samples.size * samples.weight),
    )
    events += _events(
        free, samples.dies[freed] + 1e-9, *map(_numbers, (template.thread, 0, address[freed]))
    )
    if totals:
        events += _events(total, totals[0], _numbers(totals[1]), _numbers(0))
    header = ChunkHeader.parse(template.data[:HEADER_SIZE])
    header = header._replace(size=header.size + len(events), duration_nanos=round(seconds * 1e9))
    return header.build() + template.data[HEADER_SIZE:] + events


def _numbers(values: ArrayLike) -> _Bytes:
    """As varints that are padded to seven bytes, which the format allows."""
    digits = np.asarray(values).astype(np.int64).reshape(-1, 1) >> np.arange(0, 49, 7) & 0x7F
    digits[:, :-1] |= 0x80
    return digits.astype(np.uint8)


def _events(type_id: int, times: Times, *fields: _Bytes) -> bytes:
    columns = [_numbers(type_id), _numbers(times * 1e9), *fields]
    size = np.array([[1 + sum(column.shape[1] for column in columns)]], np.uint8)
    rows = np.hstack([np.broadcast_to(c, (len(times), c.shape[1])) for c in (size, *columns)])
    return rows[np.argsort(times)].tobytes()


@cache
def _template(sites: int, interval: int) -> _Template:
    file, thread = io.BytesIO(), jfr.Thread("main", 1, "main", 1)
    with jfr.Writer(file) as writer:
        type_ids = tuple(writer.type_id(each) for each in (Malloc, Free, AllocatorTotals))
        writer.write(RecordingEvent(0, "generated", 1, 0, "host", 1, 0, 0, "java", "glibc", "1"))
        for setting in (("enabled", "true"), ("nofree", "false"), ("nativemem", str(interval))):
            writer.write(ActiveSetting(0, type_ids[0], *setting))
        for site in range(sites):
            frames = (
                jfr.Frame("libc.so.6", "malloc", type="Native"),
                jfr.Frame("libshop.so", f"make{site % _LIBRARY_FUNCTIONS}", type="Native"),
                jfr.Frame("Shop", "site", site + 1),
            )
            # A block of no size puts its stack in the pool, and is in no report.
            writer.write(Malloc(0, thread, jfr.StackTrace(frames), 0, 0, 1.0, 0))
    events = list(jfr.open(file.getvalue()).events("profiler.Malloc"))
    stacks = np.array([event.raw("stackTrace") for event in events])
    return _Template(file.getvalue(), type_ids, events[0].raw("eventThread"), stacks)
