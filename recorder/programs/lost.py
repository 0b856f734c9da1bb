"""Sums the blocks that were left at exit, by how they can be reached and by their stack."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import jfr
from jfr.analysis.model import BLOCK_CLASSES, LOST, Library, Stack
from jfr.analysis.naming import StackNamer
from jfr.analysis.patterns import Patterns
from jfr.symbols.symbolizer import DebugInfo

PERHAPS_LOST = (*LOST, "possibly_lost")
SUPPRESSED = "suppressed"


@dataclass(frozen=True)
class Blocks:
    """The blocks of one class that one stack allocated."""

    kind: str
    stack: Stack
    bytes: int
    count: int


def blocks_left(recording: jfr.Recording, suppress: Iterable[str] = ()) -> list[Blocks]:
    """The worst class first, and within it the largest."""
    patterns, namer = Patterns(suppress), StackNamer()
    namer.symbolizer = DebugInfo().symbolizer(_libraries(recording))
    sizes: dict[tuple[str, Stack], list[int]] = defaultdict(list)
    for chunk in recording.chunks():
        by_key = defaultdict(list)
        for event in chunk.events("profiler.Reachability"):
            by_key[event.kind, event.raw("stackTrace")].append(event.size)
        for (kind, key), found in by_key.items():
            trace = chunk.stack(key)
            stack = namer.stack(trace) if trace else ()
            sizes[SUPPRESSED if patterns.match(stack) else kind, stack] += found
    groups = [Blocks(kind, stack, sum(each), len(each)) for (kind, stack), each in sizes.items()]
    return sorted(groups, key=lambda group: (BLOCK_CLASSES.index(group.kind), -group.bytes))


def class_totals(groups: list[Blocks]) -> dict[str, tuple[int, int]]:
    """The bytes and the blocks of every class."""
    members = {kind: [group for group in groups if group.kind == kind] for kind in BLOCK_CLASSES}
    return {
        kind: (sum(group.bytes for group in each), sum(group.count for group in each))
        for kind, each in members.items()
    }


def _libraries(recording: jfr.Recording) -> list[Library]:
    events = recording.events("profiler.Library")
    return [Library(event.name, event.path, event.buildId or None) for event in events]
