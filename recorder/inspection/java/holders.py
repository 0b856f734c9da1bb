"""The few fields that hold most of the Java heap, and those that keep class loaders alive."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from jfr.model.holders import Holder, HolderKind, HolderState
from jfr.stacks.collections import is_collection
from recorder.inspection.graph import Lineage
from recorder.inspection.java.heap import CLEANED, JavaHeap
from recorder.inspection.java.paths import JavaPath, RootPaths, class_of
from recorder.inspection.shares import Draw, draw, grouped, interval, listed, total, usual

# An object with this share of the heap under it is a place where memory piles up.
_PILE = 0.02
# The path goes on into the pile if it is that of this share of its bytes.
_TYPICAL = 0.4
_LOADER_DRAWS = 2048


def heap_holders(heap: JavaHeap, paths: RootPaths, whole: int) -> Iterator[Holder]:
    """`whole` is all the memory that is explained, beside which a holder may be too small."""
    lineages = {each.node: paths.lineage(each.node) for each in heap.draws}
    under: Counter[int] = Counter()
    for each in heap.draws:
        under.update(dict.fromkeys(lineages[each.node][:-1], round(each.bytes)))

    def pile(lineage: Lineage) -> int:
        """How much of the lineage says which pile it is on: up to the last that is large."""
        large = (i for i, node in enumerate(lineage) if under[node] >= _PILE * heap.live_bytes)
        end = max(large, default=0) + 1
        # A class or a thread is no pile, but each of its fields may be.
        return end + (lineage[end - 1] in heap.class_nodes or end == 1)

    def path_to(lineage: Lineage, end: int) -> JavaPath:
        lineage = (*paths.from_last_static(lineage[: pile(lineage)]), *lineage[pile(lineage) : end])
        return JavaPath(paths.fields(lineage), heap.class_name(lineage[-1]))

    def short_path(each: Draw) -> JavaPath:
        return path_to(lineages[each.node], pile(lineages[each.node]))

    def whole_path(each: Draw) -> JavaPath:
        return path_to(lineages[each.node], len(lineages[each.node]))

    def key(each: Draw) -> tuple[str, ...]:
        fields = short_path(each).fields
        while len(fields) > 1 and is_collection(class_of(fields[-1])):
            fields = fields[:-1]
        return JavaPath(fields, "").key

    groups, rest = listed(grouped(heap.draws, key), whole)
    for group in groups.values():
        path = usual(group, whole_path, _TYPICAL) or usual(group, short_path, 0)
        yield _holder("java-heap", "java", group, heap.draws, path, "object")
    if rest:
        yield _holder("java-heap", "java", rest, heap.draws, None, "other object")


def loader_holders(
    heap: JavaHeap, paths: RootPaths, metaspace: Mapping[str, int], whole: int
) -> Iterator[Holder]:
    """`metaspace` is by the loaders' class. Those of one class share it by their classes."""
    classes = Counter(heap.node(each.loader) for each in heap.classes.all)
    nodes = list(heap.loader_marks)
    of_kind: Counter[str] = Counter()
    for node in nodes:
        of_kind[heap.class_name(node)] += classes[node]
    sizes = [
        metaspace.get(name, 0) * classes[node] // of_kind[name]
        for node in nodes
        for name in [heap.class_name(node)]
    ]
    draws = [
        each._replace(node=nodes[each.node])
        for each in draw(np.array(sizes, np.uint64), _LOADER_DRAWS)
    ]

    def path(each: Draw) -> JavaPath:
        is_live = heap.loader_marks[each.node] < CLEANED
        fields = paths.fields(paths.lineage(each.node)) if is_live else ()
        return JavaPath(fields, heap.class_name(each.node))

    # Each loader's classes have names of their own, so only the start of a path is alike.
    groups, rest = listed(grouped(draws, lambda e: (path(e).key[:2], path(e).owner)), whole)
    for (key, _), group in groups.items():
        state: HolderState = "java" if key else "garbage"
        yield _holder("classes", state, group, draws, usual(group, path, 0), "class loader")
    if rest:
        yield _holder("classes", "java", rest, draws, None, "other class loader")


def _holder(
    kind: HolderKind,
    state: HolderState,
    group: Sequence[Draw],
    every: Sequence[Draw],
    path: JavaPath | None,
    noun: str,
) -> Holder:
    count = max(1, round(sum(each.bytes / each.size for each in group)))
    fields, owner = (path.fields, path.owner) if path else ((), None)
    low, high = interval(group, every)
    return Holder(kind, state, total(group), low, high, None, count, noun, None, owner, fields)
