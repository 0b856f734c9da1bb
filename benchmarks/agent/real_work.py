"""The rows for real libraries at 512k.

Two JVMs differ by more than 1% through their compilers' choices alone. So each profiler is
attached to and stopped in one warm JVM, and is compared with the slices between.
"""

import functools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.agent.figures import Figure, Settings, interleave, ratios
from benchmarks.agent.loop import PROGRAMS
from benchmarks.agent.profilers import OURS, PEER, PLAIN, attached
from benchmarks.agent.sampled import SLOWDOWN
from tests.support import Target, java_command, maven_jars
from tests.support.jdks import jdk_with

LIBRARIES = ("org.rocksdb:rocksdbjni:10.2.1:linux64", "com.github.luben:zstd-jni:1.5.7-28")
# A change of 1% takes more rounds to tell than the peer's larger one does.
ROUNDS_FACTOR = {OURS: 4, PEER: 1}
FEWEST_FOR_PERCENTILE = 1000


@dataclass(frozen=True)
class Slice:
    operations: int
    mean: float
    slow: int


def rocksdb(settings: Settings) -> Iterator[Figure]:
    """RocksDB writes and reads."""
    return _compare("rocksdb", "RocksDB writes and reads at 512k", settings, warm_up_slices=3)


def zstd(settings: Settings) -> Iterator[Figure]:
    """zstd-jni round trips of 16 KiB."""
    return _compare("zstd", "zstd-jni at 512k", settings, warm_up_slices=2)


def gzip(settings: Settings) -> Iterator[Figure]:
    """gzip stream round trips of 4 KiB."""
    return _compare("gzip", "gzip streams at 512k", settings, warm_up_slices=2)


def javac(settings: Settings) -> Iterator[Figure]:
    """javac, inside a warm JVM."""
    return _compare("javac", "javac at 512k", settings, warm_up_slices=20)


def _compare(name: str, work: str, settings: Settings, warm_up_slices: int) -> Iterator[Figure]:
    source, jars = PROGRAMS / "RealWork.java", maven_jars(*LIBRARIES)
    jdk, heap = jdk_with("javac", minimum=17), ["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"]
    command = java_command(jdk, source, name, flags=heap, jars=jars, release=17)
    for tool, factor in ROUNDS_FACTOR.items():
        with tempfile.TemporaryDirectory() as folder, Target(command, cwd=folder) as target:
            target.ask(str(warm_up_slices * settings.millis), "done ")
            measure = functools.partial(_slice, target, Path(folder), settings.millis)
            variants = {each: functools.partial(measure, each) for each in (PLAIN, tool)}
            plain, recorded = interleave(variants, settings.rounds * factor).values()
            target.finish()
        slowdown = ratios([each.mean for each in recorded], [each.mean for each in plain])
        yield Figure.of(work, tool, SLOWDOWN, slowdown, limit=1.01 if tool == OURS else None)
        if min(each.operations for each in plain + recorded) >= FEWEST_FOR_PERCENTILE:
            tail = ratios([each.slow for each in recorded], [each.slow for each in plain])
            yield Figure.of(
                work, tool, "× at the 99.9th percentile", tail, 1 if tool == OURS else None
            )


def _slice(target: Target, folder: Path, millis: int, tool: str) -> Slice:
    with attached(tool, target.pid, folder):
        target.ask(str(millis // 5), "done ")  # Leaves the start of the recording out.
        operations, nanos, slow = map(int, target.ask(str(millis), "done ").split()[1:])
    return Slice(operations, nanos / operations, slow)
