"""The rows for the JNI loop at 512k: the cost that matters when the profiler is left on."""

import contextlib
import statistics
from collections.abc import Iterator, Mapping

import jfr
from benchmarks.agent.figures import Figure, Settings, differences, ratios
from benchmarks.agent.loop import Work, by_name, race, started, time_pairs
from benchmarks.agent.profilers import OURS, PEER, PLAIN, Launch, async_profiler, on_jemalloc, ours

SLOWDOWN = "× unprofiled"
MOST_SLOWDOWN = 1.15
LIVE_SAMPLES = 100_000
FILE_PAIRS = 10_000_000


def loop(settings: Settings) -> Iterator[Figure]:
    """16 B to 4 KiB at 512k, on 1 and 2 threads."""
    launches = {
        PLAIN: Launch(),
        OURS: ours("nativemem=512k"),
        f"{OURS}, rate=0": ours("nativemem=512k,rate=0"),
        f"{PEER}, nofree": async_profiler("nativemem=512k,nofree"),
        PEER: async_profiler("nativemem=512k"),
    }
    for threads, name in ((1, "1 thread"), (2, "2 threads")):
        times = time_pairs(launches, Work(threads), settings)
        nofree = statistics.median(ratios(times[f"{PEER}, nofree"], times[PLAIN]))
        yield from slowdowns(f"JNI loop at 512k, {name}", times, min(MOST_SLOWDOWN, nofree))


def entries(settings: Settings) -> Iterator[Figure]:
    """The loop with the allocator's entries patched."""
    launches = {
        PLAIN: Launch(),
        OURS: ours("nativemem=512k,entries"),
        f"{OURS}, without it": ours("nativemem=512k"),
        PEER: async_profiler("nativemem=512k"),
    }
    times = time_pairs(launches, Work(), settings)
    yield from slowdowns("JNI loop at 512k, with `entries`", times, MOST_SLOWDOWN)


def threads(settings: Settings) -> Iterator[Figure]:
    """The loop on 64 threads."""
    launches = {
        PLAIN: Launch(),
        OURS: ours("nativemem=512k"),
        f"{PEER}, nofree": async_profiler("nativemem=512k,nofree"),
        PEER: async_profiler("nativemem=512k"),
    }
    work = "JNI loop at 512k, 64 threads"
    times = time_pairs(launches, Work(threads=64), settings)
    yield from slowdowns(work, times)
    few = time_pairs({name: launches[name] for name in (PLAIN, OURS)}, Work(threads=2), settings)
    change = ratios(ratios(times[OURS], times[PLAIN]), ratios(few[OURS], few[PLAIN]))
    yield Figure.of(work, OURS, "× its slowdown on 2 threads", change, limit=1.1)


def live(settings: Settings) -> Iterator[Figure]:
    """The loop with 100,000 live samples. Filling takes 27 s, so these JVMs serve every round."""
    sampling = ours("nativemem=512k")
    launches = {PLAIN: Launch(), OURS: sampling, "empty": Launch(), "empty, recorded": sampling}
    with contextlib.ExitStack() as running:
        loops = {name: running.enter_context(started(launches[name], Work())) for name in launches}
        for name in (PLAIN, OURS):
            loops[name].target.send(f"hold {int(LIVE_SAMPLES * 1.06)}")
        for name in (PLAIN, OURS):
            loops[name].target.wait_for("done ")
        times = by_name([race(loops, settings) for _ in range(settings.rounds)])
        recording = jfr.open(loops[OURS].finish())
        held = int(recording.columns("profiler.Statistics")["liveSamples"].max())
    work = f"JNI loop at 512k, {held:,} live samples"
    slowdown = ratios(times[OURS], times[PLAIN])
    yield Figure.of(work, OURS, SLOWDOWN, slowdown)
    change = ratios(slowdown, ratios(times["empty, recorded"], times["empty"]))
    yield Figure.of(work, OURS, "× its slowdown with none", change, limit=1.1)


def jemalloc(settings: Settings) -> Iterator[Figure]:
    """The loop on jemalloc, beside its own profiler at the same interval."""
    own = "jemalloc's profiler"
    launches = {
        PLAIN: on_jemalloc(Launch()),
        OURS: on_jemalloc(ours("nativemem=512k")),
        f"{OURS}, rate=0": on_jemalloc(ours("nativemem=512k,rate=0")),
        own: on_jemalloc(Launch(), "prof:true,lg_prof_sample:19"),
    }
    work = "JNI loop at 512k, on jemalloc"
    times = time_pairs(launches, Work(), settings)
    yield from added_times(work, times, statistics.median(differences(times[own], times[PLAIN])))


def file(settings: Settings) -> Iterator[Figure]:
    """The size of the recording of ten million pairs at 512k."""
    sizes = {}
    for name, launch in {OURS: ours, PEER: async_profiler}.items():
        with started(launch("nativemem=512k"), Work()) as running:
            running.do("pairs", FILE_PAIRS)
            sizes[name] = running.finish().stat().st_size / 1e6
    work = f"File for {FILE_PAIRS:,} pairs at 512k"
    yield Figure.of(work, OURS, "MB", [sizes[OURS]], limit=sizes[PEER] / 100)
    yield Figure.of(work, PEER, "MB", [sizes[PEER]])


def slowdowns(
    work: str, times: Mapping[str, list[float]], limit: float | None = None
) -> Iterator[Figure]:
    yield Figure.of(work, PLAIN, "ns a pair", times[PLAIN])
    for name in filter(lambda name: name != PLAIN, times):
        slowdown = ratios(times[name], times[PLAIN])
        yield Figure.of(work, name, SLOWDOWN, slowdown, limit if name == OURS else None)


def added_times(work: str, times: Mapping[str, list[float]], limit: float) -> Iterator[Figure]:
    yield Figure.of(work, PLAIN, "ns a pair", times[PLAIN])
    for name in filter(lambda name: name != PLAIN, times):
        added = differences(times[name], times[PLAIN])
        yield Figure.of(work, name, "ns added", added, limit if name == OURS else None)
