"""Events as a table in a file: CSV or Parquet."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import IO, Any

from jfr.format.text import inert
from jfr.read.describe import describe
from jfr.read.record import TYPE_KEY, Record
from jfr.read.recording import Recording
from jfr.read.selection import Period, chosen_events, event_types

_KEPT_CELLS = 1 << 14
_ROW_GROUP_ROWS = 1 << 17


def write_csv(
    file: IO[bytes],
    recordings: Sequence[Recording],
    patterns: Sequence[str],
    period: Period,
    *,
    with_type: bool,
) -> int:
    """Returns the number of rows. There is a column for each field of any matching type."""
    types = event_types(recordings, patterns)
    names = list(dict.fromkeys(field.name for each in types for field in each.fields))
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_cell, [TYPE_KEY] * with_type + names))
    rows = 0
    cell_of_record = _by_identity(_cell)
    for recording in recordings:
        for event in chosen_events(recording, patterns, period):
            values = [event.jfr_type.name] * with_type + [*map(event.get, names)]
            writer.writerow(
                [cell_of_record(v) if isinstance(v, Record) else _cell(v) for v in values]
            )
            rows += 1
    text.detach()
    return rows


def _by_identity(text_of: Callable[[Record], str]) -> Callable[[Record], str]:
    """Many events share a thread or a stack. Hashing one by value is as slow as its text."""
    known: dict[int, tuple[Record, str]] = {}

    def cached(record: Record) -> str:
        if id(record) not in known:
            if len(known) >= _KEPT_CELLS:
                known.clear()
            known[id(record)] = record, text_of(record)
        return known[id(record)][1]

    return cached


def _cell(value: Any) -> str:
    text = "" if value is None else describe(value).replace("\0", "\\x00")
    return text if isinstance(value, (int, float, timedelta)) else inert(text)


def write_parquet(
    file: IO[bytes],
    recordings: Sequence[Recording],
    patterns: Sequence[str],
    period: Period,
    *,
    with_type: bool,
) -> int:
    """Returns the number of rows. Only one row group is in memory at a time."""
    from jfr.read.arrow import arrow_reader  # first, since it says what to install

    reader = arrow_reader(recordings, patterns, None, period, with_type=with_type)

    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = written = 0
    group: list[Any] = []
    with pq.ParquetWriter(file, reader.schema, compression="zstd") as writer:
        for batch in reader:
            group.append(batch)
            rows += batch.num_rows
            if rows - written >= _ROW_GROUP_ROWS:
                writer.write_table(pa.Table.from_batches(group).unify_dictionaries())
                group, written = [], rows
        if rows > written:
            writer.write_table(pa.Table.from_batches(group).unify_dictionaries())
    return rows
