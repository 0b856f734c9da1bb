"""How fast a program really grows. This reads /proc, and uses nothing of the recorder's."""

import contextlib
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

SECONDS_BETWEEN_READINGS = 0.5


@dataclass(frozen=True)
class Growth:
    """Least-squares slopes in bytes a second, of the program and its children together."""

    seconds: float
    anonymous: float
    files: float
    core_share: float


def watch(pid: int, goes_on: Callable[[float], bool]) -> Growth:
    """Reads RSS for as long as `goes_on` holds of the seconds so far, and at least twice."""
    program = psutil.Process(pid)
    start, cpu_at_start = time.monotonic(), _cpu_seconds(program)
    readings = [(0.0, *_resident(program))]
    while len(readings) < 2 or goes_on(readings[-1][0]):
        time.sleep(SECONDS_BETWEEN_READINGS)
        readings.append((time.monotonic() - start, *_resident(program)))
    times, anonymous, files = zip(*readings, strict=True)
    return Growth(
        seconds=times[-1],
        anonymous=statistics.linear_regression(times, anonymous).slope,
        files=statistics.linear_regression(times, files).slope,
        core_share=(_cpu_seconds(program) - cpu_at_start) / times[-1],
    )


def _resident(program: psutil.Process) -> tuple[int, int]:
    anonymous = files = 0
    for process in (program, *program.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            anonymous += memory.rss - memory.shared
            files += memory.shared
    return anonymous, files


def _cpu_seconds(program: psutil.Process) -> float:
    times = program.cpu_times()
    return float(times.user + times.system)
