"""The Java fields that hold native blocks."""

from functools import cache

import numpy as np

from recorder.inspection.arrays import words
from recorder.inspection.graph import NO_NODE
from recorder.inspection.java.heap import CLEANED, DEAD, ELEMENT, STATIC, JavaHeap
from recorder.inspection.java.paths import JavaPath, RootPaths
from recorder.inspection.native.blocks import UNIT, Blocks
from recorder.inspection.native.roots import Roots


class JavaFields:
    """A field is known by its index in the heap's `addresses`."""

    def __init__(self, heap: JavaHeap, paths: RootPaths) -> None:
        self._heap, self._paths = heap, paths
        self.path = cache(self._find_path)

    def roots(self, blocks: Blocks) -> tuple[Roots, Roots]:
        """Those of live objects and those of garbage. In each, the best claim comes first."""
        addresses = self._heap.addresses
        nodes = blocks.locate(addresses.values)
        found = np.flatnonzero(nodes != NO_NODE)
        nodes, marks, is_bare = nodes[found], addresses.marks[found], addresses.is_bare[found]
        # What a dead object points to was often freed long ago, and is now inside another block.
        counts = (marks < DEAD) | (addresses.values[found] == blocks.starts[nodes])
        is_cleaned = (marks >= CLEANED) & (marks < DEAD) & ~is_bare
        is_live = (marks < CLEANED) & ~(is_bare & np.isin(nodes, nodes[is_cleaned]))
        order = np.lexsort((marks, is_bare))
        live, garbage = order[is_live[order]], order[(counts & (marks >= CLEANED))[order]]
        return Roots(nodes[live], words(found[live])), Roots(nodes[garbage], words(found[garbage]))

    def direct_buffers(self) -> Blocks:
        """For an allocator that does not list its blocks. A slice lies within its buffer."""
        addresses, capacities = self._heap.addresses, self._heap.capacities
        _, mine, theirs = np.intersect1d(addresses.nodes, capacities["node"], return_indices=True)
        is_kept = addresses.marks[mine] < DEAD
        starts, sizes = addresses.values[mine[is_kept]], capacities["value"][theirs[is_kept]]
        order = np.lexsort((-sizes.astype(np.int64), starts))
        starts, ends = starts[order], (starts + sizes)[order]
        is_outer = starts >= np.maximum.accumulate(np.append(words([0]), ends))[:-1]
        is_outer &= ends > starts
        units = ((ends - starts + np.uint64(UNIT - 1)) // np.uint64(UNIT))[is_outer]
        return Blocks.without_edges(starts[is_outer], units)

    def _find_path(self, field: int) -> JavaPath:
        heap = self._heap
        node, index, value, mark, _ = (int(column.item(field)) for column in heap.addresses)
        if index == STATIC:
            holder = heap.class_nodes[node]
            name = next(each.name for each in holder.statics if each.value == value)
            return JavaPath((f"{holder.name}.{name}",), holder.name)
        owner = heap.class_name(node)
        if mark >= DEAD:
            return JavaPath((), owner)
        lineage = self._paths.from_last_static(self._paths.lineage(node))
        last = () if index == ELEMENT else (f"{owner}.{heap.classes.field_names[index]}",)
        if len(lineage) > 1 and _is_helper(owner, outer := heap.class_name(lineage[-2])):
            owner = outer
        if mark >= CLEANED:
            return JavaPath((), owner, is_cleaned=True)
        return JavaPath((*self._paths.fields(lineage), *last), owner)


def _is_helper(name: str, outer: str) -> bool:
    """A class often keeps its address in a small object that its cleaner can share."""
    return name.startswith(f"{outer}$") or name == "java.util.zip.ZStreamRef"
