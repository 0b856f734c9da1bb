"""The rows for real libraries, at 512k and as `recorder diagnose` records them.

Two JVMs differ by more than 1% through their compilers' choices alone, and two moments differ by
far more. So twin JVMs take turns, with the profiler attached first to one and then to the other.
"""

import contextlib
import itertools
import math
import operator
import os
import statistics
import tempfile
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

# Kafka Streams brings the RocksDB that it was made for.
FOR_KAFKA = (
    "com.github.luben:zstd-jni:1.5.7-28",
    "org.apache.kafka:kafka-streams-test-utils:3.9.0",
)
LIBRARIES = ("org.rocksdb:rocksdbjni:10.2.1:linux64", *FOR_KAFKA)
FEWEST_FOR_PERCENTILE = 1000
LEAST_SHARE_OF_ROUNDS = 1 / 3  # These rounds are long.
TWINS = ("first", "second")
TURN_MILLIS = 3
# Each twin runs for half of the time, so this is the first three seconds of a recording.
OPENING_MILLIS = 1500


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    share_of_rounds: float = 0.5
    warm_up_millis: int = 2000
    untimed_millis: int = 1
    millis_a_turn: int = 1 + TURN_MILLIS
    jars: tuple[str, ...] = LIBRARIES


@dataclass(frozen=True)
class Tool:
    label: str
    profiler: str
    words: tuple[str, ...] = ()
    target: float | None = None
    millis_factor: int = 2
    interval: str = "512k"


# The cap on stack walks also counts the time in which a twin is stopped. So each `rate` is halved,
# which allows as many walks for a second of work as in a JVM that runs all the time.
DEFAULT = Tool(OURS, OURS, ("rate=2500",), target=1.01, millis_factor=6)
DIAGNOSING = Tool("recorder diagnose", OURS, ("rate=500",), 1.03, millis_factor=4, interval="auto")
THRIFTY = Tool(f"{OURS}, rate=2000", OURS, ("rate=1000",), millis_factor=4)
UNCAPPED = Tool(f"{OURS}, rate=0", OURS, ("rate=0",))
ASYNC = Tool(PEER, PEER)


@dataclass(frozen=True)
class Twin:
    target: Target
    folder: Path


@dataclass(frozen=True)
class Stretch:
    """What one twin did while the profiler stayed where it was. Times are for one operation."""

    operations: int
    mean: float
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
    job = Job("rocksdb", "RocksDB writes and reads at 512k", share_of_rounds=1.5)
    return _compare(job, [DEFAULT, ASYNC], settings)


def zstd(settings: Settings) -> Iterator[Figure]:
    """zstd-jni round trips of 16 KiB."""
    return _compare(Job("zstd", "zstd-jni at 512k"), [DEFAULT, THRIFTY, UNCAPPED, ASYNC], settings)


def gzip(settings: Settings) -> Iterator[Figure]:
    """gzip stream round trips of 4 KiB."""
    return _compare(
        Job("gzip", "gzip streams at 512k"), [DEFAULT, THRIFTY, UNCAPPED, ASYNC], settings
    )


def javac(settings: Settings) -> Iterator[Figure]:
    """javac, inside a warm JVM."""
    job = Job(
        "javac", "javac at 512k", 1.5, warm_up_millis=30_000, untimed_millis=0, millis_a_turn=25
    )
    return _compare(job, [DEFAULT, ASYNC], settings)


def diagnose(settings: Settings) -> Iterator[Figure]:
    """Those libraries and Kafka Streams, as `recorder diagnose` records them."""
    for job in (
        Job("rocksdb", "RocksDB at auto"),
        Job("zstd", "zstd-jni at auto", LEAST_SHARE_OF_ROUNDS),
        Job("gzip", "gzip streams at auto", LEAST_SHARE_OF_ROUNDS),
        Job("kafka", "Kafka Streams at auto", warm_up_millis=10_000, jars=FOR_KAFKA),
    ):
        yield from _compare(job, [DIAGNOSING], settings)


