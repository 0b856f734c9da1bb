"""Sampled allocations and their frees, and what is needed to judge them."""

from dataclasses import dataclass
from typing import Annotated

from jfr.events import NATIVE_MEMORY
from jfr.format.declare import Address, Bytes, Float32, Label, Ticks, event, skippable_from
from jfr.format.stacks import StackTrace, Thread

Weight = Annotated[Float32, Label("Sample weight", "How many allocations the sample stands for")]
EstimatedSize = Annotated[Bytes, Label("Estimated Size", "Size times weight: the column to sum")]


@skippable_from("weight")
@event("profiler.Malloc", label="malloc", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Malloc:
    """A sampled allocation. One at an address that is still live means an unseen free."""

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    address: Address
    size: Bytes
    weight: Weight
    estimatedSize: EstimatedSize


@event("profiler.Free", label="free", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Free:
    """The free of a sampled block. The agent gives it no stack."""

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    address: Address


@event("profiler.Inherited", label="Inherited Bytes", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Inherited:
    """The Malloc of this time and address is a realloc: `size` bytes predate the recording."""

    startTime: Ticks
    address: Address
    size: Bytes


@event("profiler.TouchedBlock", label="Resident Part of a Block", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class TouchedBlock:
    """One of up to 512 large live blocks, chosen by size. Sum those of one time for a stack."""

    startTime: Ticks
    stackTrace: StackTrace | None
    estimatedSize: Bytes
    residentSize: Bytes


@event("profiler.Peak", label="Peak of Live Bytes", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Peak:
    """A new highest live total, taken before thinning. No sample live at that time is thinned."""

    startTime: Ticks
    estimatedSize: Bytes


@event("profiler.Collection", label="Garbage Collection Seen", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class Collection:
    """When a collection was first noticed. `count` is the JVM's total so far."""

    startTime: Ticks
    count: int


@event("profiler.AllocatorTotals", label="Allocator Totals", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class AllocatorTotals:
    """The allocator's own count of what it has handed out, and of what it holds besides."""

    startTime: Ticks
    inUse: Bytes
    retained: Bytes
