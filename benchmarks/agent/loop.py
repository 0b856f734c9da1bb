"""Drives MallocLoop.java: fresh JVMs for each round, which take turns."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.agent.figures import Settings
from benchmarks.agent.profilers import RECORDING, Launch
from benchmarks.agent.turns import numbers, own_group, take_turns, totals
from tests.support import Target, c_library, default_jdk, java_command

PROGRAMS = Path(__file__).with_name("programs")
WARM_UP_MILLIS = 100
TURN_MILLIS = 10


@dataclass(frozen=True)
class Work:
    threads: int = 1
    smallest: int = 16
    largest: int = 4096


@dataclass(frozen=True)
class Loop:
    target: Target
    folder: Path

    def do(self, command: str, amount: int) -> tuple[int, int, int]:
        """How many were done, in how many nanoseconds of wall time and of CPU time."""
        count, wall, cpu = numbers(self.target, f"{command} {amount}")
        return count, wall, cpu

    def finish(self) -> Path:
        """End the JVM, and return its recording."""
        self.target.finish()
        return self.folder / RECORDING


@contextlib.contextmanager
def started(launch: Launch, work: Work) -> Iterator[Loop]:
    library = c_library(PROGRAMS / "malloc_loop.c", "-O2", "-lm")
    arguments = (work.threads, work.smallest, work.largest)
    source = PROGRAMS / "MallocLoop.java"
    command = java_command(default_jdk(), source, *arguments, flags=launch.flags, jni=[library])
    with (
        tempfile.TemporaryDirectory() as folder,
        own_group([*launch.wrapper, *command], Path(folder), launch.env) as target,
    ):
        yield Loop(target, Path(folder))
        target.finish()


def race(loops: Mapping[str, Loop], settings: Settings) -> dict[str, float]:
    """One round: the nanoseconds that a pair takes in each loop."""
    watch = [f"watch {TURN_MILLIS}"]
    warm_up = ["spin 0", *watch * (WARM_UP_MILLIS // TURN_MILLIS)]
    lines = [*warm_up, *watch * max(settings.millis // TURN_MILLIS, 1), "rest 0"]
    answers = take_turns({name: loop.target for name, loop in loops.items()}, lines)
    nanos = {}
    for name in loops:
        pairs, wall, cpu = totals(answers[name][len(warm_up) : -1])
        nanos[name] = (cpu if settings.cpu_time else wall) / pairs
    return nanos


def by_name(rounds: Sequence[Mapping[str, float]]) -> dict[str, list[float]]:
    return {name: [each[name] for each in rounds] for name in rounds[0]}


def time_pairs(
    launches: Mapping[str, Launch], work: Work, settings: Settings
) -> dict[str, list[float]]:
    """Nanoseconds a pair under each launch, for each round."""

    def one_round() -> dict[str, float]:
        with contextlib.ExitStack() as running:
            loops = {
                name: running.enter_context(started(launches[name], work)) for name in launches
            }
            nanos = race(loops, settings)
            for name, loop in loops.items():
                # A profiler that failed to start would look free.
                if launches[name].flags and not loop.finish().stat().st_size:
                    raise AssertionError(f"{name} recorded nothing:\n{loop.target.output}")
            return nanos

    return by_name([one_round() for _ in range(settings.rounds)])
