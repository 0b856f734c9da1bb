"""The rows for real libraries at 512k.

Two JVMs differ by more than 1% through their compilers' choices alone, and two moments differ by
far more. So twin JVMs take turns, with the profiler attached first to one and then to the other.
"""

import contextlib
import itertools
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.agent.figures import Figure, Settings
from benchmarks.agent.loop import PROGRAMS
from benchmarks.agent.profilers import OURS, PEER, attached
from benchmarks.agent.sampled import SLOWDOWN
from benchmarks.agent.turns import numbers, own_group, take_turns, totals
from tests.support import Target, java_command, maven_jars
from tests.support.jdks import jdk_with

LIBRARIES = ("org.rocksdb:rocksdbjni:10.2.1:linux64", "com.github.luben:zstd-jni:1.5.7-28")
# A change of 1% takes more rounds to tell than the peer's larger one does.
ROUNDS_FACTOR = {OURS: 4, PEER: 1}
FEWEST_FOR_PERCENTILE = 1000
# With two JVMs taking turns, this is the first second of a recording.
OPENING_MILLIS = 500
TURN_MILLIS = 3
TWINS = ("first", "second")


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    warm_up_millis: int = 2000
    untimed_millis: int = 1
    millis_a_turn: int = 1 + TURN_MILLIS


@dataclass(frozen=True)
class Twin:
    target: Target
    folder: Path


@dataclass(frozen=True)
class Stretch:
    """What one twin did while the profiler stayed where it was. Times are for one operation."""

    operations: int
    mean: float
    processor: float
    slow: int


@dataclass(frozen=True)
class Round:
    """Each twin's stretch with the profiler, and without it."""

    recorded: list[Stretch]
    plain: list[Stretch]

    def ratio(self, of: Callable[[Stretch], float]) -> float:
        """Whatever sets the twins apart, or the two halves of the round, cancels out."""
        return math.sqrt(math.prod(map(of, self.recorded)) / math.prod(map(of, self.plain)))


def rocksdb(settings: Settings) -> Iterator[Figure]:
    """RocksDB writes and reads."""
    return _compare(Job("rocksdb", "RocksDB writes and reads at 512k"), settings)


def zstd(settings: Settings) -> Iterator[Figure]:
    """zstd-jni round trips of 16 KiB."""
    return _compare(Job("zstd", "zstd-jni at 512k"), settings)


def gzip(settings: Settings) -> Iterator[Figure]:
    """gzip stream round trips of 4 KiB."""
    return _compare(Job("gzip", "gzip streams at 512k"), settings)


def javac(settings: Settings) -> Iterator[Figure]:
    """javac, inside a warm JVM."""
    return _compare(
        Job("javac", "javac at 512k", 15_000, untimed_millis=0, millis_a_turn=30), settings
    )


def _compare(job: Job, settings: Settings) -> Iterator[Figure]:
    for tool, factor in ROUNDS_FACTOR.items():
        with _twins(job) as twins:
            count = settings.rounds * factor
            openings, rounds = zip(
                *(_round(job, twins, tool, settings) for _ in range(count)), strict=True
            )
        yield from _figures(job.title, tool, rounds)
        first = [each.ratio(lambda stretch: stretch.mean) for each in openings]
        yield Figure.of(job.title, tool, "× in its first second", first)


def _figures(work: str, tool: str, rounds: Sequence[Round]) -> Iterator[Figure]:
    def figure(unit: str, of: Callable[[Stretch], float], limit: float | None = None) -> Figure:
        values = [each.ratio(of) for each in rounds]
        return Figure.of(work, tool, unit, values, limit if tool == OURS else None)

    yield figure(SLOWDOWN, lambda each: each.mean, limit=1.01)
    yield figure("× the processor time", lambda each: each.processor)
    if (
        min(stretch.operations for each in rounds for stretch in each.plain)
        >= FEWEST_FOR_PERCENTILE
    ):
        yield figure("× at the 99.9th percentile", lambda each: each.slow, _tail_noise(rounds))


def _tail_noise(rounds: Sequence[Round]) -> float:
    """The usual factor between one unprofiled stretch's percentile and the same JVM's next."""
    tails = zip(*([stretch.slow for stretch in each.plain] for each in rounds), strict=True)
    changes = [max(pair) / min(pair) for twin in tails for pair in itertools.pairwise(twin)]
    return statistics.median(changes or [1])


@contextlib.contextmanager
def _twins(job: Job) -> Iterator[dict[str, Twin]]:
    source, jars = PROGRAMS / "RealWork.java", maven_jars(*LIBRARIES)
    jdk, heap = jdk_with("javac", minimum=17), ["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"]
    command = java_command(jdk, source, job.name, flags=heap, jars=jars, release=17)
    with contextlib.ExitStack() as running:
        twins = {}
        for name in TWINS:
            folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
            twins[name] = Twin(running.enter_context(own_group(command, folder, {})), folder)
            numbers(twins[name].target, f"run {job.warm_up_millis} 0")
            # Cores differ from moment to moment too. The JVM's and the profiler's threads stay free.
            [worker] = numbers(twins[name].target, "thread")
            os.sched_setaffinity(worker, {max(os.sched_getaffinity(0))})
        yield twins
        for twin in twins.values():
            twin.target.finish()


def _round(job: Job, twins: Mapping[str, Twin], tool: str, settings: Settings) -> list[Round]:
    """The opening of each twin's recording, and what follows it."""
    targets = {name: twin.target for name, twin in twins.items()}
    phases = [(Round([], []), millis) for millis in (OPENING_MILLIS, settings.millis)]
    for chosen, twin in twins.items():
        with attached(tool, twin.target.pid, twin.folder):
            for phase, millis in phases:
                stretches = _stretches(job, targets, millis)
                phase.recorded.append(stretches.pop(chosen))
                phase.plain.extend(stretches.values())
    return [phase for phase, _ in phases]


def _stretches(job: Job, targets: Mapping[str, Target], millis: int) -> dict[str, Stretch]:
    began = {name: _processor_nanos(target) for name, target in targets.items()}
    lines = [f"run {job.untimed_millis} {TURN_MILLIS}"] * max(millis // job.millis_a_turn, 1)
    answers = take_turns(targets, lines)
    stretches = {}
    for name, target in targets.items():
        untimed, operations, nanos = totals(answers[name])
        processor = (_processor_nanos(target) - began[name]) / (untimed + operations)
        [slow] = numbers(target, "tail")
        stretches[name] = Stretch(operations, nanos / operations, processor, slow)
    return stretches


def _processor_nanos(target: Target) -> int:
    """Of all its threads. The clock's id is the one that clock_getcpuclockid would give."""
    return time.clock_gettime_ns(~target.pid << 3 | 2)
