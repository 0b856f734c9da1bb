"""Adds up any events with a stack, by that stack and over time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from jfr.format.times import FOREVER
from jfr.model.estimate import Estimate
from jfr.model.history import Bundle, Frees, History
from jfr.model.kinds import Kind
from jfr.model.profiles import Profile
from jfr.model.sites import Timeline
from jfr.read.columns import Array, Batch
from jfr.read.decoder import is_number
from jfr.replay.bundles import bundled_histories
from jfr.replay.correlator import Origin
from jfr.replay.facts import Facts
from jfr.replay.profile_kinds import Recipe, Weighed, nothing_to_profile, recipes_for
from jfr.stacks.naming import StackNamer

if TYPE_CHECKING:
    from jfr.events.recorder import RecordingEvent
    from jfr.model.query import Query
    from jfr.read.chunk import Chunk

_STEPS = 64
_FIRST_STEP_SECONDS = 2**-10
_THREAD_FIELDS = ("sampledThread", "eventThread")
# After a row's steps.
_EVENTS, _SQUARES = _STEPS, _STEPS + 1


class ProfileReplay:
    """One profile of one recording, in memory that follows its distinct stacks."""

    def __init__(self, name: str, profile: str, query: Query) -> None:
        self.name, self._wanted, self._query = name, profile, query
        self.facts = Facts((), ())
        self._namer = StackNamer()
        self._recipe: Recipe | None = None
        self._used: dict[str, None] = {}
        self._declared: set[str] = set()
        self._read: set[tuple[int, int]] = set()
        self._rows: dict[Origin, int] = {}
        self._sums = np.zeros((0, _STEPS + 2))
        self._begin, self._step = query.begin or 0.0, _FIRST_STEP_SECONDS

    def read(self, chunk: Chunk, recording: RecordingEvent | None) -> None:
        if (chunk.clock.start_nanos, chunk.begin) in self._read:
            return
        self._read.add((chunk.clock.start_nanos, chunk.begin))
        self._declared.update(each.name for each in chunk.event_types())
        self.facts.read(chunk, recording)
        if self._query.symbolizer:
            self._namer.symbolizer = self._query.symbolizer(self.facts.process())
        while self._begin + _STEPS * self._step < self._end():
            self._double_step()
        for recipe in recipes_for(self._wanted, chunk.types):
            if self._may_follow(recipe) and self._add(chunk, recipe):
                self._recipe = recipe
                break
        self._namer.leave_chunk()

    def profile(self) -> Profile:
        if self._recipe is None:
            raise nothing_to_profile(self._wanted, self.name, self._declared, +self.facts.counts)
        return Profile(self._wanted, self._recipe.unit, tuple(self._used))

    def times(self) -> tuple[float, ...]:
        last = max(self._end(), self._begin)
        count = min(_STEPS, math.ceil((last - self._begin) / self._step - 1e-6))
        return (*(self._begin + self._step * index for index in range(1, count)), last)

    def histories(self, query: Query) -> Iterator[History]:
        is_sampled = bool(self._recipe and self._recipe.is_sampled)
        kind = Kind(name=self._wanted, noun="sample" if is_sampled else "event", part="")
        rows = _Rows(self._namer, list(self._rows), self._sums, len(self.times()), kind, is_sampled)
        if query.keeps_bundles:
            return bundled_histories(rows, self._namer, query, self.facts.process())
        return rows.histories(range(len(self._rows)))

    def _end(self) -> float:
        return self.facts.end if self._query.end is None else min(self.facts.end, self._query.end)

    def _double_step(self) -> None:
        self._sums[:, : _STEPS // 2] = self._sums[:, 0:_STEPS:2] + self._sums[:, 1:_STEPS:2]
        self._sums[:, _STEPS // 2 : _STEPS] = 0
        self._step *= 2

    def _may_follow(self, recipe: Recipe) -> bool:
        chosen = self._recipe
        events = {each.event for each in recipe.parts}
        return not chosen or (
            chosen.unit == recipe.unit and not events.isdisjoint(e.event for e in chosen.parts)
        )

    def _add(self, chunk: Chunk, recipe: Recipe) -> bool:
        """Whether the chunk has any of its events, whatever the query leaves of them."""
        parts = {each.event: each for each in recipe.parts if each.event in chunk.counts()}
        if parts and recipe.is_snapshot:
            self._rows, self._sums = {}, self._sums[:0]
        selection = {
            name: [
                "startTime",
                "stackTrace",
                *_THREAD_FIELDS,
                *each.fields,
                *(each.where or ())[:1],
            ]
            for name, each in parts.items()
        }
        rows: dict[tuple[int, int], int] = {}
        found = False
        for batch in chunk.batches(selection):
            for name, columns in batch.items():
                events = Batch(chunk, columns, slice(None))
                if (values := _values(events, parts[name])).any():
                    found, self._used[name] = True, None
                    self._add_values(events, values, rows)
        return found

    def _add_values(self, batch: Batch, values: Array, rows: dict[tuple[int, int], int]) -> None:
        columns, clock, query = batch.columns, batch.chunk.clock, self._query
        ticks = columns["startTime"].astype(np.float64) - clock.start_ticks
        seconds = self.facts.chunk_start + ticks / clock.ticks_per_second
        wanted = values > max((query.min_alloc_size or 0) - 1, 0)
        wanted &= values <= (math.inf if query.max_alloc_size is None else query.max_alloc_size)
        wanted &= seconds >= (query.begin or -math.inf)
        wanted &= seconds < (math.inf if query.end is None else query.end)
        values, seconds, stacks = values[wanted], seconds[wanted], columns["stackTrace"][wanted]
        field = next((e for e in _THREAD_FIELDS if e in columns and columns.fields[e].pooled), None)
        if query.group_by == "thread" and field:
            pairs = np.stack([stacks, columns[field][wanted]], axis=1)
            distinct, which = np.unique(pairs, axis=0, return_inverse=True)
            keys = list(map(tuple, distinct.tolist()))
        else:
            distinct, which = np.unique(stacks, return_inverse=True)
            keys = [(each, 0) for each in distinct.tolist()]
        new = [key for key in keys if key not in rows]
        for key, code in zip(
            new, self._namer.read_many(batch.chunk, [e for e, _ in new]), strict=True
        ):
            rows[key] = self._row(batch.chunk, code, key[1])
        if len(self._rows) > len(self._sums):
            room = np.zeros((2 * len(self._rows) - len(self._sums), _STEPS + 2))
            self._sums = np.concatenate([self._sums, room])
        row = np.array([rows[key] for key in keys], np.intp)[which.ravel()]
        step = ((seconds - self._begin) / self._step).clip(0, _STEPS - 1).astype(np.intp)
        for column, amounts in ((step, values), (_EVENTS, 1.0), (_SQUARES, values * values)):
            np.add.at(self._sums.reshape(-1), row * (_STEPS + 2) + column, amounts)

    def _row(self, chunk: Chunk, code: int, thread_key: int) -> int:
        thread = chunk.thread(thread_key) if self._query.group_by == "thread" else None
        origin = code, thread.name if thread else None
        return self._rows.setdefault(origin, len(self._rows))


class _Rows:
    """The sums of a profile that ends after so many steps."""

    def __init__(
        self,
        namer: StackNamer,
        origins: list[Origin],
        sums: Array,
        steps: int,
        kind: Kind,
        is_sampled: bool,
    ) -> None:
        self.origins, self._namer, self._kind, self._is_sampled = origins, namer, kind, is_sampled
        sums = sums[: len(origins)]
        self._steps = sums[:, :steps].copy()
        self._steps[:, -1] += sums[:, steps:_STEPS].sum(axis=1)
        self._figures = np.column_stack([self._steps.sum(axis=1), sums[:, _EVENTS:]])
        self._nothing = np.zeros(steps)

    def bytes_by_row(self) -> tuple[Array, Array]:
        return self._figures[:, 0], self._figures[:, 0]

    def counted_steps(self, rows: Array) -> Array:
        return self._steps[rows]

    def histories(self, rows: Iterable[int]) -> Iterator[History]:
        return (self.history((row,)) for row in rows)

    def history(self, rows: Sequence[int]) -> History:
        series, figures, bundle = self._steps[rows[0]], self._figures[rows[0]], None
        if len(rows) > 1:
            series, figures = (
                e[np.asarray(rows)].sum(axis=0) for e in (self._steps, self._figures)
            )
            bundle = Bundle(len(rows), partial(self.histories, rows))
        value, events, squares = figures.tolist()
        certain, variance = (0, squares) if self._is_sampled else (round(value), 0.0)
        total = Estimate(round(value), events, int(events), certain, variance)
        code, thread = self.origins[rows[0]]
        origin = self._kind, self._namer.stack_at(code >> 1), bool(code & 1), thread
        timeline = Timeline(self._nothing, series, series)
        return History(
            *origin, total, total, Estimate(), (), timeline, (), 0, Frees(), bundle=bundle
        )


def _values(batch: Batch, part: Weighed) -> Array:
    values: Any = np.ones(batch.size)
    for name in part.fields:
        column = batch.array(name)
        numbers = (column.view(np.int64) if column.dtype.kind == "m" else column).astype(np.float64)
        values *= np.where((numbers > 0) & (numbers < FOREVER / 2), numbers, 0)
    field = part.where and batch.columns.fields.get(part.where[0])
    if part.where and field and field.pooled and is_number(field):
        constants, which = batch.constants(field.name)
        values *= np.array([part.where[1](batch.chunk, each) for each in constants], bool)[which]
    return np.asarray(values)
