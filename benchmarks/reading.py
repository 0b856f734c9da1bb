"""`jfr-read --leaks` against async-profiler's jfrconv, on recordings that async-profiler made.

Each run is a new process, so start-up counts. Memory is the highest resident size.
"""

import compileall
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.agent.loop import Work, started
from benchmarks.agent.profilers import ASYNC_PROFILER_VERSION, async_profiler
from tests.support import default_jdk, jfr_json, maven_jars, require_program
from tests.support.commands import JFR_READ
from tools import ROOT

SMALL_EVENTS = 10_000
OURS, PEER = "jfr-read", "jfrconv"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def record(events: int, interval: str, target: Path) -> int:
    """Return how many events there really are: one for each free, and one for each sample."""
    with started(async_profiler(f"nativemem={interval}"), Work()) as loop:
        loop.do("pairs", events // 2 if interval == "0" else events)
        shutil.move(loop.finish(), target)
    return sum(jfr_json(target)["events"].values())


def commands(recording: Path) -> dict[str, list[object]]:
    [converter] = maven_jars(f"tools.profiler:jfr-converter:{ASYNC_PROFILER_VERSION}")
    options = ["--nativemem", "--leak", "--total", recording, recording.with_suffix(".html")]
    return {
        OURS: [*JFR_READ, recording, "--leaks"],
        PEER: [default_jdk().java, "-Xss2M", "-jar", converter, *options],
    }


def measure(command: list[object]) -> Cost:
    # Through GNU time, because a child of this process would inherit its highest resident size.
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = [require_program("time"), "--format=%M", f"--output={usage.name}", *command]
        start = time.perf_counter()
        subprocess.run(list(map(str, timed)), stdout=subprocess.DEVNULL, check=True)
        return Cost(time.perf_counter() - start, int(usage.read()) * 1024 / 1e6)


def compare(recording: Path, tools: list[str], rounds: int) -> dict[str, list[Cost]]:
    chosen = {tool: command for tool, command in commands(recording).items() if tool in tools}
    costs: dict[str, list[Cost]] = {tool: [] for tool in chosen}
    for _ in range(rounds):
        for tool, command in chosen.items():
            costs[tool].append(measure(command))
    return costs


def print_rows(events: int, costs: dict[str, list[Cost]]) -> None:
    medians = {
        tool: Cost(
            statistics.median(cost.seconds for cost in each),
            statistics.median(cost.megabytes for cost in each),
        )
        for tool, each in costs.items()
    }
    for tool, cost in medians.items():
        times = [each.seconds for each in costs[tool]]
        cells = [f"{events:,}", tool, f"{cost.seconds:.2f} s ({min(times):.2f}–{max(times):.2f})"]
        cells.append(f"{cost.megabytes:.0f} MB")
        if peer := medians.get(PEER):
            cells += [
                f"{cost.seconds / peer.seconds:.2f}",
                f"{cost.megabytes / peer.megabytes:.2f}",
            ]
        print(f"| {' | '.join([*cells, '', ''][:6])} |", flush=True)


@click.command(help=__doc__)
@click.option("--events", default=10_000_000, show_default=True)
@click.option("--interval", default="512k", show_default=True, help="0 records every malloc.")
@click.option("--large", is_flag=True, help="Also ten times the events, for jfr-read alone.")
@click.option("--rounds", default=3, show_default=True)
def main(events: int, interval: str, large: bool, rounds: int) -> None:
    compileall.compile_dir(ROOT / "jfr", quiet=2)  # As pip does when it installs a package.
    print(
        f"async-profiler {ASYNC_PROFILER_VERSION}, nativemem={interval}, {os.cpu_count()} cores\n"
    )
    print("| Events | Tool | Time (range) | Memory | Time / jfrconv's | Memory / jfrconv's |")
    print("|---|---|---|---|---|---|")
    plan = [(SMALL_EVENTS, [OURS, PEER], 3 * rounds), (events, [OURS, PEER], rounds)]
    for wanted, tools, runs in plan + [(10 * events, [OURS], rounds)] * large:
        with tempfile.TemporaryDirectory() as folder:
            recording = Path(folder) / "async-profiler.jfr"
            count = record(wanted, interval, recording)
            print_rows(count, compare(recording, tools, runs))


if __name__ == "__main__":
    main()
