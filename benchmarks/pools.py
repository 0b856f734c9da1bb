"""What the option `pools` costs, beside Netty's own leak detector, and how long it pauses."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

import recorder
from benchmarks.agent import report
from benchmarks.agent.figures import Figure, ratios
from benchmarks.agent.profilers import OURS
from benchmarks.agent.turns import numbers, own_group, take_turns, totals
from tests.support import Target, java_command, require_jdk
from tests.support.pools import NETTY_4_1, NETTY_4_2, netty

PROGRAM = Path(__file__).parent / "agent" / "programs" / "PoolWork.java"
DISABLED = "detection disabled"
# The level of Netty's detector, and the agent's options.
TOOLS = {
    DISABLED: ("disabled", None),
    OURS: ("disabled", "pools"),
    "Netty's detector, simple": ("simple", None),
    "Netty's detector, paranoid": ("paranoid", None),
}
WORKS = {"loop": ("Allocate and release 1 KiB", 1.10), "echo": ("Echo 1 KiB", 1.02)}
WARM_UP_MILLIS, TURNS, TURN_MILLIS = 2500, 20, 30


@contextlib.contextmanager
def started(version: str, work: str, level: str, *flags: str) -> Iterator[tuple[Target, Path]]:
    settings = ["-Xmx256m", f"-Dio.netty.leakDetection.level={level}", *flags]
    jars = netty(version, "transport")
    command = java_command(require_jdk(17), PROGRAM, work, jars=jars, flags=settings, release=17)
    with tempfile.TemporaryDirectory() as folder, own_group(command, Path(folder), {}) as jvm:
        numbers(jvm, str(TURN_MILLIS))
        yield jvm, Path(folder, "out.jfr")


def one_round(version: str, work: str) -> dict[str, float]:
    """Nanoseconds an operation. Each round has new JVMs, since each compiles in its own way."""
    with contextlib.ExitStack() as running:
        jvms = {}
        for name, (level, options) in TOOLS.items():
            jvms[name], file = running.enter_context(started(version, work, level))
            if options:
                running.enter_context(recorder.attach(jvms[name].pid, file, options))
            numbers(jvms[name], str(WARM_UP_MILLIS))
        answers = take_turns(jvms, [str(TURN_MILLIS)] * TURNS)
    sums = {name: totals(answers[name]) for name in TOOLS}
    return {name: nanos / count for name, (count, nanos) in sums.items()}


def costs(version: str, work: str, rounds: int) -> Iterator[Figure]:
    results = [one_round(version, work) for _ in range(rounds)]
    times = {name: [each[name] for each in results] for name in TOOLS}
    title, limit = f"{WORKS[work][0]}, Netty {version[:3]}", WORKS[work][1]
    yield Figure.of(title, DISABLED, "ns each", times[DISABLED])
    for name in list(TOOLS)[1:]:
        slowdown = ratios(times[name], times[DISABLED])
        yield Figure.of(title, name, "× that", slowdown, limit if name == OURS else None)


def pauses(rounds: int) -> Iterator[Figure]:
    """The JVM logs each safepoint. One class is rewritten in each."""
    at: dict[str, list[float]] = {"attach": [], "stop": []}
    for _ in range(rounds):
        with started(NETTY_4_1, "echo", "disabled", "-Xlog:safepoint") as (jvm, file):
            numbers(jvm, str(WARM_UP_MILLIS))
            with recorder.attach(jvm.pid, file, "pools"):
                numbers(jvm, str(WARM_UP_MILLIS))
                first = redefinitions(jvm)
            numbers(jvm, "1")
            at["attach"].append(max(first))
            at["stop"].append(max(redefinitions(jvm)[len(first) :]))
    for moment, values in at.items():
        yield Figure.of(f"The longest pause at {moment}", OURS, "ms", values)


def redefinitions(jvm: Target) -> list[float]:
    found = re.findall(r'"RedefineClasses".*Total: (\d+) ns', jvm.output)
    return [int(nanos) / 1e6 for nanos in found]


@click.command(help=__doc__)
@click.option("--rounds", default=12, type=click.IntRange(1), show_default=True)
@click.option("--work", "works", multiple=True, type=click.Choice(list(WORKS)), default=list(WORKS))
def main(rounds: int, works: tuple[str, ...]) -> None:
    versions = NETTY_4_1, NETTY_4_2
    figures = [each for work in works for v in versions for each in costs(v, work, rounds)]
    click.echo(report.table([*figures, *pauses(rounds)]))


if __name__ == "__main__":
    main()
