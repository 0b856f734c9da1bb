"""Runs a task in a process of its own, which finishes it even if `recorder` is killed.

A thread whose tracer dies while it is borrowed returns to address 0, and takes its process along.
"""

import os
import pickle
import select
import signal
from collections.abc import Callable
from typing import NoReturn

from recorder.errors import RecorderError

_PATIENCE_SECONDS = 60
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def run_to_completion(task: Callable[[], None]) -> None:
    """Raises the RecorderError that the task raises."""
    reading, writing = os.pipe()
    helper = os.fork()
    if helper == 0:
        _serve(task, writing)
    os.close(writing)
    with open(reading, "rb") as results:
        waiting = select.poll()
        waiting.register(results, select.POLLIN)
        if not waiting.poll(_PATIENCE_SECONDS * 1000):
            raise RecorderError(
                f"loading the agent takes over {_PATIENCE_SECONDS} s; process {helper} will give "
                "the borrowed thread back when it is done, and must not be killed"
            )
        result = results.read()
    os.waitpid(helper, 0)
    if not result:
        raise RecorderError(f"process {helper}, which was loading the agent, was killed")
    if error := pickle.loads(result):
        raise error


def _serve(task: Callable[[], None], results: int) -> NoReturn:
    outcome = None
    try:
        os.setsid()
        for number in _ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        task()
    except RecorderError as error:
        outcome = error
    except BaseException as error:
        outcome = RecorderError(f"loading the agent failed: {error!r}")
    finally:
        try:
            os.write(results, pickle.dumps(outcome))
        finally:
            os._exit(0)
