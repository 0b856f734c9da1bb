"""The fields that lead from a root to an object, as the user thinks of them."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from jfr.stacks.collections import is_collection
from recorder.inspection.graph import Lineage, Lineages
from recorder.inspection.java.classes import OBJECT
from recorder.inspection.java.heap import OF_THE_JVM, JavaHeap

_OF_JDK = ("java.", "jdk.", "sun.")
_NOUNS = {
    r"java\.nio\.Direct": "direct buffer",
    r"jdk\.internal\.foreign\.": "memory segment",
    r"(.*\.)?io\.netty\.buffer\.(Pool|Adaptive)": "pool chunk",
}


class JavaPath(NamedTuple):
    fields: tuple[str, ...]
    owner: str
    is_cleaned: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        """The same by whichever field a collection was entered."""
        return tuple(
            class_of(each) if is_collection(class_of(each)) else each for each in self.fields
        )

    @property
    def own_key(self) -> tuple[str, ...]:
        """Without the JDK's fields at its end, which differ for reasons of the JDK's own."""
        key = self.key
        outside = (index for index, each in enumerate(key) if not each.startswith(_OF_JDK))
        return key[: max(outside, default=0) + 1]

    @property
    def noun(self) -> str:
        known = (noun for start, noun in _NOUNS.items() if re.match(start, self.owner))
        return next(known, f"{self.owner.rpartition('.')[2]} object")


def class_of(field: str) -> str:
    return field.rpartition(".")[0]


class RootPaths:
    def __init__(self, heap: JavaHeap) -> None:
        self._heap = heap
        self._lineages = Lineages(heap.parents, heap.kinds, heap.kinds)
        self._copies = Counter(each.name for each in heap.classes.all)
        self._is_collection = cache(is_collection)
        self._statics = cache(self._find_statics)

    def lineage(self, node: int) -> Lineage:
        return self._lineages.of(node)

    def from_last_static(self, lineage: Lineage) -> Lineage:
        """How a class is reached is of no interest, unless it is loaded again and again."""
        for index in reversed(range(1, len(lineage) - 1)):
            holder = self._heap.class_nodes.get(lineage[index])
            if holder and self._copies[holder.name] == 1:
                name = self._statics(lineage[index]).get(lineage[index + 1], "<")
                if not name.startswith("<"):
                    return lineage[index:]
        return lineage

    def fields(self, lineage: Lineage) -> tuple[str, ...]:
        heap = self._heap
        fields = [] if lineage[0] in heap.class_nodes else [heap.roots.get(lineage[0], OF_THE_JVM)]
        # Within a collection. Once its nodes or its array are passed, another may begin.
        is_inside = is_at_elements = False
        for parent, child in pairwise(lineage):
            name, held_by = heap.class_name(parent), heap.held_by.item(child)
            if holder := heap.class_nodes.get(parent):
                fields.append(f"{holder.name}.{self._statics(parent).get(child, '<class>')}")
                is_inside = False
            elif name.endswith("]"):
                is_at_elements = True
            elif heap.kinds.item(parent) != heap.kinds.item(child):
                is_part = self._is_collection(name)
                if not (is_part and is_inside and ("$" in name or not is_at_elements)):
                    field = heap.classes.field_names[held_by - 1] if held_by else None
                    is_class = child in heap.class_nodes
                    fields.append(f"{name}.{field or ('<class>' if is_class else 'referent')}")
                is_at_elements = is_part and is_inside and "$" in name
                is_inside = is_part
        return tuple(fields)

    def _find_statics(self, node: int) -> dict[int, str]:
        """The name of the field for each child of a class."""
        holder = self._heap.class_nodes[node]
        named = [(each.value, each.name) for each in holder.statics if each.type == OBJECT]
        named += [(holder.loader, "<loader>"), (holder.domain, "<protection domain>")]
        return {self._heap.node(value): name for value, name in reversed(named)}
