"""Drives MallocLoop.java: one fresh JVM for each measurement."""

import contextlib
import functools
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.agent.figures import Settings, interleave
from benchmarks.agent.profilers import RECORDING, Launch
from tests.support import Target, c_library, default_jdk, java_command

PROGRAMS = Path(__file__).with_name("programs")
WARM_UP_MILLIS = 250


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
        _, count, wall, cpu = self.target.ask(f"{command} {amount}", "done ").split()
        return int(count), int(wall), int(cpu)

    def nanos_a_pair(self, settings: Settings) -> float:
        self.do("millis", min(WARM_UP_MILLIS, settings.millis))
        pairs, wall, cpu = self.do("millis", settings.millis)
        return (cpu if settings.cpu_time else wall) / pairs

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
        Target([*launch.wrapper, *command], cwd=folder, env=launch.env) as target,
    ):
        target.wait_for("ready")
        yield Loop(target, Path(folder))
        target.finish()


def time_pairs(
    launches: Mapping[str, Launch], work: Work, settings: Settings
) -> dict[str, list[float]]:
    """Nanoseconds a pair under each launch, for each round."""

    def measure(launch: Launch) -> float:
        with started(launch, work) as loop:
            nanos = loop.nanos_a_pair(settings)
            # A profiler that failed to start would look free.
            if launch.flags and not loop.finish().stat().st_size:
                raise AssertionError(f"{launch.flags} recorded nothing:\n{loop.target.output}")
            return nanos

    variants = {name: functools.partial(measure, launch) for name, launch in launches.items()}
    return interleave(variants, settings.rounds)
