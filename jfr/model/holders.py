"""What a process's memory is, and who holds it: `Report.inspection`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from jfr.model.frames import NamedFrame, Stack

if TYPE_CHECKING:
    from jfr.events.process import ResidentParts

# Some libraries disguise a few pointers, so a little of any process seems lost.
_LEAST_LOST, _LEAST_LOST_SHARE = 4 << 20, 0.02

HolderKind = Literal["malloc", "java-heap", "classes"]
HolderState = Literal["java", "garbage", "native", "lost", "unknown"]


@dataclass(frozen=True)
class Holder:
    """Memory that is held in one way."""

    kind: HolderKind
    state: HolderState
    bytes: int
    #: The 95% interval. The low end also allows for what malloc adds to each block.
    bytes_low: int
    bytes_high: int
    #: Only for malloc's blocks.
    resident_bytes: int | None
    #: How many there are of what `noun` names, such as "zlib stream" or "block".
    count: int
    noun: str
    #: Where the blocks are all of one size.
    block_size: int | None = None
    #: The class or C++ type nearest to the blocks.
    owner: str | None = None
    #: From the root down to the owner. Of a collection, only its first field is there.
    path: tuple[str, ...] = ()
    #: Whether a cleaner or a finalizer waits for an owner that is garbage.
    is_cleaned: bool = False
    #: Typical strings, if they were asked for.
    content: tuple[str, ...] = ()
    #: Where most of those blocks were allocated that the recording sampled.
    stack: Stack = ()
    #: How many of its bytes are known to come from there.
    stack_bytes: int = 0
    place: NamedFrame | None = None


@dataclass(frozen=True)
class InspectedRow:
    """Blocks, mappings or threads that are alike."""

    name: str
    count: int
    bytes: int = 0
    resident_bytes: int | None = None
    #: The least and the most bytes of one, where they are grouped by size.
    sizes: tuple[int, int] | None = None


@dataclass(frozen=True)
class Inspection:
    allocator: str
    is_jvm: bool
    #: Whether malloc's blocks could be read one by one, as glibc's can.
    has_blocks: bool
    #: For how many seconds the JVM stood still, or None without a heap dump.
    pause: float | None
    #: The blocks in use, with their headers, resident or not.
    malloc_bytes: int
    block_count: int
    #: Reachable Java objects, and the metaspace of loaders that could unload.
    heap_bytes: int
    classes_bytes: int
    #: What could not be read: of malloc's heaps, and because it is swapped out.
    unread_bytes: int
    swapped_bytes: int
    #: The largest first.
    holders: tuple[Holder, ...]
    sizes: tuple[InspectedRow, ...]
    types: tuple[InspectedRow, ...]
    mappings: tuple[InspectedRow, ...]
    threads: tuple[InspectedRow, ...]
    #: Since the recording began.
    seconds: float = 0.0
    #: The parts of RSS at that time.
    parts: ResidentParts | None = field(default=None, repr=False)
    #: The holder of most of a stack's sampled bytes, by the `id` of the stack.
    of_stacks: dict[int, Holder] = field(default_factory=dict, compare=False, repr=False)

    @property
    def total_bytes(self) -> int:
        return self.malloc_bytes + self.heap_bytes + self.classes_bytes

    @property
    def leaks(self) -> list[Holder]:
        """What is lost, where that is too much to be a mistake."""
        least = max(_LEAST_LOST, _LEAST_LOST_SHARE * self.malloc_bytes)
        return [each for each in self.holders if each.state == "lost" and each.bytes >= least]

    def malloc_in(self, state: HolderState) -> int:
        return sum(e.bytes for e in self.holders if (e.kind, e.state) == ("malloc", state))
