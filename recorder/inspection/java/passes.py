"""Runs the three passes over a heap dump's objects, which are written in C."""

import random
from collections.abc import Callable

import numpy as np

from jfr.lib import ffi, lib
from recorder.errors import RecorderError
from recorder.inspection.arrays import (
    Array,
    bounds_of,
    owning_lists,
    pointer,
    require_memory,
    take_list,
)
from recorder.inspection.graph import BARRED, LAST_EDGE, NO_EDGES, NO_NODE, Graph
from recorder.inspection.java.classes import ARRAY_TYPES, OBJECT, DumpedClasses
from recorder.inspection.java.records import DamagedDumpError, Records
from recorder.inspection.shares import Draw

FIND = np.dtype([("node", "u4"), ("what", "u4"), ("value", "u8")])
CLASS_TAG = 0x20
# No object is larger, apart from arrays.
_WINDOW = 1 << 20
_BETWEEN_REPORTS = 32 << 20
_DRAWS = 16384


class Passes:
    def __init__(self, records: Records, progress: Callable[[int, int], None]) -> None:
        self._records, self._progress = records, progress
        self._window = np.empty(_WINDOW, np.uint8)
        self._c = owning_lists("struct jfr_hprof *", "finds", "edges", "ids.pages", "ids.table")
        self._c.input.fd, self._c.input.window_size = records.fd, _WINDOW
        self._c.input.window = pointer(self._window, "uint8_t")
        self._ids = ffi.addressof(self._c, "ids")
        self._lent: list[object] = []
        self.object_count = 0

    def node(self, object_id: int) -> int:
        return int(lib.jfr_ids_find(self._ids, object_id))

    def count(self) -> Array:
        finds = self._run(lib.JFR_PASS_COUNT)
        self.object_count = lib.jfr_ids_number(self._ids)
        if self.object_count >= BARRED:
            raise RecorderError(
                f"the heap has {self.object_count:,} objects, and the limit is two billion; "
                "inspect without --heap-dump"
            )
        self._c.sample_step = self._c.bytes // _DRAWS + 1
        return finds

    def link(self, classes: DumpedClasses, native: list[tuple[int, int]]) -> tuple[Graph, Array]:
        c, bounds = self._c, bounds_of(native)
        rows = [
            (each.id, *layout, NO_NODE if each.loader in classes.built_in_loaders else node)
            for each, layout in zip(classes.all, classes.layouts, strict=True)
            for node in [self.node(each.id)]
        ]
        table = ffi.new("struct jfr_java_class[]", rows)
        self._lent += [table, bounds]
        c.classes, c.class_count = table, len(rows)
        c.fields = pointer(classes.fields, "struct jfr_java_field")
        indexes = {ARRAY_TYPES.get(each.name): index for index, each in enumerate(classes.all)}
        c.array_classes = [indexes.get(code, NO_NODE) for code in range(len(c.array_classes))]
        c.array_header, c.reference_size = classes.array_header, classes.reference_size
        c.native = [pointer(bounds, "uint64_t"), len(bounds)]
        slots = np.full(self.object_count, NO_EDGES, np.uint32)
        c.slots = pointer(slots)
        self._link_classes(classes, slots)
        finds = self._run(lib.JFR_PASS_LINK)
        return Graph(slots, take_list(c.edges, np.uint32), step=1), finds

    def describe(self, graph: Graph, least_dead_mark: int) -> tuple[Array, list[Draw], int]:
        """The marks become classes. Gives each one's field, a sample, and the live bytes."""
        c, held_by = self._c, np.zeros(self.object_count, np.uint32)
        c.parents, c.held_by = pointer(graph.parents), pointer(held_by)
        c.least_dead_mark, c.bytes, step = least_dead_mark, 0, c.sample_step
        c.random, c.next_sample = random.getrandbits(64), random.randrange(step)
        finds = self._run(lib.JFR_PASS_DESCRIBE).tolist()
        small = sum(size < step for _, _, size in finds)
        share = c.small_bytes / max(small, 1)
        draws = [Draw(node, size, size if size >= step else share) for node, _, size in finds]
        return held_by, draws, c.bytes

    def _link_classes(self, classes: DumpedClasses, slots: Array) -> None:
        edges: list[int] = []
        for each in classes.all:
            ids = [static.value for static in each.statics if static.type == OBJECT]
            slots[self.node(each.id)] = len(edges)
            edges += map(self.node, (*ids, each.parent, each.domain))
            edges.append(self.node(each.loader) | LAST_EDGE)
        require_memory(lib.jfr_list_reserve(ffi.addressof(self._c, "edges"), 4, len(edges)))
        ffi.memmove(self._c.edges.items, np.array(edges, np.uint32), 4 * len(edges))
        self._c.edges.count = len(edges)

    def _run(self, which: int) -> Array:
        size, reading = self._records.size, self._c.input
        for reading.at, reading.end in self._records.segments:
            while reading.at < reading.end:
                start = reading.at
                self._progress(which * size + start, 3 * size)
                pause = min(reading.end, start + _BETWEEN_REPORTS)
                result = lib.jfr_hprof_read(self._c, which, pause)
                require_memory(result != lib.JFR_HPROF_NO_MEMORY)
                if result != lib.JFR_HPROF_OK:
                    raise DamagedDumpError(f"is damaged after byte {start:,}")
        return take_list(self._c.finds, FIND)
