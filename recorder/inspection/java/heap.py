"""A heap dump as a tree: each object under the one through which a root reaches it first."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import numpy as np

from recorder.inspection.arrays import Array
from recorder.inspection.graph import BARRED, NO_NODE, Graph
from recorder.inspection.java.classes import LONG, DumpedClasses, Use
from recorder.inspection.java.passes import CLASS_TAG, FIND, Passes
from recorder.inspection.java.records import Records

#: An object's mark is its distance from a root, plus one of these.
SOFT, CLEANED, DEAD = 1 << 30, 2 << 30, 3 << 30
#: In the place of a field.
ELEMENT, STATIC = NO_NODE, NO_NODE - 1

OF_THE_JVM = "(the JVM)"

_JNI_GLOBAL, _JNI_LOCAL, _JAVA_FRAME, _THREAD = 1, 2, 3, 8
_ROOT_NAMES = {
    _JNI_GLOBAL: "(a JNI global reference)",
    _JNI_LOCAL: "(a JNI local reference)",
    _JAVA_FRAME: "(a local variable)",
    _THREAD: "(a thread)",
}
# A method may hold the inside of a collection for a moment, so statics get this much of a lead.
_LEAD_OF_STATICS = 2
# An object that a cleaner's own data leads to may have a cleaner too.
_MOST_ROUNDS = 8


class Addresses(NamedTuple):
    """The numbers in the heap that may be pointers to native memory."""

    nodes: Array
    fields: Array
    values: Array
    marks: Array
    """Of the objects that have them."""
    is_bare: Array
    """In a Long or a long[], which may be a mere index of what others own."""


class JavaHeap:
    def __init__(
        self,
        file: BinaryIO,
        native: list[tuple[int, int]],
        progress: Callable[[int, int], None],
        *,
        with_capacities: bool = False,
    ) -> None:
        records = Records(file)
        self._passes = passes = Passes(records, progress)
        finds = passes.count()
        places = finds[finds["what"] == CLASS_TAG][["value", "node"]].tolist()
        self.classes = DumpedClasses(records, places, sizes=with_capacities)
        self.class_nodes = {self.node(each.id): each for each in self.classes.all}
        self.roots = self._name_roots(finds[finds["what"] != CLASS_TAG], records)
        graph, finds = passes.link(self.classes, native)
        uses = np.append(self.classes.uses, Use.BOXED_ADDRESS)
        uses = uses[np.minimum(finds["what"], len(uses) - 1)]
        self._reach(graph, finds[uses == Use.SOFT_REFERENT], finds[uses == Use.CLEANED_REFERENT])
        self.addresses = self._addresses(graph, finds, uses)
        self.capacities = finds[uses == Use.CAPACITY]
        loaders = {each.loader for each in self.classes.all} - self.classes.built_in_loaders
        nodes = np.array([each for each in map(self.node, loaders) if each != NO_NODE], np.uint32)
        self.loader_marks = dict(zip(nodes.tolist(), _marks(graph, nodes).tolist(), strict=True))
        graph.finish()
        self.held_by, self.draws, self.live_bytes = passes.describe(graph, CLEANED)
        self.parents, self.kinds = graph.parents, graph.marks
        # Each class object is a kind of its own, so that no two make a run.
        self.kinds[list(self.class_nodes)] = len(self.classes.all) + np.arange(
            len(self.class_nodes)
        )

    @property
    def object_count(self) -> int:
        return self._passes.object_count

    def node(self, object_id: int) -> int:
        return self._passes.node(object_id)

    def class_name(self, node: int) -> str:
        kind: int = self.kinds.item(node)
        if kind < len(self.classes.all):
            return self.classes.all[kind].name
        return "java.lang.Class" if node in self.class_nodes else "?"

    def _name_roots(self, finds: Array, records: Records) -> dict[int, str]:
        roots: dict[int, str] = {}
        tags, values = finds["what"].tolist(), finds["value"].tolist()
        rows = zip(tags[::2], values[::2], values[1::2], strict=True)
        # A thread is a thread, although its own methods also hold it.
        for tag, object_id, place in sorted(rows, key=lambda row: row[0] != _THREAD):
            method = records.method_at(*divmod(place, 1 << 32)) if tag == _JAVA_FRAME else None
            name = f"{method}()" if method else _ROOT_NAMES.get(tag, OF_THE_JVM)
            roots.setdefault(self.node(object_id), name)
        roots.pop(NO_NODE, None)
        return roots

    def _reach(self, graph: Graph, soft: Array, cleaned: Array) -> None:
        """Strong paths first. One list holds every cleaner, so each goes with its object."""
        graph.parents[cleaned["node"]] = BARRED
        built_in = self.classes.built_in_loaders
        lasting = [(e.loader == 0, n) for n, e in self.class_nodes.items() if e.loader in built_in]
        graph.seed([node for _, node in sorted(lasting)], 0)
        graph.spread(_LEAD_OF_STATICS - 1)
        graph.seed(list(self.roots), _LEAD_OF_STATICS)
        graph.spread()
        soft = soft[soft["value"] != NO_NODE]
        known = cleaned[cleaned["value"] != NO_NODE]
        for _ in range(_MOST_ROUNDS):
            attached = _follow(graph, known["value"], known["node"], BARRED)
            if not attached + _follow(graph, soft["node"], soft["value"], NO_NODE, SOFT):
                break
        graph.seed(known["value"], CLEANED)
        graph.spread()
        waiting = cleaned["node"][graph.parents[cleaned["node"]] == BARRED]
        graph.parents[waiting] = NO_NODE
        graph.seed(waiting, CLEANED + SOFT // 2)
        graph.spread()

    def _addresses(self, graph: Graph, finds: Array, uses: Array) -> Addresses:
        is_address = (uses == Use.ADDRESS) | (uses == Use.BOXED_ADDRESS)
        statics = [
            (node, STATIC, static.value)
            for node, each in self.class_nodes.items()
            for static in each.statics
            if static.type == LONG and static.value
        ]
        rows = np.concatenate([finds[is_address], np.array(statics, FIND)])
        is_bare = np.append(uses[is_address] == Use.BOXED_ADDRESS, np.zeros(len(statics), bool))
        marks = _marks(graph, rows["node"])
        return Addresses(rows["node"], rows["what"], rows["value"], marks, is_bare)


def _follow(graph: Graph, parents: Array, children: Array, state: int, least_mark: int = 0) -> int:
    """Adds the edges from reached parents to children in that state, and says how many."""
    wanted = (graph.parents[parents] != NO_NODE) & (graph.parents[parents] != BARRED)
    wanted &= graph.parents[children] == state
    parents, children = parents[wanted], children[wanted]
    graph.parents[children] = NO_NODE
    graph.seed(children, (graph.marks[parents] + 1) | least_mark, parents)
    graph.spread()
    return len(children)


def _marks(graph: Graph, nodes: Array) -> Array:
    return np.where(graph.parents[nodes] == NO_NODE, np.uint32(DEAD), graph.marks[nodes])
