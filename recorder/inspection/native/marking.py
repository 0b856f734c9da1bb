"""Gives each block a state, and the head through which it is held.

A head is a block that a root points to, or that nothing does. Each block goes to the nearest one.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from recorder.inspection.arrays import BATCH, Array, among
from recorder.inspection.graph import BARRED, LAST_EDGE, NO_NODE, Graph
from recorder.inspection.native.blocks import UNIT, Blocks, read_blocks
from recorder.inspection.native.libraries import Libraries
from recorder.inspection.native.pages import Pages
from recorder.inspection.native.roots import NativeRoots, Roots, find_roots
from recorder.inspection.survey import Survey


class State(IntEnum):
    FREE = 0
    JAVA = 1
    GARBAGE = 2
    NATIVE = 3
    UNKNOWN = 4
    LOST = 5


class MarkedMemory(NamedTuple):
    """One pass over the process's memory."""

    survey: Survey
    blocks: Blocks
    roots: NativeRoots
    swapped_bytes: int


def read_memory(
    pages: Pages, survey: Survey, libraries: Libraries, progress: Callable[[int, int], None]
) -> MarkedMemory:
    pages.swapped_bytes = 0
    blocks = read_blocks(pages, survey, progress)
    roots = find_roots(pages, survey, libraries, blocks)
    return MarkedMemory(survey, blocks, roots, pages.swapped_bytes)


class Marking:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.graph = Graph(blocks.slots, blocks.edges, step=0)
        free = np.flatnonzero(blocks.units == 0)
        self.graph.parents[free], self.graph.marks[free] = BARRED, free
        self._states = np.zeros(len(blocks.starts), np.uint8)
        """Of heads."""
        self._claims: list[tuple[Array, Array]] = []

    def claim_by_roots(self, native: NativeRoots, java: tuple[Roots, Roots] | None) -> None:
        """`java` has the fields of live objects, and those of garbage.

        The JVM's blocks are full of stale pointers, each of which would take a whole linked list.
        So it comes late. But libraries point to its blocks too, and must not get all of them.
        """
        first = [(State.JAVA, java[0])] if java else []
        first.append((State.NATIVE, native.variables))
        second = [(State.GARBAGE, java[1])] if java else []
        others = np.concatenate([roots.blocks for _, roots in first + second])
        of_jvm = np.setdiff1d(native.jvm.blocks, others)
        of_jvm = of_jvm[self.graph.parents[of_jvm] == NO_NODE]
        self.graph.parents[of_jvm] = BARRED
        for groups in filter(None, (first, second)):
            self._claim(groups)
        self.graph.parents[of_jvm] = NO_NODE
        sources, targets = self.blocks.doubtful.T
        in_doubt = targets[~np.isin(self.graph.parents[sources], (NO_NODE, BARRED))]
        self._claim([(State.NATIVE, native.jvm)])
        self._claim([(State.NATIVE, native.others)])
        self.claim_rest(State.UNKNOWN, np.unique(in_doubt[self.graph.parents[in_doubt] == NO_NODE]))

    def _claim(self, groups: list[tuple[State, Roots]]) -> None:
        """The groups compete: the nearer root wins a block, and then the earlier."""
        heads = []
        for state, roots in groups:
            nodes, firsts = np.unique(roots.blocks, return_index=True)
            is_new = (self.graph.parents[nodes] == NO_NODE) & (self._states[nodes] == State.FREE)
            self._states[nodes[is_new]] = state
            self._claims.append((nodes[is_new], roots.addresses[firsts[is_new]]))
            heads.append(roots.blocks[np.sort(firsts[is_new])])
        self.graph.seed(every := np.concatenate(heads), every)
        self.graph.spread()

    def claim_rest(self, state: State, nodes: Array) -> None:
        """Those to which no block points are heads. So is the first of each ring that is left."""
        if not len(nodes):
            return
        is_pointed_to = np.zeros(len(self._states) + 1, bool)
        for first in range(0, len(self.graph.edges), BATCH):
            targets = self.graph.edges[first : first + BATCH] & np.uint32(LAST_EDGE - 1)
            is_pointed_to[np.minimum(targets, len(self._states))] = True
        self._states[nodes] = state
        for heads in (nodes[~is_pointed_to[nodes]], nodes):
            self.graph.seed(heads, heads, one_by_one=True)

    def unclaimed(self) -> Array:
        return np.flatnonzero(self.graph.parents == NO_NODE).astype(np.uint32)

    def bytes_of(self, nodes: Array | slice) -> int:
        return int(self.blocks.units[nodes].sum()) * UNIT

    def states(self) -> Array:
        """Once every block is claimed."""
        states = np.empty_like(self._states)
        for first in range(0, len(states), BATCH):
            states[first : first + BATCH] = self._states[self.graph.marks[first : first + BATCH]]
        return states

    def state_of(self, block: int) -> State:
        return State(self._states.item(self.head_of(block)))

    def head_of(self, block: int) -> int:
        return int(self.graph.marks.item(block))

    def root_of(self, head: int) -> int | None:
        """The address of the word that points to it, or the number of the Java field."""
        for nodes, roots in self._claims:
            index = int(np.searchsorted(nodes, np.uint32(head)))
            if index < len(nodes) and nodes[index] == head:
                return int(roots[index])
        return None

    def held_bytes(self, heads: list[int]) -> dict[int, int]:
        wanted = np.unique(np.array(heads, np.uint32))
        is_wanted = np.zeros(len(self._states), bool)
        is_wanted[wanted] = True
        sums = np.zeros(len(wanted))
        for first in range(0, len(is_wanted), BATCH):
            marks, units = (e[first : first + BATCH] for e in (self.graph.marks, self.blocks.units))
            chosen = is_wanted[marks]
            sums += np.bincount(np.searchsorted(wanted, marks[chosen]), units[chosen], len(wanted))
        return dict(zip(wanted.tolist(), (sums * UNIT).astype(int).tolist(), strict=True))


def unheld_natively(reading: MarkedMemory) -> Array:
    """The sorted identities of the blocks to which no native root leads."""
    marking = Marking(reading.blocks)
    marking.claim_by_roots(reading.roots, None)
    identities = reading.blocks.identities(marking.unclaimed())
    identities.sort()
    return identities


def still_unheld(blocks: Blocks, nodes: Array, identities: Array) -> Array:
    """Those of the nodes that another reading also found unheld, and unchanged."""
    kept = [nodes[:0]]
    for first in range(0, len(nodes), BATCH):
        batch = nodes[first : first + BATCH]
        own = blocks.identities(batch)
        order = np.argsort(own)
        kept.append(batch[np.sort(order[among(own[order], identities)])])
    return np.concatenate(kept)
