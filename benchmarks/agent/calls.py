"""The rows for single calls: one that is not sampled, one that is, and every one recorded."""

import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jfr
from benchmarks.agent.figures import Figure, Settings, differences, ratios
from benchmarks.agent.loop import PROGRAMS, Work, started, time_pairs
from benchmarks.agent.profilers import OURS, PEER, PLAIN, Launch, async_profiler, heaptrack, ours
from benchmarks.agent.sampled import added_times, slowdowns
from tests.support import agent_path, c_program, require_program, run

UNSAMPLED = "A 64 B pair that is not sampled"
COUNTED_PAIRS = 1_000_000
ODD_SIZE = 1237  # So that the loop's events can be told from the JVM's own.


def pair(settings: Settings) -> Iterator[Figure]:
    """The time added to a 64 B pair that is not sampled, and the cost of a system call."""
    launches = {
        PLAIN: Launch(),
        OURS: ours("nativemem=1g"),
        f"{PEER}, nofree": async_profiler("nativemem=1g,nofree"),
        PEER: async_profiler("nativemem=1g"),
    }
    yield from added_times(UNSAMPLED, time_pairs(launches, Work(1, 64, 64), settings), limit=4)
    with started(Launch(), Work()) as loop:
        runs = [loop.do("gettid", 200_000) for _ in range(settings.rounds)]
    nanos = [wall / calls for calls, wall, _ in runs]
    yield Figure.of(f"gettid, which {PEER} calls for each event", "this host", "ns", nanos)


def instructions(_: Settings) -> Iterator[Figure]:
    """The instructions added to that pair, by callgrind. Load does not change this figure."""
    added = (_count_instructions(agent_path()) - _count_instructions()) / COUNTED_PAIRS
    assert added >= 1, "the agent's hooks were not in place under valgrind"
    yield Figure.of(UNSAMPLED, OURS, "instructions added", [added])


def sample(settings: Settings) -> Iterator[Figure]:
    """One sample with 20 Java and 3 native frames."""
    options = "nativemem=0,nofree"
    launches = {PLAIN: Launch(), OURS: ours(options), PEER: async_profiler(options)}
    times = time_pairs(launches, Work(1, 64, 64), settings)
    half = statistics.median(differences(times[PEER], times[PLAIN])) / 2
    yield from added_times("One sample, 20 Java and 3 native frames", times, limit=half)


def exact(settings: Settings) -> Iterator[Figure]:
    """Every call recorded, beside async-profiler and heaptrack: time, file size, lost events."""
    launches = {OURS: ours("nativemem=0"), PEER: async_profiler("nativemem=0")}
    work = "JNI loop, every call recorded"
    times = time_pairs({PLAIN: Launch(), **launches, "heaptrack": heaptrack()}, Work(), settings)
    share = statistics.median(ratios(times[PEER], times[PLAIN])) / 3
    yield from slowdowns(work, times, limit=share)

    sizes, lost = {}, {}
    for name, launch in launches.items():
        sizes[name], _ = _record_pairs(launch, threads=1)
        _, lost[name] = _record_pairs(launch, threads=32)
    for name in launches:
        limit = sizes[PEER] if name == OURS else None
        yield Figure.of(work, name, "B of file a pair", [sizes[name]], limit)
    for name in launches:
        limit = 0 if name == OURS else None
        yield Figure.of(work, name, "% of mallocs lost on 32 threads", [lost[name]], limit)


def _record_pairs(launch: Launch, threads: int) -> tuple[float, float]:
    with started(launch, Work(threads, ODD_SIZE, ODD_SIZE)) as loop:
        pairs, _, _ = loop.do("pairs", COUNTED_PAIRS)
        path = loop.finish()
        seen = int((jfr.open(path).columns("profiler.Malloc")["size"] == ODD_SIZE).sum())
        return path.stat().st_size / pairs, 100 * max(pairs - seen, 0) / pairs


def _count_instructions(*agent: Path) -> int:
    program = c_program(PROGRAMS / "ring_main.c", "-O2", "-lm")
    callgrind = [require_program("valgrind"), "--tool=callgrind", "--toggle-collect=ring_turn*"]
    with tempfile.TemporaryDirectory() as folder:
        report = run([*callgrind, program, COUNTED_PAIRS, 64, *agent], cwd=folder).stderr
    return int(re.findall(r"Collected : (\d+)", report)[-1])