def _compare(job: Job, tools: Sequence[Tool], settings: Settings) -> Iterator[Figure]:
    """async-profiler comes last, since it leaves its hooks behind."""
    with _twins(job) as twins:
        for tool in tools:
            share = job.share_of_rounds if tool.target else LEAST_SHARE_OF_ROUNDS
            count = math.ceil(settings.rounds * share)
            millis = settings.millis * tool.millis_factor
            openings, rounds = zip(
                *(_round(job, twins, tool, millis) for _ in range(count)), strict=True
            )
            yield from _figures(job.title, tool, openings, rounds)


def _figures(
    work: str, tool: Tool, openings: Sequence[Round], rounds: Sequence[Round]
) -> Iterator[Figure]:
    def figure(unit: str, field: str, of: Sequence[Round], limit: float | None = None) -> Figure:
        values = [each.ratio(operator.attrgetter(field)) for each in of]
        return Figure.of(work, tool.label, unit, values, limit if tool.target else None)

    yield figure(SLOWDOWN, "mean", rounds, limit=tool.target)
    fewest = min(each.operations for both in rounds for each in both.plain)
    if tool in (DEFAULT, ASYNC) and fewest >= FEWEST_FOR_PERCENTILE:
        yield figure("× at the 99.9th percentile", "slow", rounds, _tail_noise(rounds))
    if tool.target:
        yield figure("× in the first 3 s", "mean", openings)


def _tail_noise(rounds: Sequence[Round]) -> float:
    """The usual factor between one unprofiled stretch's percentile and the same JVM's next."""
    tails = zip(*([stretch.slow for stretch in each.plain] for each in rounds), strict=True)
    changes = [max(pair) / min(pair) for twin in tails for pair in itertools.pairwise(twin)]
    return statistics.median(changes or [1])


@contextlib.contextmanager
def _twins(job: Job) -> Iterator[dict[str, Twin]]:
    source, jars = PROGRAMS / "RealWork.java", maven_jars(*job.jars)
    jdk, heap = jdk_with("javac", minimum=17), ["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"]
    command = java_command(jdk, source, job.name, flags=heap, jars=jars, release=17)
    with contextlib.ExitStack() as running:
        twins = {}
        for name in TWINS:
            folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
            twins[name] = Twin(running.enter_context(own_group(command, folder, {})), folder)
            numbers(twins[name].target, f"run {job.warm_up_millis} 0")
            # Cores differ too. The JVM's other threads and the profiler's stay free.
            [worker] = numbers(twins[name].target, "thread")
            os.sched_setaffinity(worker, {max(os.sched_getaffinity(0))})
        yield twins
        for twin in twins.values():
            twin.target.finish()


def _round(job: Job, twins: Mapping[str, Twin], tool: Tool, millis: int) -> list[Round]:
    """The opening of each twin's recording, and what follows it."""
    targets = {name: twin.target for name, twin in twins.items()}
    phases = [(Round([], []), length) for length in (OPENING_MILLIS, millis)]
    for chosen, twin in twins.items():
        with attached(
            tool.profiler, twin.target.pid, twin.folder, *tool.words, interval=tool.interval
        ):
            for phase, length in phases:
                stretches = _stretches(job, targets, length)
                phase.recorded.append(stretches.pop(chosen))
                phase.plain.extend(stretches.values())
    return [phase for phase, _ in phases]


def _stretches(job: Job, targets: Mapping[str, Target], millis: int) -> dict[str, Stretch]:
    lines = [f"run {job.untimed_millis} {TURN_MILLIS}"] * max(millis // job.millis_a_turn, 1)
    answers = take_turns(targets, lines)
    stretches = {}
    for name, target in targets.items():
        operations, nanos = totals(answers[name])
        [slow] = numbers(target, "tail")
        stretches[name] = Stretch(operations, nanos / operations, slow)
    return stretches
