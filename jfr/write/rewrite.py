"""Copies chosen events of some recordings into one file, with only the constants that they need."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from jfr.errors import JfrError
from jfr.format.parts import EncodedPools
from jfr.format.text import PooledString
from jfr.format.types import PRIMITIVES, STRING_TYPE, Field
from jfr.read.chunk import Chunk
from jfr.read.decoder import is_number
from jfr.read.globs import listed, matches
from jfr.read.recording import Sources, open_each
from jfr.read.selection import Period, event_types
from jfr.write.files import replacing
from jfr.write.repair import ChunkWriter, Copied

#: The types that hold the environment, properties, command lines or text from the program.
SECRETS = (
    "*.InitialEnvironmentVariable",
    "*.InitialSystemProperty",
    "*.InitialSecurityProperty",
    "*.SecurityPropertyModification",
    "*.JVMInformation",
    "*.JavaAgent",
    "*.NativeAgent",
    "*.StringFlag*",
    "*.SystemProcess",
    "*.ProcessStart",
    "*.JavaErrorThrow",
    "*.JavaExceptionThrow",
    "profiler.ProcessSample",
    "profiler.Recording",
    "profiler.Holder",
)
_LONGEST_JOINT_NANOS = 10**6


def rewrite(
    sources: Sources,
    target: str | os.PathLike[str],
    *,
    events: str | Iterable[str] = (),
    drop: str | Iterable[str] = (),
    start: datetime | None = None,
    end: datetime | None = None,
) -> Copied:
    """Keep the types that match `events` and not `drop`, and the events that start in the range.

    The glob `secrets` stands for `SECRETS`. `target` appears only once it is whole.
    """
    kept, period = listed(events), Period(start, end)
    named = [each for each in listed(drop) if each != "secrets"]
    dropped = [*named, *(SECRETS if "secrets" in listed(drop) else ())]
    with open_each(sources) as recordings:
        if any(each.reads(target) for each in recordings):
            raise JfrError(f"{target} is one of the recordings; give the output another name")
        event_types(recordings, [*kept, *named])  # A misspelt name would leave a secret in.
        with replacing(target) as file:
            writer, last = ChunkWriter(file), None
            for chunk in (chunk for each in recordings for chunk in each.chunks()):
                names = {e.name for e in chunk.event_types(*kept) if not matches(e.name, dropped)}
                ticks = period.ticks(chunk.clock)
                needs = _Needs(chunk)
                if count := needs.of_events(sorted(names), ticks):
                    if last and not _goes_on(last, chunk):
                        # For a key that the chunk before has too, the JDK keeps that constant.
                        writer.add(last, (), {}, 0)
                    writer.add(chunk, chunk.runs(names, ticks), needs.pools(), count, ticks)
                    last = chunk
            if not writer.copied.events:
                raise JfrError("no event is left to write; choose more types, or a longer time")
            return writer.copied


def _goes_on(last: Chunk, chunk: Chunk) -> bool:
    end = last.header.start_nanos + last.header.duration_nanos
    return abs(chunk.header.start_nanos - end) < _LONGEST_JOINT_NANOS


class _Needs:
    """The keys that some events of a chunk lead to."""

    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        self._keys: dict[str, set[int]] = {}
        self._waiting: list[tuple[str, int]] = []

    def of_events(self, names: Sequence[str], ticks: range | None) -> int:
        """Gives how many there are."""
        import numpy as np

        count = 0
        for batch in self._chunk.batches(dict.fromkeys(names)):
            for columns in batch.values():
                rows = np.arange(len(columns))
                if ticks is not None:
                    time = columns.fields.get("startTime")
                    stamps = columns["startTime"] if time and is_number(time) else rows[:0]
                    rows = np.flatnonzero((stamps >= ticks.start) & (stamps <= ticks.stop - 1))
                count += len(rows)
                for name, field in columns.fields.items():
                    if not is_number(field):
                        values = columns.values(name)
                        self._visit_all(field, (values[row] for row in rows.tolist()))
                    elif field.pooled:
                        self._visit_all(field, np.unique(columns[name][rows]).tolist())
        return count

    def pools(self) -> EncodedPools:
        pools, types = self._chunk.pools, self._chunk.types
        while self._waiting:
            type_name, key = self._waiting.pop()
            self._visit(Field("", type_name), pools.raw(type_name, key))
        return {
            types[name].id: {key: pools.encoded(name)[key] for key in sorted(keys)}
            for name, keys in self._keys.items()
        }

    def _visit_all(self, field: Field, values: Iterable[Any]) -> None:
        for value in values:
            for element in value if field.array else [value]:
                self._visit(field, element)

    def _visit(self, field: Field, raw: Any) -> None:
        if field.pooled:
            self._need(field.type, raw)
        elif isinstance(raw, PooledString):
            self._need(STRING_TYPE, raw.key)
        elif field.type not in PRIMITIVES:
            for inner, value in self._leading_on(field.type, raw):
                self._visit_all(inner, [value])

    def _leading_on(self, type_name: str, raw: tuple[Any, ...]) -> Iterator[tuple[Field, Any]]:
        for field, value in zip(self._chunk.types[type_name].fields, raw, strict=True):
            if field.pooled or not is_number(field):
                yield field, value

    def _need(self, type_name: str, key: int) -> None:
        keys = self._keys.setdefault(type_name, set())
        if key not in keys and key in self._chunk.pools.encoded(type_name):
            keys.add(key)
            self._waiting.append((type_name, key))
