"""One chunk: its types, clock and constants, and the passes over its events."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Protocol

from jfr.errors import DamageWarning
from jfr.format.header import CHECKPOINT_TYPE_ID, HEADER_SIZE, ChunkHeader
from jfr.format.stacks import StackTrace, Thread
from jfr.format.types import Type
from jfr.lib import ffi, lib
from jfr.read.batches import Columns, Selection, Tables
from jfr.read.decoder import Decoder, Tape, is_number
from jfr.read.globs import matches
from jfr.read.metadata import Metadata
from jfr.read.pools import Pools
from jfr.read.record import Record
from jfr.read.region import Landmark, Region, Step
from jfr.read.resolve import Resolver
from jfr.read.stacks import Stacks

_TAPE_VALUES = 1 << 13


class Tally(NamedTuple):
    """The sound events of one type in a chunk. They all lie between `begin` and `end`."""

    events: int
    size: int
    begin: int
    end: int


class Chunk:
    """A self-contained part of a recording. Type ids and pool keys mean nothing outside it.

    Events come in the order of the file, which is not the order of time.
    """

    def __init__(
        self,
        region: Region,
        header: ChunkHeader,
        metadata: Metadata,
        *,
        salvaged: list[int] | None = None,
        begin: int = HEADER_SIZE,
        pools: Pools | None = None,
    ) -> None:
        self.region = region
        self.header = header
        self.metadata = metadata
        self.clock = header.clock
        self.types: dict[str, Type] = metadata.decoder.types
        self._decoder = metadata.decoder
        self._salvaged = salvaged
        #: Where its events begin. A follower's chunk leaves out those that it gave before.
        self.begin = begin
        self._earlier_pools = pools
        self._tallies: dict[str, Tally] | None = None
        #: Called with the number of bytes that a pass has come through.
        self.on_progress: Callable[[int], None] | None = None

    @property
    def finished(self) -> bool:
        """Whether a file that ends with this chunk was finished by its writer."""
        if self._salvaged is not None or self.header.state != 0:
            return False
        return self.header.is_last or not self.metadata.marks_end

    @property
    def origin(self) -> int:
        """When the recording began. Our own ticks count from there, also in a rotated file."""
        return self.clock.epoch_nanos(0) if self.metadata.marks_end else self.clock.start_nanos

    def after(self, offset: int) -> Chunk:
        """Only the events from `offset` on, which was the chunk's size at an earlier flush."""
        return Chunk(self.region, self.header, self.metadata, begin=offset)

    def event_types(self, *patterns: str) -> list[Type]:
        """The declared event types that match a glob; all of them if there is none."""
        return list(_event_types(self._decoder, patterns))

    def tallies(self) -> dict[str, Tally]:
        """Check and count every event, once. Later passes read only where their types lie."""
        if self._tallies is None:
            return self.count_with(partial(lib.jfr_count_events, self._decoder.c))
        return self._tallies

    def count_with(self, count: Callable[[Any, Any], int]) -> dict[str, Tally]:
        """Take the tallies by a C walk that does more in the same pass."""
        counted = ffi.new("struct jfr_tally[]", len(self._decoder.ordered))
        for _ in self.walk(lambda walk: count(walk, counted)):
            pass
        tallies: dict[str, Tally] = {}
        for declared, each in zip(self._decoder.ordered, counted, strict=True):
            if each.count:
                events, size, begin, end = tallies.get(declared.name, (0, 0, each.begin, 0))
                begin, end = min(begin, each.begin), max(end, each.end)
                tallies[declared.name] = Tally(events + each.count, size + each.bytes, begin, end)
        self._tallies = tallies
        return tallies

    def counts(self) -> dict[str, int]:
        """The number of sound events of each type that has any."""
        return {name: tally.events for name, tally in self.tallies().items()}

    def events(self, *patterns: str) -> Iterator[Record]:
        """The events of the types that match a glob; all events if there is none."""
        names = {each.name for each in self.event_types(*patterns)}
        if not names:
            return
        decoder, tape = self._decoder, Tape(_TAPE_VALUES)
        wanted = ffi.new("bool[]", [each.name in names for each in decoder.ordered])

        def decode(walk: Any) -> int:
            return int(lib.jfr_decode_events(decoder.c, walk, wanted, tape.c))

        for window, full, walk in self.walk(decode, names):
            values = iter(tape.take())
            if full and walk.needed > tape.c.capacity:
                tape.reserve(walk.needed)
            makers: dict[int, Any] = {}
            for index in values:
                if index not in makers:
                    declared = decoder.ordered[index]
                    rows = decoder.rows(declared, values, window)
                    makers[index] = self.resolver.layout(declared), rows
                layout, next_row = makers[index]
                yield Record(layout, next_row())

    def batches(self, selection: Selection, *, scale: int = 1) -> Iterator[dict[str, Columns]]:
        """Raw columns of several types in one pass, in flat memory. This is the fast way.

        A batch covers one stretch of the file, and leaves out types with no event there. With
        `scale`, it may be that many times as large.
        """
        if not any(name in self.types for name in selection):
            return
        tables = Tables(self._decoder, selection, self.region.size, scale)

        def decode(walk: Any) -> int:
            return int(lib.jfr_decode_columns(self._decoder.c, walk, tables.c))

        for window, is_full, _ in self.walk(decode, selection):
            if is_full or tables.need_window:
                yield from tables.take(window)
        yield from tables.take(b"")

    def runs(
        self, names: Container[str] | None = None, ticks: range | None = None
    ) -> Iterator[bytes]:
        """The sound events as stored: all, or those of some types that start in a range."""
        tape, choices = Tape(_TAPE_VALUES), ffi.NULL
        if names is not None:
            rows = [_choice(each, each.name in names, ticks) for each in self._decoder.ordered]
            choices = ffi.new("struct jfr_choice[]", rows)
        for step in self.walk(lambda w: lib.jfr_find_runs(self._decoder.c, w, choices, tape.c)):
            bounds = [offset - step.walk.window_offset for offset in tape.take()]
            for begin, end in zip(bounds[::2], bounds[1::2], strict=True):
                yield step.window[begin:end]

    def stack(self, key: int) -> StackTrace | None:
        """The stack with a key from a raw column, or None if the chunk has none."""
        return self.stacks.stack(_signed(key))

    def stored_stack(self, key: int) -> bytes | None:
        return self._stored_stacks.get(_signed(key))

    def stored_stacks(self, signed_keys: Iterable[int]) -> list[bytes | None]:
        return list(map(self._stored_stacks.get, signed_keys))

    @cached_property
    def _stored_stacks(self) -> dict[int, bytes]:
        return self.pools.encoded(self.stacks.stack_type)

    def thread(self, key: int) -> Thread | None:
        return self.stacks.thread(_signed(key))

    @cached_property
    def stacks(self) -> Stacks:
        return Stacks(self.resolver)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.pools, self.clock, self.origin)

    @cached_property
    def pools(self) -> Pools:
        if self._earlier_pools:
            self._earlier_pools.load(self.region, self._checkpoints(self.begin))
            return self._earlier_pools
        pools = Pools(self._decoder)
        pools.load(self.region, self._checkpoints())
        return pools

    def _checkpoints(self, first: int = HEADER_SIZE) -> list[Landmark]:
        chain: list[Landmark] = []
        offsets = self._salvaged
        if offsets is None:
            chain, whole = self.region.checkpoint_chain(self.header.checkpoint, first)
            if whole and (chain or first > HEADER_SIZE):
                return chain
            offsets = self.region.search_landmarks().checkpoints
            if offsets or not whole:
                self.region.warn(chain[0].offset if chain else 0, "the chain of checkpoints is cut")
        found = (
            self.region.landmark(each, CHECKPOINT_TYPE_ID) for each in offsets if each >= first
        )
        return sorted({*chain, *filter(None, found)})

    def walk(
        self, call: Callable[[Any], int], names: Container[str] | None = None
    ) -> Iterator[Step]:
        """Walk the events, and go on at the next checkpoint where their sizes lead nowhere."""
        begin, end = self.begin, self.region.size
        if names is not None and self._tallies is not None:
            known = [tally for name, tally in self._tallies.items() if name in names]
            begin = min((tally.begin for tally in known), default=end)
            end = max((tally.end for tally in known), default=end)
        walk = ffi.new("struct jfr_walk *", {"position": begin, "end": self.region.size})
        while True:
            for step in self.region.steps(call, walk, until=end):
                if self.on_progress:
                    self.on_progress(walk.position)
                yield step
            if walk.position >= end:
                break
            lost = walk.position
            walk.position = self._restarts[bisect_right(self._restarts, lost)]
            size = walk.position - lost
            self.region.warn(lost, f"an event has an impossible size; {size} bytes were skipped")
        if walk.skipped and self._tallies is None:
            self.warn_of_unsound(walk.skipped, walk.first_skipped)

    def warn_of_unsound(self, count: int, first_offset: int) -> None:
        what = "1 event that does" if count == 1 else f"{count} events that do"
        self.region.warn(first_offset, f"skipped {what} not fit the metadata")

    @cached_property
    def _restarts(self) -> list[int]:
        return [*(each.offset for each in self._checkpoints()), self.region.size]


class ChunkSource(Protocol):
    """What the functions behind a `Recording`'s methods need of it."""

    name: str
    warnings: list[DamageWarning]

    def chunks(self) -> Iterator[Chunk]: ...

    def types(self) -> dict[str, Type]: ...


@lru_cache(maxsize=256)
def _event_types(decoder: Decoder, patterns: tuple[str, ...]) -> list[Type]:
    events = (each for each in decoder.ordered if each.is_event)
    return [each for each in events if not patterns or matches(each.name, patterns)]


def _choice(declared: Type, is_wanted: bool, ticks: range | None) -> tuple[bool, int, int, int]:
    time = declared.field("startTime")
    if not (ticks and time and is_number(time)):
        return is_wanted and ticks is None, 0, 0, 0
    return is_wanted, declared.fields.index(time) + 1, ticks.start, ticks.stop - 1


def _signed(key: int) -> int:
    key = int(key)
    return key - (1 << 64) if key >= 1 << 63 else key
