"""The sites as a Parquet table, for DuckDB, pandas or Spark. docs/outputs.md lists the columns."""

from __future__ import annotations

from datetime import datetime, timezone

import pyarrow as pa
import pyarrow.parquet as pq

from jfr.export.numbering import Numbering
from jfr.export.stacks import stack_id
from jfr.model.frames import NamedFrame
from jfr.model.report import Report
from jfr.model.sites import Site
from jfr.stacks.frames import place_of

_TEXT, _INTEGER, _REAL = pa.string(), pa.int64(), pa.float64()
_FRAME = pa.struct(
    [("name", _TEXT), ("kind", _TEXT), ("library", _TEXT), ("file", _TEXT), ("line", _INTEGER)]
)
_SIZE_CLASS = pa.struct([("size", _INTEGER), ("count", _REAL), ("bytes", _INTEGER)])

#: The same whatever the view and the options, so that many tables can be queried as one.
SCHEMA = pa.schema(
    [
        ("view", _TEXT),
        ("host", _TEXT),
        ("pid", _INTEGER),
        ("start", pa.timestamp("ms", tz="UTC")),
        ("labels", pa.map_(_TEXT, _TEXT)),
        ("stack_id", _TEXT),
        ("kind", _TEXT),
        ("group_name", _TEXT),
        ("caller", _TEXT),
        ("bytes", _INTEGER),
        ("bytes_low", _INTEGER),
        ("bytes_high", _INTEGER),
        ("count", _INTEGER),
        ("samples", _INTEGER),
        ("allocated_bytes", _INTEGER),
        ("lost_bytes", _INTEGER),
        ("verdict", _TEXT),
        ("bytes_per_second", _REAL),
        ("age_seconds", _REAL),
        ("processes", _INTEGER),
        ("growing_in", _INTEGER),
        ("worst_process", _TEXT),
        ("change_bytes", _INTEGER),
        ("change_low", _INTEGER),
        ("change_high", _INTEGER),
        ("histogram", pa.list_(_SIZE_CLASS)),
        ("truncated", pa.bool_()),
        ("stack", pa.list_(_FRAME)),
        ("unit", _TEXT),
    ]
)


def render(report: Report) -> bytes:
    """A row for each site. Facts about the process are null unless all processes share them."""
    shared = _shared_columns(report)
    table = pa.Table.from_pylist([shared | _site_columns(site) for site in report.sites], SCHEMA)
    table = table.set_column(SCHEMA.get_field_index("stack"), "stack", _stacks(report))
    out = pa.BufferOutputStream()
    pq.write_table(table, out, compression="zstd")
    return bytes(out.getvalue())


def _shared_columns(report: Report) -> dict[str, object]:
    processes = report.processes
    hosts = {process.host for process in processes}
    start = min((process.start for process in processes if process.start), default=None)
    labels = set.intersection(*(set(each.labels) for each in processes)) if processes else set()
    return {
        "view": "profile" if report.profile else report.view,
        "unit": report.unit,
        "host": _text(hosts.pop()) if len(hosts) == 1 else None,
        "pid": processes[0].pid if len(processes) == 1 else None,
        "start": start and datetime.fromtimestamp(start, timezone.utc),
        "labels": {_text(key): _text(value) for key, value in sorted(labels)},
    }


def _site_columns(site: Site) -> dict[str, object]:
    caller, spread, change = place_of(site), site.spread, site.change
    low, high = site.estimate.interval
    return {
        "stack_id": stack_id(site),
        "kind": site.kind,
        "group_name": _text(site.group),
        "caller": caller and _text(caller.name),
        "bytes": site.bytes,
        "bytes_low": low,
        "bytes_high": high,
        "count": site.count,
        "samples": site.samples,
        "allocated_bytes": site.allocated.bytes,
        "lost_bytes": site.lost_bytes if site.classes else None,
        "verdict": site.verdict,
        "bytes_per_second": site.bytes_per_second,
        "age_seconds": site.age,
        "processes": spread.processes if spread else 1,
        "growing_in": spread.growing_in if spread else int(site.verdict == "growing"),
        "worst_process": spread and _text(spread.worst),
        "change_bytes": change and change.bytes,
        "change_low": change and change.bytes_low,
        "change_high": change and change.bytes_high,
        "histogram": [(entry.size, entry.count, entry.bytes) for entry in site.histogram],
        "truncated": site.truncated,
    }


def _stacks(report: Report) -> pa.ListArray:
    """Each distinct frame is converted once, and Arrow copies it into the stacks."""
    numbers: Numbering[NamedFrame] = Numbering()
    indexes = [[numbers[frame] for frame in site.stack] for site in report.sites]
    stacks = pa.array(indexes, pa.list_(pa.int32()))
    frames = [(_text(f.name), f.kind, _text(f.library), _text(f.file), f.line) for f in numbers]
    return pa.ListArray.from_arrays(stacks.offsets, pa.array(frames, _FRAME).take(stacks.values))


def _text(text: str | None) -> str | None:
    """Java strings may hold lone surrogates, which UTF-8 cannot."""
    return text and text.encode(errors="replace").decode()
