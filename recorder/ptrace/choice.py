"""Chooses the threads that may be borrowed to load the agent."""

from collections.abc import Iterator

from recorder.errors import RecorderError
from recorder.target.process import Process
from recorder.target.seccomp import confinement

_HELPERS = ("jemalloc_bg_thd", "iou-", "jfr-")


def threads_to_borrow(process: Process) -> Iterator[int]:
    """The program's own, and none that is in a tighter sandbox than the process as a whole.

    The borrowed thread makes the calls of `dlopen`, and the agent's threads inherit its filters.
    """
    names = process.threads()
    inherited = names.get(process.pid)
    usual = confinement(process)
    for thread, name in names.items():
        if name.startswith(_HELPERS) and name != inherited:
            continue
        try:
            its = confinement(process, thread)
        except RecorderError:
            continue  # It has ended.
        if its.filters <= usual.filters and not its.is_strict:
            yield thread
