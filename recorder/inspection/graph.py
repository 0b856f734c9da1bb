"""Shortest paths from roots, through malloc's blocks or Java's objects."""

import sys

import numpy as np
from numpy.typing import ArrayLike

from jfr.lib import ffi, lib
from recorder.inspection.arrays import Array, owning_lists, pointer, require_memory

NO_NODE: int = lib.JFR_NO_NODE
ROOT: int = lib.JFR_ROOT
BARRED: int = lib.JFR_BARRED
LAST_EDGE: int = lib.JFR_LAST_EDGE
NO_EDGES: int = lib.JFR_NO_EDGES

_LONGEST_LINEAGE = 64
_LONGEST_PERIOD = 4

Lineage = tuple[int, ...]
"""Nodes from a root down."""


class Graph:
    """A node that is reached has its parent's mark, plus `step`."""

    def __init__(self, slots: Array, edges: Array, step: int) -> None:
        self.marks = slots
        """A node's place among the edges, until it is reached."""
        self.edges = edges
        self.parents = np.full(len(slots), NO_NODE, np.uint32)
        c = self._c = owning_lists("struct jfr_graph *", "frontier", "spare")
        c.slots, c.edges, c.parents, c.step = *map(pointer, (slots, edges, self.parents)), step

    def seed(
        self,
        nodes: ArrayLike,
        marks: ArrayLike,
        parents: ArrayLike = ROOT,
        *,
        one_by_one: bool = False,
    ) -> None:
        """An earlier node wins over a later one."""
        columns = [
            np.ascontiguousarray(each, np.uint32)
            for each in np.broadcast_arrays(nodes, parents, marks)
        ]
        require_memory(
            lib.jfr_graph_seed(self._c, *map(pointer, columns), len(columns[0]), one_by_one)
        )

    def spread(self, levels: int = sys.maxsize) -> None:
        require_memory(lib.jfr_graph_spread(self._c, levels))

    def finish(self) -> None:
        """Gives back all but the parents and the marks."""
        ffi.release(self._c)
        self.edges = np.empty(0, np.uint32)


class Lineages:
    """The ancestors of nodes, without the repeats of a linked list or the like."""

    def __init__(self, parents: Array, kinds: Array, labels: Array) -> None:
        """A run of one kind becomes its first node. A pattern of labels that recurs counts once."""
        self._parents, self._kinds, self._labels = parents, kinds, labels
        self._pointers = pointer(parents), pointer(kinds)
        self._known: dict[int, Lineage] = {}

    def of(self, node: int) -> Lineage:
        unknown, known = [], self._known
        while node != NO_NODE and node not in known:
            unknown.append(node)
            node = lib.jfr_graph_above(*self._pointers, node)
        lineage = known.get(node, ())
        for steps_left in reversed(range(len(unknown))):
            lineage = self._extended(lineage, unknown[steps_left])
            if steps_left < _LONGEST_LINEAGE or steps_left % _LONGEST_LINEAGE == 0:
                known[unknown[steps_left]] = lineage
        return lineage

    def _extended(self, lineage: Lineage, node: int) -> Lineage:
        lineage += (node,)
        labels = [self._labels.item(each) for each in lineage[-2 * _LONGEST_PERIOD :]]
        for period in range(2, len(labels) // 2 + 1):
            if labels[-period:] == labels[-2 * period : -period]:
                return (*lineage[: -period - 1], node)
        if len(lineage) > _LONGEST_LINEAGE:
            return lineage[: _LONGEST_LINEAGE // 2] + lineage[_LONGEST_LINEAGE // 2 + 1 :]
        return lineage
