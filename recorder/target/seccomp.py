"""What /proc shows of a process's seccomp filters: that they exist, not what they allow."""

from dataclasses import dataclass

from recorder.target.process import Process

_STRICT, _FILTERED = "1", "2"


@dataclass(frozen=True)
class Confinement:
    is_strict: bool
    filters: int
    """Before Linux 5.9, 1 stands for any number."""


def confinement(process: Process, thread: int | None = None) -> Confinement:
    """Of one thread, or of the first. Each thread has filters of its own."""
    status = process.status(thread)
    mode = status.get("Seccomp")
    return Confinement(mode == _STRICT, int(status.get("Seccomp_filters", mode == _FILTERED)))
