"""Lets running programs take short turns, so that all meet the same moments of a noisy host.

A program is stopped between its turns, with all its threads and children. So what a profiler does
in the background falls into its own turns, and never into another's.
"""

import contextlib
import functools
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks.agent.figures import interleave
from tests.support import Target


@contextlib.contextmanager
def own_group(command: Sequence[object], folder: Path, env: Mapping[str, str]) -> Iterator[Target]:
    """A program that is ready for its first command, and leads a process group."""
    with Target(command, cwd=folder, env=env, preexec_fn=os.setpgrp) as target:
        try:
            target.wait_for("ready")
            yield target
        finally:
            if target.process.poll() is None:
                os.killpg(target.pid, signal.SIGKILL)


def take_turns(targets: Mapping[str, Target], lines: Sequence[str]) -> dict[str, list[list[int]]]:
    """Give each line to each program in a turn of its own, and return the numbers they answer."""
    turns = {name: functools.partial(_turn, targets[name], iter(lines)) for name in targets}
    _signal_all(targets, signal.SIGSTOP)
    try:
        return interleave(turns, len(lines))
    finally:
        _signal_all(targets, signal.SIGCONT)


def totals(answers: Sequence[Sequence[int]]) -> list[int]:
    return [sum(column) for column in zip(*answers, strict=True)]


def numbers(target: Target, line: str) -> list[int]:
    return [int(word) for word in target.ask(line, "done ").split()[1:]]


def _turn(target: Target, lines: Iterator[str]) -> list[int]:
    os.killpg(target.pid, signal.SIGCONT)
    answer = numbers(target, next(lines))
    os.killpg(target.pid, signal.SIGSTOP)
    return answer


def _signal_all(targets: Mapping[str, Target], number: int) -> None:
    for target in targets.values():
        os.killpg(target.pid, number)
