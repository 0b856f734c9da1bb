"""Keeps the inspection from taking memory that the inspected process needs."""

import contextlib
import os
import resource
from collections.abc import Iterator

from jfr.report.units import size
from recorder.errors import RecorderError
from recorder.inspection.snapshot import Snapshot
from recorder.target.process import Process

# The process may grow meanwhile, so it keeps the rest.
_OUR_SHARE = 0.75


def free_memory(process: Process, snapshot: Snapshot) -> tuple[int, str]:
    """What the two of us can still take, and the way out where that is too little."""
    with open("/proc/meminfo", encoding="ascii") as file:
        machine = next(int(line.split()[1]) << 10 for line in file if "MemAvailable" in line)
    is_beside = Process.find(os.getpid()).read("cgroup") == process.read("cgroup")
    if is_beside and snapshot.below_limit is not None and snapshot.below_limit < machine:
        return snapshot.below_limit, "run it from the host, or from a container of its own"
    return machine, "free some on this machine"


@contextlib.contextmanager
def bounded_memory(free: int, way_out: str) -> Iterator[None]:
    allowed = round(max(free, 0) * _OUR_SHARE)
    before = resource.getrlimit(resource.RLIMIT_DATA)
    limit = Process.find(os.getpid()).status_bytes("VmData") + allowed
    if before[0] == resource.RLIM_INFINITY or limit < before[0]:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, before[1]))
    try:
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, before)
    except MemoryError:
        raise RecorderError(
            f"the inspection needs more than the {size(allowed)} of memory that it can take "
            f"without risk to the process: {way_out}"
        ) from None
