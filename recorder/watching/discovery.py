"""Notices JVMs as they appear, at little cost for each process that is none."""

import contextlib
import os
import time
from collections.abc import Container, Iterator

from recorder.errors import RecorderError
from recorder.target.process import Process, thread_count

# Tools such as jcmd are JVMs too, and are gone by then.
_YOUNGEST_SECONDS = 3
_FEWEST_THREADS = 5
# A program may load a JVM later.
_RECHECK_SECONDS = 60


class Discovery:
    def __init__(self) -> None:
        self._passed_over: dict[int, float] = {}

    def new_jvms(self, known: Container[int]) -> Iterator[Process]:
        """Each comes again a minute later, unless it is `known` by then."""
        now, pids = time.monotonic(), {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self._passed_over = {
            pid: until for pid, until in self._passed_over.items() if pid in pids and until > now
        }
        for pid in sorted(pids - self._passed_over.keys() - {os.getpid()}):
            process = None
            with contextlib.suppress(RecorderError):  # It has ended, or is another user's.
                if pid not in known and thread_count(pid) >= _FEWEST_THREADS:
                    process = self._if_jvm(Process.find(pid), now)
            if process:
                yield process

    def _if_jvm(self, process: Process, now: float) -> Process | None:
        if process.age_seconds() < _YOUNGEST_SECONDS:
            return None
        self._passed_over[process.pid] = now + _RECHECK_SECONDS
        return process if process.is_jvm() else None
