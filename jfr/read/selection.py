"""Which events are meant: types by glob, and a period of time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from jfr.errors import JfrError, UsageError
from jfr.format.header import Clock
from jfr.format.times import FOREVER, Instant, epoch_nanos
from jfr.format.types import Type
from jfr.read.globs import matches

if TYPE_CHECKING:
    from jfr.read.chunk import ChunkSource
    from jfr.read.record import Record


@dataclass(frozen=True)
class Period:
    """The events that start at or after `start`, and before `end`."""

    start: datetime | None = None
    end: datetime | None = None

    @classmethod
    def after_start(
        cls, recordings: Iterable[ChunkSource], begin: float | None, end: float | None
    ) -> Period:
        """Bounds that are given in seconds since the earliest of some recordings began."""
        if begin is None and end is None:
            return cls()
        if end is not None and end <= (begin or 0):
            raise UsageError("the time range is empty: its end must come after its start")
        origin = min(chunk.origin for each in recordings for chunk in each.chunks())
        nanos = [None if s is None else origin + round(min(s * 1e9, FOREVER)) for s in (begin, end)]
        return cls(*(None if each is None else Instant.from_nanos(each) for each in nanos))

    def ticks(self, clock: Clock) -> range | None:
        """The same on a chunk's clock; None if there is no bound."""
        if self.start is None and self.end is None:
            return None
        first = clock.ticks_at(epoch_nanos(self.start)) if self.start else -(1 << 63)
        return range(first, clock.ticks_at(epoch_nanos(self.end)) if self.end else 1 << 63)


def chosen_events(
    recording: ChunkSource,
    patterns: Sequence[str],
    period: Period,
    declared: set[str] | None = None,
) -> Iterator[Record]:
    """`declared` gets the names of all event types on the way."""
    for chunk in recording.chunks():
        if declared is not None:
            declared.update(each.name for each in chunk.event_types())
        ticks = period.ticks(chunk.clock)
        if ticks is None:
            yield from chunk.events(*patterns)
            continue
        for event in chunk.events(*patterns):
            stamp = event.raw("startTime") if "startTime" in event else None
            if isinstance(stamp, int) and stamp in ticks:
                yield event


def event_types(recordings: Iterable[ChunkSource], patterns: Sequence[str]) -> list[Type]:
    """Each distinct declaration of an event type that matches. Every glob must match one."""
    shared = {chunk.metadata.decoder: None for each in recordings for chunk in each.chunks()}
    declared = [each for decoder in shared for each in decoder.ordered if each.is_event]
    names = {each.name for each in declared}
    for pattern in patterns:
        if not any(matches(name, [pattern]) for name in names):
            raise JfrError(no_match(pattern, names))
    return list(dict.fromkeys(each for each in declared if matches(each.name, patterns)))


def no_match(pattern: str, names: set[str]) -> str:
    return f"no event type matches {pattern!r}; {_advice(pattern, names)}"


def _advice(pattern: str, names: set[str]) -> str:
    import difflib

    spellings = {name.rpartition(".")[2].lower(): name for name in sorted(names)}
    close = difflib.get_close_matches(pattern.rpartition(".")[2].lower(), spellings, n=1)
    return f"did you mean {spellings[close[0]]}?" if close else "`jfr-read FILE` lists them"
