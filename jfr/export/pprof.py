"""A symbolized heap profile in pprof's format: gzipped `profile.proto`."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from enum import IntEnum

from jfr.export.heap_values import HeapValues, heap_samples
from jfr.export.numbering import Numbering
from jfr.export.protobuf import nested, number, packed
from jfr.export.stacks import drawn_stack, sites_with_rest
from jfr.format.text import printable
from jfr.model.frames import NamedFrame, Stack
from jfr.model.report import Report


class _Profile(IntEnum):
    """The numbers of the message's fields."""

    SAMPLE_TYPE = 1
    SAMPLE = 2
    MAPPING = 3
    LOCATION = 4
    FUNCTION = 5
    STRING_TABLE = 6
    TIME_NANOS = 9
    DURATION_NANOS = 10
    COMMENT = 13
    DEFAULT_SAMPLE_TYPE = 14


def render(report: Report) -> bytes:
    """Values are already scaled by their weights, and no binary is needed to read them."""
    return gzip.compress(b"".join(_Encoder().fields(report)), compresslevel=6, mtime=0)


def _samples(report: Report) -> Iterator[tuple[Stack, tuple[int, ...]]]:
    if not report.profile:
        return heap_samples(report)
    return ((drawn_stack(site), (site.samples, site.bytes)) for site in sites_with_rest(report))


class _Encoder:
    def __init__(self) -> None:
        self._strings: Numbering[str] = Numbering()
        self._strings[""] = 0
        self._locations: Numbering[NamedFrame] = Numbering(first=1)
        self._functions: Numbering[tuple[str, str]] = Numbering(first=1)
        self._mappings: Numbering[str] = Numbering(first=1)

    def fields(self, report: Report) -> Iterator[bytes]:
        """Each table comes after all that refers to it, and so is complete."""
        yield from self._header(report)
        for stack, values in _samples(report):
            location_ids = packed(1, (self._locations[frame] for frame in stack))
            yield nested(_Profile.SAMPLE, location_ids, packed(2, values))
        for frame, location_id in self._locations.items():
            yield self._location(frame, location_id)
        for (name, file), function_id in self._functions.items():
            # With no system name, pprof shows the name as it is, `<init>` included.
            names = number(2, self._strings[name]) + number(4, self._strings[file])
            yield nested(_Profile.FUNCTION, number(1, function_id), names)
        for library, mapping_id in self._mappings.items():
            file_name, has_functions = number(5, self._strings[library]), number(7, True)
            yield nested(_Profile.MAPPING, number(1, mapping_id), file_name, has_functions)
        for text in self._strings:
            yield nested(_Profile.STRING_TABLE, printable(text).encode())

    def _header(self, report: Report) -> Iterator[bytes]:
        units = {e: "bytes" if e.endswith("space") else "count" for e in HeapValues._fields}
        default = "alloc_space" if report.view == "allocs" else "inuse_space"
        if profile := report.profile:
            unit = profile.unit if profile.unit in ("bytes", "nanoseconds") else "count"
            units, default = {"events": "count", profile.name: unit}, profile.name
        for name, unit_name in units.items():
            value_type = number(1, self._strings[name]) + number(2, self._strings[unit_name])
            yield nested(_Profile.SAMPLE_TYPE, value_type)
        yield number(_Profile.DEFAULT_SAMPLE_TYPE, self._strings[default])
        starts = [process.start for process in report.processes if process.start]
        yield number(
            _Profile.TIME_NANOS, round((min(starts) + report.begin) * 1e9) if starts else 0
        )
        yield number(_Profile.DURATION_NANOS, round(report.duration * 1e9))
        yield packed(_Profile.COMMENT, (self._strings[note.message] for note in report.notes))

    def _location(self, frame: NamedFrame, location_id: int) -> bytes:
        function_id = self._functions[frame.name, frame.file or ""]
        line = nested(4, number(1, function_id), number(2, frame.line or 0))
        mapping_id = self._mappings[frame.library or frame.kind]
        return nested(_Profile.LOCATION, number(1, location_id), number(2, mapping_id), line)
