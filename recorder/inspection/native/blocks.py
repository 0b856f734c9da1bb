"""Finds glibc's blocks in use by their headers, and the pointers between them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jfr.lib import lib
from recorder.inspection.arrays import (
    BATCH,
    Array,
    bounds_of,
    owning_lists,
    pointer,
    require_memory,
    take_list,
    words,
)
from recorder.inspection.graph import LAST_EDGE, NO_EDGES, NO_NODE
from recorder.inspection.native.pages import PAGE, Pages
from recorder.inspection.survey import Area, Survey

UNIT = 16
_HEADER, _SMALLEST = 16, 32
_FOLLOWS_USED, _FLAGS = 1, 7
# These bits are clear in the size of any chunk of a heap.
_NEVER_SET = 2 | 8
_HEADERS_TO_BELIEVE = 6
_LINK_SHIFT = 12
_PAGES_KEPT = 1024


@dataclass
class Blocks:
    """In order of address."""

    starts: Array
    units: Array
    """The size of each one's chunk, in units of 16 bytes. 0 for one that turned out to be free."""
    prints: Array
    slots: Array
    edges: Array
    doubtful: Array
    """Pairs of a block, and one to whose last word it points. They are no edges, since that is
    also where the next header begins, to which malloc's own lists once pointed."""
    unread: list[tuple[int, int]]
    """The ranges whose headers made no sense, as when they changed while they were read."""

    @classmethod
    def without_edges(cls, starts: Array, units: Array) -> "Blocks":
        slots, edges = np.full(len(starts), NO_EDGES, np.uint32), np.empty(0, np.uint32)
        return cls(
            starts,
            units.astype(np.uint32),
            np.zeros_like(slots),
            slots,
            edges,
            edges.reshape(0, 2),
            [],
        )

    def size(self, block: int) -> int:
        return int(self.units.item(block)) * UNIT

    def locate(self, addresses: Array) -> Array:
        """The block in which each address lies, or NO_NODE."""
        found = np.full(len(addresses), NO_NODE, np.uint32)
        for first in range(0, len(addresses) if len(self.starts) else 0, BATCH):
            batch = addresses[first : first + BATCH]
            order = np.argsort(batch)  # The search is several times as quick for sorted keys.
            batch = batch[order]
            nodes = np.searchsorted(self.starts, batch, "right") - 1
            # A block may use the first word of the next header.
            ends = self.starts[nodes] + self.units[nodes] * np.uint64(UNIT) - np.uint64(8)
            found[first + order] = np.where((nodes >= 0) & (batch < ends), nodes, NO_NODE)
        return found

    def is_last_word(self, addresses: Array, nodes: Array) -> Array:
        """For the blocks that `locate` gave."""
        known = np.where(nodes == NO_NODE, 0, nodes)
        ends = self.starts[known] + self.units[known] * np.uint64(UNIT)
        return np.asarray((addresses == ends - np.uint64(_HEADER)) & (nodes != NO_NODE))

    def identities(self, nodes: Array) -> Array:
        """Equal for a block that has kept its place, its size and its content."""
        mixed = self.starts[nodes] * np.uint64(0x9E3779B97F4A7C15)
        return np.asarray(mixed + (words(self.prints[nodes]) << np.uint64(32) | self.units[nodes]))


def read_blocks(pages: Pages, survey: Survey, progress: Callable[[int, int], None]) -> Blocks:
    areas = [area for area in survey.areas if area.is_malloc]
    whole = sum(area.end - area.start for area in areas)
    walk = _Walk(pages, survey, lambda done: progress(done, whole))
    for area in areas:
        (walk.mapped_blocks if area.owner == "block" else walk.heap)(area)
    blocks = walk.finish()
    free = blocks.locate(words(_fast_chunks(pages, survey)) + np.uint64(_HEADER))
    free = free[free != NO_NODE]
    blocks.units[free], blocks.slots[free] = 0, NO_EDGES
    return blocks


