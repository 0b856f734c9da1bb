"""Where tasks run: on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import TypeVar

from jfr.errors import JfrError

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_TASKS_AHEAD = 3


@dataclass(frozen=True)
class Workers:
    """Without an executor, tasks run in this process."""

    executor: Executor | None = None
    count: int = 1

    def map(self, work: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> Iterator[_Result]:
        """Results in the order of the tasks, with only a few waiting in memory at a time."""
        if self.executor is None:
            yield from map(work, tasks)
            return
        running: deque[Future[_Result]] = deque()
        try:
            for task in tasks:
                running.append(self.executor.submit(work, task))
                if len(running) >= self.count * _TASKS_AHEAD:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


@contextmanager
def local_workers(count: int | None, file_count: int) -> Iterator[Workers]:
    """`count` processes; by default one for each core that this process may use."""
    count = min(count or len(os.sched_getaffinity(0)), file_count)
    if count <= 1:
        yield Workers()
        return
    # A fork starts with everything imported, but is not safe beside other threads or a JVM.
    may_fork = threading.active_count() == 1 and "jpype" not in sys.modules
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    stop_signal, stop = context.Pipe(duplex=False)
    executor = ProcessPoolExecutor(count, context, _start_worker, (stop_signal, stop))
    try:
        yield Workers(executor, count)
        executor.shutdown()
    except BrokenExecutor as error:
        raise JfrError(
            "a worker process died, perhaps for lack of memory; try fewer with --jobs"
        ) from error
    finally:
        stop.close()
        executor.shutdown(cancel_futures=True)
        stop_signal.close()


def _start_worker(stop_signal: Connection, stop: Connection) -> None:
    """Leave Ctrl-C to the parent, and end as soon as it gives up or dies."""

    def end_with_parent() -> None:
        stop_signal.poll(None)
        os._exit(1)

    stop.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
