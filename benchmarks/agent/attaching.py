"""The rows for a JVM that is already running: the time to attach, and the cost after stop."""

import contextlib
import functools
import time
from collections.abc import Iterator

import jfr
from benchmarks.agent.figures import Figure, Settings, interleave, ratios
from benchmarks.agent.loop import Work, by_name, race, started
from benchmarks.agent.profilers import (
    OURS,
    PEER,
    PLAIN,
    RECORDING,
    Launch,
    attached,
    tell_async_profiler,
)
from benchmarks.agent.sampled import slowdowns
from tests.support import recorder

BLOCK = 4 << 20  # Nearly always sampled at 512k.
SECONDS_FOR_AN_EVENT = 0.25
ATTACH_ROUNDS_FACTOR = 2  # Start-ups cannot take turns.
SMALLEST_MEASURABLE = 1.01


def attach(settings: Settings) -> Iterator[Figure]:
    """From typing the command to the first event, the start of Python included."""
    recorder("attach", "--help", env={"PYTHONDONTWRITEBYTECODE": ""})
    variants = {tool: functools.partial(_millis_to_first_event, tool) for tool in (OURS, PEER)}
    times = interleave(variants, ATTACH_ROUNDS_FACTOR * settings.rounds)
    work = "From the command to the first event"
    yield Figure.of(work, OURS, "ms", times[OURS])
    yield Figure.of(work, PEER, "ms", times[PEER])
    yield Figure.of(work, OURS, f"× {PEER}'s", ratios(times[OURS], times[PEER]), limit=1.5)


def stopped(settings: Settings) -> Iterator[Figure]:
    """The loop after a recording has been stopped."""

    def one_round() -> dict[str, float]:
        with contextlib.ExitStack() as running:
            tools = (PLAIN, OURS, PEER)
            loops = {tool: running.enter_context(started(Launch(), Work())) for tool in tools}
            for tool, loop in loops.items():
                with attached(tool, loop.target.pid, loop.folder):
                    loop.do("pairs", 100_000)
            return race(loops, settings)

    times = by_name([one_round() for _ in range(settings.rounds)])
    yield from slowdowns("JNI loop after stop", times, limit=SMALLEST_MEASURABLE)


def _millis_to_first_event(tool: str) -> float:
    with started(Launch(), Work(1, BLOCK, BLOCK)) as loop:
        pid, output = loop.target.pid, loop.folder / RECORDING
        loop.do("trickle", 0)
        typed = time.time_ns()
        if tool == OURS:
            # An installed package has its bytecode compiled.
            cached = {"PYTHONDONTWRITEBYTECODE": ""}
            recorder("attach", "--jvm", pid, "nativemem=512k", "-o", output, "--detach", env=cached)
        else:
            tell_async_profiler(pid, f"start,nativemem=512k,file={output}")
        time.sleep(SECONDS_FOR_AN_EVENT)
        loop.finish()
        first = min(
            chunk.clock.epoch_nanos(event.raw("startTime"))
            for chunk in jfr.open(output).chunks()
            for event in chunk.events("profiler.Malloc")
        )
        return (first - typed) / 1e6
