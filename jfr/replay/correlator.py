"""Drives the correlation loop in C, and names the stacks and threads that it meets."""

from __future__ import annotations

import math
import re
import struct
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from jfr.errors import JfrError
from jfr.lib import ffi, lib
from jfr.model.query import Query
from jfr.model.report import ViewName
from jfr.stacks.naming import StackNamer

if TYPE_CHECKING:
    from jfr.format.stacks import Thread
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.replay.order import OrderedChunk

_KEY_MASK = 2**64 - 1
# The threads that run cleaners and finalizers, by their Java names and as Linux shortens them.
_CLEANER = re.compile(
    r"(.*[ .$-])?(Cleaner|Finalizer|Deallocator|Disposer)(-\d+)?"
    r"|Secondary finalizer|Reference Handl(er)?"
)


#: What tells one row of the tables from another: what `StackNamer.read` gives, and a thread.
Origin = tuple[int, str | None]


class Correlator:
    """The live blocks and the sums by site of one kind of resource. It is also a `Ledger`."""

    def __init__(self, view: ViewName, query: Query, namer: StackNamer) -> None:
        self._view = view
        self.namer = namer
        self._c = c = ffi.gc(_require(lib.correlate_new()), lib.correlate_delete)
        self._sites = ffi.addressof(c, "sites")
        c.begin, c.end = query.begin or 0.0, math.inf if query.end is None else query.end
        c.sites.begin, c.sites.counts_allocated = c.begin, view == "allocs"
        c.sites.keeps_counted = query.keeps_samples
        c.min_size = query.min_alloc_size or 0
        c.max_size = math.inf if query.max_alloc_size is None else query.max_alloc_size
        c.site_by_thread = query.group_by == "thread"
        self.origins: dict[Origin, int] = {}
        self.threads: dict[Thread | str, int] = {}
        """By name, unless samples are kept."""
        self.keys: set[int] = set()
        """Of the live blocks that came through the methods of `Ledger`."""
        self._chunk: Chunk | None = None

    def enter(self, chunk: Chunk, facts: Facts) -> None:
        """Get ready for the events of a chunk, whose facts were just gathered."""
        c, self._chunk = self._c, chunk
        c.start_ticks, c.start_time = chunk.clock.start_ticks, facts.chunk_start
        c.end_time = facts.end
        c.seconds_per_tick = 1 / chunk.clock.ticks_per_second
        c.covered_until = facts.covered_until
        # Without frees nothing would ever leave the table. But they may come in a later chunk.
        c.keeps_blocks = facts.records_frees or (
            self._view != "allocs" and "nofree" not in facts.settings
        )
        if self._view == "peak":
            c.peaks = self._peak_moments(facts)
        lib.correlate_sites_cover(self._sites, min(facts.end, c.end) - c.begin)
        if not facts.is_ours:
            lib.correlate_forget_keys(c)

    def forget_blocks(self) -> None:
        """Drop all that is live, without counting a free."""
        _require(lib.correlate_forget_blocks(self._c))

    def read(self, ordered: OrderedChunk, interval: int = 0) -> None:
        """Take the events of the chunk that was entered. `interval` weighs those with no weight."""
        self._c.interval = interval
        while (status := lib.correlate_continue(self._c, ordered.c)) != lib.CORRELATE_DONE:
            if status == lib.CORRELATE_NEEDS_BYTES:
                ordered.load_wanted_window()
            else:
                self._answer(status)
        ordered.warn_of_unsound_events()

    def leave(self) -> None:
        self._chunk = None

    def allocate(
        self, key: int, ticks: int, size: int, stack: int, thread: int, weight: float = 1
    ) -> None:
        self.keys.add(key)
        self._apply(lib.CORRELATE_ALLOCATE, ticks, thread, stack, key, size, 0, 0, 0, _bits(weight))

    def free(self, key: int, ticks: int, thread: int) -> None:
        self.keys.discard(key)
        self._apply(lib.CORRELATE_FREE, ticks, thread, 0, key)

    def keep(
        self, key: int, ticks: int, size: int, stack: int, thread: int, born: int, weight: float = 1
    ) -> None:
        self.keys.add(key)
        self._apply(lib.CORRELATE_KEEP, ticks, thread, stack, key, size, 0, born, 0, _bits(weight))

    def forget(self, key: int, ticks: int) -> None:
        self.keys.discard(key)
        self._apply(lib.CORRELATE_FORGET, ticks, 0, 0, key)

    def follow(self, key: int) -> bool:
        is_live = bool(self.block_at(key))
        (self.keys.add if is_live else self.keys.discard)(key)
        return is_live

    def row_of(self, stack_key: int, thread: str | None = None) -> int:
        """The row of a stack of the chunk that was entered."""
        origin, count = (self.namer.read(self._entered, stack_key), thread), len(self.origins)
        row = self.origins.setdefault(origin, count)
        if row == count:
            _require(lib.correlate_sites_add(self._sites))
        return row

    def times(self, end: float) -> tuple[float, ...]:
        """Where the steps end, for a recording that ends at `end`."""
        c = self._c
        last = max(min(end, c.end), c.begin)
        count = min(lib.CORRELATE_STEPS, math.ceil((last - c.begin) / c.sites.step - 1e-6))
        return (*(c.begin + c.sites.step * index for index in range(1, count)), last)

    def block_at(self, address: int) -> Any:
        """The `struct correlate_block` that is live there, or a null pointer."""
        return lib.correlate_block_at(self._c, address & _KEY_MASK)

    def sum_up(self, end: float) -> Any:
        """A pointer to the `struct correlate_sites`, with the blocks that are live by now."""
        _require(lib.correlate_count_live(self._c, end))
        return self._sites

    @property
    def peak_time(self) -> float | None:
        return float(self._c.peak_time) if self._c.peak_bytes else None

    @property
    def unseen_frees(self) -> int:
        return int(self._c.unseen_frees)

    @property
    def invalid_events(self) -> int:
        return int(self._c.invalid_events)

    @property
    def _entered(self) -> Chunk:
        assert self._chunk is not None
        return self._chunk

    def _peak_moments(self, facts: Facts) -> int:
        if not facts.is_thinned:
            return int(lib.CORRELATE_EVERY_MOMENT)
        # The agent marks only the highest totals of the whole recording, of blocks of any size.
        c = self._c
        sees_all = not (c.begin or c.min_size or facts.gaps) and c.max_size == math.inf
        return int(
            lib.CORRELATE_MARKED_MOMENTS if sees_all else lib.CORRELATE_MARKED_MOMENTS_AND_STEPS
        )

    def _apply(self, kind: int, *values: int) -> None:
        """`values` are in the order of `enum correlate_role`."""
        padding = [0] * (lib.CORRELATE_ROLES - len(values))
        self._c.pending = ([value & _KEY_MASK for value in values] + padding, kind)
        while (status := lib.correlate_apply(self._c)) != lib.CORRELATE_DONE:
            self._answer(status)

    def _answer(self, status: int) -> None:
        """Names are looked up only when the loop meets a key for the first time."""
        c = self._c
        _require(status != lib.CORRELATE_NO_MEMORY)
        if status == lib.CORRELATE_NEEDS_SITE:
            thread = self._pending_thread() if c.site_by_thread else None
            row = self.row_of(self._pending_key(lib.CORRELATE_STACK), thread)
            _require(lib.correlate_name_site(c, row))
        else:
            thread = self._pending_thread()
            whole = c.sites.keeps_counted and self._entered.thread(
                self._pending_key(lib.CORRELATE_THREAD)
            )
            number = self.threads.setdefault(whole or thread, len(self.threads))
            _require(lib.correlate_name_thread(c, number, bool(_CLEANER.fullmatch(thread))))

    def _pending_key(self, role: int) -> int:
        return int(self._c.pending.values[role])

    def _pending_thread(self) -> str:
        thread = self._entered.thread(self._pending_key(lib.CORRELATE_THREAD))
        return thread.name if thread else "(unknown thread)"


@lru_cache(maxsize=16)
def _bits(weight: float) -> int:
    return int.from_bytes(struct.pack("d", weight), sys.byteorder)


def _require(result: Any) -> Any:
    if not result:
        raise JfrError("out of memory for the live blocks; narrow them with --min-alloc-size")
    return result
