"""The latest result of `recorder inspect` in a recording."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, cast, get_args

from jfr.model.holders import Holder, HolderKind, HolderState, InspectedRow, Inspection
from jfr.read.declared import declared_events, key_of

if TYPE_CHECKING:
    from jfr.events.inspection import HolderEvent, InspectedGroup
    from jfr.model.frames import Stack
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.stacks.naming import StackNamer


def read_inspection(chunk: Chunk, facts: Facts, namer: StackNamer) -> Inspection | None:
    """The agent writes all the events of one in the same flush."""
    if "profiler.Inspection" not in chunk.counts():
        return None
    from jfr.events.inspection import HeldBlock, HolderEvent, InspectedGroup, InspectionEvent

    latest = max(declared_events(chunk, InspectionEvent), key=lambda e: e.startTime, default=None)
    if latest is None:
        return None
    time = latest.startTime
    holders = {
        each.id: _holder(each)
        for each in declared_events(chunk, HolderEvent)
        if each.startTime == time
        and each.kind in get_args(HolderKind)
        and each.state in get_args(HolderState)
    }
    stacks: dict[int, Stack] = {}
    by_holder: defaultdict[int, Counter[int]] = defaultdict(Counter)
    by_stack: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for block in declared_events(chunk, HeldBlock):
        trace = chunk.stack(key_of(block.stackTrace))
        if block.startTime == time and block.holder in holders and trace:
            stack = stacks.setdefault(id(named := namer.stack(trace)), named)
            by_holder[block.holder][id(stack)] += block.estimatedSize
            by_stack[id(stack)][block.holder] += block.estimatedSize
    for key, sizes in by_holder.items():
        stack_id, sampled = sizes.most_common(1)[0]
        holders[key] = replace(holders[key], stack=stacks[stack_id], stack_bytes=sampled)
    rows = [each for each in declared_events(chunk, InspectedGroup) if each.startTime == time]

    def table(name: str) -> tuple[InspectedRow, ...]:
        return tuple(_row(each) for each in rows if each.table == name)

    return Inspection(
        allocator=latest.allocator or "",
        is_jvm=bool(latest.isJvm),
        has_blocks=bool(latest.hasBlocks),
        pause=latest.pause / 1e9 if latest.hasHeapDump else None,
        malloc_bytes=latest.mallocSize,
        block_count=latest.blockCount,
        heap_bytes=latest.heapSize,
        classes_bytes=latest.classesSize,
        unread_bytes=latest.unreadSize,
        swapped_bytes=latest.swappedSize,
        holders=tuple(holders.values()),
        sizes=table("sizes"),
        types=table("types"),
        mappings=table("mappings"),
        threads=table("threads"),
        seconds=facts.seconds(chunk, time),
        parts=[None, *(e for _, e in facts.resident.points() if e.startTime <= time)][-1],
        of_stacks={
            stack_id: holders[key]
            for stack_id, sizes in by_stack.items()
            for key, sampled in sizes.most_common(1)
            if 2 * sampled > sizes.total()
        },
    )


def _holder(event: HolderEvent) -> Holder:
    return Holder(
        kind=cast(HolderKind, event.kind),
        state=cast(HolderState, event.state),
        bytes=event.size,
        bytes_low=event.sizeLow,
        bytes_high=event.sizeHigh,
        resident_bytes=_known(event.residentSize),
        count=event.count,
        noun=event.noun or "block",
        block_size=event.blockSize or None,
        owner=event.owner or None,
        path=tuple((event.path or "").splitlines()),
        is_cleaned=bool(event.isCleaned),
        content=tuple((event.content or "").splitlines()),
    )


def _row(event: InspectedGroup) -> InspectedRow:
    sizes = (event.leastSize, event.mostSize) if event.mostSize else None
    return InspectedRow(
        event.name or "", event.count, event.size, _known(event.residentSize), sizes
    )


def _known(size: int) -> int | None:
    return None if size < 0 else size