class _Walk:
    def __init__(self, pages: Pages, survey: Survey, progress: Callable[[int], None]) -> None:
        self._pages, self._bounds = pages, bounds_of(survey.malloc_ranges)
        self._c = owning_lists(
            "struct jfr_blocks *", "starts", "units", "prints", "slots", "pointers"
        )
        self._c.heaps = [pointer(self._bounds, "uint64_t"), len(self._bounds)]
        self._c.cache_key = survey.cache_key or 0
        self._unread: list[tuple[int, int]] = []
        self._progress, self._bytes_read = progress, 0

    def heap(self, area: Area) -> None:
        limit = area.end
        if area.owner == "heap":  # Its header says how much of it is in use.
            limit = min(limit, area.start + self._pages.word(area.start + 16))
        chunk = self._find_chunk(area.start, limit)
        if chunk >= area.start + PAGE:  # Further than the headers of a heap and an arena reach.
            self._unread.append((area.start, chunk))
        while chunk < limit:
            lib.jfr_blocks_begin_heap(self._c, chunk, limit)
            if self._feed(chunk, limit) == lib.JFR_WALK_END:
                return
            astray = self._c.start - _HEADER
            chunk = self._find_chunk(astray + _HEADER, limit)
            self._unread.append((astray, chunk))

    def mapped_blocks(self, area: Area) -> None:
        chunk = area.start
        while chunk < area.end:
            # Since glibc 2.43 the size leaves the header out.
            size = -(-(self._pages.word(chunk + 8) & ~_FLAGS) // PAGE) * PAGE
            if not 0 < size <= area.end - chunk:
                self._unread.append((chunk, area.end))
                return
            lib.jfr_blocks_begin_mapped(self._c, chunk, size)
            self._feed(chunk + _HEADER, chunk + size)
            require_memory(lib.jfr_blocks_keep(self._c))
            chunk += size

    def finish(self) -> Blocks:
        c = self._c
        starts, pointers = take_list(c.starts, np.uint64), take_list(c.pointers, np.uint64)
        units, prints, slots = (take_list(each, np.uint32) for each in (c.units, c.prints, c.slots))
        edges = np.empty(c.first_pointer, np.uint32)
        blocks = Blocks(starts, units, prints, slots, edges, edges[:0].reshape(0, 2), self._unread)
        sources, doubtful = np.flatnonzero(slots != NO_EDGES).astype(np.uint32), [blocks.doubtful]
        for first in range(0, len(edges), BATCH):
            batch = pointers[first : min(first + BATCH, len(edges))]
            is_last = batch >= np.uint64(lib.JFR_LAST_POINTER)
            batch &= np.uint64(lib.JFR_LAST_POINTER - 1)
            found = blocks.locate(batch)
            weak = np.flatnonzero(blocks.is_last_word(batch, found))
            lasts = np.flatnonzero(is_last)
            doubtful.append(np.column_stack([sources[np.searchsorted(lasts, weak)], found[weak]]))
            sources = sources[len(lasts) :]
            found[weak] = NO_NODE
            found[lasts] |= np.uint32(LAST_EDGE)
            edges[first : first + BATCH] = found
        blocks.doubtful = np.concatenate(doubtful)
        return blocks

    def _feed(self, start: int, end: int) -> int:
        for address, run in self._pages.runs(start, end):
            self._bytes_read += run.nbytes
            self._progress(self._bytes_read)
            result: int = lib.jfr_blocks_feed(self._c, pointer(run, "uint64_t"), address, len(run))
            require_memory(result != lib.JFR_WALK_NO_MEMORY)
            if result != lib.JFR_WALK_ON:
                return result
        return int(lib.JFR_WALK_ASTRAY)

    def _find_chunk(self, start: int, limit: int) -> int:
        """The first from which the sizes lead on; `limit` if there is none."""
        for address, run in self._pages.runs(start, limit):
            sizes = run[1::2]
            fits = (sizes > _SMALLEST) & (sizes <= limit - address + _FLAGS)
            fits &= sizes & np.uint64(_NEVER_SET | _FOLLOWS_USED) == _FOLLOWS_USED
            for index in np.flatnonzero(fits).tolist():
                if self._leads_on(address + UNIT * index, limit):
                    return int(address + UNIT * index)
        return limit

    def _leads_on(self, chunk: int, limit: int) -> bool:
        size = 0
        for _ in range(_HEADERS_TO_BELIEVE):
            word = self._pages.word(chunk + 8)
            # After a free chunk, a header repeats that chunk's size.
            if not word & _FOLLOWS_USED and self._pages.word(chunk) != size:
                return False
            size = word & ~_FLAGS
            if size == limit - chunk or 0 < limit - chunk <= _SMALLEST + _HEADER:
                return True
            if word & _NEVER_SET or not _SMALLEST <= size < limit - chunk:
                return False
            chunk += size
        return True


def _fast_chunks(pages: Pages, survey: Survey) -> list[int]:
    """These lists have one link, which glibc 2.32 and later mix with its own address."""
    page = lru_cache(_PAGES_KEPT)(lambda number: pages.peek(number * PAGE, PAGE))

    def word(address: int) -> int:
        number, at = divmod(address, PAGE)
        return int.from_bytes(page(number)[at : at + 8], "little")

    found: set[int] = set()
    for head, size in survey.fast_bins:
        choices = [head]
        while choices:
            chunk = choices.pop()
            if chunk % UNIT == 0 and chunk not in found and word(chunk + 8) & ~_FLAGS == size:
                found.add(chunk)
                link = word(chunk + _HEADER)
                choices = [link, link ^ (chunk + _HEADER) >> _LINK_SHIFT]
    return list(found)
