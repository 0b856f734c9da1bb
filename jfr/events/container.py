"""What the process's container is charged for, and the processes that it has started."""

from dataclasses import dataclass

from jfr.events.process import PROCESS
from jfr.format.declare import Bytes, Ticks, event
from jfr.format.stacks import StackTrace, Thread


@event("profiler.ContainerMemory", category=PROCESS)
@dataclass(frozen=True)
class ContainerMemory:
    """The memory cgroup and its processes. `cgroupVersion` is 0 without one, and for the root.

    `pageCache` and `kernelCache` can be reclaimed; version 1 does not tell the second, which is
    then -1, and only `machineKernelCache` bounds it. `kernel` includes `kernelCache` and `sockets`.
    `swapCache` is what swapping holds.
    `children`, `others` and `recorders` are anonymous bytes: of this process's descendants, of the
    rest of the group, and of the recorder's commands. `strangerCount` leaves out ancestors.
    `isComplete` is false while some processes have yet to be looked at.
    `tmpfs` is the mount that has gained most, where that is known.
    """

    startTime: Ticks
    cgroupVersion: int = 0
    charged: Bytes = 0
    anonymous: Bytes = 0
    sharedMemory: Bytes = 0
    pageCache: Bytes = 0
    lockedCache: Bytes = 0
    kernel: Bytes = 0
    kernelCache: Bytes = 0
    machineKernelCache: Bytes = 0
    sockets: Bytes = 0
    swapCache: Bytes = 0
    ownAnonymous: Bytes = 0
    ownShared: Bytes = 0
    children: Bytes = 0
    childCount: int = 0
    zombieCount: int = 0
    largestChild: str = ""
    others: Bytes = 0
    recorders: Bytes = 0
    strangerCount: int = 0
    largestOther: str = ""
    hasSubgroups: bool = False
    isComplete: bool = True
    tmpfs: str = ""
    tmpfsGain: Bytes = 0
    recordingSize: Bytes = 0


@event("profiler.Child", category=PROCESS)
@dataclass(frozen=True)
class Child:
    """A descendant that began while recording. It is repeated when it changes, and in each file.

    The thread and stack are those that started it, or its ancestor. `size` is the anonymous memory
    that it adds, and a page at least. `allocationTime` is when it was first measured.
    """

    startTime: Ticks
    eventThread: Thread | None
    stackTrace: StackTrace | None
    id: int
    pid: int
    size: Bytes
    name: str
    isZombie: bool
    isRepeated: bool
    allocationTime: Ticks


@event("profiler.ChildEnded", category=PROCESS)
@dataclass(frozen=True)
class ChildEnded:
    """When the agent found that it had been reaped, or had left the cgroup."""

    startTime: Ticks
    id: int
